/* A camera as it stands in one environment, and the rays through its pixels. */
#ifndef SENSORS_LENSES_VIEW_KERNEL_H
#define SENSORS_LENSES_VIEW_KERNEL_H

#include "sensors/lenses/fisheye.kernel.h"
#include "sensors/world/world.kernel.h"

enum { LENS_PERSPECTIVE, LENS_ORTHOGRAPHIC, LENS_FISHEYE, LENS_KIND_COUNT };

/* The window is the image plane: at a distance of 1 for a perspective lens, and in radians
 * at the centre of a fisheye. All is finite, and a camera that cannot be placed has `far` below
 * `near`. Those two are along the view axis, but for a fisheye along each ray. */
typedef struct KERNEL_ALIGNED camera_view {
    vector3 origin;
    float near;
    vector3 right; /* the three axes are unit vectors, at right angles */
    float far;
    vector3 up;
    float exposure; /* scales light before tone mapping */
    vector3 forward;
    uint32_t lens;
    float center_x, center_y;        /* the picture's centre, in the window */
    float pixel_width, pixel_height; /* in the window */
    fisheye curve;                   /* zeros for another lens */
} camera_view;

typedef struct sight {
    beam cast;
    ray local;       /* the same ray along the camera's right, up and forward */
    float near, far; /* of t */
} sight;

/* Its direction is a unit vector. `size` is a pixel's, in the window. */
KERNEL_FUNCTION sight fisheye_sight(const camera_view *view, float u, float v, float size) {
    float radius = sqrtf(u * u + v * v);
    bool is_inside = radius <= view->curve.rim_radius;
    float sine, cosine;
    kernel_sine_cosine(is_inside ? fisheye_angle(&view->curve, radius) : 0, &sine, &cosine);
    bool is_off_axis = is_inside && radius > 0;
    vector3 local =
        is_off_axis ? vector(u / radius * sine, v / radius * sine, cosine) : vector(0, 0, 1);
    const sight bent = {
        {{view->origin, combine(local, view->right, view->up, view->forward)}, 0, size},
        {{0, 0, 0}, local},
        is_inside ? view->near : HUGE_LENGTH,
        is_inside ? view->far : 0};
    return bent;
}

/* (x, y) is in pixels from the picture's centre, to the right and up. `lens` is the view's, as a
 * constant. */
KERNEL_FUNCTION sight view_sight(const camera_view *view, uint32_t lens, float x, float y) {
    float u = kernel_multiply_add(x, view->pixel_width, view->center_x);
    float v = kernel_multiply_add(y, view->pixel_height, view->center_y);
    vector3 across = add_scaled(scale(view->right, u), view->up, v);
    float size = kernel_max(view->pixel_width, view->pixel_height);
    if (lens == LENS_FISHEYE) {
        return fisheye_sight(view, u, v, size);
    }
    if (lens == LENS_ORTHOGRAPHIC) {
        const sight level = {{{add(view->origin, across), view->forward}, size, 0},
                             {{u, v, 0}, {0, 0, 1}},
                             view->near,
                             view->far};
        return level;
    }
    const sight spreading = {{{view->origin, add(view->forward, across)}, 0, size},
                             {{0, 0, 0}, {u, v, 1}},
                             view->near,
                             view->far};
    return spreading;
}

/* Outside a fisheye's image circle no light arrives, not even a dome's. */
KERNEL_FUNCTION bool sight_is_dark(const sight *through, uint32_t lens) {
    return lens == LENS_FISHEYE && through->far < through->near;
}

/* Where a point appears. */
typedef struct projection {
    float x, y; /* as view_sight takes them; 0 unless it is valid */
    float t;    /* along that pixel's ray, to compare with `near` and `far` */
    /* False behind a perspective camera, and outside a fisheye's circle. The picture's edges and
     * the clipping range do not count. */
    bool is_valid;
} projection;

/* A point of the world, along the camera's right, up and forward. */
KERNEL_FUNCTION vector3 view_locate(const camera_view *view, vector3 point) {
    vector3 offset = subtract(point, view->origin);
    return vector(dot(offset, view->right), dot(offset, view->up), dot(offset, view->forward));
}

/* For a point that view_locate gave. */
KERNEL_FUNCTION projection view_project_local(const camera_view *view, uint32_t lens,
                                              vector3 local) {
    projection made = {0, 0, local.z, true};
    float factor = 1;
    if (lens == LENS_PERSPECTIVE) {
        made.is_valid = local.z > 0;
        factor = 1 / local.z;
    } else if (lens == LENS_FISHEYE) {
        float across = sqrtf(local.x * local.x + local.y * local.y);
        float angle = atan2f(across, local.z);
        made.t = length(local);
        made.is_valid = angle >= view->curve.first_angle && angle <= view->curve.rim_angle &&
                        (across > 0 || local.z > 0);
        factor = made.is_valid && across > 0 ? fisheye_radius(&view->curve, angle) / across : 0;
    }
    float x = (local.x * factor - view->center_x) / view->pixel_width;
    float y = (local.y * factor - view->center_y) / view->pixel_height;
    made.is_valid = made.is_valid && is_bounded(vector(x, y, made.t));
    made.x = made.is_valid ? x : 0;
    made.y = made.is_valid ? y : 0;
    return made;
}

/* The inverse of view_sight, for a point of the world. */
KERNEL_FUNCTION projection view_project(const camera_view *view, uint32_t lens, vector3 point) {
    return view_project_local(view, lens, view_locate(view, point));
}

#endif
