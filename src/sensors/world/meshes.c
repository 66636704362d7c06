/* The bottom level: each mesh's tree, and its triangles in the order of the leaves. */
#include "geometry/geometry.h"
#include "sensors/world/world.h"

typedef struct mesh_arrays {
    bvh_forest forest;
    triangle *triangles;
    arena *kept; /* for the entries */
} mesh_arrays;

static vector3 vector_at(const float *numbers, size_t index) {
    return vector(numbers[index * 3], numbers[index * 3 + 1], numbers[index * 3 + 2]);
}

static vector3 corner_of(const scene_mesh *mesh, size_t face, int corner) {
    return vector_at(mesh->points, mesh->triangles[face * 3 + corner]);
}

/* 0 stays 0. */
static vector3 unit_vector(double x, double y, double z) {
    double size = sqrt(x * x + y * y + z * z);
    return size > 0 ? vector((float)(x / size), (float)(y / size), (float)(z / size)) : splat(0);
}

/* The normal is worked out in doubles, which a sliver needs. */
static triangle triangle_of(const scene_mesh *mesh, size_t face) {
    vector3 a = corner_of(mesh, face, 0);
    vector3 b = corner_of(mesh, face, 1);
    vector3 c = corner_of(mesh, face, 2);
    double u[3] = {(double)b.x - a.x, (double)b.y - a.y, (double)b.z - a.z};
    double v[3] = {(double)c.x - a.x, (double)c.y - a.y, (double)c.z - a.z};
    return (triangle){{a, b, c},
                      unit_vector(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                                  u[0] * v[1] - u[1] * v[0])};
}

static mesh_entry add_mesh(arena *scratch, mesh_arrays *arrays, const scene_mesh *mesh,
                           bvh_item *items) {
    uint32_t count = (uint32_t)mesh->triangle_count;
    vector3 low = splat(INFINITY);
    vector3 high = splat(-INFINITY);
    for (uint32_t face = 0; face < count; face++) {
        vector3 a = corner_of(mesh, face, 0);
        vector3 b = corner_of(mesh, face, 1);
        vector3 c = corner_of(mesh, face, 2);
        items[face] = (bvh_item){minimum(minimum(a, b), c), maximum(maximum(a, b), c), face};
        low = minimum(low, items[face].low);
        high = maximum(high, items[face].high);
    }
    mesh_entry entry = {.bounds = box_between(low, high),
                        .first_triangle = arrays->forest.item_count};
    entry.root = bvh_build(scratch, &arrays->forest, items, count, BVH_MAX_LEAF_ITEMS);
    uint32_t *order = ARENA_NEW(arrays->kept, uint32_t, count);
    for (uint32_t index = 0; index < count; index++) {
        order[index] = items[index].index;
        arrays->triangles[entry.first_triangle + index] = triangle_of(mesh, items[index].index);
    }
    entry.order = order;
    return entry;
}

static heddle_status upload_arrays(sensors *shared, const mesh_arrays *arrays) {
    const void *nodes;
    const void *triangles;
    const bvh_forest *forest = &arrays->forest;
    frame *owner = shared->owner;
    TRY(upload_array(owner, forest->nodes.items, forest->nodes.count, sizeof(bvh_node), &nodes));
    TRY(upload_array(owner, arrays->triangles, forest->item_count, sizeof(triangle), &triangles));
    shared->geometry->constants.mesh_nodes = nodes;
    shared->geometry->constants.triangles = triangles;
    return HEDDLE_OK;
}

heddle_status upload_meshes(sensors *shared, arena *scratch) {
    const scene *model = shared->model;
    mesh_entry *entries = ARENA_NEW(frame_memory(shared->owner), mesh_entry, model->meshes.count);
    shared->geometry->meshes = entries;
    size_t triangles = 0;
    size_t most = 0;
    for (size_t index = 0; index < model->meshes.count; index++) {
        const scene_mesh *mesh = &model->meshes.items[index];
        triangles += mesh->triangle_count;
        most = mesh->triangle_count > most ? mesh->triangle_count : most;
    }
    if (triangles > BVH_MAX_ITEMS) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "the scene has %zu distinct triangles, over the limit of %d; simplify it",
                    triangles, BVH_MAX_ITEMS);
    }
    if (triangles) {
        TRY(diagnostics_progress(frame_describe(shared->owner)->report, "sorting %zu triangles",
                                 triangles));
    }
    mesh_arrays arrays = {.triangles = ARENA_NEW(scratch, triangle, triangles),
                          .kept = frame_memory(shared->owner)};
    bvh_item *items = ARENA_NEW(scratch, bvh_item, most);
    for (size_t index = 0; index < model->meshes.count; index++) {
        entries[index] = add_mesh(scratch, &arrays, &model->meshes.items[index], items);
    }
    return upload_arrays(shared, &arrays);
}
