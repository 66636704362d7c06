/* Resets, and the state that they restore. */
#include "physics/episode/state.h"

static bool is_restored(physics_field field) {
    return physics_field_role(field) == FIELD_STATE || physics_field_role(field) == FIELD_INPUT;
}

/* The mass frames are never restored, but say what the stored positions refer to. */
static bool is_in_reset_state(physics_field field) {
    return physics_field_role(field) == FIELD_STATE || field == PHYSICS_position_targets ||
           field == PHYSICS_velocity_targets || field == PHYSICS_controls ||
           field == PHYSICS_tie_targets || field == PHYSICS_mass_frames;
}

/* ---- Creation ---- */

static heddle_status adopt_field(episodes *self, physics_field field, tensor *live) {
    field_role role = physics_field_role(field);
    self->fields[field].live = live;
    live->desc.is_saved = true;
    live->desc.is_cleared_by_reset = role == FIELD_RESULT || role == FIELD_MEMORY;
    if (role == FIELD_STATE || field == PHYSICS_masses || field == PHYSICS_mass_frames) {
        ARRAY_PUSH(frame_memory(self->owner), &self->placing, live);
        live->desc.moves_links = true;
    }
    if (!live->desc.initial || !(is_restored(field) || is_in_reset_state(field))) {
        return HEDDLE_OK;
    }
    return frame_add_constant(self->owner, live->desc.initial, layout_bytes(&live->desc.form),
                              &self->fields[field].authored);
}

static heddle_status follow_writes(void *state, tensor *const *written, size_t count,
                                   device_stream stream) {
    episodes *self = state;
    bool moves_links = false;
    for (size_t index = 0; index < count; index++) {
        self->may_have_requests = self->may_have_requests || written[index] == self->requests;
        for (size_t other = 0; other < self->placing.count; other++) {
            moves_links = moves_links || written[index] == self->placing.items[other];
        }
    }
    return moves_links ? physics_place_links(self->world, stream) : HEDDLE_OK;
}

static void emit_placing(void *state) {
    const episodes *self = state;
    if (self->world) {
        physics_emit(self->world, &(physics_span){0});
    }
}

heddle_status episodes_create(frame *owner, physics *world, episodes **created) {
    episodes *self = *created = ARENA_NEW(frame_memory(owner), episodes, 1);
    self->owner = owner;
    self->world = world;
    if (!world) {
        return HEDDLE_OK;
    }
    for (physics_field field = 0; field < PHYSICS_FIELD_COUNT; field++) {
        tensor *live = physics_tensor(world, field);
        TRY(live ? adopt_field(self, field, live) : HEDDLE_OK);
    }
    self->requests = frame_add_tensor(owner, &(tensor_desc){.name = "reset.requested",
                                                            .form = {.element = {kDLUInt, 8, 1}},
                                                            .published = true,
                                                            .writable = true,
                                                            .is_saved = true,
                                                            .is_for_passes = true});
    frame_watch_writes(owner, follow_writes, self);
    frame_set_placer(owner, emit_placing, self);
    return frame_prepare_clearing(owner);
}

heddle_status episodes_prepare(episodes *self) {
    for (size_t index = 0; index < frame_tensor_count(self->owner); index++) {
        if (frame_tensor_at(self->owner, index)->desc.is_cleared_by_reset) {
            return copier_prepare(self);
        }
    }
    return HEDDLE_OK;
}

/* ---- Resetting ---- */

static share_source reset_source(const episodes *self, physics_field field) {
    const episode_field *own = &self->fields[field];
    return own->stored ? shares_at(tensor_address(own->stored), own->stored)
                       : (share_source){.address = own->authored};
}

static heddle_status add_physics_copies(const episodes *self, copier *batch) {
    const tensor *positions = self->fields[PHYSICS_positions].live;
    batch->parameters.bodies =
        (position_copy){.destination = tensor_address(positions),
                        .mass_frames = tensor_address(self->fields[PHYSICS_mass_frames].live),
                        .positions = reset_source(self, PHYSICS_positions),
                        .orientations = reset_source(self, PHYSICS_orientations),
                        .stored_mass_frames = reset_source(self, PHYSICS_mass_frames),
                        .link_count = layout_bytes(&positions->desc.form) / sizeof(padded_vector)};
    for (physics_field field = 0; field < PHYSICS_FIELD_COUNT; field++) {
        const tensor *live = self->fields[field].live;
        if (live && live != positions && is_restored(field)) {
            TRY(copier_add(batch, tensor_address(live), live, reset_source(self, field)));
        }
    }
    return HEDDLE_OK;
}

/* Leaves the links to be placed. */
static heddle_status emit_reset(episodes *self, const uint8_t *mask) {
    copier batch = {self, {.mask = mask}};
    TRY(self->world ? add_physics_copies(self, &batch) : HEDDLE_OK);
    for (size_t index = 0; index < frame_tensor_count(self->owner); index++) {
        const tensor *next = frame_tensor_at(self->owner, index);
        if (next->desc.is_cleared_by_reset && !next->desc.is_shared && next->buffer) {
            const tensor *kept = next->desc.reset_state;
            TRY(copier_add(&batch, tensor_address(next), next,
                           kept ? shares_at(tensor_address(kept), kept) : cleared_share(next)));
        }
    }
    if (self->requests && mask != tensor_address(self->requests)) {
        TRY(copier_add(&batch, tensor_address(self->requests), self->requests, (share_source){0}));
    }
    return copier_finish(&batch);
}

heddle_status episodes_reset(episodes *self, const uint8_t *mask, device_stream stream) {
    frame_begin(self->owner, "the reset");
    edits_emit_taking(self->world);
    heddle_status status = emit_reset(self, mask);
    emit_placing(self);
    return frame_end(self->owner, status, stream);
}

/* ---- Following passes ---- */

static bool moves_links_in(const episodes *self, frame_stage stage) {
    for (size_t index = 0; index < self->placing.count; index++) {
        if (tensor_is_written_in(self->placing.items[index], stage)) {
            return true;
        }
    }
    return false;
}

heddle_status episodes_follow_stage(episodes *self, frame_stage stage) {
    bool resets = stage == STAGE_AFTER_PHYSICS && self->requests &&
                  (self->requests->writing_stages || self->may_have_requests);
    if (resets) {
        /* Many lanes read each request, so none of them can clear it. */
        TRY(emit_reset(self, tensor_address(self->requests)));
        TRY(frame_emit_clear(self->owner, self->requests));
    }
    if (resets || moves_links_in(self, stage)) {
        emit_placing(self);
    }
    return HEDDLE_OK;
}

void episodes_finish_step(episodes *self, bool ran_physics) {
    self->may_have_requests =
        (self->may_have_requests && !ran_physics) ||
        (self->requests && tensor_is_written_in(self->requests, STAGE_AFTER_SENSORS));
}

/* ---- The reset state ---- */

static heddle_status allocate_reset_state(episodes *self) {
    for (physics_field field = 0; field < PHYSICS_FIELD_COUNT; field++) {
        episode_field *own = &self->fields[field];
        if (own->live && is_in_reset_state(field)) {
            tensor_desc desc = {.name = "the reset state",
                                .form = own->live->desc.form,
                                .initial = own->live->desc.initial,
                                .is_saved = true};
            own->stored = frame_add_tensor(self->owner, &desc);
        }
    }
    heddle_status status = frame_allocate(self->owner);
    for (physics_field field = 0; status != HEDDLE_OK && field < PHYSICS_FIELD_COUNT; field++) {
        episode_field *own = &self->fields[field];
        TRY(own->stored ? frame_remove_tensor(self->owner, own->stored) : HEDDLE_OK);
        own->stored = NULL;
    }
    return status;
}

static heddle_status emit_storing(episodes *self, const uint8_t *mask) {
    copier batch = {self, {.mask = mask}};
    for (const episode_field *own = self->fields; own < self->fields + PHYSICS_FIELD_COUNT; own++) {
        if (own->stored) {
            TRY(copier_add(&batch, tensor_address(own->stored), own->live,
                           shares_at(tensor_address(own->live), own->live)));
        }
    }
    for (size_t index = 0; index < frame_tensor_count(self->owner); index++) {
        const tensor *next = frame_tensor_at(self->owner, index);
        if (next->desc.reset_state) {
            TRY(copier_add(&batch, tensor_address(next->desc.reset_state), next,
                           shares_at(tensor_address(next), next)));
        }
    }
    return copier_finish(&batch);
}

heddle_status episodes_set_reset_state(episodes *self, const uint8_t *mask, device_stream stream) {
    if (self->world && !self->fields[PHYSICS_positions].stored) {
        if (device_is_capturing(frame_describe(self->owner)->device, stream)) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "setting the first reset state allocates memory, "
                                               "so set one before capturing a CUDA graph");
        }
        TRY(allocate_reset_state(self));
    }
    frame_begin(self->owner, "setting the reset state");
    edits_emit_taking(self->world);
    return frame_end(self->owner, emit_storing(self, mask), stream);
}
