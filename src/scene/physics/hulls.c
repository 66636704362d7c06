/* The scene's convex hulls: of meshes, and of solids that a transform has deformed. */
#include <inttypes.h>
#include <string.h>

#include "scene/physics/frames.h"
#include "scene/physics/solids.h"

typedef struct samples {
    vector3d points[SCENE_MAX_HULL_POINTS];
    size_t count;
} samples;

vector3d point_in_array(const usd_value *points, size_t index) {
    return (vector3d){{usd_value_number(points, 3 * index), usd_value_number(points, 3 * index + 1),
                       usd_value_number(points, 3 * index + 2)}};
}

static const shared_hull *share(physics_reader *reader, const convex_hull *built) {
    vector3 points[SCENE_MAX_HULL_POINTS];
    for (uint32_t index = 0; index < built->point_count; index++) {
        points[index] = vector_from_doubles(built->points[index].at);
    }
    size_t bytes = built->point_count * sizeof *points;
    const char *key =
        string_format(reader->scratch, "%zu %" PRIx64, bytes, hash_bytes(points, bytes));
    shared_hull *known = string_map_get(&reader->hulls_by_content, key);
    if (known && memcmp(reader->physics->hulls.items[known->index].points, points, bytes) == 0) {
        return known;
    }
    known = ARENA_NEW(reader->scratch, shared_hull, 1);
    *known = (shared_hull){(uint32_t)reader->physics->hulls.count, mass_of_hull(built)};
    string_map_put(reader->scratch, &reader->hulls_by_content, key, known);
    ARRAY_PUSH(reader->memory, &reader->physics->hulls,
               (scene_hull){built->point_count, built->triangle_count,
                            arena_copy(reader->memory, points, bytes),
                            arena_copy(reader->memory, built->triangles,
                                       built->triangle_count * sizeof *built->triangles)});
    return known;
}

/* `source` tells these points from all others. */
static const shared_hull *find_or_build(physics_reader *reader, const char *source,
                                        const usd_value *points, const matrix4 *stretch) {
    const double (*at)[4] = stretch->at;
    const char *key = string_format(reader->scratch, "%s %a %a %a %a %a %a", source, at[0][0],
                                    at[1][0], at[1][1], at[2][0], at[2][1], at[2][2]);
    const shared_hull *known = string_map_get(&reader->hulls_by_source, key);
    if (known) {
        return known;
    }
    arena memory = {0};
    vector3d *stretched = ARENA_NEW(&memory, vector3d, points->count);
    for (size_t index = 0; index < points->count; index++) {
        stretched[index] = transform_direction(stretch, point_in_array(points, index));
    }
    convex_hull built;
    if (convex_hull_build(stretched, points->count, &built)) {
        known = share(reader, &built);
        string_map_put(reader->scratch, &reader->hulls_by_source, key, (void *)known);
    }
    arena_free(&memory);
    return known;
}

const shared_hull *hull_of_points(physics_reader *reader, const usd_value *points,
                                  const matrix4 *stretch) {
    return find_or_build(reader, string_format(reader->scratch, "%p", points->data), points,
                         stretch);
}

static void add_ring(samples *surface, int count, double radius, double height) {
    for (int index = 0; index < count; index++) {
        double angle = 2 * M_PI * index / count;
        surface->points[surface->count++] =
            (vector3d){{radius * cos(angle), radius * sin(angle), height}};
    }
}

/* The half that lies towards `side` along z, which is 1 or -1. */
static void sample_half(samples *surface, scene_solid solid, vector3d size, double side) {
    double radius = size.at[0];
    double end = solid == SOLID_SPHERE ? 0 : side * size.at[2];
    if (solid == SOLID_BOX) {
        for (int corner = 0; corner < 4; corner++) {
            surface->points[surface->count++] =
                (vector3d){{corner % 2 ? size.at[0] : -size.at[0],
                            corner / 2 ? size.at[1] : -size.at[1], end}};
        }
    } else if (solid == SOLID_CONE && side > 0) {
        add_ring(surface, 1, 0, end);
    } else if (solid == SOLID_CONE || solid == SOLID_CYLINDER) {
        add_ring(surface, 32, radius, end);
    } else {
        /* The halves of a sphere share their first ring, which leaves room for a third. */
        int rings = solid == SOLID_SPHERE ? 3 : 2;
        for (int ring = solid == SOLID_SPHERE && side > 0; ring < rings; ring++) {
            double latitude = M_PI / 2 * ring / rings;
            add_ring(surface, 12, radius * cos(latitude), end + side * radius * sin(latitude));
        }
        add_ring(surface, 1, 0, end + side * radius);
    }
}

const shared_hull *hull_of_solid(physics_reader *reader, scene_solid solid, vector3d size,
                                 const matrix4 *stretch) {
    samples surface = {0};
    sample_half(&surface, solid, size, -1);
    sample_half(&surface, solid, size, 1);
    usd_value points = {.scalar = USD_SCALAR_DOUBLE,
                        .is_array = true,
                        .components = 3,
                        .count = surface.count,
                        .data = surface.points};
    const char *source =
        string_format(reader->scratch, "%d %a %a %a", solid, size.at[0], size.at[1], size.at[2]);
    return find_or_build(reader, source, &points, stretch);
}
