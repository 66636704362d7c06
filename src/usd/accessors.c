/* The fields of composed prims and properties. */
#include "usd/stage.h"
#include "usd/value_type.h"

const char *usd_prim_path(const usd_prim *prim) {
    return prim->path;
}

const char *usd_prim_name(const usd_prim *prim) {
    return prim->name;
}

const char *usd_prim_type(const usd_prim *prim) {
    return prim->contents->type_name;
}

usd_place usd_prim_place(const usd_prim *prim) {
    return prim->place;
}

bool usd_prim_is_concrete(const usd_prim *prim) {
    return prim->is_concrete;
}

bool usd_prim_is_instanceable(const usd_prim *prim) {
    return prim->is_instanceable;
}

bool usd_prim_is_instance(const usd_prim *prim) {
    return prim->is_instance;
}

size_t usd_prim_variant_set_count(const usd_prim *prim) {
    return prim->variant_sets ? prim->variant_sets->count : 0;
}

const usd_variant_set *usd_prim_variant_set(const usd_prim *prim, size_t index) {
    return &prim->variant_sets->items[index];
}

const string_list *usd_prim_api_schemas(const usd_prim *prim) {
    return &prim->contents->api_schemas;
}

const usd_prim *usd_prim_parent(const usd_prim *prim) {
    return prim->parent;
}

bool usd_prim_is_within(const usd_prim *prim, const usd_prim *ancestor) {
    while (prim && prim != ancestor) {
        prim = usd_prim_parent(prim);
    }
    return prim != NULL;
}

size_t usd_prim_child_count(const usd_prim *prim) {
    return prim_original(prim)->children.count;
}

const usd_prim *usd_prim_child(const usd_prim *prim, size_t index) {
    return prim_children(prim)->items[index];
}

size_t usd_prim_property_count(const usd_prim *prim) {
    return prim->contents->properties.count;
}

/* The prim's own copy, if it has one. */
static const usd_property *own_property(const usd_prim *prim, const usd_property *shared) {
    return shared && shared->link ? &prim->linked[shared->link - 1] : shared;
}

const usd_property *usd_prim_property_at(const usd_prim *prim, size_t index) {
    return own_property(prim, prim->contents->properties.items[index]);
}

const usd_property *usd_prim_property(const usd_prim *prim, const char *name) {
    return own_property(prim, name_table_find(&prim->contents->properties, name));
}

const char *usd_property_name(const usd_property *property) {
    return property->name;
}

const char *usd_property_type(const usd_property *property) {
    return property->strongest.source->type_name;
}

usd_place usd_property_place(const usd_property *property) {
    return property->value.place;
}

const usd_value *usd_property_value(const usd_property *property) {
    return property ? property->value.at_start : NULL;
}

const string_list *usd_property_targets(const usd_property *property) {
    static const string_list none = {0};
    return property && property->targets ? property->targets : &none;
}

const char *usd_property_metadata_text(const usd_property *property, const char *key) {
    for (const opinion *at = property ? &property->strongest : NULL; at; at = at->weaker) {
        const usd_value *value = spec_value(at->source, key);
        if (value) {
            return value_text(value);
        }
    }
    return NULL;
}
