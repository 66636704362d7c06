/* Meshes, stored once for all the prims that are alike. */
#include "scene/mesh.h"

#include <inttypes.h>
#include <string.h>

enum { SOURCE_ARRAY_COUNT = 8 };

static size_t array_count(const mesh_source *source) {
    return SOURCE_ARRAY_COUNT + source->paint.subsets.count;
}

/* May be NULL. */
static const usd_value *array_at(const mesh_source *source, size_t index) {
    const usd_value *own[SOURCE_ARRAY_COUNT] = {source->points,         source->counts,
                                                source->indices,        source->holes,
                                                source->normals.values, source->normals.indices,
                                                source->colors.values,  source->colors.indices};
    return index < SOURCE_ARRAY_COUNT
               ? own[index]
               : source->paint.subsets.items[index - SOURCE_ARRAY_COUNT].faces;
}

static heddle_status read_source(const usd_prim *prim, const mesh_paint *paint,
                                 mesh_source *source) {
    TRY(usd_read_array(prim, "points", 3, &source->points));
    TRY(read_integers(prim, "faceVertexCounts", &source->counts));
    TRY(read_integers(prim, "faceVertexIndices", &source->indices));
    TRY(read_integers(prim, "holeIndices", &source->holes));
    TRY(primvar_read(prim, "primvars:normals", PER_PRIM, &source->normals));
    if (!source->normals.values) {
        TRY(primvar_read(prim, "normals", PER_POINT, &source->normals));
    }
    if (paint && paint->subsets.count) {
        source->paint = *paint;
    }
    if (paint && (!paint->surface->has_color || paint->subsets.count) &&
        has_value(prim, DISPLAY_COLOR) && !primvar_is_constant(prim, DISPLAY_COLOR)) {
        TRY(primvar_read(prim, DISPLAY_COLOR, PER_PRIM, &source->colors));
    }
    return HEDDLE_OK;
}

static void append_color(text *key, const double *color) {
    for (int channel = 0; color && channel < 3; channel++) {
        uint64_t bits;
        memcpy(&bits, &color[channel], sizeof bits);
        text_append(key, ",%" PRIx64, bits);
    }
}

static void append_material(text *key, const material *surface) {
    text_append(key, " %d", surface->has_color);
    append_color(key, surface->color);
    append_color(key, surface->emission);
}

/* Equal for sources with the same paint and arrays: at the same addresses, or with the same
 * hashes. */
static const char *source_key(arena *memory, const mesh_source *source, bool by_content) {
    text key = {.memory = memory};
    text_append(&key, "%d %d", source->normals.rate, source->colors.rate);
    if (source->paint.surface) {
        append_material(&key, source->paint.surface);
        append_color(&key, source->paint.display_color);
    }
    for (size_t index = 0; index < source->paint.subsets.count; index++) {
        append_material(&key, source->paint.subsets.items[index].surface);
    }
    for (size_t index = 0; index < array_count(source); index++) {
        const usd_value *array = array_at(source, index);
        if (array) {
            uint64_t identity = by_content ? hash_bytes(array->data, usd_value_bytes(array))
                                           : (uintptr_t)array->data;
            text_append(&key, " %zu:%d:%zu:%" PRIx64, index, array->scalar, array->count, identity);
        }
    }
    return key.data;
}

/* For sources whose keys are equal, and so have arrays of the same types and lengths. */
static bool same_content(const mesh_source *first, const mesh_source *second) {
    for (size_t index = 0; index < array_count(first); index++) {
        const usd_value *left = array_at(first, index);
        if (length_of(left) &&
            memcmp(left->data, array_at(second, index)->data, usd_value_bytes(left)) != 0) {
            return false;
        }
    }
    return true;
}

/* References to one asset share its arrays, so most repeats are found without reading them. */
static heddle_status find_or_build(loader *load, const usd_prim *prim, const mesh_source *source,
                                   size_t *index) {
    arena *scratch = &load->scratch;
    const char *address_key = source_key(scratch, source, false);
    mesh_source *known = string_map_get(&load->meshes_by_address, address_key);
    if (!known) {
        const char *content_key = source_key(scratch, source, true);
        known = string_map_get(&load->meshes_by_content, content_key);
        if (!known || !same_content(known, source)) {
            known = arena_copy(scratch, source, sizeof *source);
            TRY(build_mesh(load, prim, source, &known->mesh));
            string_map_put(scratch, &load->meshes_by_content, content_key, known);
        }
        string_map_put(scratch, &load->meshes_by_address, address_key, known);
    }
    *index = known->mesh;
    return HEDDLE_OK;
}

heddle_status read_mesh(loader *load, const usd_prim *prim, const mesh_paint *paint,
                        size_t *index) {
    mesh_source source = {0};
    TRY(read_source(prim, paint, &source));
    if (!length_of(source.counts) && !length_of(source.indices)) {
        *index = SIZE_MAX;
        return HEDDLE_OK;
    }
    if (!source.points || !source.counts || !source.indices) {
        return USD_FAIL(prim, NULL,
                        "a Mesh needs values for points, faceVertexCounts and faceVertexIndices");
    }
    return find_or_build(load, prim, &source, index);
}
