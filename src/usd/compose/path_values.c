/* The values of pathExpression attributes, carried to the stage's paths. */
#include <string.h>

#include "usd/path_expression.h"
#include "usd/scene_path.h"
#include "usd/stage.h"
#include "usd/time/blend.h"
#include "usd/value_type.h"

typedef struct written_expression {
    const index_node *node;
    const spec *attribute;
} written_expression;

typedef ARRAY(written_expression) expression_list;

bool holds_path_expressions(const usd_property *property) {
    return string_starts_with(usd_property_type(property), "pathExpression");
}

static bool is_text(const usd_value *value) {
    return value && value->scalar == USD_SCALAR_TEXT && !value->is_edit;
}

/* The defaults that count, strongest first. */
static expression_list list_defaults(arena *memory, const site_list *sites, const char *name) {
    expression_list found = {0};
    for (size_t index = 0; index < sites->count; index++) {
        const site *at = sites->items[index];
        for (size_t position = 0; position < at->spec_count; position++) {
            const spec *attribute =
                name_table_find(&at->specs[position].source->prim.properties, name);
            if (!attribute || attribute->kind != SPEC_ATTRIBUTE ||
                !attribute->property.has_default) {
                continue;
            }
            const usd_value *value = attribute->property.default_value;
            if (!is_text(value)) {
                return found;
            }
            ARRAY_PUSH(memory, &found, (written_expression){(const index_node *)at, attribute});
            if (value->is_array || !strstr(value_text(value), "%_")) {
                return found;
            }
        }
    }
    return found;
}

static const char *map_outwards(arena *memory, const void *map, const char *path) {
    return path_map_outwards(memory, map, path);
}

/* `*value` arrives as the weaker one, or NULL. */
static heddle_status carry(composer *state, const char *prim_path, written_expression written,
                           const usd_value **value) {
    const spec *attribute = written.attribute;
    const usd_value *own = attribute->property.default_value;
    const char *weaker = value_text(*value);
    path_rewrite how = {state->working, written.node->at.prim_path, weaker ? weaker : "",
                        map_outwards,   &written.node->to_root,     NULL};
    void *data;
    *value = value_like(state->memory, own, &data);
    for (size_t index = 0; index < own->count; index++) {
        const char *original = ((const char *const *)own->data)[index];
        const char *moved = path_expression_rewrite(&how, original);
        if (!moved) {
            *value = own;
            return composer_warn(state, attribute->place, prim_path,
                                 "%s stays as written, because it is malformed, or past the limit "
                                 "of 1 MiB or 64 levels; write one such as \"/World//Lamp*\"",
                                 attribute->name);
        }
        ((const char **)data)[index] = string_copy(state->memory, moved);
        state->opinions += strlen(moved);
    }
    return !how.dropped
               ? HEDDLE_OK
               : composer_warn(state, attribute->place, prim_path,
                               "the pattern %s in %s is outside the referenced prim and matches "
                               "nothing; move it inside, or set it in the referring layer",
                               how.dropped, attribute->name);
}

static void replace_default(usd_property *property, const usd_value *value) {
    property->value.at_default = value;
    if (!property->value.animation) {
        property->value.at_start = value;
    }
}

heddle_status compose_path_expressions(composer *state, const site_list *sites,
                                       const char *prim_path, usd_property *property) {
    if (!holds_path_expressions(property)) {
        return HEDDLE_OK;
    }
    state->context_uses++;
    expression_list defaults = list_defaults(state->working, sites, property->name);
    const usd_value *value = NULL;
    while (defaults.count) {
        TRY(carry(state, prim_path, defaults.items[--defaults.count], &value));
    }
    if (value) {
        replace_default(property, value);
    }
    if (property->value.animation || (!value && property->value.at_default)) {
        return composer_warn(state, property->value.place, prim_path,
                             "the paths in the time samples or edits of %s stay as written; write "
                             "them as absolute paths of the stage",
                             property->name);
    }
    return HEDDLE_OK;
}

static const char *move_to_mirror(arena *memory, const void *context, const char *path) {
    const mirror *how = context;
    return scene_path_has_prefix(path, how->from)
               ? scene_path_move(memory, path, how->from, how->to)
               : path;
}

void mirror_path_expressions(const mirror *how, usd_property *property) {
    const usd_value *original = property->value.at_default;
    if (!holds_path_expressions(property) || !is_text(original)) {
        return;
    }
    path_rewrite rewrite = {how->memory, "/", "", move_to_mirror, how, NULL};
    void *data;
    replace_default(property, value_like(how->memory, original, &data));
    for (size_t index = 0; index < original->count; index++) {
        const char *written = ((const char *const *)original->data)[index];
        const char *moved = path_expression_rewrite(&rewrite, written);
        ((const char **)data)[index] = moved ? moved : written;
    }
}
