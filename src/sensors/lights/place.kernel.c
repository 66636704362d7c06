#include "sensors/lights/place.kernel.h"

KERNEL_FUNCTION void place_item(const place_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->light_count;
    uint64_t index = item - env * parameters->light_count;
    const light_settings set =
        kernel_load(TABLE_ROW(light_settings, parameters->settings, env, index));
    const affine hidden = {{{{0, 0, 0}, 0}, {{0, 0, 0}, 0}, {{0, 0, 0}, 0}}};
    const affine transform =
        is_visible(&parameters->visibility, env, set.row)
            ? kernel_load(TABLE_ROW(affine, parameters->transforms, env, set.row))
            : hidden;
    parameters->placed[item] = place_light(&set, &transform, parameters->meters_per_unit);
}

KERNEL(place_lights, place_parameters, place_item)
