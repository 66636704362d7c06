/* Checking a mesh, and cutting it into triangles. */
#include "scene/mesh.h"
#include "scene/polygon.h"

static heddle_status check_source(loader *load, const usd_prim *prim, mesh_source *source) {
    size_t counts[RATE_COUNT] = {[PER_PRIM] = 1,
                                 [PER_FACE] = length_of(source->counts),
                                 [PER_POINT] = length_of(source->points),
                                 [PER_CORNER] = length_of(source->indices)};
    double corners = 0;
    for (size_t face = 0; face < counts[PER_FACE]; face++) {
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
    TRY(primvar_check(load, prim, &source->normals, counts[source->normals.rate]));
    return primvar_check(load, prim, &source->colors, counts[source->colors.rate]);
}

/* ---- Triangles ---- */

typedef struct mesh_builder {
    const mesh_source *source;
    float *points, *normals, *colors, *emissions;
    const material **surfaces; /* [face], or NULL for a mesh without subsets */
    uint32_t *triangles;
    size_t triangle_count;
    ARRAY(polygon_corner) outline; /* of the face in hand */
    arena scratch;
} mesh_builder;

static void sample(const primvar *source, const size_t *elements, float *values, size_t corner) {
    for (int component = 0; source->values && component < 3; component++) {
        values[corner * 3 + component] =
            (float)primvar_number(source, elements[source->rate], component);
    }
}

/* Overrides what displayColor gave the corner, where a material says so. */
static void paint_corner(const mesh_builder *builder, size_t face, size_t corner) {
    const mesh_source *source = builder->source;
    const material *surface = builder->surfaces[face];
    const double *display = source->paint.display_color;
    const double *color = surface->has_color || !display ? surface->color : display;
    for (int channel = 0; channel < 3; channel++) {
        if (surface->has_color || !source->colors.values) {
            builder->colors[corner * 3 + channel] = (float)color[channel];
        }
        if (builder->emissions) {
            builder->emissions[corner * 3 + channel] = (float)surface->emission[channel];
        }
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
        if (builder->surfaces) {
            paint_corner(builder, face, slot);
        }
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

static void assign_subsets(loader *load, mesh_builder *builder, size_t corners) {
    const mesh_paint *paint = &builder->source->paint;
    size_t faces = builder->source->counts->count;
    builder->surfaces = ARENA_NEW(&builder->scratch, const material *, faces);
    for (size_t face = 0; face < faces; face++) {
        builder->surfaces[face] = paint->surface;
    }
    for (size_t index = 0; index < paint->subsets.count; index++) {
        const subset *part = &paint->subsets.items[index];
        for (size_t position = 0; position < part->faces->count; position++) {
            double face = usd_value_number(part->faces, position);
            if (face >= 0 && face < (double)faces) {
                builder->surfaces[(size_t)face] = part->surface;
            } else {
                omit(load, part->prim, "indices beyond the mesh's faces are ignored");
            }
        }
        for (int channel = 0; channel < 3 && !builder->emissions; channel++) {
            if (part->surface->emission[channel] != paint->surface->emission[channel]) {
                builder->emissions = ARENA_NEW(&load->model->memory, float, corners * 3);
            }
        }
    }
}

heddle_status build_mesh(loader *load, const usd_prim *prim, const mesh_source *given,
                         size_t *index) {
    mesh_source checked = *given;
    mesh_source *source = &checked;
    TRY(check_source(load, prim, source));
    scene *model = load->model;
    arena *memory = &model->memory;
    size_t corners = 0;
    for (size_t face = 0; face < source->counts->count; face++) {
        corners += 3 * (size_t)fmax(usd_value_number(source->counts, face) - 2, 0);
    }
    bool has_subsets = source->paint.subsets.count > 0;
    mesh_builder builder = {
        .source = source,
        .points = ARENA_NEW(memory, float, source->points->count * 3),
        .triangles = ARENA_NEW(memory, uint32_t, corners),
        .normals = source->normals.values ? ARENA_NEW(memory, float, corners * 3) : NULL,
        .colors =
            source->colors.values || has_subsets ? ARENA_NEW(memory, float, corners * 3) : NULL};
    for (size_t number = 0; number < source->points->count * 3; number++) {
        builder.points[number] = (float)usd_value_number(source->points, number);
    }
    if (has_subsets) {
        assign_subsets(load, &builder, corners);
    }
    heddle_status status = add_faces(prim, &builder);
    arena_free(&builder.scratch);
    TRY(status);
    *index = builder.triangle_count ? model->meshes.count : SIZE_MAX;
    if (builder.triangle_count) {
        ARRAY_PUSH(memory, &model->meshes,
                   (scene_mesh){.point_count = source->points->count,
                                .triangle_count = builder.triangle_count,
                                .points = builder.points,
                                .triangles = builder.triangles,
                                .normals = builder.normals,
                                .colors = builder.colors,
                                .emissions = builder.emissions});
    }
    return HEDDLE_OK;
}
