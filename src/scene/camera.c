/* Cameras: lens, clipping and exposure. */
#include <math.h>

#include "scene/loader.h"

/* USD gives apertures and focal lengths in tenths of a stage unit. */
#define APERTURES_PER_UNIT 10.0

static heddle_status read_lens(const usd_prim *prim, scene_camera *camera) {
    static const char *const projections[] = {"perspective", "orthographic", NULL};
    int projection = 0;
    double focal_length = 50;
    double size[2] = {20.955, 15.2908};
    double center[2] = {0, 0};
    TRY(read_choice(prim, "projection", projections, &projection));
    camera->is_orthographic = projection == 1;
    if (!camera->is_orthographic) {
        TRY(read_positive(prim, "focalLength", &focal_length));
    }
    TRY(read_positive(prim, "horizontalAperture", &size[0]));
    TRY(read_positive(prim, "verticalAperture", &size[1]));
    TRY(read_finite(prim, "horizontalApertureOffset", 1, &center[0]));
    TRY(read_finite(prim, "verticalApertureOffset", 1, &center[1]));
    double divisor = camera->is_orthographic ? APERTURES_PER_UNIT : focal_length;
    for (int axis = 0; axis < 2; axis++) {
        camera->window_size[axis] = size[axis] / divisor;
        camera->window_center[axis] = center[axis] / divisor;
        if (!is_in_range(camera->window_size[axis]) || !is_in_range(camera->window_center[axis])) {
            return USD_FAIL(prim, "focalLength", "focalLength is too small for the aperture");
        }
    }
    return HEDDLE_OK;
}

static heddle_status read_clipping(const usd_prim *prim, scene_camera *camera) {
    double *range = camera->clipping_range;
    range[0] = 1;
    range[1] = 1e6;
    TRY(usd_read_numbers(prim, "clippingRange", 2, range));
    if (!is_in_range(range[0]) || !(range[0] < range[1]) ||
        (range[0] < 0 && !camera->is_orthographic)) {
        return USD_FAIL(prim, "clippingRange", "clippingRange needs 0 <= near < far");
    }
    return HEDDLE_OK;
}

/* The fallbacks suit lights whose intensities are near 1,000. */
static heddle_status read_exposure(const usd_prim *prim, scene_camera *camera) {
    double stops = 0;
    double f_stop = 5;
    double iso = 100;
    double seconds = 0.02;
    double responsivity = 1.10267091;
    double usual = responsivity * seconds / (f_stop * f_stop);
    TRY(read_finite(prim, "exposure", 1, &stops));
    TRY(read_positive(prim, "exposure:fStop", &f_stop));
    TRY(read_positive(prim, "exposure:iso", &iso));
    TRY(read_positive(prim, "exposure:time", &seconds));
    TRY(read_positive(prim, "exposure:responsivity", &responsivity));
    camera->exposure = exp2(stops) * responsivity * seconds * (iso / 100) / (f_stop * f_stop);
    camera->sets_exposure = fabs(camera->exposure / usual - 1) > 1e-5;
    if (!is_in_range(camera->exposure)) {
        return USD_FAIL(prim, "exposure", "the exposure scales light by more than 1e15; lower it");
    }
    return HEDDLE_OK;
}

heddle_status read_camera(loader *load, const visit *at) {
    static const unread_attribute unread[] = {
        {"fStop", 0}, {"clippingPlanes", 0}, {"shutter:open", 0}, {"shutter:close", 0}, {NULL, 0}};
    scene_camera camera = {.prim = at->prim, .transform = at->transform, .mount = mount_of(at)};
    camera.mount.visibility = MOTION_NONE;
    if (is_singular(&at->transform)) {
        return USD_FAIL(at->prim, "xformOpOrder",
                        "the camera's world transform is singular; look for a scale of 0 on it "
                        "or on an ancestor");
    }
    TRY(read_lens(at->prim, &camera));
    TRY(read_clipping(at->prim, &camera));
    TRY(read_exposure(at->prim, &camera));
    omit_attributes(load, at->prim, unread);
    ARRAY_PUSH(&load->model->memory, &load->model->cameras, camera);
    return HEDDLE_OK;
}
