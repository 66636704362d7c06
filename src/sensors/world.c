/* The top level: the transform tensors, the tree over the instances, and the pass that refits it.
 */
#include "sensors/world.h"

#include "geometry/geometry.h"

static const uint32_t kernel_shapes[] = {
    [SCENE_MESH] = SHAPE_MESH,       [SCENE_SPHERE] = SHAPE_SPHERE,     [SCENE_CUBE] = SHAPE_CUBE,
    [SCENE_CAPSULE] = SHAPE_CAPSULE, [SCENE_CYLINDER] = SHAPE_CYLINDER, [SCENE_CONE] = SHAPE_CONE,
    [SCENE_PLANE] = SHAPE_PLANE};

world sensors_world(const sensors *shared) {
    world view = shared->constants;
    if (view.instance_count) {
        view.top_nodes = tensor_address(shared->top_nodes);
        view.placements = tensor_address(shared->placements);
    }
    return view;
}

/* ---- Transform tensors ---- */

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

/* A tensor of structs that only kernels read. It has room for at least one. */
static tensor *add_private_tensor(frame *owner, const char *name, const void *initial, size_t count,
                                  size_t size) {
    layout form = {.element = {kDLUInt, 32, 1},
                   .rank = 2,
                   .shape = {count ? (int64_t)count : 1, (int64_t)(size / sizeof(uint32_t))}};
    const void *kept = initial ? arena_copy(frame_memory(owner), initial, count * size) : NULL;
    return frame_add_tensor(owner, &(tensor_desc){.name = name, .form = form, .initial = kept});
}

static void add_light_transforms(sensors *shared) {
    const scene *model = shared->model;
    transform_list lights = transforms_reserve(shared->owner, model->lights.count);
    bool is_animated = false;
    for (size_t index = 0; index < model->lights.count; index++) {
        const scene_light *light = &model->lights.items[index];
        transforms_append(&lights, usd_prim_path(light->prim), &light->transform);
        is_animated = is_animated || mount_is_animated(&light->mount);
    }
    if (is_animated) {
        shared->light_transforms = add_private_tensor(
            shared->owner, "light.transform", lights.transforms, lights.count, sizeof(affine));
    }
}

static void add_transform_tensors(sensors *shared) {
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
}

/* ---- Instances ---- */

static prototype prototype_of(const scene *model, const mesh_table *meshes, uint32_t index) {
    const scene_instance *instance = &model->instances.items[index];
    prototype made = {.solid = {.shape = kernel_shapes[instance->shape], .instance = index},
                      .inverse_size = splat(1),
                      .axis = (uint32_t)instance->axis,
                      .parent = BVH_NONE};
    if (instance->shape == SCENE_MESH) {
        made.solid.root = meshes->entries[instance->mesh].root;
        made.core = meshes->entries[instance->mesh].bounds;
        return made;
    }
    vector3 size = vector_from_doubles(instance->half_size);
    vector3 along = vector(made.axis == 0, made.axis == 1, made.axis == 2);
    float radius = component(size, (made.axis + 1) % 3);
    made.core.half = size;
    if (instance->shape == SCENE_SPHERE) {
        made.core.half = splat(0);
        made.rounding = radius;
    } else if (instance->shape == SCENE_CAPSULE) {
        made.core.half = multiply(size, along);
        made.rounding = radius;
        made.solid.half_length = component(size, made.axis) / radius;
        size = splat(radius);
    } else if (instance->shape == SCENE_PLANE) {
        size = add(size, along);
    }
    made.inverse_size = vector(1 / size.x, 1 / size.y, 1 / size.z);
    return made;
}

static heddle_status upload_appearances(sensors *shared, arena *scratch, const mesh_table *meshes) {
    size_t count = shared->model->instances.count;
    appearance *looks = ARENA_NEW(scratch, appearance, count);
    for (size_t index = 0; index < count; index++) {
        const scene_instance *instance = &shared->model->instances.items[index];
        looks[index].color = vector_from_doubles(instance->color);
        looks[index].emission = vector_from_doubles(instance->emission);
        looks[index].first_emissions = BVH_NONE;
        if (instance->shape == SCENE_MESH) {
            const mesh_entry *mesh = &meshes->entries[instance->mesh];
            looks[index].first_triangle = mesh->first_triangle;
            looks[index].first_normals = mesh->first_normals;
            looks[index].first_colors = mesh->first_colors;
            looks[index].first_emissions = mesh->first_emissions;
        }
    }
    const void *address;
    TRY(upload_array(shared->owner, looks, count, sizeof *looks, &address));
    shared->constants.appearances = address;
    return HEDDLE_OK;
}

/* Chooses the tree for the authored poses, and returns the prototypes by slot. */
static prototype *build_top_level(sensors *shared, arena *scratch, const mesh_table *meshes,
                                  bvh_forest *top) {
    uint32_t count = shared->constants.instance_count;
    const affine *transforms = shared->instance_transforms->desc.initial;
    bvh_item *items = ARENA_NEW(scratch, bvh_item, count);
    for (uint32_t index = 0; index < count; index++) {
        prototype model = prototype_of(shared->model, meshes, index);
        placement placed;
        box bounds = place(&model, &transforms[index], &placed);
        vector3 half = maximum(bounds.half, splat(0));
        items[index] = (bvh_item){subtract(bounds.center, half), add(bounds.center, half), index};
    }
    shared->constants.top_root = bvh_build(scratch, top, items, count, 1);
    shared->constants.top_node_count = (uint32_t)top->nodes.count;

    prototype *prototypes = ARENA_NEW(scratch, prototype, count);
    for (uint32_t slot = 0; slot < count; slot++) {
        prototypes[slot] = prototype_of(shared->model, meshes, items[slot].index);
    }
    for (uint32_t parent = 0; parent < 2 * top->nodes.count; parent++) {
        uint32_t link = top->nodes.items[parent / 2].links[parent % 2];
        if (link & BVH_LEAF) {
            prototypes[leaf_first(link)].parent = parent;
        }
    }
    return prototypes;
}

/* ---- The refit pass ---- */

static heddle_status plan_refit(void *state, frame *owner) {
    const sensors *shared = state;
    refit_parameters parameters = {.item_count = (uint64_t)frame_describe(owner)->envs *
                                                 shared->constants.instance_count,
                                   .prototypes = shared->prototypes,
                                   .transforms = tensor_address(shared->instance_transforms),
                                   .placements = tensor_address(shared->placements),
                                   .top_nodes = tensor_address(shared->top_nodes),
                                   .instance_count = shared->constants.instance_count,
                                   .top_node_count = shared->constants.top_node_count};
    return frame_emit_items(owner, shared->refit, parameters.item_count, &parameters,
                            sizeof parameters);
}

static heddle_status add_refit_pass(sensors *shared, const bvh_forest *top) {
    frame *owner = shared->owner;
    shared->placements = add_private_tensor(owner, "instance.placement", NULL,
                                            shared->constants.instance_count, sizeof(placement));
    shared->top_nodes = add_private_tensor(owner, "instance.tree", top->nodes.items,
                                           top->nodes.count, sizeof(bvh_node));
    tensor *writes[] = {shared->placements, shared->top_nodes};
    frame_add_pass(owner, &(pass_desc){.name = "refit",
                                       .stage = STAGE_SENSORS,
                                       .reads = &shared->instance_transforms,
                                       .read_count = 1,
                                       .writes = writes,
                                       .write_count = COUNT_OF(writes),
                                       .plan = plan_refit,
                                       .state = shared});
    engine_kernel kernel = {.name = "world_refit",
                            .host = world_refit,
                            .file = "sensors/refit.kernel.c",
                            .files = sensors_embedded_files};
    return frame_request_kernel(owner, &kernel, &shared->refit);
}

static const char *definitions_of(const sensors *shared, const mesh_table *meshes) {
    uint32_t shapes = 0;
    for (size_t index = 0; index < shared->model->instances.count; index++) {
        shapes |= 1U << kernel_shapes[shared->model->instances.items[index].shape];
    }
    return string_format(frame_memory(shared->owner),
                         "#define WORLD_SHAPES %u\n"
                         "#define WORLD_HAS_NORMALS %d\n"
                         "#define WORLD_HAS_COLORS %d\n"
                         "#define WORLD_HAS_EMISSIONS %d\n"
                         "#define LIGHTING_MOVES %d\n",
                         shapes, meshes->has_normals, meshes->has_colors, meshes->has_emissions,
                         shared->light_transforms != NULL);
}

static heddle_status add_geometry(sensors *shared, arena *scratch) {
    mesh_table meshes;
    TRY(upload_meshes(shared, scratch, &meshes));
    TRY(upload_appearances(shared, scratch, &meshes));
    if (shared->instance_transforms) {
        bvh_forest top = {0};
        const void *address;
        TRY(upload_array(shared->owner, build_top_level(shared, scratch, &meshes, &top),
                         shared->constants.instance_count, sizeof(prototype), &address));
        shared->prototypes = address;
        TRY(add_refit_pass(shared, &top));
    }
    shared->definitions = definitions_of(shared, &meshes);
    return HEDDLE_OK;
}

heddle_status sensors_create(frame *owner, const scene *model, sensors **created) {
    if (model->instances.count > BVH_MAX_ITEMS) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "the scene has %zu geometric prims, over the limit of %d; merge some",
                    model->instances.count, BVH_MAX_ITEMS);
    }
    sensors *shared = ARENA_NEW(frame_memory(owner), sensors, 1);
    *shared = (sensors){.owner = owner,
                        .model = model,
                        .constants = {.instance_count = (uint32_t)model->instances.count,
                                      .top_root = BVH_NONE,
                                      .meters_per_unit = (float)model->meters_per_unit}};
    add_transform_tensors(shared);
    add_light_transforms(shared);
    TRY(add_riders(shared));
    arena scratch = {0};
    heddle_status status = add_geometry(shared, &scratch);
    arena_free(&scratch);
    TRY(status);
    *created = shared;
    return HEDDLE_OK;
}
