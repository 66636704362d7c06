/* The scene as the options make it: with --variant selected and --set applied. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "options.h"

typedef struct edited_stage {
    heddle_stage *stage;
    /* Of inputs that only a runtime knows, since they come from a schema or a library node. */
    const assignment *late[REPEAT_LIMIT];
    size_t late_count;
} edited_stage;

/* Prints the error. Close `scene->stage` even then. */
bool edited_stage_open(const options *chosen, edited_stage *scene);

/* All but the callbacks. If the stage was not opened, the runtime reads the file itself. */
heddle_runtime_desc edited_stage_describe_runtime(const edited_stage *scene, const options *chosen);

/* These print the error. */
bool late_settings_apply(const edited_stage *scene, heddle_runtime *runtime);
/* For a command that makes no runtime. */
bool late_setting_check_name(const options *chosen, const char *prim, const assignment *setting);

#endif
