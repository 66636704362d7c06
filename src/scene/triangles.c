/* Checking a mesh, and cutting it into triangles. */
#include "scene/mesh.h"
#include "scene/polygon.h"

static heddle_status check_source(loader *load, const usd_prim *prim, const mesh_source *source,
                                  primvar *normals) {
    size_t faces = length_of(source->counts);
    size_t points = length_of(source->points);
    size_t indices = length_of(source->indices);
    double corners = 0;
    for (size_t face = 0; face < faces; face++) {
        double count = usd_value_number(source->counts, face);
        if (count < 0) {
            return USD_FAIL(prim, "faceVertexCounts",
                            "faceVertexCounts[%zu] is %.0f, but a face needs at least 3 corners",
                            face, count);
        }
        if (count < 3) {
            omit(load, prim, "faces with fewer than 3 corners are left out");
        }
        corners += count;
    }
    if (corners != (double)indices) {
        return USD_FAIL(prim, "faceVertexIndices",
                        "faceVertexCounts adds up to %.0f, but there are %zu faceVertexIndices",
                        corners, indices);
    }
    if (indices > UINT32_MAX || points > UINT32_MAX) {
        return USD_FAIL(prim, NULL, "the mesh has 2^32 points or corners, or more; split it");
    }
    TRY(check_indices(prim, "faceVertexIndices", source->indices, points, "points"));
    TRY(check_indices(prim, "holeIndices", source->holes, faces, "faces"));
    TRY(check_finite(prim, "points", source->points));
    return primvar_check(load, prim, normals, mesh_element_count(source, normals->rate));
}

/* ---- Triangles ---- */

typedef struct mesh_builder {
    const mesh_source *source;
    float *points;
    uint32_t *triangles, *faces, *corners;
    size_t triangle_count;
    ARRAY(polygon_corner) outline; /* of the face in hand */
    arena scratch;
} mesh_builder;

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
        builder->triangles[slot] = (uint32_t)usd_value_number(source->indices, corner);
        builder->faces[slot / 3] = (uint32_t)face;
        builder->corners[slot] = (uint32_t)corner;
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
        if (!is_hole[face] && count >= 3 && !add_face(builder, face, first_corner, count)) {
            return USD_FAIL(prim, "faceVertexCounts",
                            "face %zu is concave and has %u corners, over the limit of %d; "
                            "triangulate it",
                            face, count, SCENE_MAX_CONCAVE_CORNERS);
        }
        first_corner += count;
    }
    return HEDDLE_OK;
}

heddle_status build_mesh(loader *load, const usd_prim *prim, mesh_source *source) {
    primvar normals = source->normals;
    TRY(check_source(load, prim, source, &normals));
    scene *model = load->model;
    arena *memory = &model->memory;
    size_t corners = 0;
    for (size_t face = 0; face < source->counts->count; face++) {
        corners += 3 * (size_t)fmax(usd_value_number(source->counts, face) - 2, 0);
    }
    mesh_builder builder = {.source = source,
                            .points = ARENA_NEW(memory, float, source->points->count * 3),
                            .triangles = ARENA_NEW(memory, uint32_t, corners),
                            .faces = ARENA_NEW(&load->scratch, uint32_t, corners / 3),
                            .corners = ARENA_NEW(&load->scratch, uint32_t, corners)};
    for (size_t number = 0; number < source->points->count * 3; number++) {
        builder.points[number] = (float)usd_value_number(source->points, number);
    }
    heddle_status status = add_faces(prim, &builder);
    arena_free(&builder.scratch);
    TRY(status);
    size_t count = builder.triangle_count;
    source->mesh = count ? model->meshes.count : SIZE_MAX;
    source->faces = builder.faces;
    source->corners = builder.corners;
    if (count) {
        scene_mesh made = {
            .point_count = source->points->count,
            .triangle_count = count,
            .points = builder.points,
            .triangles = builder.triangles,
            .normals = normals.values ? spread_primvar(memory, source, count, &normals, 3) : NULL,
            .smoothing = source->smoothing};
        ARRAY_PUSH(memory, &model->meshes, made);
    }
    return HEDDLE_OK;
}
