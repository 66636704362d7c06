/* A scene's cameras. */
#ifndef SCENE_CAMERAS_H
#define SCENE_CAMERAS_H

#include "scene/mounts.h"

/* Looks down its -Z axis, with +Y up. */
typedef struct scene_camera {
    lens_settings lens;
    const usd_prim *prim;
    matrix4 transform;
    scene_mount mount;
    /* The rest follows from the lens. The aperture's width and height, and its centre: at a
     * distance of 1 for a perspective camera, and in stage units for an orthographic one. */
    double window_size[2], window_center[2];
    double clipping_range[2]; /* along the view axis */
    double exposure;          /* scales light before tone mapping */
    bool sets_exposure;       /* to something other than the fallbacks */
    bool is_orthographic;
    bool has_no_lens; /* it is a lidar or an IMU, and those are zeros */
} scene_camera;

/* What one camera of a product sees. */
typedef struct scene_tile {
    size_t camera;         /* an index into the scene's cameras */
    double window_size[2]; /* the camera's, conformed to the tile's aspect ratio */
} scene_tile;

typedef enum lens_range { RANGE_ANY, RANGE_POSITIVE, RANGE_CLIPPING } lens_range;

typedef struct lens_attribute {
    const char *name;
    uint32_t models;        /* a bit for each that has it */
    uint32_t offset, count; /* bytes into lens_settings, and floats */
    lens_range range;
    double fallback[4];
} lens_attribute;

/* It ends with a NULL name. */
extern const lens_attribute lens_attributes[];

static inline bool lens_has(const lens_settings *lens, const lens_attribute *attribute) {
    return attribute->models >> lens->model & 1U;
}

static inline float *lens_numbers(lens_settings *lens, const lens_attribute *attribute) {
    return (float *)((char *)lens + attribute->offset);
}

#endif
