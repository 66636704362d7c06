/* Pairing triangles that share an edge. Edges are matched by where their ends are, since many
 * meshes repeat their points for each face. */
#include <string.h>

#include "sensors/world/cells.h"

static float area_around(const vector3 *corners, uint32_t count) {
    vector3 low = corners[0];
    vector3 high = corners[0];
    for (uint32_t corner = 1; corner < count; corner++) {
        low = minimum(low, corners[corner]);
        high = maximum(high, corners[corner]);
    }
    vector3 size = subtract(high, low);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

/* An edge is 3 * face + the corner that it starts from. */
static vector3 edge_corner(const scene_mesh *mesh, uint32_t edge, uint32_t step) {
    return mesh_corner(mesh, edge / 3, (edge % 3 + step) % 3);
}

static uint64_t hash_point(vector3 point) {
    uint64_t hash = word_of_float(point.x) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32U ^ word_of_float(point.y)) * 0xbf58476d1ce4e5b9U;
    hash = (hash ^ hash >> 32U ^ word_of_float(point.z)) * 0x94d049bb133111ebU;
    return hash >> 32U;
}

static bool is_same_edge(const scene_mesh *mesh, uint32_t edge, vector3 from, vector3 to) {
    vector3 start = edge_corner(mesh, edge, 0);
    vector3 end = edge_corner(mesh, edge, 1);
    return (is_same_vector(start, to) && is_same_vector(end, from)) ||
           (is_same_vector(start, from) && is_same_vector(end, to));
}

/* For each edge, the same one of another face, or BVH_NONE. */
static uint32_t *find_twins(arena *scratch, const scene_mesh *mesh) {
    uint32_t count = (uint32_t)mesh->triangle_count * 3;
    size_t slots = 1;
    while (slots < (size_t)count + count / 2) {
        slots *= 2;
    }
    uint32_t *twins = ARENA_NEW(scratch, uint32_t, count);
    uint32_t *table = ARENA_NEW(scratch, uint32_t, slots);
    memset(twins, 0xff, count * sizeof *twins);
    memset(table, 0xff, slots * sizeof *table);
    for (uint32_t edge = 0; edge < count; edge++) {
        vector3 from = edge_corner(mesh, edge, 0);
        vector3 to = edge_corner(mesh, edge, 1);
        size_t slot = (hash_point(from) + hash_point(to)) & (slots - 1);
        while (table[slot] != BVH_NONE && !is_same_edge(mesh, table[slot], from, to)) {
            slot = (slot + 1) & (slots - 1);
        }
        uint32_t earlier = table[slot];
        if (earlier != BVH_NONE && twins[earlier] == BVH_NONE && earlier / 3 != edge / 3) {
            twins[earlier] = edge;
            twins[edge] = earlier;
        }
        table[slot] = edge;
    }
    return twins;
}

/* `twin` is BVH_NONE for a triangle alone. */
static triangle_pair pair_across(const scene_mesh *mesh, uint32_t edge, uint32_t twin) {
    bool is_alone = twin == BVH_NONE;
    return (triangle_pair){{edge_corner(mesh, edge, 1), edge_corner(mesh, edge, 2),
                            edge_corner(mesh, edge, 0),
                            is_alone ? edge_corner(mesh, edge, 1) : edge_corner(mesh, twin, 2)},
                           {edge / 3, is_alone ? BVH_NONE : twin / 3}};
}

/* The area of the pair's box, as a share of those of its triangles. It is 1/2 at best. */
static float crowding_of(const triangle_pair *pair) {
    const vector3 *corners = pair->corners;
    const vector3 second[3] = {corners[0], corners[2], corners[3]};
    return area_around(corners, 4) / (area_around(corners, 3) + area_around(second, 3));
}

static triangle_pair best_pair(const scene_mesh *mesh, const uint32_t *twins, const bool *is_taken,
                               uint32_t face, float limit) {
    triangle_pair best = pair_across(mesh, face * 3, BVH_NONE);
    for (uint32_t edge = face * 3; edge < face * 3 + 3; edge++) {
        if (twins[edge] != BVH_NONE && !is_taken[twins[edge] / 3]) {
            triangle_pair pair = pair_across(mesh, edge, twins[edge]);
            float crowding = crowding_of(&pair);
            best = crowding < limit ? pair : best;
            limit = crowding < limit ? crowding : limit;
        }
    }
    return best;
}

uint32_t pair_triangles(arena *scratch, const scene_mesh *mesh, triangle_pair *pairs) {
    /* Good pairs go first, lest a poor one take half of them. */
    static const float limits[] = {0.65F, 1.1F};
    const uint32_t *twins = find_twins(scratch, mesh);
    bool *is_taken = ARENA_NEW(scratch, bool, mesh->triangle_count);
    uint32_t count = 0;
    for (size_t round = 0; round < COUNT_OF(limits); round++) {
        for (uint32_t face = 0; face < mesh->triangle_count; face++) {
            if (is_taken[face]) {
                continue;
            }
            triangle_pair pair = best_pair(mesh, twins, is_taken, face, limits[round]);
            if (pair.faces[1] != BVH_NONE) {
                is_taken[face] = is_taken[pair.faces[1]] = true;
                pairs[count++] = pair;
            } else if (round + 1 == COUNT_OF(limits)) {
                is_taken[face] = true;
                pairs[count++] = pair;
            }
        }
    }
    return count;
}
