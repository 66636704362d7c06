/* What this build and this machine offer. */
#ifndef HEDDLE_SYSTEM_H
#define HEDDLE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

#include <heddle/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". */
HEDDLE_API const char *heddle_version(void);

typedef struct heddle_component {
    size_t struct_size;
    const char *name; /* "GPU", "NVRTC", "C++ compiler", ... */
    bool found;
    const char *detail; /* what was found, or what it is for and how to get it */
} heddle_component;

/* The component is valid only during the call. */
typedef void (*heddle_component_callback)(void *user, const heddle_component *component);

/* Looks for each optional piece that Heddle loads at run time, and reports it. */
HEDDLE_API heddle_status heddle_survey(heddle_component_callback report, void *user);

#ifdef __cplusplus
}
#endif
#endif
