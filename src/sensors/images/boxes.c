/* Boxes and occlusion: the tables that describe the objects, and the launches. */
#include "sensors/images/images.h"

#include "sensors/entities/posing.h"
#include "sensors/images/boxes.kernel.h"
#include "sensors/poses/poses.h"
#include "sensors/world/world.h"

struct box_maker {
    sensors *shared;
    box_parameters constants; /* all but the tensors' addresses */
    tensor *tallies, *shown;
    device_kernel note, fill;
    bool follows_entities;
};

static object_entry *list_objects(const sensors *shared, size_t count, arena *scratch) {
    const label_numbers *numbers = &shared->labels->numbers;
    object_entry *objects = ARENA_NEW(scratch, object_entry, count);
    for (uint32_t instance = 0; instance < shared->model->instances.count; instance++) {
        uint32_t innermost = numbers->instance_objects[instance];
        for (uint32_t id = innermost; id != LABEL_NONE; id = numbers->parents.items[id]) {
            object_entry *object = &objects[id - FIRST_LABEL];
            uint32_t end_row = innermost - FIRST_LABEL + 1;
            object->class_id = numbers->object_classes[id];
            object->end_row = end_row > object->end_row ? end_row : object->end_row;
            object->first_instance = instance - object->instance_count++;
        }
    }
    for (size_t row = 1; row < count; row++) {
        objects[row].first_member = objects[row - 1].first_member + objects[row - 1].instance_count;
    }
    return objects;
}

/* Whether no body lies between the two. */
static bool is_fixed_to(const scene *model, const scene_instance *instance,
                        const scene_object *object) {
    const scene_mount *mount = &instance->mount;
    const usd_prim *body =
        mount->body == SCENE_NONE ? NULL : model->physics.bodies.items[mount->body].prim;
    return body == object->prim || !usd_prim_is_within(body, object->prim);
}

static object_member describe_member(box_maker *self, uint32_t index, const scene_object *object) {
    const scene *model = self->shared->model;
    const scene_instance *instance = &model->instances.items[index];
    matrix4 relative = matrix4_identity();
    matrix4 inverse;
    if (instance->prim != object->prim && matrix4_invert(&instance->transform, &inverse)) {
        relative = matrix4_multiply(&object->transform, &inverse);
    }
    object_member made = {affine_from_matrix(&relative), index, MOTION_NONE, MOTION_NONE};
    /* Within an instancer's copy nothing moves. */
    if (self->shared->entities && instance->prim != object->prim &&
        usd_prim_is_within(instance->holder, object->prim) &&
        is_fixed_to(model, instance, object)) {
        made.object_entity = find_entity(self->shared, object->prim);
        made.own_entity = instance->holder == instance->prim ? instance->mount.entity : MOTION_NONE;
        self->follows_entities = true;
    }
    return made;
}

/* Those that are fixed to their object come first, as they know where it is. */
static heddle_status upload_members(box_maker *self, const object_entry *objects, arena *scratch) {
    const scene *model = self->shared->model;
    const label_numbers *numbers = &self->shared->labels->numbers;
    ARRAY(object_member) members = {0};
    for (size_t id = FIRST_LABEL; id < numbers->objects.count; id++) {
        const object_entry *entry = &objects[id - FIRST_LABEL];
        const scene_object *object = numbers->objects.items[id];
        for (uint32_t place = 0; place < 2 * entry->instance_count; place++) {
            uint32_t index = entry->first_instance + place % entry->instance_count;
            if (is_fixed_to(model, &model->instances.items[index], object) ==
                (place < entry->instance_count)) {
                ARRAY_PUSH(scratch, &members, describe_member(self, index, object));
            }
        }
    }
    const void *address;
    TRY(upload_array(self->shared->owner, members.items, members.count, sizeof(object_member),
                     &address));
    self->constants.members = address;
    return self->follows_entities ? entities_prepare(self->shared->entities) : HEDDLE_OK;
}

static look_extent extent_of(const sensors *shared, const scene_instance *look) {
    if (look->shape == SCENE_MESH) {
        return (look_extent){shared->geometry->meshes[look->mesh].bounds, 0};
    }
    vector3 half = vector_from_doubles(look->half_size);
    if (look->shape != SCENE_SPHERE && look->shape != SCENE_CAPSULE) {
        return (look_extent){{splat(0), half}, 0};
    }
    int spine = look->shape == SCENE_CAPSULE ? look->axis : -1;
    vector3 along = vector(spine == 0, spine == 1, spine == 2);
    return (look_extent){{splat(0), multiply(half, along)},
                         (float)look->half_size[(look->axis + 1) % 3]};
}

static heddle_status upload_tables(box_maker *self, uint64_t kinds, arena *scratch) {
    const sensors *shared = self->shared;
    const object_entry *objects = list_objects(shared, self->constants.object_count, scratch);
    const void *address;
    TRY(upload_array(shared->owner, objects, self->constants.object_count, sizeof *objects,
                     &address));
    self->constants.objects = address;
    if (!(kinds & KIND_BIT(OUTPUT_SOLID_BOXES))) {
        return HEDDLE_OK;
    }
    size_t look_count = shared->model->instances.count + shared->model->alternatives.count;
    look_extent *extents = ARENA_NEW(scratch, look_extent, look_count);
    for (size_t look = 0; look < look_count; look++) {
        extents[look] = extent_of(shared, scene_look_at(shared->model, look));
    }
    TRY(upload_array(shared->owner, extents, look_count, sizeof *extents, &address));
    self->constants.extents = address;
    return upload_members(self, objects, scratch);
}

heddle_status boxes_create(sensors *shared, const scene_product *product, uint64_t kinds,
                           box_maker **created) {
    frame *owner = shared->owner;
    TRY(labels_prepare(shared));
    box_maker *self = *created = ARENA_NEW(frame_memory(owner), box_maker, 1);
    *self = (box_maker){.shared = shared,
                        .constants = {.classes = labels_view(shared).classes,
                                      .object_count = object_rows(&shared->labels->numbers),
                                      .tile_count = (uint32_t)product->tiles.count,
                                      .instance_count = (uint32_t)shared->model->instances.count}};
    arena scratch = {0};
    heddle_status status = upload_tables(self, kinds, &scratch);
    arena_free(&scratch);
    TRY(status);
    const char *file = "sensors/images/boxes.kernel.c";
    engine_kernel note = image_kernel("note_shown", note_shown, file);
    engine_kernel fill = image_kernel("fill_boxes", fill_boxes, file);
    TRY(frame_request_kernel(owner, &note, &self->note));
    TRY(frame_request_kernel(owner, &fill, &self->fill));
    self->tallies = add_private_tensor(owner, "camera.tallies", NULL,
                                       product->tiles.count * self->constants.object_count,
                                       sizeof(object_tally));
    self->shown = add_private_tensor(owner, "instance.shown", NULL, self->constants.instance_count,
                                     sizeof(uint32_t));
    return frame_prepare_clearing(owner);
}

heddle_status boxes_begin(const box_maker *self, void **tallies) {
    frame *owner = self->shared->owner;
    *tallies = tensor_address(self->tallies);
    TRY(frame_emit_clear(owner, self->tallies));
    shown_parameters parameters = {.item_count = (uint64_t)frame_describe(owner)->envs *
                                                 self->constants.instance_count,
                                   .placements = world_view(self->shared).placements,
                                   .shown = tensor_address(self->shown),
                                   .instance_count = self->constants.instance_count};
    return frame_emit_items(owner, self->note, parameters.item_count, &parameters,
                            sizeof parameters);
}

heddle_status boxes_emit(const box_maker *self, uint32_t kind, void *filled) {
    frame *owner = self->shared->owner;
    const tensor *transforms = self->shared->instance_transforms;
    box_parameters parameters = self->constants;
    parameters.item_count =
        (uint64_t)frame_describe(owner)->envs * parameters.object_count * parameters.tile_count;
    parameters.tallies = tensor_address(self->tallies);
    parameters.transforms = transforms ? tensor_address(transforms) : NULL;
    parameters.shown = tensor_address(self->shown);
    if (self->follows_entities) {
        parameters.chains = entities_view(self->shared->entities);
    }
    parameters.mask = frame_sensor_mask(owner);
    parameters.filled = filled;
    parameters.kind = kind;
    return frame_emit_items(owner, self->fill, parameters.item_count, &parameters,
                            sizeof parameters);
}
