/* A camera's lens as it is authored, and the window that it sees through. */
#ifndef GEOMETRY_LENS_KERNEL_H
#define GEOMETRY_LENS_KERNEL_H

#include "geometry/vector.kernel.h"

typedef enum lens_model {
    MODEL_PERSPECTIVE,
    MODEL_ORTHOGRAPHIC,
    MODEL_EQUIDISTANT,
    /* These are calibrated, so their lengths are in the pixels of a picture of a given size. */
    MODEL_OPENCV_PINHOLE,
    MODEL_OPENCV_FISHEYE,
    MODEL_FTHETA,
    MODEL_OLDER_FTHETA
} lens_model;

/* `aspectRatioConformPolicy` */
typedef enum conform_policy {
    CONFORM_EXPAND,
    CONFORM_CROP,
    CONFORM_WIDTH,
    CONFORM_HEIGHT,
    CONFORM_PIXELS
} conform_policy;

typedef struct KERNEL_ALIGNED lens_settings {
    float focal[2];    /* only OpenCV's models have the second */
    float aperture[2]; /* or the calibrated picture's size */
    float offset[2];   /* or the principal point, from that picture's top left */
    float clipping[2];
    float terms[6]; /* an f-theta's from the constant on; else four, from the cubic on */
    float field;    /* degrees across the image circle */
    float stops, f_stop, iso, seconds, responsivity;
    uint32_t model;
} lens_settings;

/* At a distance of 1 for a perspective lens, in stage units for an orthographic one, and in
 * radians at the centre of a fisheye. */
typedef struct lens_window {
    double size[2], center[2];
} lens_window;

/* USD gives apertures and focal lengths in tenths of a stage unit. */
#define APERTURES_PER_UNIT 10.0

KERNEL_FUNCTION bool lens_is_ftheta(uint32_t model) {
    return model == MODEL_FTHETA || model == MODEL_OLDER_FTHETA;
}

KERNEL_FUNCTION bool lens_is_fisheye(uint32_t model) {
    return model == MODEL_EQUIDISTANT || model == MODEL_OPENCV_FISHEYE || lens_is_ftheta(model);
}

KERNEL_FUNCTION double lens_focal_length(const lens_settings *lens, int axis) {
    if (lens->model == MODEL_ORTHOGRAPHIC) {
        return APERTURES_PER_UNIT;
    }
    if (lens_is_ftheta(lens->model)) {
        return 1 / (double)lens->terms[1];
    }
    return axis == 1 && lens->model >= MODEL_OPENCV_PINHOLE ? lens->focal[1] : lens->focal[0];
}

/* `aspect` is the picture's width over its height. */
KERNEL_FUNCTION lens_window window_of_lens(const lens_settings *lens, uint32_t policy,
                                           double aspect) {
    double width = lens->aperture[0];
    double height = lens->aperture[1];
    if (policy == CONFORM_EXPAND || policy == CONFORM_CROP) {
        bool is_wider = aspect * height > width;
        policy = is_wider == (policy == CONFORM_EXPAND) ? CONFORM_WIDTH : CONFORM_HEIGHT;
    }
    bool is_calibrated = lens->model >= MODEL_OPENCV_PINHOLE;
    double across = lens_focal_length(lens, 0);
    double down = lens_focal_length(lens, 1);
    const lens_window made = {
        {(policy == CONFORM_WIDTH ? height * aspect : width) / across,
         (policy == CONFORM_HEIGHT ? width / aspect : height) / down},
        {(is_calibrated ? width / 2 - lens->offset[0] : lens->offset[0]) / across,
         (is_calibrated ? lens->offset[1] - height / 2 : lens->offset[1]) / down}};
    return made;
}

/* What scales light before tone mapping. */
KERNEL_FUNCTION double lens_exposure(const lens_settings *lens) {
    return exp2((double)lens->stops) * lens->responsivity * lens->seconds * (lens->iso / 100.0) /
           ((double)lens->f_stop * lens->f_stop);
}

#endif
