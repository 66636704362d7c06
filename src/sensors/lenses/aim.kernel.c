#include "sensors/lenses/aim.kernel.h"

/* The camera's frame is rebuilt from its z and y axes, which drops any scale. */
KERNEL_FUNCTION void aim_camera(const aim_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->tile_count;
    const tile_lens tile = kernel_load(&parameters->tiles[item - env * parameters->tile_count]);
    const affine pose =
        kernel_load(&parameters->transforms[env * parameters->camera_count + tile.camera]);
    camera_view view = tile.view;
    view.origin = affine_translation(&pose);
    view.forward = negate(normalize(affine_column(&pose, 2)));
    view.right = normalize(cross(view.forward, affine_column(&pose, 1)));
    view.up = cross(view.right, view.forward);
    if (!is_bounded(view.origin) || !is_bounded(view.up)) {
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
