#include "sensors/looks/looks.h"

#include "sensors/world/world.h"

typedef struct look_set {
    looks constants;
    bool has_normals, has_colors, has_emissions;
} look_set;

typedef ARRAY(corner_values) corner_list;

/* Returns the index of the first triangle's values, or BVH_NONE if `values` is NULL. */
static uint32_t add_corners(arena *scratch, corner_list *corners, const float *values,
                            const uint32_t *order, size_t count, bool are_normals) {
    uint32_t first = (uint32_t)corners->count;
    for (size_t index = 0; values && index < count; index++) {
        corner_values added = {0};
        for (int corner = 0; corner < 3; corner++) {
            const float *at = &values[((size_t)order[index] * 3 + corner) * 3];
            double size = are_normals ? hypot(hypot(at[0], at[1]), at[2]) : 1;
            added.at[corner] = size > 0 ? vector((float)(at[0] / size), (float)(at[1] / size),
                                                 (float)(at[2] / size))
                                        : splat(0);
        }
        ARRAY_PUSH(scratch, corners, added);
    }
    return values ? first : BVH_NONE;
}

static heddle_status upload_looks(sensors *shared, arena *scratch, look_set *set) {
    const scene *model = shared->model;
    corner_list corners = {0};
    appearance *by_mesh = ARENA_NEW(scratch, appearance, model->meshes.count);
    for (size_t index = 0; index < model->meshes.count; index++) {
        const scene_mesh *mesh = &model->meshes.items[index];
        const mesh_entry *entry = &shared->geometry->meshes[index];
        size_t count = mesh->triangle_count;
        by_mesh[index].first_triangle = entry->first_triangle;
        by_mesh[index].first_normals =
            add_corners(scratch, &corners, mesh->normals, entry->order, count, true);
        by_mesh[index].first_colors =
            add_corners(scratch, &corners, mesh->colors, entry->order, count, false);
        by_mesh[index].first_emissions =
            add_corners(scratch, &corners, mesh->emissions, entry->order, count, false);
        set->has_normals = set->has_normals || mesh->normals;
        set->has_colors = set->has_colors || mesh->colors;
        set->has_emissions = set->has_emissions || mesh->emissions;
    }
    appearance *all = ARENA_NEW(scratch, appearance, model->instances.count);
    for (size_t index = 0; index < model->instances.count; index++) {
        const scene_instance *instance = &model->instances.items[index];
        all[index] = instance->shape == SCENE_MESH ? by_mesh[instance->mesh]
                                                   : (appearance){.first_emissions = BVH_NONE};
        all[index].color = vector_from_doubles(instance->color);
        all[index].emission = vector_from_doubles(instance->emission);
    }
    const void *appearances;
    const void *values;
    TRY(upload_array(shared->owner, all, model->instances.count, sizeof *all, &appearances));
    TRY(upload_array(shared->owner, corners.items, corners.count, sizeof(corner_values), &values));
    set->constants = (looks){.corners = values, .appearances = appearances};
    return HEDDLE_OK;
}

heddle_status looks_prepare(sensors *shared, look_need need) {
    if (shared->looks || need == LOOKS_UNUSED) {
        return HEDDLE_OK;
    }
    look_set *set = ARENA_NEW(frame_memory(shared->owner), look_set, 1);
    arena scratch = {0};
    heddle_status status = upload_looks(shared, &scratch, set);
    arena_free(&scratch);
    TRY(status);
    shared->looks = set;
    return HEDDLE_OK;
}

looks looks_view(const sensors *shared) {
    return shared->looks ? shared->looks->constants : (looks){0};
}

void looks_define(const sensors *shared, text *definitions) {
    const look_set *set = shared->looks ? shared->looks : &(look_set){0};
    text_append(definitions,
                "#define WORLD_HAS_NORMALS %d\n"
                "#define WORLD_HAS_COLORS %d\n"
                "#define WORLD_HAS_EMISSIONS %d\n",
                set->has_normals, set->has_colors, set->has_emissions);
}

heddle_status looks_find_knobs(sensors *shared, knob_query *query) {
    (void)shared;
    (void)query;
    return HEDDLE_OK;
}
