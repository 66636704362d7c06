/* A prim's type, schemas and properties, composed once for all prims that have the same specs. */
#include "usd/stage.h"

/* `source` is stronger than every opinion that the property has. */
static heddle_status add_opinion(composer *state, const char *path, name_table *properties,
                                 const spec *source) {
    usd_property *property = name_table_find(properties, source->name);
    const opinion *weaker = NULL;
    if (!property) {
        property = ARENA_NEW(state->memory, usd_property, 1);
        property->name = source->name;
        name_table_add(state->memory, properties, property);
    } else if (property->strongest.source->kind == source->kind) {
        weaker = arena_copy(state->memory, &property->strongest, sizeof(opinion));
    } else {
        TRY(composer_warn(state, property->value.place, path,
                          "%s is ignored here, because " USD_PLACE_FORMAT
                          " declares it as %s; give it one type",
                          source->name, USD_PLACE_ARGUMENTS(source->place), source->type_name));
    }
    property->strongest = (opinion){source, weaker};
    property->value.place = source->place;
    state->opinions++;
    return HEDDLE_OK;
}

static heddle_status gather_opinions(composer *state, const char *path, prim_contents *contents) {
    const list_edit *order = NULL;
    name_table schemas = {0};
    for (size_t position = contents->specs.count; position--;) {
        const spec *source = contents->specs.items[position];
        contents->type_name = source->type_name[0] ? source->type_name : contents->type_name;
        const list_edit *edit = spec_list(source, "apiSchemas");
        if (edit) {
            list_edit_apply(state->working, edit, &schemas);
            state->opinions += schemas.count;
        }
        const name_table *properties = &source->prim.properties;
        for (size_t index = 0; index < properties->count; index++) {
            TRY(add_opinion(state, path, &contents->properties, properties->items[index]));
        }
        const field *relocates = spec_field(source, "relocates");
        if (relocates && relocates->entries.count) {
            TRY(composer_warn(state, relocates->place, path,
                              "relocates on a prim are ignored, as in OpenUSD; move them to the "
                              "layer's metadata, with absolute paths"));
        }
        const list_edit *own_order = spec_list(source, "propertyOrder");
        order = own_order ? own_order : order;
    }
    contents->api_schemas = list_texts(state->memory, &schemas);
    if (order) {
        name_table_reorder(state->working, &contents->properties, &order->items[LIST_REORDER]);
    }
    return HEDDLE_OK;
}

static bool lists_targets(const usd_property *property) {
    const opinion *written = &property->strongest;
    while (written && !written->source->property.targets) {
        written = written->weaker;
    }
    return written != NULL;
}

static heddle_status create_contents(composer *state, const site_list *sites, usd_prim *prim) {
    prim_contents *contents = ARENA_NEW(state->memory, prim_contents, 1);
    prim->contents = contents;
    contents->type_name = "";
    for (size_t index = 0; index < sites->count; index++) {
        const site *at = sites->items[index];
        for (size_t position = 0; position < at->spec_count; position++) {
            ARRAY_PUSH(state->memory, &contents->specs, at->specs[position].source);
        }
    }
    TRY(gather_opinions(state, prim->path, contents));
    for (size_t index = 0; index < contents->properties.count; index++) {
        usd_property *property = contents->properties.items[index];
        if (property->strongest.source->kind == SPEC_ATTRIBUTE) {
            TRY(resolve_value(state, prim, sites, property->name, &property->value));
        }
        if (lists_targets(property) || holds_path_expressions(property)) {
            ARRAY_PUSH(state->memory, &contents->linked, property);
            property->link = contents->linked.count;
        }
    }
    return HEDDLE_OK;
}

/* NULL if no other prim is likely to have these contents. */
static const char *contents_key(composer *state, const site_list *sites, const usd_prim *prim) {
    text key = {.memory = state->working};
    for (size_t index = 0; index < sites->count; index++) {
        const site *at = sites->items[index];
        if (prim->clips || (at->spec_count && !((const index_node *)at)->via.parent)) {
            return NULL;
        }
        for (size_t position = 0; position < at->spec_count; position++) {
            time_mapping time = site_layer_time(at, at->specs[position].layer);
            KEY_APPEND(&key, at->specs[position].source);
            KEY_APPEND(&key, at->stack);
            KEY_APPEND(&key, time);
        }
    }
    return key.data;
}

heddle_status compose_contents(composer *state, const site_list *sites, usd_prim *prim) {
    const char *key = contents_key(state, sites, prim);
    prim->contents = key ? string_map_get(&state->contents, key) : NULL;
    if (!prim->contents) {
        TRY(create_contents(state, sites, prim));
        if (key) {
            string_map_put(&state->shared, &state->contents, string_copy(&state->shared, key),
                           (void *)prim->contents);
        }
    }
    size_t count = prim->contents->linked.count;
    prim->linked = count ? ARENA_NEW(state->memory, usd_property, count) : NULL;
    for (size_t index = 0; index < count; index++) {
        prim->linked[index] = *prim->contents->linked.items[index];
        TRY(compose_targets(state, sites, prim->path, &prim->linked[index]));
        TRY(compose_path_expressions(state, sites, prim->path, &prim->linked[index]));
    }
    return HEDDLE_OK;
}
