/* Where a frame's time goes. */
#ifndef HEDDLE_PROFILE_H
#define HEDDLE_PROFILE_H

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Valid only during the callback. */
typedef struct heddle_pass_time {
    size_t struct_size;
    const char *name; /* fused nodes are one entry, with their paths joined by " + " */
    double seconds;   /* on the device */
    size_t launches;
} heddle_pass_time;

typedef void (*heddle_profile_callback)(void *user, const heddle_pass_time *time);

/* A heddle_step that waits for the device, and reports each pass once, in running order. */
HEDDLE_API heddle_status heddle_profile(heddle_runtime *runtime, const heddle_step_desc *desc,
                                        heddle_profile_callback report, void *user);

#ifdef __cplusplus
}
#endif
#endif
