/* A set of fields, sorted into what a spec holds. */
#include <string.h>

#include "usd/crate/reader.h"

/* The fields that are not metadata, or that make metadata only together. */
typedef enum role {
    ROLE_TYPE_NAME,
    ROLE_DEFAULT,
    ROLE_VARIABILITY,
    ROLE_CUSTOM,
    ROLE_SPECIFIER,
    ROLE_PROPERTIES,
    ROLE_PRIMS,
    ROLE_TARGETS,
    ROLE_CONNECTIONS,
    ROLE_SAMPLES,
    ROLE_SPLINE,
    ROLE_VARIANT_SETS,
    ROLE_VARIANTS,
    ROLE_PRIM_ORDER,
    ROLE_PROPERTY_ORDER,
    ROLE_SUBLAYERS,
    ROLE_SUBLAYER_OFFSETS,
    ROLE_COUNT
} role;

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_TYPE_NAME] = "typeName",
    [ROLE_DEFAULT] = "default",
    [ROLE_VARIABILITY] = "variability",
    [ROLE_CUSTOM] = "custom",
    [ROLE_SPECIFIER] = "specifier",
    [ROLE_PROPERTIES] = "properties",
    [ROLE_PRIMS] = "primChildren",
    [ROLE_TARGETS] = "targetPaths",
    [ROLE_CONNECTIONS] = "connectionPaths",
    [ROLE_SAMPLES] = "timeSamples",
    [ROLE_SPLINE] = "spline",
    [ROLE_VARIANT_SETS] = "variantSetChildren",
    [ROLE_VARIANTS] = "variantChildren",
    [ROLE_PRIM_ORDER] = "primOrder",
    [ROLE_PROPERTY_ORDER] = "propertyOrder",
    [ROLE_SUBLAYERS] = "subLayers",
    [ROLE_SUBLAYER_OFFSETS] = "subLayerOffsets",
};

/* Leaves in `handles` those with a role, and adds the others to `owner`. */
static void sort_fields(crate_reader *reader, size_t start, crate_handle handles[ROLE_COUNT],
                        spec *owner) {
    for (size_t index = start; crate_spend(reader, 1, TABLE_ITEM_BYTES); index++) {
        bool is_inside = index < reader->field_sets.count;
        if (is_inside && reader->field_sets.items[index] == UINT32_MAX) {
            return;
        }
        if (!is_inside || reader->field_sets.items[index] >= reader->fields.count) {
            crate_damaged(reader, "a field's number is out of range");
            return;
        }
        crate_field *source = &reader->fields.items[reader->field_sets.items[index]];
        role found = 0;
        while (found < ROLE_COUNT && !string_equal(source->name->text, role_names[found])) {
            found++;
        }
        if (found == ROLE_COUNT) {
            crate_add_metadata(reader, source, owner);
        } else {
            handles[found] = crate_unwrap(reader, source->handle);
        }
    }
}

static const char *read_type_name(crate_reader *reader, crate_handle handle) {
    const char *name = handle ? value_text(crate_value(reader, handle)) : "";
    if (!name) {
        crate_damaged(reader, "a type's name is not text");
    }
    crate_count_walk(reader, name ? strlen(name) : 0);
    return crate_ok(reader) && name ? name : "";
}

static void fill_prim(crate_reader *reader, const crate_handle *handles, opinions *result) {
    static const specifier specifiers[] = {SPECIFIER_DEF, SPECIFIER_OVER, SPECIFIER_CLASS};
    spec *prim = result->model;
    const char *type_name = read_type_name(reader, handles[ROLE_TYPE_NAME]);
    prim->type_name = string_equal(type_name, "__AnyType__") ? "" : type_name;
    uint64_t stored = handle_content(handles[ROLE_SPECIFIER]);
    if (handle_type(handles[ROLE_SPECIFIER]) == CRATE_SPECIFIER && stored < COUNT_OF(specifiers)) {
        prim->prim.specifier = specifiers[stored];
    } else if (handles[ROLE_SPECIFIER]) {
        crate_damaged(reader, "a specifier is unknown");
    }
    for (role order = ROLE_PRIM_ORDER; order <= ROLE_PROPERTY_ORDER; order++) {
        if (handles[order]) {
            field_define(reader->memory, &prim->fields, role_names[order], reader->place)->list =
                crate_order(reader, handles[order]);
        }
    }
    if (handles[ROLE_SUBLAYERS]) {
        field_define(reader->memory, &prim->fields, "subLayers", reader->place)->list =
            crate_sublayers(reader, handles[ROLE_SUBLAYERS], handles[ROLE_SUBLAYER_OFFSETS]);
    }
    result->prims = handles[ROLE_PRIMS];
    result->properties = handles[ROLE_PROPERTIES];
    result->variant_sets = handles[ROLE_VARIANT_SETS];
    result->variants = handles[ROLE_VARIANTS];
}

static void fill_property(crate_reader *reader, crate_path *path, const crate_handle *handles,
                          spec *property) {
    bool is_attribute = property->kind == SPEC_ATTRIBUTE;
    property->property.is_custom = handle_content(handles[ROLE_CUSTOM]) != 0;
    if (handles[ROLE_VARIABILITY]) {
        property->property.is_uniform = handle_content(handles[ROLE_VARIABILITY]) != 0;
    }
    crate_handle targets = handles[is_attribute ? ROLE_CONNECTIONS : ROLE_TARGETS];
    if (targets) {
        crate_open(reader, targets, CRATE_PATH_EDIT);
        property->property.targets = crate_list_edit(reader, targets);
    }
    if (!is_attribute) {
        property->type_name = "rel";
        return;
    }
    property->type_name = read_type_name(reader, handles[ROLE_TYPE_NAME]);
    if (string_equal(property->type_name, "rel")) {
        crate_damaged(reader, "an attribute has the type of a relationship");
    }
    attribute_handles values = {handles[ROLE_DEFAULT], handles[ROLE_SAMPLES], handles[ROLE_SPLINE]};
    crate_fill_attribute(reader, path, &values, property);
}

const opinions *crate_opinions(crate_reader *reader, crate_path *path, spec_kind kind) {
    uint64_t key = (uint64_t)path->field_set << 8U | path->spec_type;
    opinions *found = number_map_get(&reader->models, key);
    if (found) {
        return found;
    }
    crate_spend(reader, 1, sizeof *found + NUMBER_MAP_ITEM_BYTES);
    found = ARENA_NEW(reader->scratch, opinions, 1);
    found->model = spec_create(reader->scratch, kind, path->element->text, reader->place);
    number_map_put(reader->scratch, &reader->models, key, found);
    uint64_t before = reader->walk_cost;
    crate_handle handles[ROLE_COUNT] = {0};
    sort_fields(reader, path->field_set, handles, found->model);
    if (kind == SPEC_ATTRIBUTE || kind == SPEC_RELATIONSHIP) {
        fill_property(reader, path, handles, found->model);
    } else {
        fill_prim(reader, handles, found);
    }
    found->walk_cost = reader->walk_cost - before;
    return found;
}
