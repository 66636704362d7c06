/* What varies over meshes, in the order of the world's triangles. */
#include "geometry/geometry.h"
#include "sensors/looks/look_set.h"
#include "sensors/world/world.h"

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
    const float **normals = ARENA_NEW(scratch, const float *, model->meshes.count);
    bool *is_seen = ARENA_NEW(scratch, bool, model->meshes.count);
    size_t total = 0;
    for (size_t index = 0; index < model->parts.count; index++) {
        uint32_t mesh = model->parts.items[index].mesh;
        if (model->parts.items[index].shape == SCENE_MESH && !is_seen[mesh]) {
            is_seen[mesh] = true;
            normals[mesh] = mesh_shading_normals(scratch, &model->meshes.items[mesh]);
            total += normals[mesh] ? model->meshes.items[mesh].triangle_count : 0;
        }
    }
    corner_values *all = ARENA_NEW(scratch, corner_values, total);
    size_t used = 0;
    for (size_t mesh = 0; mesh < model->meshes.count; mesh++) {
        set->has_normals[mesh] = normals[mesh] != NULL;
        set->normals_offsets[mesh] = offset_of(shared, mesh, used);
        size_t count = normals[mesh] ? model->meshes.items[mesh].triangle_count : 0;
        for (size_t place = 0; place < count; place++) {
            all[used++] =
                corners_of(normals[mesh], shared->geometry->meshes[mesh].order[place], true);
        }
    }
    const void *address;
    TRY(upload_array(shared->owner, all, total, sizeof *all, &address));
    set->constants.normals = address;
    return HEDDLE_OK;
}

/* The triangles of all channels of one kind. */
static size_t count_triangles(const scene *model, channel_kind kind) {
    size_t total = 0;
    for (size_t index = 0; index < model->channels.count; index++) {
        const scene_channel *channel = &model->channels.items[index];
        total += channel->kind == kind ? model->meshes.items[channel->mesh].triangle_count : 0;
    }
    return total;
}

static heddle_status upload_kind(sensors *shared, arena *scratch, channel_kind kind, size_t size,
                                 const void **address) {
    const scene *model = shared->model;
    size_t total = count_triangles(model, kind);
    if (total > UINT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "the scene's distinct primvars cover %zu triangles, over the limit of 2^32; "
                    "simplify its meshes",
                    total);
    }
    void *all = arena_allocate(scratch, total, size);
    size_t used = 0;
    for (size_t index = 0; index < model->channels.count; index++) {
        const scene_channel *channel = &model->channels.items[index];
        const scene_mesh *mesh = &model->meshes.items[channel->mesh];
        if (channel->kind != kind) {
            continue;
        }
        shared->looks->channel_offsets[index] = offset_of(shared, channel->mesh, used);
        for (size_t place = 0; place < mesh->triangle_count; place++) {
            uint32_t face = shared->geometry->meshes[channel->mesh].order[place];
            if (kind == CHANNEL_VALUES) {
                ((corner_values *)all)[used++] = corners_of(channel->numbers, face, false);
            } else if (kind == CHANNEL_COORDINATES) {
                ((triangle_chart *)all)[used++] = chart_of(mesh, channel->numbers, face);
            } else {
                ((uint32_t *)all)[used++] = (uint32_t)channel->numbers[face];
            }
        }
    }
    return upload_array(shared->owner, all, total, size, address);
}

heddle_status upload_channels(sensors *shared, arena *scratch) {
    look_set *set = shared->looks;
    const void *at[3];
    TRY(upload_kind(shared, scratch, CHANNEL_VALUES, sizeof(corner_values), &at[0]));
    TRY(upload_kind(shared, scratch, CHANNEL_COORDINATES, sizeof(triangle_chart), &at[1]));
    TRY(upload_kind(shared, scratch, CHANNEL_PARTS, sizeof(uint32_t), &at[2]));
    set->constants.values = at[0];
    set->constants.charts = at[1];
    set->constants.subsets = at[2];
    return HEDDLE_OK;
}
