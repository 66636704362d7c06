/* The scene as the options make it: with --variant selected and --set applied. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "options.h"

typedef struct edited_stage {
    heddle_stage *stage;
} edited_stage;

/* Prints the error. Close `scene->stage` even then. */
bool edited_stage_open(const options *chosen, edited_stage *scene);

/* All but the callbacks. If the stage was not opened, the runtime reads the file itself. */
heddle_runtime_desc edited_stage_describe_runtime(const edited_stage *scene, const options *chosen);

#endif
