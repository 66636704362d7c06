/* Meshes: checked, cut into triangles, and stored once for all the prims that are alike. */
#include <inttypes.h>
#include <string.h>

#include "scene/polygon.h"
#include "scene/primvar.h"

enum { SOURCE_ARRAY_COUNT = 8 };

/* Everything that a scene_mesh is made from. */
typedef struct mesh_source {
    const usd_value *points, *counts, *indices, *holes;
    primvar normals, colors;
    size_t mesh; /* the index of the result */
} mesh_source;

typedef struct source_arrays {
    const usd_value *at[SOURCE_ARRAY_COUNT]; /* each may be NULL */
} source_arrays;

static source_arrays arrays_of(const mesh_source *source) {
    return (source_arrays){{source->points, source->counts, source->indices, source->holes,
                            source->normals.values, source->normals.indices, source->colors.values,
                            source->colors.indices}};
}

static size_t length_of(const usd_value *array) {
    return array ? array->count : 0;
}

static heddle_status read_source(const usd_prim *prim, bool with_colors, mesh_source *source) {
    TRY(usd_read_array(prim, "points", 3, &source->points));
    TRY(read_integers(prim, "faceVertexCounts", &source->counts));
    TRY(read_integers(prim, "faceVertexIndices", &source->indices));
    TRY(read_integers(prim, "holeIndices", &source->holes));
    TRY(primvar_read(prim, "primvars:normals", PER_PRIM, &source->normals));
    if (!source->normals.values) {
        TRY(primvar_read(prim, "normals", PER_POINT, &source->normals));
    }
    if (with_colors && has_value(prim, DISPLAY_COLOR) &&
        !primvar_is_constant(prim, DISPLAY_COLOR)) {
        TRY(primvar_read(prim, DISPLAY_COLOR, PER_PRIM, &source->colors));
    }
    return HEDDLE_OK;
}

static heddle_status check_source(const usd_prim *prim, const mesh_source *source) {
    size_t counts[RATE_COUNT] = {[PER_PRIM] = 1,
                                 [PER_FACE] = length_of(source->counts),
                                 [PER_POINT] = length_of(source->points),
                                 [PER_CORNER] = length_of(source->indices)};
    double corners = 0;
    for (size_t face = 0; face < counts[PER_FACE]; face++) {
        double count = usd_value_number(source->counts, face);
        if (count < 3) {
            return USD_FAIL(prim, "faceVertexCounts",
                            "faceVertexCounts[%zu] is %.0f, but a face needs at least 3 corners",
                            face, count);
        }
        corners += count;
    }
    if (corners != (double)counts[PER_CORNER]) {
        return USD_FAIL(prim, "faceVertexIndices",
                        "faceVertexCounts adds up to %.0f, but there are %zu faceVertexIndices",
                        corners, counts[PER_CORNER]);
    }
    if (counts[PER_CORNER] > UINT32_MAX || counts[PER_POINT] > UINT32_MAX) {
        return USD_FAIL(prim, NULL, "the mesh has 2^32 points or corners, or more; split it");
    }
    TRY(check_indices(prim, "faceVertexIndices", source->indices, counts[PER_POINT], "points"));
    TRY(check_indices(prim, "holeIndices", source->holes, counts[PER_FACE], "faces"));
    TRY(check_finite(prim, "points", source->points));
    TRY(primvar_check(prim, &source->normals, counts[source->normals.rate]));
    return primvar_check(prim, &source->colors, counts[source->colors.rate]);
}

/* ---- Triangles ---- */

typedef struct mesh_builder {
    const mesh_source *source;
    float *points, *normals, *colors;
    uint32_t *triangles;
    size_t triangle_count;
    ARRAY(polygon_corner) outline; /* of the face in hand */
    arena scratch;
} mesh_builder;

static void sample(const primvar *source, const size_t *elements, float *values, size_t corner) {
    for (int component = 0; values && component < 3; component++) {
        values[corner * 3 + component] =
            (float)primvar_number(source, elements[source->rate], component);
    }
}

static bool add_face(mesh_builder *builder, size_t face, size_t first_corner, uint32_t count) {
    const mesh_source *source = builder->source;
    builder->outline.count = 0;
    for (uint32_t corner = 0; corner < count; corner++) {
        size_t index = (size_t)usd_value_number(source->indices, first_corner + corner);
        const float *point = &builder->points[index * 3];
        ARRAY_PUSH(&builder->scratch, &builder->outline,
                   (polygon_corner){.position = {point[0], point[1], point[2]}});
    }
    size_t first = builder->triangle_count * 3;
    if (!polygon_triangulate(builder->outline.items, count, &builder->triangles[first])) {
        return false;
    }
    builder->triangle_count += count - 2;
    for (size_t slot = first; slot < builder->triangle_count * 3; slot++) {
        size_t corner = first_corner + builder->triangles[slot];
        size_t point = (size_t)usd_value_number(source->indices, corner);
        size_t elements[RATE_COUNT] = {
            [PER_FACE] = face, [PER_POINT] = point, [PER_CORNER] = corner};
        builder->triangles[slot] = (uint32_t)point;
        sample(&source->normals, elements, builder->normals, slot);
        sample(&source->colors, elements, builder->colors, slot);
    }
    return true;
}

static heddle_status add_faces(const usd_prim *prim, mesh_builder *builder) {
    const mesh_source *source = builder->source;
    bool *is_hole = ARENA_NEW(&builder->scratch, bool, source->counts->count);
    for (size_t hole = 0; hole < length_of(source->holes); hole++) {
        is_hole[(size_t)usd_value_number(source->holes, hole)] = true;
    }
    size_t first_corner = 0;
    for (size_t face = 0; face < source->counts->count; face++) {
        uint32_t count = (uint32_t)usd_value_number(source->counts, face);
        if (!is_hole[face] && !add_face(builder, face, first_corner, count)) {
            return USD_FAIL(prim, "faceVertexCounts",
                            "face %zu is concave and has %u corners, over the limit of %d; "
                            "triangulate it",
                            face, count, SCENE_MAX_CONCAVE_CORNERS);
        }
        first_corner += count;
    }
    return HEDDLE_OK;
}

static heddle_status build_mesh(scene *model, const usd_prim *prim, mesh_source *source) {
    TRY(check_source(prim, source));
    arena *memory = &model->memory;
    size_t corners = 3 * (source->indices->count - 2 * source->counts->count);
    mesh_builder builder = {
        .source = source,
        .points = ARENA_NEW(memory, float, source->points->count * 3),
        .triangles = ARENA_NEW(memory, uint32_t, corners),
        .normals = source->normals.values ? ARENA_NEW(memory, float, corners * 3) : NULL,
        .colors = source->colors.values ? ARENA_NEW(memory, float, corners * 3) : NULL};
    for (size_t index = 0; index < source->points->count * 3; index++) {
        builder.points[index] = (float)usd_value_number(source->points, index);
    }
    heddle_status status = add_faces(prim, &builder);
    arena_free(&builder.scratch);
    TRY(status);
    source->mesh = builder.triangle_count ? model->meshes.count : SIZE_MAX;
    if (builder.triangle_count) {
        ARRAY_PUSH(memory, &model->meshes,
                   (scene_mesh){.point_count = source->points->count,
                                .triangle_count = builder.triangle_count,
                                .points = builder.points,
                                .triangles = builder.triangles,
                                .normals = builder.normals,
                                .colors = builder.colors});
    }
    return HEDDLE_OK;
}

/* ---- Sharing ---- */

/* Equal for sources with the same arrays: at the same addresses, or with the same hashes. */
static const char *source_key(arena *memory, const mesh_source *source, bool by_content) {
    text key = {.memory = memory};
    text_append(&key, "%d %d", source->normals.rate, source->colors.rate);
    source_arrays arrays = arrays_of(source);
    for (int index = 0; index < SOURCE_ARRAY_COUNT; index++) {
        const usd_value *array = arrays.at[index];
        if (array) {
            uint64_t identity = by_content ? hash_bytes(array->data, usd_value_bytes(array))
                                           : (uintptr_t)array->data;
            text_append(&key, " %d:%d:%zu:%" PRIx64, index, array->scalar, array->count, identity);
        }
    }
    return key.data;
}

/* For sources whose keys are equal, and so have arrays of the same types and lengths. */
static bool same_content(const mesh_source *first, const mesh_source *second) {
    source_arrays left = arrays_of(first);
    source_arrays right = arrays_of(second);
    for (int index = 0; index < SOURCE_ARRAY_COUNT; index++) {
        if (length_of(left.at[index]) && memcmp(left.at[index]->data, right.at[index]->data,
                                                usd_value_bytes(left.at[index])) != 0) {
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
            TRY(build_mesh(load->model, prim, known));
            string_map_put(scratch, &load->meshes_by_content, content_key, known);
        }
        string_map_put(scratch, &load->meshes_by_address, address_key, known);
    }
    *index = known->mesh;
    return HEDDLE_OK;
}

heddle_status read_mesh(loader *load, const usd_prim *prim, bool with_colors, size_t *index) {
    mesh_source source = {0};
    TRY(read_source(prim, with_colors, &source));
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
