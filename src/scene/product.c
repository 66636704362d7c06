/* RenderProducts: the camera, the size of the image and the variables. */
#include <math.h>

#include "scene/sensor.h"

enum { SMALL_IMAGE_PIXELS = 128 * 128, SCENE_MAX_TILES = 4096 };

static bool is_whole_between(double number, int least, int most) {
    return number >= least && number <= most && number == floor(number);
}

static heddle_status find_target(const loader *load, const usd_prim *prim, const char *name,
                                 const char *path, const usd_prim **target) {
    *target = usd_stage_prim(load->stage, path);
    if (!*target || !usd_prim_is_concrete(*target)) {
        return USD_FAIL(prim, name, "%s names %s, which is not defined on the stage", name, path);
    }
    return HEDDLE_OK;
}

/* `*sensor` is NULL if the product has none, which it needs only for images. */
static heddle_status find_sensor(const loader *load, const usd_prim *prim, size_t index,
                                 const usd_prim **sensor) {
    const string_list *targets = usd_property_targets(usd_prim_property(prim, "camera"));
    *sensor = NULL;
    return targets->count ? find_target(load, prim, "camera", targets->items[index], sensor)
                          : HEDDLE_OK;
}

static heddle_status add_tile(scene *model, const usd_prim *sensor, scene_product *product) {
    for (size_t camera = 0; camera < model->cameras.count; camera++) {
        if (model->cameras.items[camera].prim == sensor && !is_other_sensor(sensor)) {
            ARRAY_PUSH(&model->memory, &product->tiles, (scene_tile){.camera = camera});
            return HEDDLE_OK;
        }
    }
    return USD_FAIL(product->prim, "camera",
                    "camera names %s, which is not a Camera, an OmniLidar or an IsaacImuSensor",
                    usd_prim_path(sensor));
}

static heddle_status read_tiles(const loader *load, scene_product *product) {
    size_t count = usd_property_targets(usd_prim_property(product->prim, "camera"))->count;
    if (count > SCENE_MAX_TILES) {
        return USD_FAIL(product->prim, "camera",
                        "the product has %zu cameras; give it at most %d, or use environments",
                        count, SCENE_MAX_TILES);
    }
    for (size_t index = 0; index < count; index++) {
        const usd_prim *sensor;
        TRY(find_sensor(load, product->prim, index, &sensor));
        TRY(add_tile(load->model, sensor, product));
    }
    count = count ? count : 1;
    product->tiles_across = (int)ceil(sqrt((double)count));
    product->tiles_down = (int)divide_up(count, (uint64_t)product->tiles_across);
    return HEDDLE_OK;
}

/* Few rays show more in a large image, and more where no other light outshines them. Small images
 * come in batches, which get rays only if nothing else would show a surface's shape. */
static int default_dome_rays(const scene *model, const scene_product *product) {
    if (product->mode == RENDER_MINIMAL) {
        return 0;
    }
    bool has_lamp = false;
    for (size_t index = 0; index < model->lights.count; index++) {
        has_lamp = has_lamp || model->lights.items[index].kind != SCENE_DOME_LIGHT;
    }
    if (!product->dithers_dome) {
        return has_lamp ? 0 : 16;
    }
    return has_lamp ? 16 : 64;
}

static heddle_status read_mode(scene_product *product) {
    static const char *const modes[] = {"RealTimePathTracing", "MinimalRendering", "PathTracing",
                                        NULL};
    int mode = RENDER_REAL_TIME;
    TRY(read_choice(product->prim, "omni:rtx:rendermode", modes, &mode));
    product->mode = (render_mode)mode;
    return HEDDLE_OK;
}

static heddle_status read_sampling(const scene *model, scene_product *product) {
    const usd_prim *prim = product->prim;
    double resolution[2] = {2048, 1080};
    TRY(read_finite(prim, "resolution", 2, resolution));
    if (!is_whole_between(resolution[0], 1, SCENE_MAX_RESOLUTION) ||
        !is_whole_between(resolution[1], 1, SCENE_MAX_RESOLUTION)) {
        return USD_FAIL(prim, "resolution",
                        "resolution is %.0f x %.0f; each side must be a whole number from 1 to %d",
                        resolution[0], resolution[1], SCENE_MAX_RESOLUTION);
    }
    product->width = (int)resolution[0];
    product->height = (int)resolution[1];
    product->tile_width = product->width / product->tiles_across;
    product->tile_height = product->height / product->tiles_down;
    if (!product->tile_width || !product->tile_height) {
        return USD_FAIL(prim, "resolution",
                        "resolution is of the whole image, and %zu cameras need %d x %d tiles in "
                        "it; raise it",
                        product->tiles.count, product->tiles_across, product->tiles_down);
    }
    TRY(read_mode(product));
    double has_float_hdr = 0;
    TRY(usd_read_numbers(prim, "omni:rtx:rt:fp32Target", 1, &has_float_hdr));
    product->has_float_hdr = has_float_hdr != 0;

    product->dithers_dome = product->tile_width * product->tile_height > SMALL_IMAGE_PIXELS;
    product->dome_rays = default_dome_rays(model, product);
    return read_whole_number(prim, "heddle:domeRays", SCENE_MAX_DOME_RAYS, &product->dome_rays);
}

static heddle_status conform_windows(const scene *model, scene_product *product) {
    static const char *const policies[] = {"expandAperture",         "cropAperture",
                                           "adjustApertureWidth",    "adjustApertureHeight",
                                           "adjustPixelAspectRatio", NULL};
    int policy = CONFORM_EXPAND;
    double pixel_aspect = 1;
    TRY(read_choice(product->prim, "aspectRatioConformPolicy", policies, &policy));
    TRY(read_positive(product->prim, "pixelAspectRatio", &pixel_aspect));
    product->policy = (conform_policy)policy;
    product->tile_aspect = pixel_aspect * product->tile_width / product->tile_height;
    for (size_t index = 0; index < product->tiles.count; index++) {
        scene_tile *tile = &product->tiles.items[index];
        const lens_window window = window_of_lens(&model->cameras.items[tile->camera].lens,
                                                  product->policy, product->tile_aspect);
        tile->window_size[0] = window.size[0];
        tile->window_size[1] = window.size[1];
    }
    return HEDDLE_OK;
}

static heddle_status find_variable(const loader *load, const usd_prim *prim, const char *path,
                                   const usd_prim **variable) {
    TRY(find_target(load, prim, "orderedVars", path, variable));
    if (!string_equal(usd_prim_type(*variable), "RenderVar")) {
        return USD_FAIL(prim, "orderedVars", "orderedVars names %s, which is not a RenderVar",
                        path);
    }
    return HEDDLE_OK;
}

static heddle_status read_variables(loader *load, scene_product *product) {
    const usd_prim *prim = product->prim;
    const string_list *targets = usd_property_targets(usd_prim_property(prim, "orderedVars"));
    if (!targets->count) {
        return USD_FAIL(prim, "orderedVars",
                        "the product has no outputs; list its RenderVars in `rel orderedVars`");
    }
    string_map seen = {0};
    for (size_t index = 0; index < targets->count; index++) {
        const char *path = targets->items[index];
        const usd_prim *variable;
        heddle_status status = find_variable(load, prim, path, &variable);
        TRY(diagnostics_excuse(load->report, status));
        if (status == HEDDLE_OK && !string_map_get(&seen, path)) {
            string_map_put(&load->scratch, &seen, path, product);
            ARRAY_PUSH(&load->model->memory, &product->variables, variable);
        }
    }
    return HEDDLE_OK;
}

static heddle_status omit_data_window(loader *load, const usd_prim *prim) {
    double window[4] = {0, 0, 1, 1};
    TRY(usd_read_numbers(prim, "dataWindowNDC", 4, window));
    if (window[0] != 0 || window[1] != 0 || window[2] != 1 || window[3] != 1) {
        omit(load, prim, "dataWindowNDC is ignored");
    }
    return HEDDLE_OK;
}

/* Omniverse saves the products that it made for itself, often without their cameras. A viewport
 * that has its camera would still cost a screen of pixels in every environment. */
static bool is_editor_viewport(const loader *load, const usd_prim *prim) {
    const string_list *targets = usd_property_targets(usd_prim_property(prim, "camera"));
    const char *camera = targets->count ? targets->items[0] : "/";
    bool has_editors_camera = string_starts_with(camera, "/OmniverseKit_");
    bool lacks_camera = !targets->count || !usd_stage_prim(load->stage, camera);
    if (!string_starts_with(usd_prim_path(prim), "/Render/OmniverseKit/")) {
        return has_editors_camera && lacks_camera;
    }
    return lacks_camera || string_starts_with(usd_prim_name(prim), "omni_kit_widget_viewport");
}

heddle_status read_product(loader *load, const usd_prim *prim) {
    scene *model = load->model;
    scene_product product = {.prim = prim, .tiles_across = 1, .tiles_down = 1};
    if (is_editor_viewport(load, prim)) {
        omit(load, prim, EDITOR_REASON);
        return HEDDLE_OK;
    }
    const usd_prim *sensor;
    TRY(find_sensor(load, prim, 0, &sensor));
    bool has_cameras = !sensor || !is_other_sensor(sensor);
    TRY(has_cameras ? read_tiles(load, &product) : HEDDLE_OK);
    TRY(read_sampling(model, &product));
    TRY(read_path_settings(load, &product));
    TRY(conform_windows(model, &product));
    TRY(read_variables(load, &product));
    TRY(has_cameras ? HEDDLE_OK : read_other_sensor(load, sensor, &product));
    TRY(omit_data_window(load, prim));
    ARRAY_PUSH(&model->memory, &model->products, product);
    return HEDDLE_OK;
}
