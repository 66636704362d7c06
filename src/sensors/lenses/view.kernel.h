/* A camera as it stands in one environment, and the rays through its pixels. */
#ifndef SENSORS_LENSES_VIEW_KERNEL_H
#define SENSORS_LENSES_VIEW_KERNEL_H

#include "sensors/world/world.kernel.h"

enum { LENS_PERSPECTIVE, LENS_ORTHOGRAPHIC, LENS_FISHEYE, LENS_KIND_COUNT };

/* The window is the image plane: at a distance of 1 for a perspective lens. All is finite, and a
 * camera that cannot be placed has `far` below `near`. */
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
} camera_view;

typedef struct sight {
    beam cast;
    ray local;       /* the same ray along the camera's right, up and forward */
    float near, far; /* of t */
} sight;

/* (x, y) is in pixels from the picture's centre, to the right and up. `lens` is the view's, as a
 * constant. */
KERNEL_FUNCTION sight view_sight(const camera_view *view, uint32_t lens, float x, float y) {
    float u = kernel_multiply_add(x, view->pixel_width, view->center_x);
    float v = kernel_multiply_add(y, view->pixel_height, view->center_y);
    vector3 across = add_scaled(scale(view->right, u), view->up, v);
    float size = kernel_max(view->pixel_width, view->pixel_height);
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

#endif
