/* A hull's triangles, merged into the polygons that it can rest on. */
#include <stdlib.h>

#include "physics/collision/tables.h"

typedef struct hull_builder {
    host_tables *tables;
    vector3 points[SCENE_MAX_HULL_POINTS]; /* about the solid's origin */
    uint32_t point_count;
    float flatness; /* how far from a face its members may be */
} hull_builder;

typedef struct facet {
    vector3 normal;
    float area;
    uint64_t members;
} facet;

/* A point in the plane of a face. */
typedef struct flat_point {
    double x, y;
    uint32_t index;
} flat_point;

static int larger_first(const void *first, const void *second) {
    const facet *a = first;
    const facet *b = second;
    return a->area != b->area ? (a->area < b->area ? 1 : -1)
                              : (a->members > b->members) - (a->members < b->members);
}

static int leftmost_first(const void *first, const void *second) {
    const flat_point *a = first;
    const flat_point *b = second;
    return a->x != b->x ? (a->x > b->x ? 1 : -1) : (a->y > b->y) - (a->y < b->y);
}

static bool turns_left(flat_point a, flat_point b, flat_point c) {
    return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
}

/* Andrew's monotone chain. `ring` has room for twice the points; returns how many it holds. */
static uint32_t wrap(flat_point *points, uint32_t count, flat_point *ring) {
    qsort(points, count, sizeof *points, leftmost_first);
    uint32_t size = 0;
    for (int backwards = 0; backwards < 2 && count; backwards++) {
        uint32_t start = size;
        for (uint32_t index = 0; index < count; index++) {
            flat_point next = points[backwards ? count - 1 - index : index];
            while (size >= start + 2 && !turns_left(ring[size - 2], ring[size - 1], next)) {
                size--;
            }
            ring[size++] = next;
        }
        size--;
    }
    return size;
}

static void add_face(const hull_builder *build, const facet *seed) {
    host_tables *tables = build->tables;
    hull_face face = {.normal = seed->normal,
                      .height = -INFINITY,
                      .first_corner = (uint32_t)tables->hull_points.count};
    for (uint32_t index = 0; index < build->point_count; index++) {
        face.height = fmaxf(face.height, dot(build->points[index], face.normal));
    }
    vector3 u = perpendicular(face.normal);
    vector3 v = cross(face.normal, u);
    flat_point members[SCENE_MAX_HULL_POINTS];
    uint32_t count = 0;
    for (uint32_t index = 0; index < build->point_count; index++) {
        vector3 point = build->points[index];
        if (seed->members >> index & 1U ||
            dot(point, face.normal) >= face.height - build->flatness) {
            face.members |= (uint64_t)1 << index;
            members[count++] = (flat_point){dot(point, u), dot(point, v), index};
        }
    }
    flat_point ring[2 * SCENE_MAX_HULL_POINTS];
    count = wrap(members, count, ring);
    /* An edge that is too short has no direction to clip by. */
    for (uint32_t index = 0; index < count; index++) {
        vector3 corner = build->points[ring[index].index];
        vector3 next = build->points[ring[(index + 1) % count].index];
        if (length(subtract(next, corner)) > build->flatness) {
            ARRAY_PUSH(tables->memory, &tables->hull_points, corner);
            face.corner_count++;
        }
    }
    if (face.corner_count >= 3) {
        ARRAY_PUSH(tables->memory, &tables->hull_faces, face);
    }
}

/* The largest come first, since their normals are the most exact. */
static facet *sorted_facets(arena *memory, const scene_hull *hull) {
    facet *facets = ARENA_NEW(memory, facet, hull->triangle_count);
    for (size_t index = 0; index < hull->triangle_count; index++) {
        const uint32_t *corners = &hull->triangles[3 * index];
        facets[index].area = triangle_area(hull->points[corners[0]], hull->points[corners[1]],
                                           hull->points[corners[2]], &facets[index].normal);
        for (int corner = 0; corner < 3; corner++) {
            facets[index].members |= (uint64_t)1 << corners[corner];
        }
    }
    qsort(facets, hull->triangle_count, sizeof *facets, larger_first);
    return facets;
}

static bool is_covered(const host_tables *tables, uint32_t first_face, uint64_t members) {
    for (size_t index = first_face; index < tables->hull_faces.count; index++) {
        if (!(members & ~tables->hull_faces.items[index].members)) {
            return true;
        }
    }
    return false;
}

vector3 tables_add_hull(host_tables *tables, const scene_hull *hull, solid *form) {
    /* The mean of the points is inside the hull, which the centre of their box need not be. */
    vector3 origin = splat(0);
    for (uint32_t index = 0; index < hull->point_count; index++) {
        origin = add_scaled(origin, hull->points[index], 1.0F / (float)hull->point_count);
    }
    *form = (solid){.size = form->size,
                    .kind = KIND_HULL,
                    .data = {.first_point = (uint32_t)tables->hull_points.count,
                             .point_count = hull->point_count,
                             .start = (uint32_t)tables->hull_faces.count}};
    hull_builder build = {.tables = tables, .point_count = hull->point_count};
    for (uint32_t index = 0; index < hull->point_count; index++) {
        build.points[index] = subtract(hull->points[index], origin);
        ARRAY_PUSH(tables->memory, &tables->hull_points, build.points[index]);
        solid_enclose(form, build.points[index]);
    }
    build.flatness = 0.25F * CONTACT_TOLERANCE * solid_thickness(form);
    const facet *facets = sorted_facets(tables->memory, hull);
    for (uint32_t index = 0; index < hull->triangle_count && facets[index].area > 0; index++) {
        if (!is_covered(tables, form->data.start, facets[index].members)) {
            add_face(&build, &facets[index]);
        }
    }
    form->data.face_count = (uint32_t)tables->hull_faces.count - form->data.start;
    return origin;
}
