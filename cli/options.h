/* The arguments of `heddle run` and `heddle demo`. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "console.h"

typedef struct options {
    const char *subject; /* the scene's path or the demo's name; NULL if absent */
    const char *device;
    int64_t envs, frames;
    int64_t substeps, max_contacts, solver_iterations; /* 0 for the default */
    double dt;                                         /* seconds */
    const char *folder;
    bool png, npy;
    bool strict;
    heddle_log_level level;
} options;

options options_default(void);

/* `arguments` ends with NULL. On wrong usage, prints the error and returns false. */
bool options_parse(char **arguments, options *parsed);

#endif
