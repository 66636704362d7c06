/* The nodes that feed a surface shader: textures, their transforms, and readers of primvars. */
#include <string.h>

#include "scene/material.h"
#include "scene/primvar.h"

/* A common average of a texture. The colour that stands in for one is no brighter. */
#define STAND_IN_LEVEL 0.25F

static bool is_node(scene_port at, const char *identifier) {
    return is_shader_output(at) && strstr(shader_identifier(at.prim), identifier);
}

static const char *input_text(const loader *load, const usd_prim *node, const char *name) {
    return port_text(find_producer(load, (scene_port){node, name}));
}

static void dim_stand_in(const float *own, float *color) {
    float brightest = fmaxf(fmaxf(own[0], own[1]), own[2]);
    for (int channel = 0; channel < 3; channel++) {
        color[channel] =
            brightest > 0 ? own[channel] * fminf(1, STAND_IN_LEVEL / brightest) : STAND_IN_LEVEL;
    }
}

/* ---- Primvars ---- */

static bool is_reader(scene_port at) {
    return is_node(at, "UsdPrimvarReader_") || is_node(at, "ND_geompropvalue_") ||
           is_node(at, "ND_geomcolor_");
}

/* `read->fallback` arrives with what to use if the node has none. */
static heddle_status read_reader(loader *load, scene_port at, scene_link *read) {
    bool is_usd = is_node(at, "UsdPrimvarReader_");
    const char *name = input_text(load, at.prim, is_usd ? "inputs:varname" : "inputs:geomprop");
    read->primvar = is_node(at, "ND_geomcolor_") ? DISPLAY_COLOR
                    : *name ? string_format(&load->model->memory, "primvars:%s", name)
                            : NULL;
    scene_port fallback = {at.prim, is_usd ? "inputs:fallback" : "inputs:default"};
    scene_setting value = plain_setting(read->fallback[0], read->fallback[1], read->fallback[2]);
    TRY(read_constant_input(load, fallback, 2, &value));
    memcpy(read->fallback, value.value, sizeof read->fallback);
    read->has_fallback = port_value(find_producer(load, fallback)) != NULL;
    return HEDDLE_OK;
}

/* ---- Textures ---- */

/* A texture that is being read. */
typedef struct map_reader {
    const shader_slot *slot;
    const texture_model *model;
    scene_port file;
    scene_map map;
} map_reader;

static texture_space space_of(const loader *load, const map_reader *self) {
    const char *name = input_text(load, self->map.node, "inputs:sourceColorSpace");
    if ((!*name || string_equal(name, "auto")) && self->file.prim) {
        name = usd_property_metadata_text(usd_prim_property(self->file.prim, self->file.name),
                                          "colorSpace");
    }
    bool is_data = self->slot->input == MATERIAL_NORMAL ||
                   string_ends_with(shader_identifier(self->map.node), "_float");
    texture_space named = texture_space_named(name);
    return named == SPACE_AUTO && is_data ? SPACE_RAW : named;
}

static heddle_status add_file(loader *load, map_reader *self, scene_port file, size_t element) {
    const usd_value *value = port_value(file);
    uint32_t index = SCENE_NONE;
    if (value && !usd_value_is_numeric(value) && element < value->count &&
        strstr(((const char *const *)value->data)[element], "<UDIM>")) {
        omit(load, file.prim, "UDIM tiles are not drawn; merge them into one texture");
    } else if (value) {
        TRY(add_texture(load, file.prim, file.name, element, space_of(load, self), &index));
        omit_if_animated(load, file.prim, usd_prim_property(file.prim, file.name));
    }
    ARRAY_PUSH(&load->model->memory, &self->map.files, index);
    return HEDDLE_OK;
}

static heddle_status read_files(loader *load, map_reader *self) {
    const usd_prim *node = self->map.node;
    scene_port list = {node, TEXTURE_CHOICES};
    scene_port choice = {node, "heddle:file"};
    const usd_value *listed = port_value(list);
    if (!listed || !listed->count) {
        if (port_value(choice)) {
            omit(load, node, "heddle:file is ignored without an asset[] " TEXTURE_CHOICES);
        }
        return add_file(load, self, self->file, 0);
    }
    if (listed->scalar != USD_SCALAR_ASSET || !listed->is_array) {
        return USD_FAIL(node, list.name, "%s must be declared asset[]", list.name);
    }
    scene_setting *chosen = &self->map.settings[MAP_FILE];
    for (size_t index = 0; index < listed->count; index++) {
        TRY(add_file(load, self, list, index));
        if (string_equal(((const char *const *)listed->data)[index], port_text(self->file))) {
            chosen->value[0] = (float)index;
        }
    }
    TRY(read_constant_input(load, choice, 1, chosen));
    float index = chosen->value[0];
    if (index < 0 || index >= (float)listed->count || index != floorf(index)) {
        return USD_FAIL(node, choice.name, "%s is %g, but %s has %zu files; use 0 to %zu",
                        choice.name, index, list.name, listed->count, listed->count - 1);
    }
    return HEDDLE_OK;
}

static void read_wraps(loader *load, map_reader *self) {
    /* Whoever connects no coordinates has not kept the mesh's within the picture. */
    bool is_loose =
        !find_producer(load, (scene_port){self->map.node, self->model->coordinates}).prim;
    map_wrap usual = is_loose ? MAP_REPEAT : self->model->wrap;
    static const struct {
        const char *name;
        map_wrap wrap;
    } modes[] = {{"repeat", MAP_REPEAT}, {"periodic", MAP_REPEAT}, {"mirror", MAP_MIRROR},
                 {"clamp", MAP_CLAMP},   {"black", MAP_BLACK},     {"constant", MAP_BLACK}};
    for (int axis = 0; axis < 2; axis++) {
        const char *name = input_text(load, self->map.node, self->model->wraps[axis]);
        size_t mode = 0;
        while (mode < COUNT_OF(modes) && !string_equal(name, modes[mode].name)) {
            mode++;
        }
        self->map.wraps[axis] = mode < COUNT_OF(modes) ? modes[mode].wrap : usual;
        if (mode == COUNT_OF(modes) && *name && !string_equal(name, "useMetadata")) {
            omit(load, self->map.node,
                 "an unknown wrap mode is ignored; use repeat, mirror, clamp or black");
        }
    }
}

static heddle_status read_transform(loader *load, const usd_prim *node, const texture_model *names,
                                    scene_map *map) {
    map->convention = names->convention;
    TRY(read_constant_input(load, (scene_port){node, names->stretch}, 2,
                            &map->settings[MAP_STRETCH]));
    TRY(read_constant_input(load, (scene_port){node, names->rotation}, 1,
                            &map->settings[MAP_ROTATION]));
    return read_constant_input(load, (scene_port){node, names->shift}, 2,
                               &map->settings[MAP_SHIFT]);
}

static heddle_status read_coordinates(loader *load, map_reader *self, scene_link *read) {
    static const texture_model transform = {
        .stretch = "inputs:scale", .rotation = "inputs:rotation", .shift = "inputs:translation"};
    omit_if_broken(load, (scene_port){self->map.node, self->model->coordinates});
    scene_port from = find_producer(load, (scene_port){self->map.node, self->model->coordinates});
    if (is_node(from, "UsdTransform2d") && !self->model->stretch) {
        TRY(read_transform(load, from.prim, &transform, &self->map));
        from = find_producer(load, (scene_port){from.prim, "inputs:in"});
    } else {
        TRY(read_transform(load, self->map.node, self->model, &self->map));
    }
    if (is_reader(from)) {
        return read_reader(load, from, read);
    }
    const usd_value *index =
        is_node(from, "ND_texcoord_") ? port_value((scene_port){from.prim, "inputs:index"}) : NULL;
    if (is_shader_output(from) &&
        (!is_node(from, "ND_texcoord_") || (index && !is_neutral(index, 0)))) {
        omit(load, from.prim,
             "the node is ignored; a texture's coordinates may come from a primvar reader, "
             "through one UsdTransform2d");
    }
    /* Exporters write (0, 0) where they mean nothing. */
    const usd_value *point = is_shader_output(from) ? NULL : port_value(from);
    if (point && usd_value_is_numeric(point) && !is_neutral(point, 0)) {
        scene_setting fixed = {0};
        TRY(read_shader_setting(load, from, 2, &fixed));
        memcpy(read->fallback, fixed.value, sizeof read->fallback);
        read->kind = LINKED_TO_MAP_POINT;
    }
    return HEDDLE_OK;
}

static heddle_status read_levels(loader *load, map_reader *self) {
    scene_setting *scale = &self->map.settings[MAP_SCALE];
    scene_setting *bias = &self->map.settings[MAP_BIAS];
    scene_port scale_port = {self->map.node, self->model->scale};
    scene_port bias_port = {self->map.node, self->model->bias};
    /* Texels of 0 to 1 make no normal map as they are, and many files leave the rest unsaid. */
    if (self->slot->input == MATERIAL_NORMAL && !port_value(find_producer(load, scale_port)) &&
        !port_value(find_producer(load, bias_port))) {
        *scale = plain_setting(2, 2, 2);
        *bias = plain_setting(-1, -1, -1);
    }
    TRY(read_constant_input(load, scale_port, 4, scale));
    TRY(read_constant_input(load, bias_port, 4, bias));
    if (self->model == mdl_texture_model()) { /* single numbers, which a binding would not spread */
        scale->ports.count = bias->ports.count = 0;
    }
    return HEDDLE_OK;
}

static heddle_status read_stand_in(loader *load, map_reader *self, const float *own) {
    scene_map *map = &self->map;
    scene_port fallback = {map->node, self->model->fallback};
    scene_setting texel = {.value = {0, 0, 0, 1}};
    if (port_value(find_producer(load, fallback))) {
        TRY(read_constant_input(load, fallback, 4, &texel));
    } else if (self->slot->input == MATERIAL_COLOR) {
        dim_stand_in(own, texel.value);
    } else {
        memcpy(map->stand_in, own, sizeof map->stand_in);
        return HEDDLE_OK;
    }
    for (uint32_t index = 0; index < 3; index++) {
        uint32_t channel = map->channel == MAP_RGB ? index : map->channel;
        map->stand_in[index] = texel.value[channel] * map->settings[MAP_SCALE].value[channel] +
                               map->settings[MAP_BIAS].value[channel];
    }
    return HEDDLE_OK;
}

static uint32_t channel_of(const char *output) {
    static const char *const singles[] = {"outputs:r", "outputs:g", "outputs:b", "outputs:a"};
    uint32_t channel = 0;
    while (channel < MAP_RGB && !string_equal(output, singles[channel])) {
        channel++;
    }
    return string_equal(output, "outputs:outa") ? 3 : channel;
}

static heddle_status read_map(loader *load, map_reader *self, const float *own, scene_link *read) {
    self->map.settings[MAP_SCALE] = self->map.settings[MAP_STRETCH] = plain_setting(1, 1, 1);
    *read = (scene_link){.kind = LINKED_TO_MAP, .map = (uint32_t)load->model->maps.count};
    TRY(read_files(load, self));
    read_wraps(load, self);
    TRY(read_coordinates(load, self, read));
    TRY(read_levels(load, self));
    TRY(read_stand_in(load, self, own));
    ARRAY_PUSH(&load->model->memory, &load->model->maps, self->map);
    return HEDDLE_OK;
}

/* ---- Links ---- */

/* What feeds the input: a shader's output, a value, or the asset of an MDL shader's texture. */
static scene_port source_of(const loader *load, const shader_slot *slot, bool *is_own_texture) {
    const char *name = slot->input == MATERIAL_COLOR ? slot->model->texture : NULL;
    scene_port texture = find_producer(load, (scene_port){slot->shader, name});
    const usd_value *choices = port_value((scene_port){slot->shader, TEXTURE_CHOICES});
    *is_own_texture =
        name && !is_shader_output(texture) && (*port_text(texture) || (choices && choices->count));
    return *is_own_texture || is_shader_output(texture)
               ? texture
               : find_producer(load,
                               (scene_port){slot->shader, slot->model->inputs[slot->input].name});
}

bool input_is_understood(const loader *load, const shader_slot *slot) {
    bool is_own_texture;
    scene_port source = source_of(load, slot, &is_own_texture);
    return !is_shader_output(source) || is_reader(source) || find_texture_model(source.prim);
}

heddle_status read_shader_link(loader *load, const shader_slot *slot, const float *own,
                               scene_link *read) {
    bool is_own_texture;
    scene_port source = source_of(load, slot, &is_own_texture);
    if (is_own_texture) {
        map_reader reader = {
            slot, mdl_texture_model(), source, {.node = slot->shader, .channel = MAP_RGB}};
        return read_map(load, &reader, own, read);
    }
    if (!is_shader_output(source)) {
        return HEDDLE_OK;
    }
    const texture_model *texture = find_texture_model(source.prim);
    if (texture) {
        scene_port file = find_producer(load, (scene_port){source.prim, texture->file});
        map_reader reader = {slot,
                             texture,
                             is_shader_output(file) ? (scene_port){0} : file,
                             {.node = source.prim, .channel = channel_of(source.name)}};
        if (!*port_text(reader.file) && !has_value(source.prim, TEXTURE_CHOICES)) {
            omit(load, source.prim, "a texture without a file is not drawn; set %s", texture->file);
        }
        return read_map(load, &reader, own, read);
    }
    scene_link made = {.kind = LINKED_TO_PRIMVAR, .primvar = DISPLAY_COLOR, .has_fallback = true};
    memcpy(made.fallback, own, sizeof made.fallback);
    bool keeps_own = is_reader(source) && own[0] + own[1] + own[2] > 0;
    if (slot->input == MATERIAL_COLOR && !keeps_own) {
        dim_stand_in(own, made.fallback);
    }
    if (is_reader(source) && slot->input != MATERIAL_NORMAL) {
        *read = made;
        TRY(read_reader(load, source, read));
        if (!read->primvar && !read->has_fallback) {
            omit(load, source.prim, "the reader names no primvar; a plain value stands in");
        }
        return HEDDLE_OK;
    }
    if (slot->model->family != FAMILY_MDL) {
        omit_computed(load, slot->shader);
    }
    *read = slot->input == MATERIAL_COLOR ? made : *read;
    return HEDDLE_OK;
}
