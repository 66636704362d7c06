/* The animation of a PointInstancer's points. */
#ifndef SCENE_POINT_MOTION_H
#define SCENE_POINT_MOTION_H

#include "scene/loader.h"

enum { POINT_CHANNELS = 3 }; /* positions, orientations and scales */

typedef struct point_channel {
    size_t key_count; /* 0 if the instancer lacks it */
    const double *times;
    const usd_value **arrays; /* [key], each of [point] */
} point_channel;

typedef struct point_motion {
    const visit *at;
    bool plays;
    point_channel channels[POINT_CHANNELS];
    uint32_t outer; /* the step that ends in the instancer's space, or MOTION_NONE */
    double *keys;   /* room for one point's */
} point_motion;

/* Whether read_point_motion() plays or reports the animation of this attribute. */
bool is_point_channel(const char *name);
/* For each channel, `names` has its attribute, and `starts` its value at the start time or NULL. */
MUST_CHECK heddle_status read_point_motion(loader *load, const visit *at, const char *const *names,
                                           const usd_value *const *starts, point_motion *read);
MUST_CHECK heddle_status add_point_steps(loader *load, const point_motion *points, size_t point,
                                         uint32_t *innermost);

#endif
