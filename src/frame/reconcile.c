/* When mirrors are packed and applied.
 *
 * Nothing is remembered from one call to the next, since a caller's graph may replay any call, and
 * a view of the engine's own tensors may change them at any time. */
#include "frame/state.h"

static void outdate_mirrors(frame *owner) {
    for (size_t index = 0; index < owner->mirrors.count; index++) {
        owner->mirrors.items[index]->is_current = false;
    }
}

void frame_set_placer(frame *owner, void (*place)(void *state), void *state) {
    owner->place = place;
    owner->placer_state = state;
}

void frame_set_write_guard(frame *owner, write_guard guard, void *state) {
    owner->guard = guard;
    owner->guard_state = state;
}

heddle_status frame_guard_writes(frame *owner, write_moment moment, const write_list *writes) {
    return owner->guard ? owner->guard(owner->guard_state, moment, writes) : HEDDLE_OK;
}

void frame_note_physics(frame *owner) {
    owner->links = LINKS_PLACED;
    outdate_mirrors(owner);
}

void place_links_if(frame *owner, link_standing least) {
    if (owner->links >= least && owner->place) {
        owner->place(owner->placer_state);
    }
}

static heddle_status emit_named(mirror *self, heddle_status (*emit)(mirror *self)) {
    const char *before = frame_name_launches(self->owner, self->keys[0]->desc.name);
    heddle_status status = emit(self);
    frame_name_launches(self->owner, before);
    return status;
}

static heddle_status emit_pack(mirror *self) {
    if (!self || !self->desc.pack || self->is_current) {
        return HEDDLE_OK;
    }
    if (self->desc.shows_links) {
        place_links_if(self->owner, LINKS_MOVED_BY_PASS);
    }
    self->is_current = true;
    return emit_named(self, self->desc.pack);
}

static heddle_status emit_apply(mirror *self) {
    if (!self || !self->desc.apply) {
        return HEDDLE_OK;
    }
    outdate_mirrors(self->owner);
    if (self->desc.moves_links) {
        TRY(frame_guard_writes(self->owner, WRITE_FOLLOWS_USER,
                               &(write_list){.writer = WRITER_MIRROR}));
        self->owner->links = LINKS_MOVED_BY_MIRROR;
    }
    return emit_named(self, self->desc.apply);
}

/* ---- Around a pass ---- */

static heddle_status prepare_tensors(frame *owner, tensor *const *used, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (used[index]->desc.moves_links) {
            place_links_if(owner, LINKS_MOVED_BY_MIRROR);
        }
    }
    for (size_t index = 0; index < count; index++) {
        TRY(emit_pack(used[index]->mirrored));
    }
    return HEDDLE_OK;
}

static bool is_first_of_mirror(tensor *const *written, size_t index) {
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (written[earlier]->mirrored == written[index]->mirrored) {
            return false;
        }
    }
    return true;
}

/* A mirror's write comes after the pass's other writes, so it finds the links where those put them.
 */
static heddle_status follow_pass(frame *owner, const pass_desc *desc) {
    size_t count = desc->stage == STAGE_NODES ? 0 : desc->write_count;
    for (size_t index = 0; index < count; index++) {
        const tensor *written = desc->writes[index];
        if (written->desc.moves_links && owner->links == LINKS_PLACED) {
            owner->links = LINKS_MOVED_BY_PASS;
        }
        if (!written->desc.is_users_own && !written->desc.form.is_image) {
            outdate_mirrors(owner);
        }
    }
    for (size_t index = 0; index < count; index++) {
        mirror *written = desc->writes[index]->mirrored;
        if (!written || !is_first_of_mirror(desc->writes, index)) {
            continue;
        }
        if (written->desc.shows_links) {
            place_links_if(owner, LINKS_MOVED_BY_PASS);
        }
        TRY(emit_apply(written));
    }
    return HEDDLE_OK;
}

static heddle_status plan_guarded(frame *owner, const pass_desc *desc) {
    const write_list writes = writes_of_pass(desc);
    TRY(frame_guard_writes(owner, WRITE_BEGINS, &writes));
    TRY(desc->plan(desc->state, owner));
    return frame_guard_writes(owner, WRITE_ENDS, &writes);
}

heddle_status plan_pass(frame *owner, const pass_desc *desc) {
    if (owner->mirrors.count == 0) {
        return plan_guarded(owner, desc);
    }
    TRY(prepare_tensors(owner, desc->reads, desc->read_count));
    TRY(prepare_tensors(owner, desc->writes, desc->write_count));
    TRY(plan_guarded(owner, desc));
    return follow_pass(owner, desc);
}

/* ---- Around a call ---- */

heddle_status frame_emit_view_writes(frame *owner) {
    for (size_t index = 0; index < owner->mirrors.count; index++) {
        mirror *next = owner->mirrors.items[index];
        TRY(next->is_viewed ? emit_apply(next) : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

heddle_status frame_emit_view_updates(frame *owner) {
    place_links_if(owner, LINKS_MOVED_BY_MIRROR);
    for (size_t index = 0; index < owner->mirrors.count; index++) {
        mirror *next = owner->mirrors.items[index];
        TRY(next->is_viewed ? emit_pack(next) : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

/* Launches outside a step, which leave alone any reshaping that is under way. */
static void begin_aside(frame *owner) {
    launch_list_clear(&owner->planned);
    frame_note_physics(owner);
}

static heddle_status run_aside(frame *owner, heddle_status planned, device_stream stream) {
    TRY(planned);
    place_links_if(owner, LINKS_MOVED_BY_MIRROR);
    for (size_t index = 0; index < owner->planned.launches.count; index++) {
        TRY(device_run(owner->desc.device, &owner->planned.launches.items[index], stream));
    }
    return HEDDLE_OK;
}

heddle_status frame_take_view_writes(frame *owner, device_stream stream) {
    begin_aside(owner);
    return run_aside(owner, frame_emit_view_writes(owner), stream);
}

heddle_status frame_update_views(frame *owner, device_stream stream) {
    begin_aside(owner);
    return run_aside(owner, frame_emit_view_updates(owner), stream);
}

heddle_status guard_copy(frame *owner, write_moment moment, tensor *written, device_stream stream) {
    if (!written->desc.moves_links) {
        return HEDDLE_OK;
    }
    const write_list writes = {&written, 1, WRITER_COPY};
    if (moment == WRITE_BEGINS) {
        TRY(frame_guard_writes(owner, WRITE_EXPECTED, &writes));
        TRY(guard_copy(owner, WRITE_FOLLOWS_USER, written, stream));
    }
    begin_aside(owner);
    return run_aside(owner, frame_guard_writes(owner, moment, &writes), stream);
}

heddle_status mirror_pack_now(mirror *self, device_stream stream) {
    begin_aside(self->owner);
    return run_aside(self->owner, emit_pack(self), stream);
}

heddle_status mirror_apply_now(mirror *self, device_stream stream) {
    begin_aside(self->owner);
    return run_aside(self->owner, emit_apply(self), stream);
}

heddle_status tensor_prepare_reading(const tensor *key, device_stream stream) {
    TRY(tensor_bind(key));
    return key->mirrored ? mirror_pack_now(key->mirrored, stream) : HEDDLE_OK;
}

heddle_status tensor_prepare_view(const tensor *key) {
    TRY(tensor_bind(key));
    if (key->mirrored) {
        key->mirrored->is_viewed = true;
    }
    return HEDDLE_OK;
}
