#include "scene/physics/surface.h"

#include "scene/physics/frames.h"

/* Of the size of a surface. */
#define SHALLOW_DENT 5e-3

static void weld_triangles(arena *memory, const scene_mesh *mesh, welded_surface *surface) {
    arena scratch = {0};
    string_map known = {0};
    surface->points = ARENA_NEW(memory, vector3d, mesh->point_count);
    surface->triangles = ARENA_NEW(memory, int, 3 * mesh->triangle_count);
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        int *corners = &surface->triangles[3 * surface->triangle_count];
        for (int corner = 0; corner < 3; corner++) {
            const float *at = &mesh->points[3 * (size_t)mesh->triangles[3 * triangle + corner]];
            /* Adding 0 takes the sign off a zero. */
            vector3d point = {{at[0] + 0.0, at[1] + 0.0, at[2] + 0.0}};
            const char *key =
                string_format(&scratch, "%a %a %a", point.at[0], point.at[1], point.at[2]);
            vector3d *found = string_map_get(&known, key);
            if (!found) {
                found = &surface->points[surface->point_count++];
                *found = point;
                string_map_put(&scratch, &known, key, found);
            }
            corners[corner] = (int)(found - surface->points);
        }
        surface->triangle_count +=
            corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0];
    }
    arena_free(&scratch);
}

/* A closed surface runs along each edge as often one way as the other, so the hashes cancel. */
static bool is_closed(const welded_surface *surface) {
    uint64_t balance = 0;
    for (size_t corner = 0; corner < 3 * surface->triangle_count; corner++) {
        int from = surface->triangles[corner];
        int to = surface->triangles[corner - corner % 3 + (corner + 1) % 3];
        uint64_t forth = hash_bytes((int[]){from, to}, 2 * sizeof(int));
        uint64_t back = hash_bytes((int[]){to, from}, 2 * sizeof(int));
        balance += forth * (forth >> 29U) - back * (back >> 29U);
    }
    return balance == 0;
}

static void weigh(welded_surface *surface) {
    mass_sum sides[2] = {0}; /* tetrahedra whose faces look outwards, and inwards */
    for (size_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        const int *corners = &surface->triangles[3 * triangle];
        mass_sum part =
            mass_of_tetrahedron(surface->points[0], surface->points[corners[0]],
                                surface->points[corners[1]], surface->points[corners[2]]);
        mass_add(&sides[part.mass < 0], &part);
    }
    double volume = sides[0].mass + sides[1].mass;
    surface->is_closed = fabs(volume) > 1e-6 * sides[0].mass;
    if (!surface->is_closed) {
        return;
    }
    surface->mass = sides[0];
    mass_add(&surface->mass, &sides[1]);
    surface->mass.mass = fabs(volume);
    for (size_t triangle = 0; volume < 0 && triangle < surface->triangle_count; triangle++) {
        int *corners = &surface->triangles[3 * triangle];
        int first = corners[0];
        corners[0] = corners[1];
        corners[1] = first;
    }
}

welded_surface surface_weld(arena *memory, const scene_mesh *mesh) {
    welded_surface surface = {0};
    weld_triangles(memory, mesh, &surface);
    if (is_closed(&surface)) {
        weigh(&surface);
    }
    return surface;
}

bool surface_is_convex(const welded_surface *surface) {
    convex_hull hull;
    if (!surface->is_closed || !convex_hull_build(surface->points, surface->point_count, &hull)) {
        return false;
    }
    double size = 0;
    for (uint32_t point = 0; point < hull.point_count; point++) {
        size = fmax(size, length3d(subtract3d(hull.points[point], hull.points[0])));
    }
    for (size_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        const int *corners = &surface->triangles[3 * triangle];
        vector3d origin = surface->points[corners[0]];
        vector3d normal = cross3d(subtract3d(surface->points[corners[1]], origin),
                                  subtract3d(surface->points[corners[2]], origin));
        double most = SHALLOW_DENT * size * length3d(normal);
        for (uint32_t point = 0; point < hull.point_count; point++) {
            if (dot3d(normal, subtract3d(hull.points[point], origin)) > most) {
                return false;
            }
        }
    }
    return true;
}
