/* Composes layers that are in memory, and reads the stage as the rest of Heddle does. */
#include <string.h>

#include "harness.h"

#define ROOT_URI "fuzz://input/root"

enum { MOST_ASSETS = 8, MOST_PRIMS = 200, MOST_READS = 4000, MOST_TOUCHED = 256 };

/* Not on the stack, so that it can be closed after a jump. */
static struct opened_scene {
    const blob *layers;
    size_t layer_count;
    int assets, prims, reads; /* so far */
    usd_document *document;
    usd_stage *stage;
    diagnostics report;
    arena values;
} scene;

/* A name's first character picks the layer, so "1.usda" is the second. */
static heddle_status resolve(void *user, const char *uri, heddle_asset *asset) {
    (void)user;
    if (++scene.assets > MOST_ASSETS) {
        return HEDDLE_ERROR_NOT_FOUND;
    }
    size_t index = 0;
    if (!string_equal(uri, ROOT_URI) && scene.layer_count > 1) {
        index = 1 + (unsigned char)(*path_name(uri) - '1') % (scene.layer_count - 1);
    }
    asset->data = scene.layers[index].data;
    asset->size = scene.layers[index].size;
    return HEDDLE_OK;
}

static void touch_text(const char *string) {
    fuzz_touch(string, strlen(string));
}

static void touch_texts(const string_list *strings) {
    for (size_t index = 0; index < strings->count && index < MOST_TOUCHED; index++) {
        touch_text(strings->items[index]);
    }
}

/* Its end, which is where a wrong size shows. */
static void touch_value(const usd_value *value) {
    size_t count = value ? value->count * (size_t)value->components : 0;
    for (size_t index = count < MOST_TOUCHED ? 0 : count - MOST_TOUCHED; index < count; index++) {
        if (usd_value_is_numeric(value)) {
            fuzz_touch(&(double){usd_value_number(value, index)}, sizeof(double));
        } else {
            touch_text(((const char *const *)value->data)[index]);
        }
    }
}

static void read_property(const usd_property *property) {
    static const double times[] = {USD_DEFAULT_TIME, -1e9, 0, 1.5, 7.25, 1e300};
    touch_text(usd_property_type(property));
    touch_texts(usd_property_targets(property));
    touch_value(usd_property_value(property));
    size_t count = usd_property_is_animated(property) ? COUNT_OF(times) : 1;
    for (size_t index = 0; index < count; index++, scene.reads++) {
        touch_value(usd_property_value_at(property, times[index], &scene.values));
    }
    usd_time_list samples = usd_property_sample_times(property, &scene.values);
    fuzz_touch(samples.items, samples.count * sizeof *samples.items);
    arena_free(&scene.values);
}

static void read_prim(const usd_prim *prim) {
    touch_text(usd_prim_path(prim));
    touch_text(usd_prim_type(prim));
    touch_texts(usd_prim_api_schemas(prim));
    for (size_t index = 0; index < usd_prim_variant_set_count(prim); index++) {
        touch_text(usd_prim_variant_set(prim, index)->selection);
        touch_texts(&usd_prim_variant_set(prim, index)->variants);
    }
    for (size_t index = 0; index < usd_prim_property_count(prim) && scene.reads < MOST_READS;
         index++) {
        read_property(usd_prim_property_at(prim, index));
    }
    matrix4 transform;
    if (usd_world_transform(prim, 1.5, &transform) != HEDDLE_OK) {
        touch_text(error_message());
    }
    for (size_t index = 0; index < usd_prim_child_count(prim) && ++scene.prims < MOST_PRIMS;
         index++) {
        read_prim(usd_prim_child(prim, index));
    }
}

void fuzz_scene(const blob *layers, size_t count) {
    scene = (struct opened_scene){.layers = layers, .layer_count = count};
    usd_document_desc desc = {.path = ROOT_URI, .resolver = resolve};
    if (usd_document_open(&desc, &scene.document) == HEDDLE_OK &&
        usd_stage_compose(scene.document, NULL, &scene.report, &scene.stage) == HEDDLE_OK) {
        read_prim(usd_stage_root(scene.stage));
    }
}

void fuzz_scene_close(void) {
    usd_stage_close(scene.stage);
    usd_document_release(scene.document);
    diagnostics_free(&scene.report);
    arena_free(&scene.values);
    scene = (struct opened_scene){0};
}
