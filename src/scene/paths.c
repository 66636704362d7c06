/* A RenderProduct's settings for the path-traced mode. */
#include "scene/loader.h"

enum { DEFAULT_SAMPLES = 256, MOST_SAMPLES = 65536, DEFAULT_BOUNCES = 8, MOST_BOUNCES = 256 };

/* From the first of `names`, which end with NULL, that has a value. */
static heddle_status read_count(const usd_prim *prim, const char *const *names, int most,
                                int *count) {
    while (names[1] && !has_value(prim, *names)) {
        names++;
    }
    return read_whole_number(prim, *names, most, count);
}

heddle_status read_path_settings(loader *load, scene_product *product) {
    static const char *const samples[] = {"heddle:samples", "omni:rtx:pt:samplesPerPixel", NULL};
    static const char *const bounces[] = {"heddle:bounces", "omni:rtx:pt:limits:maxBounces",
                                          "omni:rtx:pt:maxBounces", NULL};
    static const char limit[] = "heddle:fireflyLimit";
    const usd_prim *prim = product->prim;
    if (product->mode != RENDER_PATH_TRACED) {
        if (has_value(prim, samples[0]) || has_value(prim, bounces[0]) || has_value(prim, limit)) {
            omit(load, prim,
                 "%s, %s and %s are ignored unless omni:rtx:rendermode is \"PathTracing\"",
                 samples[0], bounces[0], limit);
        }
        return HEDDLE_OK;
    }
    scene_paths *paths = &product->paths;
    *paths = (scene_paths){.bounces = DEFAULT_BOUNCES};
    TRY(read_count(prim, samples, MOST_SAMPLES, &paths->samples));
    paths->samples = paths->samples ? paths->samples : DEFAULT_SAMPLES;
    TRY(read_count(prim, bounces, MOST_BOUNCES, &paths->bounces));
    TRY(read_not_negative(prim, limit, &paths->firefly_limit));
    double denoises = 0;
    TRY(usd_read_numbers(prim, "omni:rtx:pt:denoising:enabled", 1, &denoises));
    if (denoises != 0) {
        omit(load, prim, "there is no denoiser; raise heddle:samples for a cleaner picture");
    }
    return HEDDLE_OK;
}
