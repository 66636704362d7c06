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

heddle_status solids_build(arena *memory, frame *owner, const scene *model, solid_set *built) {
    size_t count = model->physics.colliders.count;
    *built = (solid_set){.solids = ARENA_NEW(memory, solid, count),
                         .origins = ARENA_NEW(memory, vector3, count)};
    for (size_t index = 0; index < count; index++) {
        built->solids[index] = plain_solid(&model->physics.colliders.items[index]);
    }
    (void)owner;
    return HEDDLE_OK;
}

uint32_t solids_most_contacts(uint32_t first_kind, uint32_t second_kind) {
    return most_contacts(first_kind, second_kind);
}
