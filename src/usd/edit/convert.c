/* The host's values, as values of USD's types. */
#include <string.h>

#include "usd/edit/editor.h"
#include "usd/scene_path.h"
#include "usd/usda/number.h"
#include "usd/value_type.h"

/* Types that no schema declares but convention fixes, where a value alone would suggest another
 * type. */
static const struct {
    const char *name, *type;
} usual_types[] = {
    {"inputs:diffuseColor", "color3f"},
    {"inputs:emissiveColor", "color3f"},
    {"inputs:specularColor", "color3f"},
    {"inputs:normal", "normal3f"},
    {"inputs:roughness", "float"},
    {"inputs:metallic", "float"},
    {"inputs:opacity", "float"},
    {"inputs:opacityThreshold", "float"},
    {"inputs:ior", "float"},
    {"inputs:clearcoat", "float"},
    {"inputs:clearcoatRoughness", "float"},
    {"inputs:occlusion", "float"},
    {"inputs:file", "asset"},
    {"inputs:st", "float2"},
    {"inputs:wrapS", "token"},
    {"inputs:wrapT", "token"},
    {"inputs:sourceColorSpace", "token"},
    {"outputs:surface", "token"},
    {"primvars:st", "texCoord2f[]"},
    {"primvars:normals", "normal3f[]"},
    {"primvars:displayColor", "color3f[]"},
    {"primvars:displayOpacity", "float[]"},
    {"info:sourceAsset", "asset"},
    {"material:binding", "rel"},
};

/* It holds every 64-bit integer exactly. */
static long double number_at(const heddle_value *value, size_t index) {
    switch (value->scalar) {
    case HEDDLE_SCALAR_BOOL:
        return ((const uint8_t *)value->data)[index] != 0;
    case HEDDLE_SCALAR_INT32:
        return ((const int32_t *)value->data)[index];
    case HEDDLE_SCALAR_INT64:
        return ((const int64_t *)value->data)[index];
    case HEDDLE_SCALAR_UINT64:
        return ((const uint64_t *)value->data)[index];
    case HEDDLE_SCALAR_FLOAT:
        return ((const float *)value->data)[index];
    default:
        return ((const double *)value->data)[index];
    }
}

static const char *guess_text_type(arena *memory, bool is_shading, const heddle_value *value) {
    const char *const *texts = value->data;
    size_t count = value->count * value->components;
    bool are_paths = !is_shading && count;
    for (size_t index = 0; index < count && are_paths; index++) {
        are_paths = texts[index][0] == '/' && texts[index][1] &&
                    scene_path_absolute(memory, "/", texts[index]);
    }
    return are_paths ? "rel" : value->is_array || count > 1 ? "string[]" : "string";
}

static const char *guess_element(bool is_shading, const heddle_value *value) {
    if (value->scalar == HEDDLE_SCALAR_BOOL) {
        return "bool";
    }
    if (value->scalar == HEDDLE_SCALAR_FLOAT || value->scalar == HEDDLE_SCALAR_DOUBLE) {
        return is_shading || value->scalar == HEDDLE_SCALAR_FLOAT ? "float" : "double";
    }
    for (size_t index = 0; index < value->count * value->components; index++) {
        if (fabsl(number_at(value, index) + 0.5L) > INT32_MAX + 0.5L) {
            return value->scalar == HEDDLE_SCALAR_UINT64 ? "uint64" : "int64";
        }
    }
    return "int";
}

const char *guess_type(arena *memory, const char *name, const heddle_value *value) {
    for (size_t index = 0; index < COUNT_OF(usual_types); index++) {
        if (string_equal(usual_types[index].name, name)) {
            return usual_types[index].type;
        }
    }
    if (transform_op_type(name) || value->scalar == HEDDLE_SCALAR_NONE || !value->count) {
        return transform_op_type(name);
    }
    if (string_starts_with(name, "info:") && string_ends_with(name, ":sourceAsset")) {
        return "asset";
    }
    bool is_shading = string_starts_with(name, "inputs:") || string_starts_with(name, "primvars:");
    if (value->scalar == HEDDLE_SCALAR_TEXT) {
        return guess_text_type(memory, is_shading, value);
    }
    const char *brackets = value->is_array ? "[]" : "";
    if (value->components == 16 || (!is_shading && value->components == 4 && value->count == 4)) {
        return value->components == 16 && value->is_array ? "matrix4d[]" : "matrix4d";
    }
    const char *element = guess_element(is_shading, value);
    if (value->components == 1) {
        return string_format(memory, "%s%s", element, brackets);
    }
    const char *tuple = string_format(memory, "%s%zu", element, value->components);
    if (value_type_find(tuple)) {
        return string_format(memory, "%s%s", tuple, brackets);
    }
    return value->is_array ? NULL : string_format(memory, "%s[]", element);
}

/* How many elements of the type the value holds; SIZE_MAX if it has another shape. A row of numbers
 * may be one tuple or an array, and one element will do for an array. */
static size_t count_elements(const value_type *type, bool is_array, const heddle_value *value) {
    size_t size = (size_t)type->columns * (size_t)type->rows;
    size_t total = value->count * value->components;
    if (is_array && (value->components == size || !total)) {
        return total / size;
    }
    if (size == 1) {
        return value->is_array || (!is_array && total != 1) ? SIZE_MAX : total;
    }
    bool is_rows = value->components == 1 || value->components == (size_t)type->columns;
    return total == size && (is_rows || value->count == 1) ? 1 : SIZE_MAX;
}

static bool store_integer(long double number, value_kind kind, void *slot) {
    static const long double ranges[][2] = {[VALUE_BOOL] = {0, 1},
                                            [VALUE_UCHAR] = {0, UINT8_MAX},
                                            [VALUE_INT] = {INT32_MIN, INT32_MAX},
                                            [VALUE_UINT] = {0, UINT32_MAX},
                                            [VALUE_INT64] = {INT64_MIN, INT64_MAX},
                                            [VALUE_UINT64] = {0, UINT64_MAX}};
    if (!(number >= ranges[kind][0] && number <= ranges[kind][1]) || floorl(number) != number) {
        return false;
    }
    if (kind == VALUE_BOOL) {
        *(uint8_t *)slot = (uint8_t)number;
    } else if (kind == VALUE_UCHAR || kind == VALUE_INT) {
        *(int32_t *)slot = (int32_t)number;
    } else if (kind == VALUE_UINT64) {
        *(uint64_t *)slot = (uint64_t)number;
    } else {
        *(int64_t *)slot = (int64_t)number;
    }
    return true;
}

static bool store_number(long double number, value_kind kind, void *slot) {
    if (kind == VALUE_DOUBLE) {
        *(double *)slot = (double)number;
        return true;
    }
    if (kind == VALUE_FLOAT || kind == VALUE_HALF) {
        float single = kind == VALUE_HALF ? number_round_to_half((float)number) : (float)number;
        *(float *)slot = single;
        return !isinf(single) || isinf(number);
    }
    return store_integer(number, kind, slot);
}

/* A relative path keeps its spelling, since it may be one for a renderer to search for. */
static void store_assets(const usd_document *document, arena *memory, const char *const *given,
                         usd_value *result) {
    const char **paths = ARENA_NEW(memory, const char *, 2 * result->count);
    for (size_t index = 0; index < result->count; index++) {
        bool is_relative = given[index][0] != '/' && !asset_path_is_url(given[index]);
        paths[index] = usd_document_anchor(document, memory, given[index]);
        paths[result->count + index] = is_relative ? string_copy(memory, given[index]) : NULL;
    }
    result->data = paths;
    result->keeps_spelling = true;
}

static heddle_status fill(const usd_document *document, arena *memory, const value_type *type,
                          const heddle_value *value, usd_value *result) {
    if (type->kind == VALUE_ASSET) {
        store_assets(document, memory, value->data, result);
        return HEDDLE_OK;
    }
    size_t total = value->count * value->components;
    size_t bytes = scalar_bytes(result->scalar);
    char *slots = arena_allocate(memory, total, bytes);
    result->data = slots;
    for (size_t index = 0; index < total; index++) {
        void *slot = slots + index * bytes;
        if (value->scalar == HEDDLE_SCALAR_TEXT) {
            *(const char **)slot = string_copy(memory, ((const char *const *)value->data)[index]);
        } else if (!store_number(number_at(value, index), type->kind, slot)) {
            return FAIL(HEDDLE_ERROR_ARGUMENT,
                        "%.10Lg does not fit the type %s; pass one that does",
                        number_at(value, index), type->name);
        }
    }
    return HEDDLE_OK;
}

static const char *count_items(arena *memory, size_t count, bool are_text) {
    return string_format(memory, "%zu %s%s", count, are_text ? "string" : "number",
                         count == 1 ? "" : "s");
}

static const char *describe_shape(arena *memory, const heddle_value *value) {
    bool is_text = value->scalar == HEDDLE_SCALAR_TEXT;
    if (value->is_array && value->components == 1) {
        return string_format(memory, "a list of %s", count_items(memory, value->count, is_text));
    }
    const char *row = count_items(memory, value->components, is_text);
    return value->is_array ? string_format(memory, "%zu x %s", value->count, row) : row;
}

heddle_status usd_value_from_host(const usd_document *document, arena *memory,
                                  const char *type_name, const heddle_value *value,
                                  const usd_value **result) {
    declared_type declared = declared_type_named(type_name);
    const value_type *type = declared.element;
    bool is_array = declared.is_array;
    if (!type) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "'%s' is not a known type; use one such as float, double3, token[] or rel",
                    type_name);
    }
    *result = NULL;
    if (value->scalar == HEDDLE_SCALAR_NONE) {
        return HEDDLE_OK;
    }
    if (type->kind == VALUE_OPAQUE) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the type %s takes no value; connect it", type_name);
    }
    usd_value made = {.scalar = value_kind_scalar(type->kind),
                      .is_array = is_array,
                      .components = type->columns * type->rows,
                      .count = count_elements(type, is_array, value)};
    bool is_text = value->scalar == HEDDLE_SCALAR_TEXT;
    if (made.count == SIZE_MAX || (made.count && is_text == usd_value_is_numeric(&made))) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the type %s takes %s%s, and the value is %s; pass one that fits", type_name,
                    is_array ? "rows of " : "",
                    count_items(memory, (size_t)made.components, !usd_value_is_numeric(&made)),
                    describe_shape(memory, value));
    }
    TRY(fill(document, memory, type, value, &made));
    *result = arena_copy(memory, &made, sizeof made);
    return HEDDLE_OK;
}

heddle_status convert_value(usd_editor *editor, const char *type_name, const heddle_value *value,
                            const usd_value **result) {
    usd_document *document = editor->document;
    return usd_value_from_host(document, &document->memory, type_name, value, result);
}

bool usd_type_layout(const char *type_name, size_t count, layout *form) {
    static const element_type lanes[] = {
        [VALUE_BOOL] = {kDLBool, 8, 1},    [VALUE_UCHAR] = {kDLUInt, 8, 1},
        [VALUE_INT] = {kDLInt, 32, 1},     [VALUE_UINT] = {kDLUInt, 32, 1},
        [VALUE_INT64] = {kDLInt, 64, 1},   [VALUE_UINT64] = {kDLUInt, 64, 1},
        [VALUE_HALF] = {kDLFloat, 16, 1},  [VALUE_FLOAT] = {kDLFloat, 32, 1},
        [VALUE_DOUBLE] = {kDLFloat, 64, 1}};
    declared_type declared = declared_type_named(type_name);
    const value_type *type = declared.element;
    if (!type || type->kind > VALUE_DOUBLE) {
        return false;
    }
    *form = (layout){.element = lanes[type->kind]};
    if (declared.is_array) {
        form->shape[form->rank++] = (int64_t)count;
    }
    if (type->rows > 1) {
        form->shape[form->rank++] = type->rows;
        form->shape[form->rank++] = type->columns;
    } else {
        form->element.lanes = (uint16_t)type->columns;
    }
    return true;
}

heddle_status convert_targets(usd_editor *editor, const char *prim_path, const heddle_value *value,
                              list_edit **targets) {
    arena *memory = &editor->document->memory;
    size_t count = value->scalar == HEDDLE_SCALAR_NONE ? 0 : value->count * value->components;
    if (count && value->scalar != HEDDLE_SCALAR_TEXT) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "targets are paths, not numbers; pass \"/World/Box\"");
    }
    *targets = ARENA_NEW(memory, list_edit, 1);
    name_table *items = list_edit_begin(*targets, LIST_EXPLICIT);
    for (size_t index = 0; index < count; index++) {
        const char *given = ((const char *const *)value->data)[index];
        const char *path =
            given[0] ? scene_path_absolute(&editor->scratch, prim_path, given) : NULL;
        if (!path || strchr(path, '[')) {
            return FAIL(HEDDLE_ERROR_ARGUMENT,
                        "\"%s\" is not a path; write one such as /World/Box or ../Box.size", given);
        }
        if (name_table_find(items, path)) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "%s is listed twice; remove one", path);
        }
        list_item item = {.text = string_copy(memory, path), .place = EDIT_PLACE};
        name_table_add(memory, items, arena_copy(memory, &item, sizeof item));
    }
    return HEDDLE_OK;
}
