/* The outline of a layer. Specs are stored in no order: each lists the names of its children. */
#include "usd/crate/crate.h"

#include <string.h>

#include "usd/crate/reader.h"
#include "usd/scene_path.h"
#include "usd/usda/fields.h"

static void add_contents(crate_reader *reader, crate_path *path, const opinions *source,
                         spec *prim);

bool crate_has_signature(blob contents) {
    static const char signature[] = "PXR-USDC";
    return contents.size >= strlen(signature) &&
           memcmp(contents.data, signature, strlen(signature)) == 0;
}

static spec *create_spec(crate_reader *reader, const opinions *source, const char *name) {
    const spec *model = source->model;
    crate_spend(reader, 1, sizeof(spec) + TABLE_ITEM_BYTES);
    crate_count_walk(reader, source->walk_cost);
    spec *created = spec_create(reader->memory, model->kind, name, reader->place);
    created->type_name = model->type_name;
    created->fields = model->fields;
    if (model->kind == SPEC_ATTRIBUTE || model->kind == SPEC_RELATIONSHIP) {
        created->property = model->property;
    } else {
        created->prim.specifier = model->prim.specifier;
    }
    return created;
}

/* Composition treats paths as strings, so a name must not look like more of a path. */
static void check_name(crate_reader *reader, crate_path *path, spec_kind kind, const char *name) {
    bool is_property = kind == SPEC_ATTRIBUTE || kind == SPEC_RELATIONSHIP;
    const char *end = is_property ? skip_namespaced_name(name) : skip_identifier(name);
    bool is_valid = kind == SPEC_PRIM || is_property ? !*end : is_variant_name(name);
    if (!name[0] || !is_valid) {
        crate_fail(reader, HEDDLE_ERROR_SCENE,
                   "\"%.200s\" in %.200s is not a valid name; use letters, digits and '_', and do "
                   "not start with a digit",
                   name, crate_path_text(reader, path->parent));
    }
}

/* Adds the spec at `path`, which may be NULL. As in OpenUSD, a name that is listed twice counts
 * once. Returns NULL if nothing is added. */
static spec *place_spec(crate_reader *reader, crate_path *path, spec_kind kind, const char *name,
                        name_table *siblings) {
    static const crate_spec_type stored_types[] = {
        [SPEC_PRIM] = CRATE_PRIM,
        [SPEC_VARIANT_SET] = CRATE_VARIANT_SET,
        [SPEC_VARIANT] = CRATE_VARIANT,
        [SPEC_ATTRIBUTE] = CRATE_ATTRIBUTE,
        [SPEC_RELATIONSHIP] = CRATE_RELATIONSHIP,
    };
    if (!path || path->spec_type != stored_types[kind]) {
        crate_damaged(reader, "it lists a prim, property or variant that it does not hold");
        return NULL;
    }
    check_name(reader, path, kind, name);
    if (path->is_placed || !crate_ok(reader)) {
        return NULL;
    }
    path->is_placed = true;
    spec *placed = create_spec(reader, crate_opinions(reader, path, kind), name);
    name_table_add(reader->memory, siblings, placed);
    return placed;
}

/* A list of children's names, which is empty for the handle 0. */
static cursor open_names(crate_reader *reader, crate_handle handle) {
    if (!handle) {
        return (cursor){.reader = reader};
    }
    cursor input = crate_open(reader, handle, CRATE_TOKEN_VECTOR);
    return take_part(&input, take_count(&input, 4) * 4);
}

static bool has_more(const cursor *names) {
    return names->at != names->end && crate_ok(names->reader);
}

static void add_prims(cursor names, crate_path *owner, spec *parent) {
    crate_reader *reader = names.reader;
    while (has_more(&names)) {
        const crate_token *name = take_token(&names);
        crate_path *path = crate_child(reader, owner, name, false);
        spec *prim =
            place_spec(reader, path, SPEC_PRIM, crate_name(reader, name), &parent->prim.children);
        if (prim) {
            add_contents(reader, path, crate_opinions(reader, path, SPEC_PRIM), prim);
        }
    }
}

static void add_properties(cursor names, crate_path *owner, spec *prim) {
    crate_reader *reader = names.reader;
    while (has_more(&names)) {
        const crate_token *name = take_token(&names);
        crate_path *path = crate_child(reader, owner, name, true);
        bool is_relationship = path && path->spec_type == CRATE_RELATIONSHIP;
        place_spec(reader, path, is_relationship ? SPEC_RELATIONSHIP : SPEC_ATTRIBUTE,
                   crate_name(reader, name), &prim->prim.properties);
    }
}

/* A set's path ends in "{set=}". Its variants' paths are beside it, not beneath it. */
static crate_path *variant_path(crate_reader *reader, crate_path *owner, const char *set,
                                const char *variant) {
    if (!crate_spend(reader, strlen(set) + strlen(variant) + TABLE_ITEM_BYTES, 1)) {
        return NULL;
    }
    const char *spelled = string_format(reader->scratch, "{%s=%s}", set, variant);
    const crate_token *element = string_map_get(&reader->tokens_by_text, spelled);
    return element ? crate_child(reader, owner, element, false) : NULL;
}

static void add_variants(cursor names, crate_path *owner, spec *set) {
    crate_reader *reader = names.reader;
    while (has_more(&names)) {
        const char *name = crate_name(reader, take_token(&names));
        crate_path *path = variant_path(reader, owner, set->name, name);
        spec *variant = place_spec(reader, path, SPEC_VARIANT, name, &set->prim.children);
        if (variant) {
            add_contents(reader, path, crate_opinions(reader, path, SPEC_VARIANT), variant);
        }
    }
}

static void add_variant_sets(cursor names, crate_path *owner, spec *prim) {
    crate_reader *reader = names.reader;
    while (has_more(&names)) {
        const char *name = crate_name(reader, take_token(&names));
        crate_path *path = variant_path(reader, owner, name, "");
        spec *set = place_spec(reader, path, SPEC_VARIANT_SET, name, &prim->prim.variant_sets);
        if (set) {
            crate_handle variants = crate_opinions(reader, path, SPEC_VARIANT_SET)->variants;
            add_variants(open_names(reader, variants), owner, set);
        }
    }
}

static void add_contents(crate_reader *reader, crate_path *path, const opinions *source,
                         spec *prim) {
    crate_check_depth(reader, path->depth);
    prim->prim.path = crate_path_text(reader, path);
    add_prims(open_names(reader, source->prims), path, prim);
    if (path->parent) {
        add_properties(open_names(reader, source->properties), path, prim);
        add_variant_sets(open_names(reader, source->variant_sets), path, prim);
    }
}

heddle_status crate_read(arena *memory, arena *scratch, blob contents, layer *result) {
    crate_reader reader = {.memory = memory,
                           .scratch = scratch,
                           .place = {result->file, 0},
                           .contents = contents,
                           .allowance = crate_allowance(contents.size)};
    crate_read_sections(&reader);
    if (!reader.root || reader.root->spec_type != CRATE_PSEUDO_ROOT) {
        crate_damaged(&reader, "it has no root");
    } else if (crate_ok(&reader)) {
        const opinions *source = crate_opinions(&reader, reader.root, SPEC_PRIM);
        result->root = create_spec(&reader, source, "");
        result->root->prim.specifier = SPECIFIER_DEF;
        add_contents(&reader, reader.root, source, result->root);
    }
    return reader.status;
}
