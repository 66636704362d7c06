/* Meshes, stored once for all the prims that are alike. */
#include "scene/mesh.h"

#include <inttypes.h>
#include <string.h>

enum { SOURCE_ARRAY_COUNT = 6 };

/* May be NULL. */
static const usd_value *array_at(const mesh_source *source, size_t index) {
    const usd_value *own[SOURCE_ARRAY_COUNT] = {source->points,         source->counts,
                                                source->indices,        source->holes,
                                                source->normals.values, source->normals.indices};
    return own[index];
}

/* USD's fallback is catmullClark, but whoever writes a box and no scheme means it to have edges. */
static heddle_status read_smoothing(const usd_prim *prim, mesh_smoothing *smoothing) {
    const char *scheme = NULL;
    TRY(usd_read_text(prim, "subdivisionScheme", &scheme));
    bool is_flat = scheme && (string_equal(scheme, "none") || string_equal(scheme, "bilinear"));
    *smoothing = is_flat ? SMOOTH_NONE : scheme ? SMOOTH_ALL : SMOOTH_SHALLOW;
    return HEDDLE_OK;
}

static heddle_status read_source(loader *load, const usd_prim *prim, mesh_source *source) {
    TRY(usd_read_array(prim, "points", 3, &source->points));
    TRY(read_integers(prim, "faceVertexCounts", &source->counts));
    TRY(read_integers(prim, "faceVertexIndices", &source->indices));
    TRY(read_integers(prim, "holeIndices", &source->holes));
    TRY(primvar_read(load, prim, "primvars:normals", PER_PRIM, &source->normals));
    if (!source->normals.values) {
        TRY(primvar_read(load, prim, "normals", PER_POINT, &source->normals));
    }
    return read_smoothing(prim, &source->smoothing);
}

/* Equal for sources with the same arrays: at the same addresses, or with the same
 * hashes. */
static const char *source_key(arena *memory, const mesh_source *source, bool by_content) {
    text key = {.memory = memory};
    text_append(&key, "%d %d", source->normals.rate, source->smoothing);
    for (size_t index = 0; index < SOURCE_ARRAY_COUNT; index++) {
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
    for (size_t index = 0; index < SOURCE_ARRAY_COUNT; index++) {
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
                                   const mesh_source **found) {
    arena *scratch = &load->scratch;
    const char *address_key = source_key(scratch, source, false);
    mesh_source *known = string_map_get(&load->meshes_by_address, address_key);
    if (!known) {
        const char *content_key = source_key(scratch, source, true);
        known = string_map_get(&load->meshes_by_content, content_key);
        if (!known || !same_content(known, source)) {
            known = arena_copy(scratch, source, sizeof *source);
            TRY(build_mesh(load, prim, known));
            string_map_put(scratch, &load->meshes_by_content, content_key, known);
        }
        string_map_put(scratch, &load->meshes_by_address, address_key, known);
    }
    *found = known->mesh == SIZE_MAX ? NULL : known;
    return HEDDLE_OK;
}

heddle_status find_mesh(loader *load, const usd_prim *prim, const mesh_source **found) {
    mesh_source source = {0};
    *found = NULL;
    TRY(read_source(load, prim, &source));
    if (!length_of(source.counts) && !length_of(source.indices)) {
        return HEDDLE_OK;
    }
    if (!source.points || !source.counts || !source.indices) {
        return USD_FAIL(prim, NULL,
                        "a Mesh needs values for points, faceVertexCounts and faceVertexIndices");
    }
    return find_or_build(load, prim, &source, found);
}

heddle_status read_mesh(loader *load, const usd_prim *prim, size_t *index) {
    const mesh_source *found;
    TRY(find_mesh(load, prim, &found));
    *index = found ? found->mesh : SIZE_MAX;
    return HEDDLE_OK;
}
