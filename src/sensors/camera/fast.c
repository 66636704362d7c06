/* Launches the fast mode. */
#include "sensors/camera/fast.kernel.h"
#include "sensors/camera/picture.h"
#include "sensors/lights/lights.h"
#include "sensors/world/world.h"

struct fast_mode {
    picture_kernels kernels;
    device_kernel sieving;
    tensor *sieves; /* NULL if the scene is too large; all of the product's pictures use it */
    uint32_t views, words;
};

/* The placed lights are the scene's, without its domes. */
static bool light_is_distant(const sensors *shared, uint32_t placed) {
    const scene_light *light = shared->model->lights.items;
    while (light->kind == SCENE_DOME_LIGHT || placed--) {
        light++;
    }
    return light->kind == SCENE_DISTANT_LIGHT;
}

/* What lies behind a lamp meets all instances, which only a few can afford. */
static bool light_has_sieve(const fast_mode *mode, uint32_t light) {
    return light + 1 < mode->views &&
           (mode->words == 1 || light_is_distant(mode->kernels.shared, light));
}

/* Whatever bindings may later do to the lights. */
static bool sieves_serve_every_ray(const fast_mode *mode, const picture *drawn) {
    const lighting *lights = &drawn->lights;
    bool serves =
        mode->words && drawn->lens != LENS_FISHEYE && !(lights->dome_count && lights->asked_rays);
    for (uint32_t light = 0; serves && light < lights->count; light++) {
        serves = light_has_sieve(mode, light);
    }
    return serves;
}

/* All but the address. `*has_all_lights` says whether no shadow needs the top level. */
static sieve_table describe_sieves(const fast_mode *mode, const picture *drawn,
                                   bool *has_all_lights) {
    const sensors *shared = mode->kernels.shared;
    sieve_table table = {.views = mode->views,
                         .words = mode->words,
                         .has_camera = mode->words && drawn->lens != LENS_FISHEYE};
    *has_all_lights = true;
    for (uint32_t light = 0; light < drawn->lights.count; light++) {
        if (!light_may_cast_shadows(shared, light)) {
            continue;
        }
        if (light_has_sieve(mode, light)) {
            table.lights |= (uint16_t)(1U << light);
            table.lamps |= (uint16_t)((light_is_distant(shared, light) ? 0U : 1U) << light);
        } else {
            *has_all_lights = false;
        }
    }
    return table;
}

static void define_sieves(const void *mode, const picture *drawn, text *definitions) {
    bool has_all_lights;
    sieve_table table = describe_sieves(mode, drawn, &has_all_lights);
    text_append(definitions,
                "#define SIEVE_VIEWS %uU\n"
                "#define SIEVE_WORDS %uU\n"
                "#define SIEVE_HAS_CAMERA %u\n"
                "#define SIEVE_LIGHTS %uU\n"
                "#define SIEVE_LAMPS %uU\n"
                "#define SIEVE_HAS_ALL_LIGHTS %d\n",
                table.views, table.words, table.has_camera, table.lights, table.lamps,
                has_all_lights);
}

heddle_status fast_create(sensors *shared, fast_mode **created) {
    fast_mode *mode = *created = ARENA_NEW(frame_memory(shared->owner), fast_mode, 1);
    mode->kernels = (picture_kernels){.shared = shared,
                                      .source = {.name = "draw_fast",
                                                 .host = draw_fast,
                                                 .file = "sensors/camera/fast.kernel.c",
                                                 .files = sensors_embedded_files},
                                      .define = define_sieves,
                                      .mode = mode};
    return HEDDLE_OK;
}

static heddle_status add_sieves(fast_mode *mode, uint32_t light_count) {
    const sensors *shared = mode->kernels.shared;
    uint64_t words = divide_up(shared->model->instances.count, SIEVE_SLOTS);
    if (mode->sieves || !words || words > SIEVE_MAX_WORDS) {
        return HEDDLE_OK;
    }
    mode->words = (uint32_t)words;
    mode->views = 1 + (light_count < SIEVE_MAX_LIGHTS ? light_count : SIEVE_MAX_LIGHTS);
    mode->sieves = add_private_tensor(shared->owner, "camera.sieves", NULL, mode->views * words,
                                      sizeof(sieve));
    engine_kernel kernel = {.name = "fill_sieves",
                            .host = fill_sieves,
                            .file = "sensors/camera/sieves.kernel.c",
                            .files = sensors_embedded_files};
    return frame_request_kernel(shared->owner, &kernel, &mode->sieving);
}

heddle_status fast_request(fast_mode *mode, const picture *drawn, uint32_t kinds) {
    TRY(add_sieves(mode, drawn->lights.count));
    if (!sieves_serve_every_ray(mode, drawn)) {
        world_add_tree(mode->kernels.shared);
    }
    return picture_request_kernel(&mode->kernels, drawn, kinds);
}

/* Fills in the sieves of `parameters`, and emits the launch that makes them. */
static heddle_status emit_sieves(const fast_mode *mode, fast_parameters *parameters) {
    frame *owner = mode->kernels.shared->owner;
    sieve_table *table = &parameters->drawn.view.sieves;
    bool has_all_lights;
    *table = describe_sieves(mode, &parameters->drawn, &has_all_lights);
    table->first = mode->sieves ? tensor_address(mode->sieves) : NULL;
    table->lights = images_are_shaded(&parameters->drawn.images) ? table->lights : 0;
    if (!table->has_camera && !table->lights) {
        return HEDDLE_OK;
    }
    parameters->item_count = (uint64_t)frame_describe(owner)->envs * mode->views * mode->words;
    return frame_emit_items(owner, mode->sieving, parameters->item_count, parameters,
                            sizeof *parameters);
}

heddle_status fast_emit(fast_mode *mode, const picture *drawn) {
    frame *owner = mode->kernels.shared->owner;
    uint32_t spacing = tile_spacing(drawn->lights.dome_sets);
    uint64_t tiles = (uint64_t)frame_describe(owner)->envs *
                     tiles_over(drawn->width, TILE_WIDTH, spacing) *
                     tiles_over(drawn->height, TILE_HEIGHT, spacing);
    /* Checked this late because a batch so large nearly always fails first for want of memory. */
    if (tiles > UINT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "a RenderProduct may have 2^37 pixels over all environments; use fewer "
                    "environments or a lower resolution");
    }
    device_kernel kernel;
    TRY(picture_find_kernel(&mode->kernels, drawn, &kernel));
    fast_parameters parameters = {.drawn = *drawn};
    TRY(emit_sieves(mode, &parameters));
    parameters.item_count = tiles * TILE_PIXELS;
    return frame_emit_items(owner, kernel, parameters.item_count, &parameters, sizeof parameters);
}
