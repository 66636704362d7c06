/* Giving tensors their memory. */
#include "frame/state.h"

#include <stdlib.h>

/* What the tensors without memory need; in doubles, since an absurd request may pass 64 bits. */
typedef struct memory_request {
    double env_bytes, shared_bytes;
    tensor *largest;
} memory_request;

static int64_t copy_count(const frame *owner, const tensor *counted) {
    return counted->desc.is_shared ? 1 : owner->desc.envs;
}

static double total_bytes(const frame *owner, const memory_request *request) {
    return request->env_bytes * (double)owner->desc.envs + request->shared_bytes;
}

static memory_request measure_request(const frame *owner) {
    memory_request request = {0};
    double most = -1;
    for (size_t index = 0; index < owner->tensors.count; index++) {
        tensor *next = owner->tensors.items[index];
        if (next->buffer || next->is_lent || tensor_is_dormant(next)) {
            continue;
        }
        double bytes = (double)layout_bytes(&next->desc.form);
        *(next->desc.is_shared ? &request.shared_bytes : &request.env_bytes) += bytes;
        if (bytes * (double)copy_count(owner, next) > most) {
            most = bytes * (double)copy_count(owner, next);
            request.largest = next;
        }
    }
    return request;
}

static heddle_status refuse_batch(const frame *owner, const memory_request *request) {
    arena scratch = {0};
    double needed = total_bytes(owner, request);
    double available = (double)device_available_bytes(owner->desc.device);
    long long fitting = request->env_bytes > 0 && available > request->shared_bytes
                            ? (long long)((available - request->shared_bytes) / request->env_bytes)
                            : 0;
    error_set("%lld environments need %s of memory (%.0f bytes), but %s has %s free; the largest "
              "tensor is %s, so make that smaller%s",
              (long long)owner->desc.envs, string_from_bytes(&scratch, needed), needed,
              device_describe(owner->desc.device)->label, string_from_bytes(&scratch, available),
              request->largest->desc.name,
              fitting > 0 && fitting < owner->desc.envs
                  ? string_format(&scratch, " or use fewer than %lld environments", fitting)
                  : "");
    arena_free(&scratch);
    return HEDDLE_ERROR_OUT_OF_MEMORY;
}

/* Each copy doubles the environments that are filled. */
static heddle_status replicate(const frame *owner, const tensor *filled) {
    const frame_desc *desc = &owner->desc;
    char *address = tensor_address(filled);
    size_t total = filled->buffer->bytes;
    size_t done = layout_bytes(&filled->desc.form);
    TRY(device_copy(desc->device, address, filled->desc.initial, done, COPY_TO_DEVICE,
                    desc->stream));
    for (; done < total; done *= 2) {
        TRY(device_copy(desc->device, address + done, address,
                        done < total - done ? done : total - done, COPY_ON_DEVICE, desc->stream));
    }
    return HEDDLE_OK;
}

static heddle_status allocate_tensor(frame *owner, tensor *empty) {
    size_t bytes = layout_bytes(&empty->desc.form) * (size_t)copy_count(owner, empty);
    TRY(device_allocate(owner->desc.device, bytes, &empty->buffer));
    return empty->desc.initial
               ? replicate(owner, empty)
               : device_zero(owner->desc.device, tensor_address(empty), bytes, owner->desc.stream);
}

heddle_status frame_allocate(frame *owner) {
    memory_request request = measure_request(owner);
    if (!request.largest) {
        return HEDDLE_OK;
    }
    TRY_AT(request.largest->desc.name, device_refuse_capture(owner->desc.device, "new memory"));
    if (total_bytes(owner, &request) > (double)device_available_bytes(owner->desc.device)) {
        return refuse_batch(owner, &request);
    }
    /* The largest first, so that small ones fill what those leave of their arenas. */
    for (tensor *next = request.largest; next; next = measure_request(owner).largest) {
        heddle_status status = allocate_tensor(owner, next);
        TRY(status == HEDDLE_ERROR_OUT_OF_MEMORY ? refuse_batch(owner, &request) : status);
    }
    /* The first use may be on another stream. */
    return device_wait(owner->desc.device, owner->desc.stream);
}

heddle_status frame_add_allocated(frame *owner, const tensor_desc *desc, tensor **added) {
    tensor *declared = frame_add_tensor(owner, desc);
    heddle_status status = frame_allocate(owner);
    if (status != HEDDLE_OK) {
        frame_drop_tensor(owner, declared);
        return status;
    }
    *added = declared;
    return HEDDLE_OK;
}

heddle_status frame_allocate_loan(frame *owner, tensor *lent, device_buffer **buffer) {
    const frame_desc *desc = &owner->desc;
    memory_request request = {.env_bytes = (double)layout_bytes(&lent->desc.form), .largest = lent};
    TRY_AT(lent->desc.name, device_refuse_capture(desc->device, "new memory"));
    if (total_bytes(owner, &request) > (double)device_available_bytes(desc->device)) {
        return refuse_batch(owner, &request);
    }
    size_t bytes = layout_bytes(&lent->desc.form) * (size_t)desc->envs;
    heddle_status status = device_allocate(desc->device, bytes, buffer);
    TRY(status == HEDDLE_ERROR_OUT_OF_MEMORY ? refuse_batch(owner, &request) : status);
    TRY(device_zero(desc->device, (*buffer)->address, bytes, desc->stream));
    return device_wait(desc->device, desc->stream); /* the first use may be on another stream */
}

void tensor_stop_lending(tensor *kept) {
    if (kept->is_lent) {
        device_buffer_release(kept->buffer);
        kept->buffer = NULL;
        kept->is_lent = false;
    }
}

heddle_status frame_reshape(frame *owner, tensor *changed, const layout *form) {
    if (layout_equal(&changed->desc.form, form)) {
        return HEDDLE_OK;
    }
    if (!changed->buffer && !owner->is_planning) {
        tensor_set_layout(changed, owner->desc.envs, form);
        return HEDDLE_OK;
    }
    ARRAY_PUSH(&owner->memory, &owner->reshaped, (reshaped_tensor){changed, *changed});
    tensor_set_layout(changed, owner->desc.envs, form);
    changed->desc.initial = NULL;
    changed->buffer = NULL;
    changed->generation++;
    return frame_allocate(owner);
}

void frame_settle_tensors(frame *owner, bool keep) {
    for (; owner->reshaped.count > 0; owner->reshaped.count--) {
        reshaped_tensor *entry = &owner->reshaped.items[owner->reshaped.count - 1];
        device_buffer_release(keep ? entry->before.buffer : entry->changed->buffer);
        if (!keep) {
            *entry->changed = entry->before;
        }
    }
}

void frame_restore_tensor(frame *owner, tensor *changed, const tensor_desc *desc, bool is_lent) {
    if (is_lent && !changed->is_lent) {
        device_buffer_release(changed->buffer);
        changed->buffer = NULL;
    }
    changed->is_lent = is_lent;
    changed->desc = *desc;
    tensor_set_layout(changed, owner->desc.envs, &desc->form);
}

void tensors_release(frame *owner) {
    frame_settle_tensors(owner, true);
    for (size_t index = 0; index < owner->tensors.count; index++) {
        device_buffer_release(owner->tensors.items[index]->buffer);
        free(owner->tensors.items[index]);
    }
}
