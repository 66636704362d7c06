#include "physics/collision/solids.h"

#include "physics/collision/tables.h"

_Static_assert((int)KIND_HULL == (int)SOLID_HULL && (int)KIND_TRIANGLES == (int)SOLID_TRIANGLES,
               "the kinds are those of the scene");

static solid plain_solid(const scene_collider *collider) {
    vector3 size = collider->size;
    solid form = {.size = size, .kind = collider->solid, .half = size, .radius = length(size)};
    if (form.kind == KIND_SPHERE || form.kind == KIND_CAPSULE) {
        form.radius = size.x + (form.kind == KIND_CAPSULE ? size.z : 0);
        form.half = vector(size.x, size.x, form.radius);
    } else if (form.kind == KIND_CYLINDER || form.kind == KIND_CONE) {
        form.radius = hypotf(size.x, size.z);
    } else if (form.kind == KIND_PLANE) {
        form.radius = INFINITY;
        form.half = splat(INFINITY);
    }
    return form;
}

/* Colliders of one hull, or of one mesh at one scale, share its tables. */
static heddle_status add_shape(host_tables *tables, string_map *known, const scene *model,
                               size_t index, solid_set *built) {
    const scene_collider *collider = &model->physics.colliders.items[index];
    solid *form = &built->solids[index];
    vector3 size = collider->size;
    const char *key =
        form->kind == KIND_HULL
            ? string_format(tables->memory, "%u", collider->shape)
            : string_format(tables->memory, "%u %a %a %a", collider->shape, size.x, size.y, size.z);
    const solid *twin = string_map_get(known, key);
    if (twin) {
        *form = *twin;
        built->origins[index] = built->origins[twin - built->solids];
        return HEDDLE_OK;
    }
    string_map_put(tables->memory, known, key, form);
    if (form->kind == KIND_HULL) {
        built->origins[index] =
            tables_add_hull(tables, &model->physics.hulls.items[collider->shape], form);
        return HEDDLE_OK;
    }
    const scene_mesh *mesh = &model->meshes.items[collider->shape];
    if (tables->triangles.count + mesh->triangle_count > BVH_MAX_ITEMS) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "the scene's colliders have more than %d distinct triangles; simplify them",
                    BVH_MAX_ITEMS);
    }
    built->origins[index] = tables_add_mesh(tables, mesh, form);
    return HEDDLE_OK;
}

#define UPLOAD(array, address)                                                                     \
    upload_array(owner, (array).items, (array).count, sizeof *(array).items,                       \
                 (const void **)(address))

static heddle_status upload_tables(frame *owner, const host_tables *tables,
                                   solid_tables *uploaded) {
    TRY(UPLOAD(tables->hull_points, &uploaded->hull_points));
    TRY(UPLOAD(tables->hull_faces, &uploaded->hull_faces));
    TRY(UPLOAD(tables->forest.nodes, &uploaded->nodes));
    TRY(UPLOAD(tables->triangles, &uploaded->triangles));
    TRY(UPLOAD(tables->vertices, &uploaded->vertices));
    return UPLOAD(tables->neighbours, &uploaded->neighbours);
}

static heddle_status fill_solids(arena *scratch, frame *owner, const scene *model,
                                 solid_set *built) {
    host_tables tables = {.memory = scratch};
    string_map known = {0};
    for (size_t index = 0; index < model->physics.colliders.count; index++) {
        built->solids[index] = plain_solid(&model->physics.colliders.items[index]);
        if (built->solids[index].kind == KIND_HULL || built->solids[index].kind == KIND_TRIANGLES) {
            TRY(add_shape(&tables, &known, model, index, built));
        }
    }
    return upload_tables(owner, &tables, &built->tables);
}

heddle_status solids_build(arena *memory, frame *owner, const scene *model, solid_set *built) {
    size_t count = model->physics.colliders.count;
    *built = (solid_set){.solids = ARENA_NEW(memory, solid, count),
                         .origins = ARENA_NEW(memory, vector3, count)};
    arena scratch = {0};
    heddle_status status = fill_solids(&scratch, owner, model, built);
    arena_free(&scratch);
    return status;
}

uint32_t solids_most_contacts(uint32_t first_kind, uint32_t second_kind) {
    return most_contacts(first_kind, second_kind);
}
