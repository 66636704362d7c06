#include "sensors/images/calibration.kernel.h"

KERNEL_FUNCTION void report_intrinsics(const calibration_parameters *parameters,
                                       const camera_view *camera, float *matrix) {
    /* An orthographic window is in stage units, and depths are in metres. */
    float unit = camera->lens == LENS_ORTHOGRAPHIC ? parameters->meters_per_unit : 1;
    matrix[0] = 1 / (camera->pixel_width * unit);
    matrix[2] = 0.5F * (float)parameters->width - camera->center_x / camera->pixel_width;
    matrix[4] = 1 / (camera->pixel_height * unit);
    matrix[5] = 0.5F * (float)parameters->height + camera->center_y / camera->pixel_height;
    matrix[1] = matrix[3] = matrix[6] = matrix[7] = 0;
    matrix[8] = 1;
}

/* As in USD, these two matrices act on rows, and the camera looks down -Z. */
KERNEL_FUNCTION void report_view(const camera_view *camera, float_pixel *rows) {
    vector3 back = negate(camera->forward);
    for (uint32_t axis = 0; axis < 3; axis++) {
        rows[axis] = pixel_of(vector(component(camera->right, axis), component(camera->up, axis),
                                     component(back, axis)),
                              0);
    }
    vector3 origin = negate(camera->origin);
    rows[3] =
        pixel_of(vector(dot(origin, camera->right), dot(origin, camera->up), dot(origin, back)), 1);
}

/* Its z is that of projected_depth. No matrix describes a fisheye. */
KERNEL_FUNCTION void report_projection(const calibration_parameters *parameters,
                                       const camera_view *camera, float_pixel *rows) {
    float across = 2 / (camera->pixel_width * (float)parameters->width);
    float up = 2 / (camera->pixel_height * (float)parameters->height);
    float range = camera->far - camera->near;
    vector3 shift = vector(across * camera->center_x, up * camera->center_y, camera->near / range);
    rows[0] = pixel_of(vector(across, 0, 0), 0);
    rows[1] = pixel_of(vector(0, up, 0), 0);
    if (camera->lens == LENS_PERSPECTIVE) {
        rows[2] = pixel_of(shift, -1);
        rows[3] = pixel_of(vector(0, 0, shift.z * camera->far), 0);
    } else if (camera->lens == LENS_ORTHOGRAPHIC) {
        rows[2] = pixel_of(vector(0, 0, -1 / range), 0);
        rows[3] = pixel_of(negate(shift), 1);
    } else {
        rows[0] = rows[1] = rows[2] = rows[3] = pixel_of(splat(0), 0);
    }
}

KERNEL_FUNCTION void report_curve(const fisheye *curve, float *numbers) {
    for (uint32_t term = 0; term < FISHEYE_TERMS; term++) {
        numbers[term] = curve->terms[term];
    }
    numbers[FISHEYE_TERMS] = curve->first_angle;
    numbers[FISHEYE_TERMS + 1] = curve->gives_angle ? 1.0F : 0.0F;
    numbers[FISHEYE_TERMS + 2] = curve->rim_angle;
}

KERNEL_FUNCTION void report_tile(const calibration_parameters *parameters, uint64_t item) {
    if (parameters->mask && !parameters->mask[item / parameters->tile_count]) {
        return;
    }
    const camera_view camera = kernel_load(&parameters->views[item]);
    if (parameters->intrinsics) {
        report_intrinsics(parameters, &camera, parameters->intrinsics + 9 * item);
    }
    if (parameters->view) {
        report_view(&camera, (float_pixel *)parameters->view + 4 * item);
    }
    if (parameters->projection) {
        report_projection(parameters, &camera, (float_pixel *)parameters->projection + 4 * item);
    }
    if (parameters->clipping) {
        parameters->clipping[2 * item] = camera.near;
        parameters->clipping[2 * item + 1] = camera.far;
    }
    if (parameters->resolution) {
        parameters->resolution[2 * item] = (int32_t)parameters->width;
        parameters->resolution[2 * item + 1] = (int32_t)parameters->height;
    }
    if (parameters->unit) {
        parameters->unit[item] = parameters->meters_per_unit;
    }
    if (parameters->curve) {
        report_curve(&camera.curve, parameters->curve + FISHEYE_NUMBERS * item);
    }
    if (parameters->lens) {
        parameters->lens[item] = (int32_t)camera.lens;
    }
}

KERNEL(report_calibration, calibration_parameters, report_tile)
