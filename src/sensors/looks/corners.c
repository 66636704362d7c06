/* What varies over meshes, in the order of the world's triangles. */
#include "geometry/vector3d.h"
#include "sensors/looks/look_set.h"
#include "sensors/world/world.h"

typedef ARRAY(corner_values) corner_list;
typedef ARRAY(triangle_chart) chart_list;
typedef ARRAY(uint32_t) subset_indices;

static vector3d numbers_at(const float *numbers, size_t index) {
    return (vector3d){{numbers[index * 3], numbers[index * 3 + 1], numbers[index * 3 + 2]}};
}

static corner_values corners_of(const float *numbers, size_t face, bool are_normals) {
    corner_values made = {0};
    for (int corner = 0; corner < 3; corner++) {
        vector3d own = numbers_at(numbers, face * 3 + corner);
        double size = are_normals ? length3d(own) : 1;
        made.at[corner] =
            size > 0 && isfinite(size) ? vector_from_doubles(scale3d(own, 1 / size).at) : splat(0);
    }
    return made;
}

static triangle_chart chart_of(const scene_mesh *mesh, const float *numbers, size_t face) {
    const uint32_t *corners = &mesh->triangles[face * 3];
    const float *own = &numbers[face * CHANNEL_COORDINATES];
    vector3d origin = numbers_at(mesh->points, corners[0]);
    vector3d first = subtract3d(numbers_at(mesh->points, corners[1]), origin);
    vector3d second = subtract3d(numbers_at(mesh->points, corners[2]), origin);
    vector3d normal = cross3d(first, second);
    normal = scale3d(normal, 1 / dot3d(normal, normal));
    vector3 slopes[2];
    for (int axis = 0; axis < 2; axis++) {
        vector3d slope = scale3d(cross3d(second, normal), (double)own[2 + axis] - own[axis]);
        slope = add_scaled3d(slope, cross3d(normal, first), (double)own[4 + axis] - own[axis]);
        slopes[axis] = length3d(slope) < HUGE_LENGTH ? vector_from_doubles(slope.at) : splat(0);
    }
    return (triangle_chart){slopes[0], own[0], slopes[1], own[1]};
}

static uint32_t offset_of(const sensors *shared, size_t mesh, size_t first) {
    return (uint32_t)first - shared->geometry->meshes[mesh].first_triangle;
}

heddle_status upload_normals(sensors *shared, arena *scratch) {
    const scene *model = shared->model;
    look_set *set = shared->looks;
    bool *is_drawn = ARENA_NEW(scratch, bool, model->meshes.count);
    for (size_t index = 0; index < model->parts.count; index++) {
        if (model->parts.items[index].shape == SCENE_MESH) {
            is_drawn[model->parts.items[index].mesh] = true;
        }
    }
    corner_list all = {0};
    for (size_t index = 0; index < model->meshes.count; index++) {
        const scene_mesh *mesh = &model->meshes.items[index];
        const float *normals = is_drawn[index] ? mesh_shading_normals(scratch, mesh) : NULL;
        set->has_normals[index] = normals != NULL;
        set->normals_offsets[index] = offset_of(shared, index, all.count);
        for (size_t face = 0; normals && face < mesh->triangle_count; face++) {
            ARRAY_PUSH(scratch, &all,
                       corners_of(normals, shared->geometry->meshes[index].order[face], true));
        }
    }
    const void *address;
    TRY(upload_array(shared->owner, all.items, all.count, sizeof(corner_values), &address));
    set->constants.normals = address;
    return HEDDLE_OK;
}

static heddle_status check_channels(const scene *model) {
    size_t total = 0;
    for (size_t index = 0; index < model->channels.count; index++) {
        total += model->meshes.items[model->channels.items[index].mesh].triangle_count;
    }
    return total <= UINT32_MAX
               ? HEDDLE_OK
               : FAIL(HEDDLE_ERROR_UNSUPPORTED,
                      "the scene's distinct primvars and subsets cover %zu triangles, over the "
                      "limit of 2^32; simplify its meshes",
                      total);
}

heddle_status upload_channels(sensors *shared, arena *scratch) {
    const scene *model = shared->model;
    look_set *set = shared->looks;
    TRY(check_channels(model));
    corner_list values = {0};
    chart_list charts = {0};
    subset_indices subsets = {0};
    for (size_t index = 0; index < model->channels.count; index++) {
        const scene_channel *channel = &model->channels.items[index];
        const scene_mesh *mesh = &model->meshes.items[channel->mesh];
        set->channel_offsets[index] =
            offset_of(shared, channel->mesh,
                      channel->kind == CHANNEL_VALUES        ? values.count
                      : channel->kind == CHANNEL_COORDINATES ? charts.count
                                                             : subsets.count);
        for (size_t place = 0; place < mesh->triangle_count; place++) {
            uint32_t face = shared->geometry->meshes[channel->mesh].order[place];
            if (channel->kind == CHANNEL_VALUES) {
                ARRAY_PUSH(scratch, &values, corners_of(channel->numbers, face, false));
            } else if (channel->kind == CHANNEL_COORDINATES) {
                ARRAY_PUSH(scratch, &charts, chart_of(mesh, channel->numbers, face));
            } else {
                ARRAY_PUSH(scratch, &subsets, (uint32_t)channel->numbers[face]);
            }
        }
    }
    const void *at[3];
    TRY(upload_array(shared->owner, values.items, values.count, sizeof(corner_values), &at[0]));
    TRY(upload_array(shared->owner, charts.items, charts.count, sizeof(triangle_chart), &at[1]));
    TRY(upload_array(shared->owner, subsets.items, subsets.count, sizeof(uint32_t), &at[2]));
    set->constants.values = at[0];
    set->constants.charts = at[1];
    set->constants.subsets = at[2];
    return HEDDLE_OK;
}
