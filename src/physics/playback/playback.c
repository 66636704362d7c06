#include "physics/playback/playback.h"

#include "physics/playback/playback.kernel.h"

typedef struct playback {
    const physics *world;
    tensor *clock;
    aim_parameters aiming; /* all but the tensors' addresses */
    device_kernel advance, aim;
} playback;

/* The clock moves first, since a target is where its body is at the end of the step. */
static heddle_status plan_playback(void *state, frame *owner) {
    const playback *self = state;
    clock_parameters clock = {(uint64_t)frame_describe(owner)->envs, tensor_address(self->clock),
                              frame_seconds(owner)};
    TRY(frame_emit_items(owner, self->advance, clock.item_count, &clock, sizeof clock));
    if (!self->aiming.item_count) {
        return HEDDLE_OK;
    }
    const physics *world = self->world;
    aim_parameters aiming = self->aiming;
    aiming.motion.seconds = clock.seconds;
    aiming.mass_frames = tensor_address(physics_tensor(world, PHYSICS_mass_frames));
    aiming.target_flags = tensor_address(physics_tensor(world, PHYSICS_target_flags));
    aiming.target_positions = tensor_address(physics_tensor(world, PHYSICS_target_positions));
    aiming.target_orientations = tensor_address(physics_tensor(world, PHYSICS_target_orientations));
    return frame_emit_items(owner, self->aim, aiming.item_count, &aiming, sizeof aiming);
}

static heddle_status request_kernel(frame *owner, const char *name, cpu_kernel host,
                                    device_kernel *kernel) {
    engine_kernel wanted = {.name = name,
                            .host = host,
                            .file = "physics/playback/playback.kernel.c",
                            .files = physics_embedded_files};
    return frame_request_kernel(owner, &wanted, kernel);
}

static heddle_status prepare_aiming(frame *owner, const scene *model, playback *self) {
    ARRAY(animated_body) bodies = {0};
    for (uint32_t link = 0; link < model->physics.bodies.count; link++) {
        const scene_body *body = &model->physics.bodies.items[link];
        if (body->is_kinematic && body->motion) {
            ARRAY_PUSH(frame_memory(owner), &bodies,
                       (animated_body){stance_from_matrix(&body->motion->offset),
                                       body->motion->step, link});
        }
    }
    if (!bodies.count) {
        return HEDDLE_OK;
    }
    const void *address;
    TRY(upload_array(owner, bodies.items, bodies.count, sizeof *bodies.items, &address));
    self->aiming =
        (aim_parameters){.item_count = (uint64_t)frame_describe(owner)->envs * bodies.count,
                         .bodies = address,
                         .body_count = (uint32_t)bodies.count,
                         .link_count = (uint32_t)model->physics.bodies.count};
    TRY(upload_motion(owner, &model->animation, &self->aiming.motion));
    return request_kernel(owner, "aim_bodies", aim_bodies, &self->aim);
}

static tensor *add_clock(frame *owner) {
    tensor_desc desc = {.name = "the time of the reset state",
                        .form = {.element = {kDLFloat, 64, 1}},
                        .is_saved = true};
    desc.reset_state = frame_add_tensor(owner, &desc);
    desc.name = CLOCK_TENSOR;
    desc.published = desc.writable = desc.is_cleared_by_reset = true;
    return frame_add_tensor(owner, &desc);
}

heddle_status add_playback(frame *owner, const scene *model, const physics *world) {
    if (!model->animation.steps.count && !model->needs_clock) {
        return HEDDLE_OK;
    }
    playback *self = ARENA_NEW(frame_memory(owner), playback, 1);
    self->world = world;
    self->clock = add_clock(owner);
    TRY(prepare_aiming(owner, model, self));
    frame_add_pass(owner, &(pass_desc){.name = "advancing time",
                                       .stage = STAGE_PHYSICS,
                                       .writes = &self->clock,
                                       .write_count = 1,
                                       .plan = plan_playback,
                                       .state = self,
                                       .always = true});
    return request_kernel(owner, "advance_clocks", advance_clocks, &self->advance);
}
