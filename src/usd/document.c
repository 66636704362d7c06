#include "usd/document.h"

#include <stdlib.h>

#include "usd/layer_file.h"

/* The top layer stands in for the file, so it repeats what USD reads from a root layer alone. */
static layer *top_layer_over(usd_document *document, const layer *base, const char *path) {
    arena *memory = &document->memory;
    usd_place place = {base->file, 0};
    layer *top = ARENA_NEW(memory, layer, 1);
    top->file = base->file;
    top->root = spec_create(memory, SPEC_PRIM, "", place);
    top->root->prim.path = "/";
    static const char *const repeated[] = {
        "defaultPrim",        "upAxis",          "metersPerUnit",
        "kilogramsPerUnit",   "startTimeCode",   "endTimeCode",
        "timeCodesPerSecond", "framesPerSecond", "expressionVariables"};
    for (size_t index = 0; index < COUNT_OF(repeated); index++) {
        const field *found = spec_field(base->root, repeated[index]);
        if (found) {
            *field_define(memory, &top->root->fields, found->name, place) = *found;
        }
    }
    const char *asset = string_copy(memory, path);
    list_item item = {.text = asset, .asset = asset, .time_scale = 1, .place = place};
    list_edit *sublayers = ARENA_NEW(memory, list_edit, 1);
    name_table_add(memory, list_edit_begin(sublayers, LIST_EXPLICIT),
                   arena_copy(memory, &item, sizeof item));
    field_define(memory, &top->root->fields, "subLayers", place)->list = sublayers;
    return top;
}

heddle_status usd_document_open(const usd_document_desc *desc, usd_document **result) {
    usd_document *document = *result = heap_allocate(sizeof *document);
    atomic_init(&document->references, 1);
    document->assets = (asset_store){.resolver = desc->resolver, .user = desc->user};
    const layer *base;
    TRY(layer_open(document, desc->path, false, &base));
    document->top = top_layer_over(document, base, desc->path);
    return HEDDLE_OK;
}

void usd_document_retain(usd_document *document) {
    atomic_fetch_add(&document->references, 1);
}

void usd_document_release(usd_document *document) {
    if (document && atomic_fetch_sub(&document->references, 1) == 1) {
        asset_store_free(&document->assets);
        arena_free(&document->scratch);
        arena_free(&document->memory);
        free(document);
    }
}
