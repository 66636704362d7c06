/* Looking at properties that a stage may lack. Each answer lasts until the next of its kind. */
#ifndef CLI_STAGE_VALUES_H
#define CLI_STAGE_VALUES_H

#include "text_list.h"

/* False if the prim has no such property. */
bool stage_value(heddle_stage *stage, const char *prim, const char *name, heddle_value *value);
/* A string, token or asset path; or NULL. It is of the same kind as a value. */
const char *stage_text(heddle_stage *stage, const char *prim, const char *name);
/* Returns how many targets or connections there are. */
size_t stage_targets(heddle_stage *stage, const char *prim, const char *name,
                     const char *const **targets);

/* Whether the RenderVar shows a sensor's output, and not a node's, an earlier frame ("Name:-1") or
 * a registry key ("rigid.positions"). */
bool stage_variable_is_sensed(heddle_stage *stage, const char *variable);

/* Adds the paths of the prims of one type. Prints the error. */
bool stage_find_prims(heddle_stage *stage, const char *type, text_list *found);
bool stage_has_prim(heddle_stage *stage, const char *path);

#endif
