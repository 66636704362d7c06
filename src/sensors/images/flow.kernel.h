/* Motion vectors: where each pixel's surface was in the frame before, and whether it was seen. */
#ifndef SENSORS_IMAGES_FLOW_KERNEL_H
#define SENSORS_IMAGES_FLOW_KERNEL_H

#include "sensors/images/kinds.kernel.h"

/* A surface does not hide itself by this fraction of its distance, or of its coordinates. */
#define FLOW_DISTANCE_SLACK 1e-3F
#define FLOW_COORDINATE_SLACK 2e-6F

KERNEL_FUNCTION const void *earlier_part(const earlier_frame *before, const void *first,
                                         uint32_t env) {
    return (const uint8_t *)first + env * before->stride;
}

/* The x for which the matrix, without its translation, gives `result`. */
KERNEL_FUNCTION vector3 affine_solve(const affine *matrix, vector3 result) {
    vector3 a = matrix->rows[0].linear;
    vector3 b = matrix->rows[1].linear;
    vector3 c = matrix->rows[2].linear;
    return scale(combine(result, cross(b, c), cross(c, a), cross(a, b)), 1 / dot(a, cross(b, c)));
}

/* Made of differences, so that what has not moved keeps its bits. */
KERNEL_FUNCTION vector3 earlier_point(const affine *now, const affine *then, vector3 point) {
    affine change = *now;
    for (uint32_t row = 0; row < 3; row++) {
        change.rows[row].linear = subtract(now->rows[row].linear, then->rows[row].linear);
    }
    vector3 turn =
        affine_solve(then, affine_apply(&change, subtract(point, affine_translation(now))));
    return add(point, add(subtract(affine_translation(then), affine_translation(now)), turn));
}

/* The background is infinitely far, so only turning a lens with a spread moves it. */
KERNEL_FUNCTION projection project_background(const camera_view *camera, uint32_t lens,
                                              const pixel_sample *sample) {
    vector3 direction = sample->through.cast.path.direction;
    const projection still = {sample->x, sample->y, 0, true};
    return lens == LENS_ORTHOGRAPHIC ? still
                                     : view_project_local(camera, lens,
                                                          vector(dot(direction, camera->right),
                                                                 dot(direction, camera->up),
                                                                 dot(direction, camera->forward)));
}

/* Whether the camera had no sight of what lay at `place`: a point, or else the background. */
KERNEL_FUNCTION bool was_hidden(const camera_images *images, const world *view,
                                const camera_view *camera, projection place, bool is_point) {
    if (2 * fabsf(place.x) > (float)images->width || 2 * fabsf(place.y) > (float)images->height) {
        return true;
    }
    const sight through = view_sight(camera, IMAGE_LENS(camera), place.x, place.y);
    float slack = FLOW_DISTANCE_SLACK * fabsf(place.t) +
                  FLOW_COORDINATE_SLACK * largest(absolute(through.cast.path.origin));
    if (is_point && (place.t + slack < camera->near || place.t - slack > camera->far)) {
        return true;
    }
    float far = is_point ? place.t - slack : through.far;
    return trace(view, through.cast.path, through.near, far, no_departure(), true).slot != BVH_NONE;
}

KERNEL_FUNCTION float_pixel motion_of(const camera_images *images, const world *view,
                                      const camera_view *camera, const pixel_sample *sample) {
    const float_pixel invalid = pixel_of(splat(-1), -1);
    const earlier_frame *before = &images->before;
    uint32_t env = sample->env;
    if (!*(const uint32_t *)earlier_part(before, before->is_held, env) ||
        sample->through.far < sample->through.near) {
        return invalid;
    }
    const camera_view old_camera =
        kernel_load((const camera_view *)earlier_part(before, before->views, env) + sample->tile);
    world old_view = *view;
    old_view.placements = (const placement *)earlier_part(before, before->placements, env);
    old_view.top_nodes = (const bvh_node *)earlier_part(before, before->top_nodes, env);

    /* Both ends are projected, so that rounding gives a still scene no motion. */
    uint32_t lens = IMAGE_LENS(camera);
    bool is_hit = sample->nearest.slot != BVH_NONE;
    projection now, then;
    if (is_hit) {
        const placement placed = kernel_load(&view->placements[sample->nearest.slot]);
        const placement was = kernel_load(&old_view.placements[sample->nearest.slot]);
        if (was.solid.shape == SHAPE_HIDDEN || was.solid.look != placed.solid.look) {
            return invalid;
        }
        vector3 point = ray_at(sample->through.cast.path, sample->nearest.t);
        now = view_project(camera, lens, point);
        then =
            view_project(&old_camera, lens, earlier_point(&placed.to_shape, &was.to_shape, point));
    } else {
        now = project_background(camera, lens, sample);
        then = project_background(&old_camera, lens, sample);
    }
    if (!now.is_valid || !then.is_valid || old_camera.far < old_camera.near) {
        return invalid;
    }
    bool is_new = was_hidden(images, &old_view, &old_camera, then, is_hit);
    return pixel_of(vector(then.x - now.x, now.y - then.y, is_new ? 1.0F : 0.0F),
                    is_hit ? 1.0F : 0.0F);
}

#endif
