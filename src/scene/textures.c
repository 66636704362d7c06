/* The list of the image files that a scene names. */
#include "scene/loader.h"

texture_space texture_space_named(const char *name) {
    name = name ? name : "";
    if (string_starts_with(name, "sRGB") || string_starts_with(name, "srgb")) {
        return SPACE_SRGB;
    }
    bool is_raw = string_equal(name, "raw") || string_equal(name, "Raw") ||
                  string_equal(name, "data") || string_starts_with(name, "lin");
    return is_raw ? SPACE_RAW : SPACE_AUTO;
}

heddle_status add_texture(loader *load, const usd_prim *prim, const char *attribute, size_t element,
                          texture_space space, uint32_t *index) {
    *index = SCENE_NONE;
    const usd_value *value = usd_property_value(usd_prim_property(prim, attribute));
    if (!value || element >= value->count) {
        return HEDDLE_OK;
    }
    if (usd_value_is_numeric(value)) {
        return USD_FAIL(prim, attribute, "%s must name an image; write `asset %s = @file.png@`",
                        attribute, attribute);
    }
    const char *path = ((const char *const *)value->data)[element];
    if (!path[0]) {
        return HEDDLE_OK;
    }
    scene *model = load->model;
    if (value->scalar == USD_SCALAR_TEXT) { /* as some exporters write it */
        usd_place place = usd_property_place(usd_prim_property(prim, attribute));
        path = usd_asset_beside(&model->memory, place.file, path);
    }
    const char *key = string_format(&load->scratch, "%d%s", space, path);
    uint32_t *known = string_map_get(&load->textures_by_path, key);
    if (!known) {
        known = ARENA_NEW(&load->scratch, uint32_t, 1);
        *known = (uint32_t)model->textures.count;
        string_map_put(&load->scratch, &load->textures_by_path, key, known);
        ARRAY_PUSH(&model->memory, &model->textures,
                   (scene_texture){.prim = prim,
                                   .attribute = string_copy(&model->memory, attribute),
                                   .resolved = path,
                                   .space = space});
    }
    *index = *known;
    return HEDDLE_OK;
}
