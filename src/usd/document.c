#include "usd/document.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "usd/layer_file.h"
#include "usd/usda/usda.h"

#define TEXT_NAME "<text>"

static const char empty_scene[] = "#usda 1.0\n(metersPerUnit = 1; upAxis = \"Z\")\n";

/* Old files give their range of time in frames. */
static void adopt_frame_range(arena *memory, spec *top, const spec *source) {
    static const char *const names[][2] = {{"startTimeCode", "startFrame"},
                                           {"endTimeCode", "endFrame"}};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        const field *old = spec_field(source, names[index][1]);
        if (old && old->value && !spec_field(top, names[index][0])) {
            field_define(memory, &top->fields, names[index][0], old->place)->value = old->value;
        }
    }
}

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
    adopt_frame_range(memory, top->root, base->root);
    const char *asset = string_copy(memory, path);
    list_item item = {.text = asset, .asset = asset, .time_scale = 1, .place = place};
    list_edit *sublayers = ARENA_NEW(memory, list_edit, 1);
    name_table_add(memory, list_edit_begin(sublayers, LIST_EXPLICIT),
                   arena_copy(memory, &item, sizeof item));
    field_define(memory, &top->root->fields, "subLayers", place)->list = sublayers;
    return top;
}

const char *usd_document_anchor(const usd_document *document, arena *memory, const char *asset) {
    char working[PATH_MAX];
    const char *folder = document->folder ? document->folder : getcwd(working, sizeof working);
    const char *layer_file = path_resolve(memory, folder ? folder : ".", TEXT_NAME);
    return asset_path_anchor(memory, layer_file, string_copy(memory, asset));
}

/* The header line is optional, since the text cannot be of another format. */
static heddle_status read_top_layer(usd_document *document, const char *source) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    source += string_starts_with(source, byte_order_mark) ? strlen(byte_order_mark) : 0;
    if (strlen(source) > INT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "the text is over the limit of 2 GiB for a layer; split it into files");
    }
    document->top = ARENA_NEW(&document->memory, layer, 1);
    document->top->file = usd_document_anchor(document, &document->memory, TEXT_NAME);
    heddle_status status = usda_read(&document->memory, &document->scratch, source, document->top);
    document->top->lacks_header = false;
    arena_free(&document->scratch);
    TRY(status);
    adopt_frame_range(&document->memory, document->top->root, document->top->root);
    return HEDDLE_OK;
}

spec *copy_spec(arena *memory, const spec *original) {
    spec *copy = spec_create(memory, original->kind, original->name, original->place);
    copy->type_name = original->type_name;
    for (size_t index = 0; index < original->fields.count; index++) {
        name_table_add(memory, &copy->fields,
                       arena_copy(memory, original->fields.items[index], sizeof(field)));
    }
    if (original->kind != SPEC_PRIM) {
        copy->property = original->property;
        size_t count = copy->property.samples.capacity = original->property.samples.count;
        copy->property.samples.items =
            arena_copy(memory, original->property.samples.items, count * sizeof(time_sample));
        return copy;
    }
    copy->prim = original->prim;
    name_table *tables[] = {&copy->prim.children, &copy->prim.properties};
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        name_table shared = *tables[table];
        *tables[table] = (name_table){0};
        for (size_t index = 0; index < shared.count; index++) {
            name_table_add(memory, tables[table], copy_spec(memory, shared.items[index]));
        }
    }
    return copy;
}

static void copy_document(usd_document *document, usd_document *original) {
    usd_document_retain(original);
    document->original = original;
    document->folder = original->folder;
    if (!document->assets.resolver) {
        document->assets.resolver = original->assets.resolver;
        document->assets.user = original->assets.user;
    }
    document->layers = string_map_copy(&document->memory, &original->layers);
    document->schemas = string_map_copy(&document->memory, &original->schemas);
    document->assets.embedded = original->assets.embedded;
    document->top = arena_copy(&document->memory, original->top, sizeof(layer));
    document->top->root = copy_spec(&document->memory, original->top->root);
}

heddle_status usd_document_open(const usd_document_desc *desc, usd_document **result) {
    usd_document *document = *result = heap_allocate(sizeof *document);
    atomic_init(&document->references, 1);
    document->assets = (asset_store){.resolver = desc->resolver, .user = desc->user};
    if (desc->original) {
        copy_document(document, desc->original);
        return HEDDLE_OK;
    }
    if (desc->folder && desc->folder[0]) {
        document->folder = usd_document_anchor(document, &document->memory, desc->folder);
    }
    if (!desc->path) {
        return read_top_layer(document, desc->text ? desc->text : empty_scene);
    }
    const char *path =
        desc->is_kept ? usd_document_anchor(document, &document->memory, desc->path) : desc->path;
    const layer *base;
    TRY(layer_open(document, path, false, &base));
    document->top = top_layer_over(document, base, path);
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
        usd_document_release(document->original);
        free(document);
    }
}
