/* The tensors of world transforms. */
#include "sensors/poses/poses.h"

typedef struct transform_list {
    affine *transforms;
    const char **labels;
    size_t count;
} transform_list;

static transform_list transforms_reserve(frame *owner, size_t capacity) {
    return (transform_list){.transforms = ARENA_NEW(frame_memory(owner), affine, capacity),
                            .labels = ARENA_NEW(frame_memory(owner), const char *, capacity)};
}

affine affine_from_matrix(const matrix4 *matrix) {
    affine made;
    for (int row = 0; row < 3; row++) {
        made.rows[row].linear =
            vector((float)matrix->at[0][row], (float)matrix->at[1][row], (float)matrix->at[2][row]);
        made.rows[row].translation = (float)matrix->at[3][row];
    }
    return made;
}

static void transforms_append(transform_list *list, const char *path, const matrix4 *matrix) {
    list->transforms[list->count] = affine_from_matrix(matrix);
    list->labels[list->count++] = path;
}

static tensor *transforms_publish(frame *owner, const char *name, const transform_list *list) {
    layout form = {.element = {kDLFloat, 32, 1}, .rank = 3, .shape = {(int64_t)list->count, 3, 4}};
    tensor_desc desc = {.name = name,
                        .form = form,
                        .initial = list->transforms,
                        .published = true,
                        .writable = true,
                        .labels = list->labels,
                        .is_saved = true};
    return list->count ? frame_add_tensor(owner, &desc) : NULL;
}

static void add_light_transforms(sensors *shared) {
    const scene *model = shared->model;
    transform_list lights = transforms_reserve(shared->owner, model->lights.count);
    bool is_animated = false;
    for (size_t index = 0; index < model->lights.count; index++) {
        const scene_light *light = &model->lights.items[index];
        transforms_append(&lights, usd_prim_path(light->prim), &light->transform);
        is_animated =
            is_animated || mount_is_animated(&light->mount) || light->mount.body != SCENE_NONE;
    }
    if (is_animated) {
        shared->light_transforms = add_private_tensor(
            shared->owner, "light.transform", lights.transforms, lights.count, sizeof(affine));
    }
}

void add_transform_tensors(sensors *shared) {
    const scene *model = shared->model;
    transform_list instances = transforms_reserve(shared->owner, model->instances.count);
    for (size_t index = 0; index < model->instances.count; index++) {
        const scene_instance *instance = &model->instances.items[index];
        transforms_append(&instances, instance->path, &instance->transform);
    }
    transform_list cameras = transforms_reserve(shared->owner, model->cameras.count);
    for (size_t index = 0; index < model->cameras.count; index++) {
        const scene_camera *camera = &model->cameras.items[index];
        transforms_append(&cameras, usd_prim_path(camera->prim), &camera->transform);
    }
    shared->instance_transforms =
        transforms_publish(shared->owner, INSTANCE_TRANSFORM_TENSOR, &instances);
    shared->camera_transforms =
        transforms_publish(shared->owner, CAMERA_TRANSFORM_TENSOR, &cameras);
    add_light_transforms(shared);
}

heddle_status separate_light_transforms(sensors *shared) {
    if (shared->light_transforms) {
        return HEDDLE_OK;
    }
    const scene *model = shared->model;
    affine *placed = ARENA_NEW(frame_memory(shared->owner), affine, model->lights.count);
    for (size_t index = 0; index < model->lights.count; index++) {
        placed[index] = affine_from_matrix(&model->lights.items[index].transform);
    }
    layout form = {
        .element = {kDLFloat, 32, 1}, .rank = 3, .shape = {(int64_t)model->lights.count, 3, 4}};
    tensor_desc desc = {.name = "light.transform", .form = form, .initial = placed};
    TRY(frame_add_allocated(shared->owner, &desc, &shared->light_transforms));
    shared->revision++;
    return HEDDLE_OK;
}

bool holds_light(const scene *model, const usd_prim *prim) {
    for (size_t index = 0; index < model->lights.count; index++) {
        if (usd_prim_is_within(model->lights.items[index].prim, prim)) {
            return true;
        }
    }
    return false;
}

uint32_t find_entity(sensors *shared, const usd_prim *prim) {
    const scene *model = shared->model;
    for (size_t index = shared->entities_by_path.count; index < model->entities.count; index++) {
        scene_entity *next = &model->entities.items[index];
        string_map_put(frame_memory(shared->owner), &shared->entities_by_path,
                       usd_prim_path(next->prim), next);
    }
    const scene_entity *found = string_map_get(&shared->entities_by_path, usd_prim_path(prim));
    return found ? (uint32_t)(found - model->entities.items) : SCENE_NONE;
}

const char *find_prototype_obstacle(const scene *model, const usd_prim *prim, arena *memory,
                                    const char *otherwise) {
    for (size_t row = 0; row < model->instances.count; row++) {
        const scene_instance *next = &model->instances.items[row];
        if (next->holder != next->prim && usd_prim_is_within(next->prim, prim) &&
            !usd_prim_is_within(next->holder, prim)) {
            return string_format(memory,
                                 "%s is a prototype of %s, and its copies stay as they are; use "
                                 "the instancer, or write " INSTANCE_TRANSFORM_TENSOR,
                                 usd_prim_path(next->prim), usd_prim_path(next->holder));
        }
    }
    return otherwise;
}
