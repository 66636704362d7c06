/* Copies of all that the next frames depend on. */
#include "physics/episode/state.h"

#include <stdlib.h>

enum { PART_ALIGNMENT = 32 };

typedef struct snapshot_part {
    uint64_t serial; /* of its tensor, which may be gone */
    layout form;     /* which a node may have changed since */
    size_t offset;
    bool has_bytes;
} snapshot_part;

struct heddle_snapshot {
    device_buffer *buffer; /* keeps its device alive, which therefore identifies the runtime */
    bool may_have_requests;
    host_stamp stamp;
    arena memory; /* holds what the stamp points to */
    size_t part_count;
    snapshot_part parts[];
};

static const snapshot_part *find_part(const heddle_snapshot *saved, const tensor *original) {
    for (size_t index = 0; index < saved->part_count; index++) {
        if (saved->parts[index].serial == original->serial) {
            return &saved->parts[index];
        }
    }
    return NULL;
}

/* Between a tensor and its part, in either direction. A NULL `source` clears it. */
static heddle_status copy_tensor(copier *batch, void *destination, const void *source,
                                 const tensor *form, device_stream stream) {
    if (!form->desc.is_shared) {
        return copier_add(batch, destination, form,
                          source ? shares_at(source, form) : cleared_share(form));
    }
    if (batch->parameters.mask) {
        return HEDDLE_OK;
    }
    const device_buffer *buffer = form->buffer;
    return source ? device_copy(buffer->owner, destination, source, buffer->bytes, COPY_ON_DEVICE,
                                stream)
                  : device_zero(buffer->owner, destination, buffer->bytes, stream);
}

static bool is_saved(const tensor *candidate) {
    return candidate->desc.is_saved && candidate->buffer;
}

static bool is_layout_saved(const tensor *candidate) {
    return is_saved(candidate) ||
           (candidate->has_history && tensor_is_written_in(candidate, STAGE_NODES));
}

static heddle_status emit_copies(copier *batch, const heddle_snapshot *saved, bool restores,
                                 device_stream stream) {
    const frame *owner = batch->shared->owner;
    for (size_t index = 0; index < frame_tensor_count(owner); index++) {
        const tensor *next = frame_tensor_at(owner, index);
        if (!is_saved(next)) {
            continue;
        }
        const snapshot_part *part = find_part(saved, next);
        char *live = tensor_address(next);
        if (part && part->has_bytes && layout_equal(&part->form, &next->desc.form)) {
            char *kept = (char *)saved->buffer->address + part->offset;
            TRY(copy_tensor(batch, restores ? live : kept, restores ? kept : live, next, stream));
        } else if (next->desc.starts_as_zeros) {
            TRY(copy_tensor(batch, live, NULL, next, stream));
        }
    }
    return copier_finish(batch);
}

static heddle_status fill(episodes *self, heddle_snapshot *saved, device_stream stream) {
    size_t bytes = 0;
    for (size_t index = 0; index < frame_tensor_count(self->owner); index++) {
        const tensor *next = frame_tensor_at(self->owner, index);
        if (is_layout_saved(next)) {
            saved->parts[saved->part_count++] =
                (snapshot_part){next->serial, next->desc.form, bytes, is_saved(next)};
            bytes += is_saved(next) ? round_up(next->buffer->bytes, PART_ALIGNMENT) : 0;
        }
    }
    heddle_status status =
        device_allocate(frame_describe(self->owner)->device, bytes, &saved->buffer);
    if (status != HEDDLE_OK) {
        return FAIL(status, "a snapshot needs %zu bytes, so close some others: %s", bytes,
                    error_message());
    }
    saved->may_have_requests = self->may_have_requests;
    copier batch = {.shared = self};
    TRY(edits_take(self->world, stream));
    frame_begin(self->owner, "the snapshot");
    return frame_end(self->owner, emit_copies(&batch, saved, false, stream), stream);
}

heddle_status snapshot_take(episodes *self, device_stream stream, heddle_snapshot **taken) {
    if (device_is_capturing(frame_describe(self->owner)->device, stream)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "a snapshot allocates memory, so take it before capturing a CUDA graph");
    }
    heddle_snapshot *saved =
        heap_allocate(sizeof *saved + frame_tensor_count(self->owner) * sizeof(snapshot_part));
    heddle_status status = fill(self, saved, stream);
    if (status != HEDDLE_OK) {
        snapshot_destroy(saved);
        return status;
    }
    *taken = saved;
    return HEDDLE_OK;
}

static heddle_status restore_layouts(frame *owner, const heddle_snapshot *saved) {
    for (size_t index = 0; index < frame_tensor_count(owner); index++) {
        tensor *next = frame_tensor_at(owner, index);
        const snapshot_part *part = is_layout_saved(next) ? find_part(saved, next) : NULL;
        TRY(part ? frame_reshape(owner, next, &part->form) : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

static heddle_status emit_restoring(episodes *self, const heddle_snapshot *saved,
                                    const uint8_t *mask, device_stream stream) {
    TRY(mask ? HEDDLE_OK : restore_layouts(self->owner, saved));
    copier batch = {self, {.mask = mask}};
    for (const episode_field *own = self->fields; own < self->fields + PHYSICS_FIELD_COUNT; own++) {
        if (own->stored && !find_part(saved, own->stored)) { /* it was still the authored one */
            TRY(copier_add(&batch, tensor_address(own->stored), own->stored,
                           (share_source){.address = own->authored}));
        }
    }
    return emit_copies(&batch, saved, true, stream);
}

void snapshot_set_stamp(heddle_snapshot *saved, host_stamp stamp) {
    saved->stamp = stamp;
    saved->stamp.statuses.data =
        stamp.statuses.size ? arena_copy(&saved->memory, stamp.statuses.data, stamp.statuses.size)
                            : NULL;
}

host_stamp snapshot_stamp(const heddle_snapshot *saved) {
    return saved->stamp;
}

bool snapshot_holds(const heddle_snapshot *saved, const tensor *original) {
    return find_part(saved, original) != NULL;
}

heddle_status snapshot_check(const episodes *self, const heddle_snapshot *saved) {
    if (saved->buffer->owner != frame_describe(self->owner)->device) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the snapshot is of another runtime; restore it in the one that took it");
    }
    return HEDDLE_OK;
}

heddle_status snapshot_restore(episodes *self, const heddle_snapshot *saved, const uint8_t *mask,
                               device_stream stream) {
    TRY(snapshot_check(self, saved));
    self->may_have_requests = self->may_have_requests || saved->may_have_requests;
    TRY(edits_take(self->world, stream));
    frame_begin(self->owner, "restoring the snapshot");
    heddle_status status = emit_restoring(self, saved, mask, stream);
    edits_emit_noting(self->world);
    return frame_end(self->owner, status, stream);
}

void snapshot_destroy(heddle_snapshot *saved) {
    if (saved) {
        device_buffer_release(saved->buffer);
        arena_free(&saved->memory);
        free(saved);
    }
}
