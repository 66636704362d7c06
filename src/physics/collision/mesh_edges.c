/* A mesh's triangles, with their tree and what lies beyond each of their edges and corners. */
#include <stdlib.h>
#include <string.h>

#include "physics/collision/tables.h"

/* Of the triangles that share an edge, only so many are compared. */
enum { MAX_WINGS = 16 };

typedef struct numbered_point {
    vector3 position;
    uint32_t index;
} numbered_point;

/* One for each direction of each edge of each triangle. */
typedef struct half_edge {
    uint32_t from, to, third;
} half_edge;

typedef struct edge_list {
    half_edge *items; /* sorted */
    size_t count;
} edge_list;

static int by_position(const void *first, const void *second) {
    return memcmp(first, second, sizeof(vector3));
}

static int by_vertices(const void *first, const void *second) {
    const half_edge *a = first;
    const half_edge *b = second;
    if (a->from != b->from) {
        return a->from < b->from ? -1 : 1;
    }
    return a->to != b->to ? (a->to < b->to ? -1 : 1)
                          : (a->third > b->third) - (a->third < b->third);
}

static vector3 scaled_point(const scene_mesh *mesh, size_t index, vector3 factors) {
    const float *point = &mesh->points[3 * index];
    return multiply(vector(point[0], point[1], point[2]), factors);
}

static vector3 center_of_points(const scene_mesh *mesh, vector3 factors) {
    vector3 low = splat(INFINITY);
    vector3 high = splat(-INFINITY);
    for (size_t index = 0; index < mesh->point_count; index++) {
        low = minimum(low, scaled_point(mesh, index, factors));
        high = maximum(high, scaled_point(mesh, index, factors));
    }
    return mesh->point_count ? scale(add(low, high), 0.5F) : splat(0);
}

/* Adds a vertex for each distinct position, and returns [point] the vertex. */
static const uint32_t *weld_points(host_tables *tables, const scene_mesh *mesh, vector3 origin,
                                   solid *form) {
    numbered_point *points = ARENA_NEW(tables->memory, numbered_point, mesh->point_count);
    for (uint32_t index = 0; index < mesh->point_count; index++) {
        vector3 position = subtract(scaled_point(mesh, index, form->size), origin);
        /* Adding 0 turns -0 into 0, so that equal positions have equal bytes. */
        points[index] = (numbered_point){add(position, splat(0)), index};
    }
    qsort(points, mesh->point_count, sizeof *points, by_position);
    uint32_t *vertices = ARENA_NEW(tables->memory, uint32_t, mesh->point_count);
    for (size_t index = 0; index < mesh->point_count; index++) {
        if (!index || by_position(&points[index - 1], &points[index])) {
            ARRAY_PUSH(tables->memory, &tables->vertices,
                       (mesh_vertex){.position = points[index].position});
            solid_enclose(form, points[index].position);
        }
        vertices[points[index].index] = (uint32_t)tables->vertices.count - 1;
    }
    ARRAY_PUSH(tables->memory, &tables->vertices, (mesh_vertex){0});
    return vertices;
}

/* Adds the triangles in the order of the leaves, and returns the link to their tree. */
static uint32_t add_triangles(host_tables *tables, const scene_mesh *mesh,
                              const uint32_t *vertices) {
    mesh_triangle *faces = ARENA_NEW(tables->memory, mesh_triangle, mesh->triangle_count);
    bvh_item *items = ARENA_NEW(tables->memory, bvh_item, mesh->triangle_count);
    uint32_t count = 0;
    for (size_t index = 0; index < mesh->triangle_count; index++) {
        vector3 at[3];
        for (int corner = 0; corner < 3; corner++) {
            faces[count].corners[corner] = vertices[mesh->triangles[3 * index + corner]];
            at[corner] = tables->vertices.items[faces[count].corners[corner]].position;
        }
        if (triangle_area(at[0], at[1], at[2], &faces[count].normal) > 0) {
            items[count] = (bvh_item){minimum(minimum(at[0], at[1]), at[2]),
                                      maximum(maximum(at[0], at[1]), at[2]), count};
            count++;
        }
    }
    uint32_t root = bvh_build(tables->memory, &tables->forest, items, count, BVH_MAX_LEAF_ITEMS);
    for (uint32_t index = 0; index < count; index++) {
        ARRAY_PUSH(tables->memory, &tables->triangles, faces[items[index].index]);
    }
    return root;
}

static edge_list list_edges(const host_tables *tables, size_t first_triangle) {
    edge_list edges = {.items = ARENA_NEW(tables->memory, half_edge,
                                          6 * (tables->triangles.count - first_triangle))};
    for (size_t index = first_triangle; index < tables->triangles.count; index++) {
        const uint32_t *corners = tables->triangles.items[index].corners;
        for (int edge = 0; edge < 3; edge++) {
            uint32_t next = corners[(edge + 1) % 3];
            uint32_t third = corners[(edge + 2) % 3];
            edges.items[edges.count++] = (half_edge){corners[edge], next, third};
            edges.items[edges.count++] = (half_edge){next, corners[edge], third};
        }
    }
    qsort(edges.items, edges.count, sizeof *edges.items, by_vertices);
    return edges;
}

static void add_neighbours(host_tables *tables, edge_list edges, size_t first_vertex) {
    size_t index = 0;
    for (size_t vertex = first_vertex; vertex < tables->vertices.count; vertex++) {
        tables->vertices.items[vertex].first_neighbour = (uint32_t)tables->neighbours.count;
        for (size_t first = index; index < edges.count && edges.items[index].from == vertex;
             index++) {
            if (index == first || edges.items[index].to != edges.items[index - 1].to) {
                ARRAY_PUSH(tables->memory, &tables->neighbours, edges.items[index].to);
            }
        }
    }
}

/* The index of the first that is not before `wanted`. */
static size_t find_edge(edge_list edges, half_edge wanted) {
    size_t low = 0;
    for (size_t high = edges.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_vertices(&edges.items[middle], &wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The wing is the neighbour that carries on most nearly straight: the floor, under a wall. */
static void mark_edge(const mesh_vertex *vertices, edge_list edges, mesh_triangle *face, int edge) {
    half_edge own = {face->corners[edge], face->corners[(edge + 1) % 3], 0};
    face->wings[edge] = face->corners[(edge + 2) % 3];
    vector3 straightest = negate(face->normal);
    size_t first = find_edge(edges, own);
    for (size_t index = first; index < edges.count && index < first + MAX_WINGS; index++) {
        half_edge other = edges.items[index];
        vector3 normal;
        if (other.from == own.from && other.to == own.to &&
            triangle_area(vertices[own.to].position, vertices[own.from].position,
                          vertices[other.third].position, &normal) > 0 &&
            dot(subtract(normal, straightest), face->normal) > 1e-6F) {
            straightest = normal;
            face->wings[edge] = other.third;
        }
    }
    vector3 along = normalize(subtract(vertices[own.to].position, vertices[own.from].position));
    float fall = dot(cross(face->normal, straightest), along);
    if (fabsf(fall) > FLAT_ANGLE) {
        face->edges |= fall > 0 ? RIDGE_IN_FRONT : RIDGE_BEHIND;
    } else if (dot(straightest, face->normal) < 0) {
        face->edges |= RIDGE_IN_FRONT | RIDGE_BEHIND;
    }
}

vector3 tables_add_mesh(host_tables *tables, const scene_mesh *mesh, solid *form) {
    size_t first_vertex = tables->vertices.count;
    size_t first_triangle = tables->triangles.count;
    vector3 origin = center_of_points(mesh, form->size);
    *form = (solid){.size = form->size, .kind = KIND_TRIANGLES};
    const uint32_t *vertices = weld_points(tables, mesh, origin, form);
    form->data.start = add_triangles(tables, mesh, vertices);
    edge_list edges = list_edges(tables, first_triangle);
    add_neighbours(tables, edges, first_vertex);
    for (size_t index = first_triangle; index < tables->triangles.count; index++) {
        for (int edge = 0; edge < 3; edge++) {
            mark_edge(tables->vertices.items, edges, &tables->triangles.items[index], edge);
        }
    }
    return origin;
}
