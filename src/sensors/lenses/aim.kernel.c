#include "sensors/lenses/aim.kernel.h"

#define LARGEST_EXPOSURE 1e15
#define RIM_STEP 0.0625F

enum { RIM_STEPS = 256, RIM_HALVINGS = 24 };

KERNEL_FUNCTION bool is_within_rim(const fisheye *curve, float at, float widest) {
    float value = fisheye_value(curve, at);
    return fisheye_slope(curve, at) > 0 && value < HUGE_LENGTH &&
           (curve->gives_angle ? value : at) <= widest;
}

/* The circle ends at the widest angle, or sooner where the polynomial turns back. */
KERNEL_FUNCTION void find_rim(fisheye *curve, float widest) {
    float rim = 0;
    float step = RIM_STEP;
    KERNEL_ROLLED
    for (int count = 0; count < RIM_STEPS && is_within_rim(curve, rim + step, widest); count++) {
        rim += step;
    }
    KERNEL_ROLLED
    for (int count = 0; count < RIM_HALVINGS; count++) {
        step /= 2;
        rim += is_within_rim(curve, rim + step, widest) ? step : 0;
    }
    curve->rim_angle = curve->gives_angle ? fisheye_value(curve, rim) : rim;
    curve->rim_radius = curve->gives_angle ? rim : fisheye_value(curve, rim);
}

/* An f-theta's terms are for radii in pixels, and the curve's for radii in the window. */
KERNEL_FUNCTION fisheye curve_of(const lens_settings *lens) {
    fisheye curve = {{0, 0, 0, 0}, 0, lens_is_ftheta(lens->model), 0, 0};
    double power = lens->terms[1];
    KERNEL_UNROLLED
    for (int index = 0; index < FISHEYE_TERMS; index++) {
        power *= lens->terms[1];
        float term =
            curve.gives_angle ? (float)(lens->terms[index + 2] / power) : lens->terms[index];
        curve.terms[index] = clamp(term, -HUGE_LENGTH, HUGE_LENGTH);
    }
    curve.first_angle = curve.gives_angle ? lens->terms[0] : 0;
    find_rim(&curve, kernel_min(lens->field, 360) * (HALF_TURN / 360));
    return curve;
}

KERNEL_FUNCTION void focus(const aim_parameters *parameters, const lens_settings *lens,
                           camera_view *view) {
    const lens_window window = window_of_lens(lens, parameters->policy, parameters->aspect);
    const fisheye none = {{0, 0, 0, 0}, 0, 0, 0, 0};
    view->near = lens->clipping[0];
    view->far = kernel_min(lens->clipping[1], HUGE_LENGTH);
    view->exposure = (float)fmin(lens_exposure(lens), LARGEST_EXPOSURE);
    view->lens = lens_of_model(lens->model);
    view->center_x = (float)window.center[0];
    view->center_y = (float)window.center[1];
    view->pixel_width = (float)(window.size[0] / parameters->width);
    view->pixel_height = (float)(window.size[1] / parameters->height);
    view->curve = view->lens == LENS_FISHEYE ? curve_of(lens) : none;
}

/* The camera's frame is rebuilt from its z and y axes, which drops any scale. */
KERNEL_FUNCTION void aim_camera(const aim_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->tile_count;
    uint32_t camera = parameters->cameras[item - env * parameters->tile_count];
    const affine placed =
        kernel_load(&parameters->transforms[env * parameters->camera_count + camera]);
    const lens_settings lens =
        kernel_load(TABLE_ROW(lens_settings, parameters->lenses, env, camera));
    camera_view view;
    focus(parameters, &lens, &view);
    view.origin = affine_translation(&placed);
    view.forward = negate(normalize(affine_column(&placed, 2)));
    view.right = normalize(cross(view.forward, affine_column(&placed, 1)));
    view.up = cross(view.right, view.forward);
    bool has_window =
        is_bounded(vector(view.center_x, view.center_y, view.pixel_width + view.pixel_height)) &&
        view.pixel_width > 0 && view.pixel_height > 0;
    if (!has_window) {
        view.center_x = view.center_y = 0;
        view.pixel_width = view.pixel_height = 1;
    }
    if (!has_window || !is_bounded(view.origin) || !is_bounded(view.up)) {
        view.origin = splat(0);
        view.right = vector(1, 0, 0);
        view.up = vector(0, 1, 0);
        view.forward = vector(0, 0, -1);
        view.near = HUGE_LENGTH;
        view.far = 0;
    }
    parameters->views[item] = view;
}

KERNEL(aim_cameras, aim_parameters, aim_camera)
