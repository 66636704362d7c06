/* Draws a picture's colours as the mean of many paths through each pixel. */
#include "sensors/path/transport.kernel.h"

/* The samples already spread over a pixel, so each blurs textures by less, but by at least this. */
#define NARROWEST_SAMPLE 0.125F

/* False if no light can come through that place of the pixel. */
KERNEL_FUNCTION bool start_path(const path_setting *setting, path_state *state, uint32_t column,
                                uint32_t row) {
    const picture *drawn = &setting->tracer->drawn;
    const camera_view camera = kernel_load(picture_view(drawn, setting->env));
    const sample_pair within = next_pair(&state->numbers);
    const sight through =
        view_sight(&camera, CAMERA_LENS, picture_x(drawn, column) + (within.first - 0.5F),
                   picture_y(drawn, row) + (within.second - 0.5F));
    float narrowing = kernel_max(kernel_rsqrt((float)setting->tracer->samples), NARROWEST_SAMPLE);
    const response whole = {{1, 1, 1}, {0, 0, 0}, 1};
    state->cast = through.cast;
    state->cast.width *= narrowing;
    state->cast.spread *= narrowing;
    state->near = through.near;
    state->far = through.far;
    state->from = no_departure();
    state->bounces = 0;
    state->point = through.cast.path.origin;
    state->carried = whole;
    state->least_roughness = 0;
    return !sight_is_dark(&through, CAMERA_LENS);
}

/* A thread starts its next path as soon as one ends, and does not wait for its warp's longest. */
KERNEL_FUNCTION vector3 sample_pixel(const path_parameters *tracer, uint32_t env, uint32_t column,
                                     uint32_t row) {
    const picture *drawn = &tracer->drawn;
    const path_setting setting = {tracer, world_of_environment(&drawn->view, env), env,
                                  picture_view(drawn, env)->exposure};
    uint32_t key = stir_into(stir_into(tracer->key, tracer->first_env + env), row << 16U | column);
    uint32_t sample = tracer->first_sample;
    path_state state = {0};
    bool goes_on = false;
    KERNEL_ROLLED
    while (goes_on || sample != tracer->end_sample) {
        if (!goes_on) {
            state.numbers = sequence_of(key, sample++);
            goes_on = start_path(&setting, &state, column, row);
        }
        goes_on = goes_on && extend_path(&setting, &state);
    }
    return state.total;
}

KERNEL_FUNCTION void path_item(const path_parameters *tracer, uint64_t item) {
    const picture *drawn = &tracer->drawn;
    uint32_t across = patches_over(CAMERA_WIDTH, PATCH_WIDTH);
    uint32_t per_env = across * patches_over(CAMERA_HEIGHT, PATCH_HEIGHT) * PATCH_PIXELS;
    uint32_t env = (uint32_t)((tracer->first_item + item) / per_env);
    uint32_t within = (uint32_t)((tracer->first_item + item) % per_env);
    uint32_t column = within / PATCH_PIXELS % across * PATCH_WIDTH + within % PATCH_WIDTH;
    uint32_t row =
        within / PATCH_PIXELS / across * PATCH_HEIGHT + within % PATCH_PIXELS / PATCH_WIDTH;
    if (column >= CAMERA_WIDTH || row >= CAMERA_HEIGHT || (drawn->mask && !drawn->mask[env])) {
        return;
    }
    vector3 total = sample_pixel(tracer, env, column, row);
    if (tracer->first_sample) {
        total = add(total, tracer->totals[item]);
    }
    if (tracer->end_sample < tracer->samples) {
        tracer->totals[item] = total;
    } else {
        write_colors(&drawn->images, picture_pixel(drawn, env, column, row),
                     scale(total, kernel_reciprocal((float)tracer->samples)));
    }
}

/* A path holds more across a walk than a pixel of the fast mode does. */
enum { PATH_REGISTERS = 96 };

KERNEL_WITHIN(PATH_REGISTERS, draw_paths, path_parameters, path_item)
