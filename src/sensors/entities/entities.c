#include "sensors/entities/posing.h"
#include "sensors/entities/tables.h"
#include "sensors/poses/poses.h"

typedef enum entity_kernel {
#define NUMBER_KERNEL(name) RUN_##name,
    ENTITY_KERNELS(NUMBER_KERNEL)
#undef NUMBER_KERNEL
        ENTITY_KERNEL_COUNT
} entity_kernel;

enum { BODY_CENTERS, BODY_ORIENTATIONS, BODY_MASS_FRAMES, BODY_TENSORS };

struct entities {
    frame *owner;
    entity_source source;
    sensors *drawing; /* or NULL */
    entity_tables tables;
    tensor *clock, *bodies[BODY_TENSORS];
    tensor *adjustments, *proposals;
    entity_parameters constants;
    device_kernel kernels[ENTITY_KERNEL_COUNT];
    bool has_tables, has_kernels, has_poses, is_open;
};

static const char *const reasons[] = {
    [REFUSED_NUMBERS] = "write finite numbers, and a quaternion that is not 0",
    [REFUSED_COLLAPSE] = "a prim above it has a scale of 0, or it is authored with one; give that "
                         "another scale first",
    [REFUSED_STEERING] =
        "the body follows its animation; write " CLOCK_TENSOR ", or its kinematic target",
    [LEFT_FIXTURE] = "on a collider or a jointed body at or beneath it, which physics keeps in "
                     "place, though a collider's image moves; write its body's entity, or make a "
                     "static collider a kinematic body",
    [LEFT_SIZE] = "on the size of the colliders and bodies at or beneath it, though a collider's "
                  "image changes; scale a shape that does not collide"};

/* ---- Launches ---- */

entity_parameters entities_view(const entities *self) {
    entity_parameters parameters = self->constants;
    parameters.motion.seconds = self->clock ? tensor_address(self->clock) : NULL;
    if (parameters.body_count) {
        parameters.centers = tensor_address(self->bodies[BODY_CENTERS]);
        parameters.orientations = tensor_address(self->bodies[BODY_ORIENTATIONS]);
        parameters.mass_frames = tensor_address(self->bodies[BODY_MASS_FRAMES]);
    }
    if (self->drawing) {
        const tensor *rows[] = {self->drawing->instance_transforms,
                                self->drawing->camera_transforms, self->drawing->light_transforms};
        for (int kind = 0; kind < RIDER_KIND_COUNT; kind++) {
            parameters.transforms[kind] = rows[kind] ? tensor_address(rows[kind]) : NULL;
        }
    }
    return parameters;
}

static entity_parameters drawing_of(const entities *self, const entity_row *rows, uint32_t count,
                                    row_choice draws) {
    entity_parameters parameters = entities_view(self);
    parameters.item_count = self->drawing ? (uint64_t)frame_describe(self->owner)->envs * count : 0;
    parameters.rows = rows;
    parameters.drawn_count = count;
    parameters.draws = draws;
    return parameters;
}

static entity_parameters standing_of(const entities *self, row_choice draws) {
    return drawing_of(self, self->tables.standing, self->tables.standing_count, draws);
}

static heddle_status emit(const entities *self, entity_kernel kernel, entity_parameters given) {
    return frame_emit_items(self->owner, self->kernels[kernel], given.item_count, &given,
                            sizeof given);
}

static heddle_status run(const entities *self, entity_kernel kernel, entity_parameters given,
                         device_stream stream) {
    device_launch launch = {.kernel = self->kernels[kernel],
                            .parameters = &given,
                            .parameter_bytes = sizeof given,
                            .label = "moving entities"};
    TRY(shape_for_items(given.item_count, &launch.shape));
    return given.item_count ? device_run(frame_describe(self->owner)->device, &launch, stream)
                            : HEDDLE_OK;
}

static heddle_status pack(mirror *keys) {
    const entities *self = keys->desc.state;
    return emit(self, RUN_show_entities, entities_view(self));
}

static heddle_status guard_bodies(const entities *self, write_moment moment) {
    const write_list poses = {self->bodies, BODY_MASS_FRAMES, WRITER_MIRROR};
    return self->constants.body_count ? frame_guard_writes(self->owner, moment, &poses) : HEDDLE_OK;
}

/* Scripts read a prim's transform from its row only if that may have been written. */
static void expose_rows(const sensors *drawing) {
    tensor *rows[] = {drawing->instance_transforms, drawing->camera_transforms};
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        if (rows[index]) {
            rows[index]->exposure = EXPOSURE_WRITES;
        }
    }
}

static heddle_status apply(mirror *keys) {
    const entities *self = keys->desc.state;
    if (self->drawing) {
        expose_rows(self->drawing);
    }
    TRY(emit(self, RUN_propose_entities, entities_view(self)));
    TRY(guard_bodies(self, WRITE_BEGINS));
    TRY(emit(self, RUN_commit_entities, entities_view(self)));
    TRY(guard_bodies(self, WRITE_ENDS));
    return emit(self, RUN_draw_entities, standing_of(self, DRAWS_PROPOSED));
}

heddle_status entities_emit_riders(const entities *self) {
    return self && (self->is_open || self->has_poses)
               ? emit(self, RUN_draw_entities,
                      drawing_of(self, self->tables.riding, self->tables.riding_count,
                                 DRAWS_CHANGED))
               : HEDDLE_OK;
}

heddle_status entities_attach(entities *self, sensors *drawing) {
    if (!self) {
        return HEDDLE_OK;
    }
    self->drawing = drawing;
    drawing->entities = self;
    return self->is_open ? run(self, RUN_draw_entities, standing_of(self, DRAWS_CHANGED),
                               frame_describe(self->owner)->stream)
                         : HEDDLE_OK;
}

static heddle_status follow_entity(entities *self, const usd_prim *prim, const uint8_t *mask,
                                   device_stream stream) {
    for (uint32_t index = 0; index < self->source.model->entities.count; index++) {
        const scene_entity *entity = &self->source.model->entities.items[index];
        if (entity->prim != prim || entity->body != SCENE_NONE) {
            continue;
        }
        stance local;
        TRY(find_entity_local(&self->source, entity, &local));
        TRY(device_copy(frame_describe(self->owner)->device,
                        (void *)&self->tables.entities[index].local, &local, sizeof local,
                        COPY_TO_DEVICE, stream));
        if (!self->is_open || index >= self->constants.entity_count) {
            break;
        }
        entity_parameters parameters = entities_view(self);
        parameters.forgotten = index;
        parameters.forgets = mask;
        TRY(run(self, RUN_forget_entity, parameters, stream));
        return run(self, RUN_draw_entities, standing_of(self, DRAWS_PROPOSED), stream);
    }
    return HEDDLE_OK;
}

heddle_status entities_follow_model(entities *self, const usd_prim *prim, const uint8_t *mask,
                                    device_stream stream) {
    if (!self || !self->has_tables) {
        return HEDDLE_OK;
    }
    TRY(follow_entity(self, prim, mask, stream));
    return self->has_poses ? entities_draw_posed(self, prim, stream) : HEDDLE_OK;
}

/* ---- Opening ---- */

static heddle_status load_kernels(entities *self) {
    engine_kernel wanted[] = {
#define DESCRIBE_KERNEL(function) {.name = #function, .host = (function)},
        ENTITY_KERNELS(DESCRIBE_KERNEL)
#undef DESCRIBE_KERNEL
    };
    for (int index = 0; !self->has_kernels && index < ENTITY_KERNEL_COUNT; index++) {
        wanted[index].file = "sensors/entities/entities.kernel.c";
        wanted[index].files = sensors_embedded_files;
        TRY(frame_load_kernel(self->owner, &wanted[index], &self->kernels[index]));
    }
    self->has_kernels = true;
    return HEDDLE_OK;
}

static heddle_status find_inputs(entities *self) {
    static const char *const names[] = {"rigid.positions", "rigid.orientations",
                                        "rigid.mass_frames"};
    entity_parameters *constants = &self->constants;
    const motion_keys *animation = &self->source.model->animation;
    if (animation->steps.count) {
        TRY(frame_find_tensor(self->owner, CLOCK_TENSOR, &self->clock));
        TRY(upload_motion(self->owner, animation, &constants->motion));
    }
    for (int index = 0; constants->body_count && index < BODY_TENSORS; index++) {
        TRY(frame_find_tensor(self->owner, names[index], &self->bodies[index]));
    }
    return HEDDLE_OK;
}

heddle_status entities_prepare(entities *self) {
    if (self->has_tables) {
        return HEDDLE_OK;
    }
    TRY(find_inputs(self));
    TRY(upload_entities(self->owner, &self->source, &self->tables));
    self->constants.entities = self->tables.entities;
    self->has_tables = true;
    return HEDDLE_OK;
}

static heddle_status add_adjustments(const entities *self, const char *name, bool is_saved,
                                     tensor **added) {
    tensor_desc desc = {.name = name,
                        .form = mirror_layout(kDLUInt, self->constants.entity_count,
                                              sizeof(adjustment) / sizeof(uint32_t)),
                        .is_saved = is_saved,
                        .starts_as_zeros = is_saved};
    return *added ? HEDDLE_OK : frame_add_allocated(self->owner, &desc, added);
}

static heddle_status open_keys(mirror *keys) {
    entities *self = keys->desc.state;
    entity_parameters *constants = &self->constants;
    TRY(entities_prepare(self));
    TRY(load_kernels(self));
    TRY(guard_bodies(self, WRITE_EXPECTED));
    TRY(add_adjustments(self, "what was written to entity.*", true, &self->adjustments));
    TRY(add_adjustments(self, "what is being written to entity.*", false, &self->proposals));
    constants->adjustments = tensor_address(self->adjustments);
    constants->proposals = tensor_address(self->proposals);
    constants->alarm = keys->alarm;
    for (int key = 0; key < ENTITY_KEYS; key++) {
        constants->keys[key] = tensor_address(keys->keys[key]);
        constants->shadows[key] = tensor_address(keys->shadows[key]);
    }
    self->is_open = true;
    return HEDDLE_OK;
}

entities *entities_declare(frame *owner, const scene *model, placement_source locate,
                           void *context) {
    static const char *const names[] = {"entity.positions", "entity.orientations", "entity.scales"};
    size_t count = model->keyed_entities;
    entities *self = ARENA_NEW(frame_memory(owner), entities, 1);
    *self = (entities){
        .owner = owner,
        .source = {model, locate, context},
        .constants = {.item_count = (uint64_t)frame_describe(owner)->envs * count,
                      .row_counts = {(uint32_t)model->instances.count,
                                     (uint32_t)model->cameras.count, (uint32_t)model->lights.count},
                      .entity_count = (uint32_t)count,
                      .body_count = (uint32_t)model->physics.bodies.count}};
    const char **labels = ARENA_NEW(frame_memory(owner), const char *, count);
    for (size_t index = 0; index < count; index++) {
        labels[index] = usd_prim_path(model->entities.items[index].prim);
    }
    mirror_desc desc = {.open = open_keys,
                        .pack = pack,
                        .apply = apply,
                        .state = self,
                        .reasons = reasons,
                        .reason_count = COUNT_OF(reasons),
                        .shows_links = model->physics.bodies.count > 0,
                        .moves_links = model->physics.bodies.count > 0};
    for (int key = 0; key < ENTITY_KEYS; key++) {
        desc.keys[key] = (tensor_desc){.name = names[key],
                                       .form = mirror_layout(kDLFloat, count, 4),
                                       .labels = labels,
                                       .writable = true};
    }
    frame_add_mirror(owner, &desc);
    return model->entities.count ? self : NULL;
}

/* ---- Bindings ---- */

heddle_status entities_pose(entities *self, uint32_t entity, const pose_op *ops, uint32_t count,
                            device_stream stream) {
    TRY(entities_prepare(self));
    TRY(load_kernels(self));
    const entity_posing posing = {ops, count};
    TRY(device_copy(frame_describe(self->owner)->device,
                    (void *)&self->tables.entities[entity].posing, &posing, sizeof posing,
                    COPY_TO_DEVICE, stream));
    self->has_poses = true;
    return HEDDLE_OK;
}

heddle_status entities_draw_posed(const entities *self, const usd_prim *moved,
                                  device_stream stream) {
    const entity_tables *tables = &self->tables;
    entity_parameters parameters = drawing_of(
        self, tables->standing, tables->standing_count + tables->light_count, DRAWS_POSED);
    for (uint32_t index = 0; moved && index < parameters.entity_count; index++) { /* depth first */
        if (usd_prim_is_within(self->source.model->entities.items[index].prim, moved)) {
            parameters.first_moved = parameters.end_moved ? parameters.first_moved : index;
            parameters.end_moved = index + 1;
        }
    }
    return run(self, RUN_draw_entities, parameters, stream);
}

heddle_status entities_find_local(const entities *self, const usd_prim *prim, matrix4 *local) {
    return self->source.locate(self->source.context, prim, usd_prim_parent(prim), local);
}
