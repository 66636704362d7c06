/* A node's Lua launch script, in its sandbox. */
#ifndef NODES_SCRIPT_SCRIPT_H
#define NODES_SCRIPT_SCRIPT_H

#include "compile/compile.h"
#include "usd/usd.h"

typedef struct script script;

/* A typed attribute of the node, such as `float inputs:gain`. */
typedef struct script_value_input {
    const char *name;
    const char *type;       /* as USD declares it: "float", "color3f", "token" */
    const usd_value *value; /* never NULL */
} script_value_input;

/* Everything is borrowed, and must outlive the script. */
typedef struct script_desc {
    usd_document *document; /* which has `path`, and is used only while loading; NULL for a file */
    const char *path;
    const char *function;
    const char *node; /* the prim's path, which log lines and warnings start with */
    const char *const *input_names;
    size_t input_count;
    const char *const *output_names;
    size_t output_count;
    const script_value_input *values;
    size_t value_count;
    diagnostics *report;
} script_desc;

/* Reads the file, runs its top level and finds the function. */
MUST_CHECK heddle_status script_load(const script_desc *desc, script **loaded);
void script_destroy(script *program);

/* Calls the function for one frame. It fills every one of `outputs` and gives a plan within the
 * limits in compile/plan.h, or fails with a message that starts "file:line: ". */
MUST_CHECK heddle_status script_call(script *program, const layout *inputs, layout *outputs,
                                     launch_plan *plan);

#endif
