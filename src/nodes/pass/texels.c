/* Laying a shader's texture or typed buffer over a tensor. */
#include "nodes/pass/internal.h"

enum { MAX_CHANNELS = 4 };

/* Whether the axes from `first` on are those of one layer, with or without channels. */
static bool are_layer_axes(const tensor *bound, int first, int rank) {
    int axes = bound->rank - first;
    if (bound->desc.form.element.lanes > 1) {
        return axes == rank + 1;
    }
    return axes == rank || (axes == rank + 1 && bound->shape[bound->rank - 1] <= MAX_CHANNELS);
}

static heddle_status refuse_shape(const pass_parameter *parameter, bool has_layers) {
    static const char *const extents[] = {"", "width", "height, width", "height, width, depth"};
    const tensor *bound = parameter->bound.source;
    arena scratch = {0};
    string_list shape = {0};
    for (int axis = 0; axis < bound->rank; axis++) {
        ARRAY_PUSH(&scratch, &shape,
                   string_format(&scratch, "%lld", (long long)bound->shape[axis]));
    }
    error_set("%s has the shape [%s], but '%s' needs [%s%s], and then at most %d channels; change "
              "the shape, or declare a buffer",
              bound->desc.name, shape.count ? string_join(&scratch, shape.items, shape.count) : "",
              parameter->declared, has_layers ? "layers, " : "", extents[parameter->resource->rank],
              MAX_CHANNELS);
    arena_free(&scratch);
    return HEDDLE_ERROR_BINDING;
}

static heddle_status choose_layers(const pass_parameter *parameter, uint64_t available,
                                   tensor_window *window) {
    const char *name = parameter->bound.source->desc.name;
    uint64_t first = parameter->first_layer;
    uint64_t rest = first < available ? available - first : 1;
    window->count = parameter->layer_count ? parameter->layer_count : rest;
    if (first + window->count > available) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "'%s' asks for the layers %llu to %llu, but %s has %llu; lower first_layer or "
                    "layer_count",
                    parameter->name, (unsigned long long)first,
                    (unsigned long long)(first + window->count - 1), name,
                    (unsigned long long)available);
    }
    if (!parameter->resource->is_array && window->count > 1) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "'%s' is one layer, but is bound to %llu of %s; declare an array, such as "
                    "Texture2DArray, or bind it with layer_count=1",
                    parameter->declared, (unsigned long long)window->count, name);
    }
    window->offset = first * layout_bytes(&window->image);
    return HEDDLE_OK;
}

static heddle_status lay_texture(const pass_parameter *parameter, tensor_window *window) {
    const tensor *bound = parameter->bound.source;
    int rank = parameter->resource->rank;
    bool has_layers = !bound->desc.is_shared || parameter->resource->is_array ||
                      parameter->first_layer || parameter->layer_count;
    /* A user's buffer may have the layers as an axis of its own, or be one layer. */
    if (bound->desc.is_shared && !are_layer_axes(bound, has_layers, rank) &&
        are_layer_axes(bound, !has_layers, rank)) {
        has_layers = !has_layers;
    }
    if (!are_layer_axes(bound, has_layers, rank)) {
        return refuse_shape(parameter, has_layers);
    }
    layout *image = &window->image;
    image->rank = rank;
    image->is_image = rank == 2;
    for (int axis = 0; axis < rank; axis++) {
        image->shape[axis] = bound->shape[has_layers + axis];
    }
    image->element.lanes =
        has_layers + rank < bound->rank ? (uint16_t)bound->shape[bound->rank - 1] : 1;
    return choose_layers(parameter, has_layers ? (uint64_t)bound->shape[0] : 1, window);
}

/* An element is a pixel, or else a short last axis, or else as many numbers as the shader takes. */
static heddle_status lay_typed_buffer(const pass_parameter *parameter, tensor_window *window) {
    const tensor *bound = parameter->bound.source;
    element_type *texel = &window->image.element;
    uint16_t taken = parameter->resource->element.lanes;
    if (texel->lanes == 1 && taken > 1) {
        int64_t last = bound->rank > 1 ? bound->shape[bound->rank - 1] : 1;
        bool has_channels = last > 1 && last <= MAX_CHANNELS;
        TRY(has_channels ? HEDDLE_OK : check_vector_rows(parameter));
        texel->lanes = has_channels ? (uint16_t)last : taken;
    }
    size_t texels = layout_bytes(&bound->desc.form) / element_bytes(*texel);
    window->image.rank = 1;
    window->image.shape[0] = (int64_t)texels * (bound->desc.is_shared ? 1 : bound->shape[0]);
    window->count = 1;
    return HEDDLE_OK;
}

heddle_status window_for_texels(const pass_parameter *parameter, tensor_window *window) {
    const tensor *bound = parameter->bound.source;
    *window = (tensor_window){.image.element = bound->desc.form.element};
    bool is_texture = parameter->resource->kind == RESOURCE_TEXTURE;
    TRY((is_texture ? lay_texture : lay_typed_buffer)(parameter, window));
    const char *obstacle = shader_texel_obstacle(parameter->resource, window->image.element);
    if (obstacle) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%s, of %s, does not suit '%s': %s; change the texel's type, or the tensor",
                    bound->desc.name, element_script_name(window->image.element).text,
                    parameter->declared, obstacle);
    }
    if (layout_bytes(&window->image) > INT32_MAX) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%s is too large for '%s', which holds less than 2 GiB%s; declare a structured "
                    "buffer",
                    bound->desc.name, parameter->declared, is_texture ? " in a layer" : "");
    }
    window->bytes = window->count * layout_bytes(&window->image);
    return HEDDLE_OK;
}
