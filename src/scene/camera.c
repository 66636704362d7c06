/* Cameras: lens, clipping and exposure. */
#include <math.h>

#include "scene/loader.h"

#define MODEL_ATTRIBUTE "omni:lensdistortion:model"
#define UNKNOWN_LENS_REASON                                                                        \
    "the lens model %s is not rendered, so the camera has its perspective lens; use ftheta, "      \
    "opencvFisheye or heddle:lens = \"fisheye\""

/* The schemas give MODEL_ATTRIBUTE its fallback. */
static const struct {
    const char *token, *schema;
    lens_model model;
} calibrations[] = {{"ftheta", "OmniLensDistortionFthetaAPI", MODEL_FTHETA},
                    {"opencvFisheye", "OmniLensDistortionOpenCvFisheyeAPI", MODEL_OPENCV_FISHEYE},
                    {"opencvPinhole", "OmniLensDistortionOpenCvPinholeAPI", MODEL_OPENCV_PINHOLE}};

bool is_lens_schema(const char *name) {
    for (size_t index = 0; index < COUNT_OF(calibrations); index++) {
        if (string_equal(name, calibrations[index].schema)) {
            return true;
        }
    }
    return false;
}

/* Leaves `model` alone unless the camera has one of Omniverse's. */
static heddle_status read_calibration(loader *load, const usd_prim *prim, uint32_t *model) {
    const char *token = NULL;
    const char *older = "pinhole";
    TRY(usd_read_text(prim, MODEL_ATTRIBUTE, &token));
    TRY(usd_read_text(prim, "cameraProjectionType", &older));
    for (size_t index = 0; index < COUNT_OF(calibrations); index++) {
        if (token ? string_equal(token, calibrations[index].token)
                  : string_list_contains(usd_prim_api_schemas(prim), calibrations[index].schema)) {
            *model = calibrations[index].model;
            return HEDDLE_OK;
        }
    }
    const char *named = token && token[0] ? token : older;
    if (string_equal(named, "fisheyePolynomial")) {
        *model = MODEL_OLDER_FTHETA;
    } else if (named[0] && !string_equal(named, "pinhole")) {
        omit(load, prim, UNKNOWN_LENS_REASON, named);
    }
    return HEDDLE_OK;
}

static heddle_status read_model(loader *load, const usd_prim *prim, uint32_t *model) {
    static const char *const projections[] = {"perspective", "orthographic", NULL};
    static const char *const lenses[] = {"pinhole", "fisheye", NULL};
    int projection = 0;
    int lens = 0;
    TRY(read_choice(prim, "projection", projections, &projection));
    TRY(read_choice(prim, "heddle:lens", lenses, &lens));
    *model = lens ? MODEL_EQUIDISTANT : MODEL_PERSPECTIVE;
    TRY(has_value(prim, "heddle:lens") ? HEDDLE_OK : read_calibration(load, prim, model));
    if (projection && *model != MODEL_PERSPECTIVE) {
        omit(load, prim, "the lens model of an orthographic camera is ignored");
    }
    *model = projection ? MODEL_ORTHOGRAPHIC : *model;
    return HEDDLE_OK;
}

static heddle_status read_attribute(const usd_prim *prim, const lens_attribute *wanted,
                                    lens_settings *lens) {
    double numbers[COUNT_OF(wanted->fallback)];
    for (size_t index = 0; index < COUNT_OF(numbers); index++) {
        numbers[index] = wanted->fallback[index];
    }
    TRY(wanted->range == RANGE_CLIPPING
            ? usd_read_numbers(prim, wanted->name, 2, numbers)
            : read_finite(prim, wanted->name, (int)wanted->count, numbers));
    if (wanted->range == RANGE_CLIPPING &&
        (!is_in_range(numbers[0]) || !(numbers[0] < numbers[1]) ||
         (numbers[0] < 0 && lens->model != MODEL_ORTHOGRAPHIC))) {
        return USD_FAIL(prim, "clippingRange", "clippingRange needs 0 <= near < far");
    }
    for (uint32_t index = 0; index < wanted->count; index++) {
        if (wanted->range == RANGE_POSITIVE && !(numbers[index] > 0)) {
            return USD_FAIL(prim, wanted->name, "%s must be greater than 0", wanted->name);
        }
        lens_numbers(lens, wanted)[index] = (float)fmin(numbers[index], HUGE_LENGTH);
    }
    return HEDDLE_OK;
}

static void omit_distortion(loader *load, const usd_prim *prim, uint32_t model) {
    static const char *const terms[] = {"k1", "k2", "k3", "k4", "k5", "k6",
                                        "p1", "p2", "s1", "s2", "s3", "s4"};
    for (size_t index = 0; model == MODEL_OPENCV_PINHOLE && index < COUNT_OF(terms); index++) {
        const char *name =
            string_format(&load->scratch, "omni:lensdistortion:opencvPinhole:%s", terms[index]);
        const usd_value *value = usd_property_value(usd_prim_property(prim, name));
        if (value && !is_neutral(value, 0)) {
            omit(load, prim,
                 "the distortion of an opencvPinhole lens is ignored; only its fx, fy, cx and cy "
                 "count");
        }
    }
    if (!lens_is_fisheye(model) &&
        (has_value(prim, "heddle:maxFov") || has_value(prim, "heddle:distortion"))) {
        omit(load, prim,
             "heddle:maxFov and heddle:distortion do nothing without heddle:lens = \"fisheye\"");
    }
}

static heddle_status read_lens(const usd_prim *prim, scene_camera *camera) {
    lens_settings *lens = &camera->lens;
    lens_settings usual = {0};
    for (const lens_attribute *next = lens_attributes; next->name; next++) {
        TRY(lens_has(lens, next) ? read_attribute(prim, next, lens) : HEDDLE_OK);
        *lens_numbers(&usual, next) = (float)next->fallback[0];
    }
    const lens_window window = window_of_lens(lens, CONFORM_PIXELS, 1);
    for (int axis = 0; axis < 2; axis++) {
        camera->window_size[axis] = window.size[axis];
        camera->window_center[axis] = window.center[axis];
        camera->clipping_range[axis] = lens->clipping[axis];
        if (!is_in_range(window.size[axis]) || !is_in_range(window.center[axis])) {
            return USD_FAIL(prim, "focalLength", "focalLength is too small for the aperture");
        }
    }
    camera->is_orthographic = lens->model == MODEL_ORTHOGRAPHIC;
    camera->exposure = lens_exposure(lens);
    camera->sets_exposure = fabs(camera->exposure / lens_exposure(&usual) - 1) > 1e-5;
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
    TRY(read_model(load, at->prim, &camera.lens.model));
    TRY(read_lens(at->prim, &camera));
    omit_distortion(load, at->prim, camera.lens.model);
    omit_attributes(load, at->prim, unread);
    ARRAY_PUSH(&load->model->memory, &load->model->cameras, camera);
    return HEDDLE_OK;
}
