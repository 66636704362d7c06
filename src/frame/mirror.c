/* Declaring mirrors, binding them, and reporting what they refuse. */
#include "frame/state.h"

#include <stdlib.h>

layout mirror_layout(uint8_t code, size_t rows, size_t words) {
    return (layout){.element = {code, 32, 1},
                    .rank = words > 1 ? 2 : 1,
                    .shape = {(int64_t)rows, words > 1 ? (int64_t)words : 0}};
}

mirror *frame_add_mirror(frame *owner, const mirror_desc *desc) {
    if (desc->keys[0].form.shape[0] == 0) {
        return NULL;
    }
    mirror *added = ARENA_NEW(&owner->memory, mirror, 1);
    *added = (mirror){.desc = *desc, .owner = owner};
    for (int index = 0; index < MIRROR_MAX_KEYS && desc->keys[index].name; index++) {
        added->desc.keys[index].published = true;
        added->keys[index] = frame_add_tensor(owner, &added->desc.keys[index]);
        added->keys[index]->mirrored = added;
    }
    return added;
}

/* ---- Binding ---- */

static void add_shadows(mirror *self) {
    for (int index = 0; self->desc.apply && index < MIRROR_MAX_KEYS && self->keys[index]; index++) {
        const tensor_desc *key = &self->keys[index]->desc;
        tensor_desc shadow = {
            .name = string_format(&self->owner->memory, "%s as last shown", key->name),
            .form = key->form,
            .initial = key->initial};
        self->shadows[index] = frame_add_tensor(self->owner, &shadow);
    }
}

static void unbind(mirror *self) {
    self->is_bound = false;
    for (int index = 0; index < MIRROR_MAX_KEYS && self->keys[index]; index++) {
        device_buffer_release(self->keys[index]->buffer);
        self->keys[index]->buffer = NULL;
        if (self->shadows[index]) {
            frame_drop_tensor(self->owner, self->shadows[index]);
            self->shadows[index] = NULL;
        }
    }
}

static heddle_status open_mirror(mirror *self) {
    const frame_desc *settings = &self->owner->desc;
    TRY(frame_allocate(self->owner));
    if (self->desc.reason_count && !self->alarm) {
        TRY(device_allocate_flags(settings->device, self->desc.reason_count, &self->alarm));
    }
    TRY(self->desc.open ? self->desc.open(self) : HEDDLE_OK);
    TRY(mirror_pack_now(self, settings->stream));
    return device_wait(settings->device, settings->stream); /* it may be used on another stream */
}

heddle_status tensor_bind(const tensor *key) {
    if (!tensor_is_dormant(key)) {
        return HEDDLE_OK;
    }
    mirror *self = key->mirrored;
    frame *owner = self->owner;
    self->is_bound = true;
    add_shadows(self);
    heddle_status status = owner->has_started ? open_mirror(self) : HEDDLE_OK;
    if (status != HEDDLE_OK) {
        unbind(self);
        return status;
    }
    ARRAY_PUSH(&owner->memory, &owner->mirrors, self);
    return HEDDLE_OK;
}

heddle_status frame_start_mirrors(frame *owner) {
    owner->has_started = true;
    /* One that opens may bind another, which then opens at once. */
    for (size_t index = 0, count = owner->mirrors.count; index < count; index++) {
        TRY(open_mirror(owner->mirrors.items[index]));
    }
    return HEDDLE_OK;
}

heddle_status mirror_fill(mirror *self, tensor *filled, const void *first, const void *steps) {
    enum { CHUNK_WORDS = 1U << 18U };
    const frame_desc *settings = &self->owner->desc;
    const uint32_t *starts = first;
    const uint32_t *rises = steps;
    size_t words = layout_bytes(&filled->desc.form) / sizeof(uint32_t);
    size_t total = words * (size_t)settings->envs;
    uint32_t *chunk = heap_allocate((total < CHUNK_WORDS ? total : CHUNK_WORDS) * sizeof *chunk);
    heddle_status status = HEDDLE_OK;
    uint32_t env = 0;
    for (size_t done = 0, word = 0; status == HEDDLE_OK && done < total; done += CHUNK_WORDS) {
        size_t count = total - done < CHUNK_WORDS ? total - done : CHUNK_WORDS;
        for (size_t index = 0; index < count; index++) {
            chunk[index] = starts[word] + (rises ? env * rises[word] : 0);
            word = word + 1 == words ? 0 : word + 1;
            env += word == 0;
        }
        status = device_copy(settings->device, (uint32_t *)tensor_address(filled) + done, chunk,
                             count * sizeof *chunk, COPY_TO_DEVICE, settings->stream);
    }
    free(chunk);
    return status;
}

/* ---- Refusals ---- */

static heddle_status warn_of(const mirror *self, uint32_t reason, uint32_t slot) {
    const tensor_desc *key = &self->keys[0]->desc;
    uint32_t rows = (uint32_t)key->form.shape[0];
    const char *why = self->desc.reasons[reason];
    arena scratch = {0};
    string_list names = {0};
    for (int index = 0; index < MIRROR_MAX_KEYS && self->keys[index]; index++) {
        ARRAY_PUSH(&scratch, &names, self->keys[index]->desc.name);
    }
    const char *place = key->labels && slot != MIRROR_UNKNOWN_SLOT
                            ? string_format(&scratch, " for %s in environment %u",
                                            key->labels[slot % rows], slot / rows)
                            : "";
    heddle_status status =
        diagnostics_warn(self->owner->desc.report, "%s: a write%s had no effect%s%s",
                         string_join(&scratch, names.items, names.count), place,
                         string_starts_with(why, "on ") ? " " : ": ", why);
    arena_free(&scratch);
    return status;
}

static heddle_status report_refusal(mirror *self, uint32_t reason) {
    uint32_t raised = self->alarm[reason];
    if (!raised) {
        return HEDDLE_OK;
    }
    self->alarm[reason] = 0;
    /* A pass that is refused in every step would else warn for each slot in turn. */
    if (self->warned >> reason & 1U && !self->owner->desc.report->strict) {
        return HEDDLE_OK;
    }
    self->warned |= 1U << reason;
    return warn_of(self, reason, raised - 1);
}

heddle_status frame_report_mirrors(frame *owner) {
    for (size_t index = 0; index < owner->mirrors.count; index++) {
        mirror *next = owner->mirrors.items[index];
        for (uint32_t reason = 0; next->alarm && reason < next->desc.reason_count; reason++) {
            TRY(report_refusal(next, reason));
        }
    }
    return HEDDLE_OK;
}
