/* The arguments of `heddle run`, `heddle demo` and `heddle inspect`. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "console.h"

enum { VARIANT_LIMIT = 1024 };

typedef struct options {
    bool is_inspecting;  /* set before parsing: it decides which options there are */
    const char *subject; /* the scene's path or the demo's name; NULL if absent */
    const char *device;
    int64_t envs, frames;
    int64_t substeps, max_contacts, solver_iterations; /* 0 for the default */
    double dt;                                         /* seconds */
    const char *folder;
    bool png, npy;
    bool json, dot;
    heddle_variant variants[VARIANT_LIMIT];
    size_t variant_count;
    bool strict;
    heddle_log_level level;
} options;

options options_default(void);

/* `arguments` ends with NULL; the options point into them, and variants are cut up in place. On
 * wrong usage, prints the error and returns false. */
bool options_parse(char **arguments, options *parsed);

/* All but the callbacks. */
heddle_runtime_desc options_describe_runtime(const options *chosen);

#endif
