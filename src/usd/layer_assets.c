#include "usd/layer_assets.h"

#include <string.h>

typedef struct asset_walk {
    /* `spelling` is the path as it was written, or NULL. Returns the path to keep. */
    const char *(*visit)(struct asset_walk *walk, const char *asset, const char *spelling);
    const char *file;
    usd_document *document;
    bool leaves_folder;
} asset_walk;

static void walk_path(asset_walk *walk, const char **asset, const char *spelling) {
    const char *kept = *asset && **asset ? walk->visit(walk, *asset, spelling) : *asset;
    if (kept != *asset) {
        *asset = kept;
    }
}

static void walk_value(asset_walk *walk, const usd_value *value) {
    if (!value || value->scalar != USD_SCALAR_ASSET) {
        return;
    }
    if (value_as_edit(value)) {
        value = &value_as_edit(value)->literals;
    }
    const char **paths = (const char **)value->data;
    for (size_t index = 0; index < value->count; index++) {
        walk_path(walk, &paths[index], value->keeps_spelling ? paths[value->count + index] : NULL);
    }
}

static void walk_fields(asset_walk *walk, const name_table *fields) {
    for (size_t index = 0; index < fields->count; index++) {
        const field *entry = fields->items[index];
        walk_value(walk, entry->value);
        walk_fields(walk, &entry->entries);
        for (int operation = 0; entry->list && operation < LIST_OPERATION_COUNT; operation++) {
            const name_table *items = &entry->list->items[operation];
            for (size_t position = 0; position < items->count; position++) {
                list_item *item = items->items[position];
                walk_path(walk, &item->asset, item->spelling);
            }
        }
    }
}

static void walk_spec(asset_walk *walk, const spec *owner) {
    walk_fields(walk, &owner->fields);
    if (owner->kind == SPEC_ATTRIBUTE || owner->kind == SPEC_RELATIONSHIP) {
        walk_value(walk, owner->property.default_value);
        for (size_t index = 0; index < owner->property.samples.count; index++) {
            walk_value(walk, owner->property.samples.items[index].value);
        }
        return;
    }
    const name_table *tables[] = {&owner->prim.properties, &owner->prim.variant_sets,
                                  &owner->prim.children};
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (size_t index = 0; index < tables[table]->count; index++) {
            walk_spec(walk, tables[table]->items[index]);
        }
    }
}

static const char *search(asset_walk *walk, const char *asset, const char *spelling) {
    if (spelling && spelling[0] == '.') {
        return asset;
    }
    arena scratch = {0};
    const char *found = asset_search(&walk->document->assets, &scratch, walk->file, asset);
    found = found == asset ? asset : string_copy(&walk->document->memory, found);
    arena_free(&scratch);
    return found;
}

void layer_search_assets(usd_document *document, layer *source) {
    if (string_ends_with(source->file, "]")) {
        asset_walk walk = {.visit = search, .file = source->file, .document = document};
        walk_spec(&walk, source->root);
    }
}

static const char *note_departure(asset_walk *walk, const char *asset, const char *spelling) {
    size_t folder_length = (size_t)(path_name(walk->file) - walk->file);
    walk->leaves_folder = walk->leaves_folder || strncmp(asset, walk->file, folder_length) != 0 ||
                          (spelling && strstr(spelling, ".."));
    return asset;
}

bool layer_keeps_to_folder(const layer *source) {
    asset_walk walk = {.visit = note_departure, .file = source->file};
    walk_spec(&walk, source->root);
    return !walk.leaves_folder;
}
