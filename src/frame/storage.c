/* Giving tensors their memory. */
#include "frame/state.h"

static heddle_status refuse_batch(const frame *owner, double env_bytes, const tensor *largest) {
    arena scratch = {0};
    double needed = env_bytes * (double)owner->desc.envs;
    double available = (double)device_available_bytes(owner->desc.device);
    long long fitting = (long long)(available / env_bytes);
    error_set("%lld environments need %s of memory (%.0f bytes), but %s has %s free; the largest "
              "tensor is %s, so make that smaller%s",
              (long long)owner->desc.envs, string_from_bytes(&scratch, needed), needed,
              device_describe(owner->desc.device)->label, string_from_bytes(&scratch, available),
              largest->desc.name,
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
    size_t bytes = layout_bytes(&empty->desc.form) * (size_t)owner->desc.envs;
    TRY(device_allocate(owner->desc.device, bytes, &empty->buffer));
    return empty->desc.initial
               ? replicate(owner, empty)
               : device_zero(owner->desc.device, tensor_address(empty), bytes, owner->desc.stream);
}

heddle_status frame_allocate(frame *owner) {
    double env_bytes = 0; /* a double, since an absurd request may pass 64 bits */
    const tensor *largest = NULL;
    for (size_t index = 0; index < owner->tensors.count; index++) {
        const tensor *next = owner->tensors.items[index];
        size_t bytes = layout_bytes(&next->desc.form);
        if (!next->buffer) {
            env_bytes += (double)bytes;
            largest = !largest || bytes > layout_bytes(&largest->desc.form) ? next : largest;
        }
    }
    if (!largest) {
        return HEDDLE_OK;
    }
    if (env_bytes * (double)owner->desc.envs > (double)device_available_bytes(owner->desc.device)) {
        return refuse_batch(owner, env_bytes, largest);
    }
    for (size_t index = 0; index < owner->tensors.count; index++) {
        tensor *next = owner->tensors.items[index];
        heddle_status status = next->buffer ? HEDDLE_OK : allocate_tensor(owner, next);
        TRY(status == HEDDLE_ERROR_OUT_OF_MEMORY ? refuse_batch(owner, env_bytes, largest)
                                                 : status);
    }
    /* The first use may be on another stream. */
    return device_wait(owner->desc.device, owner->desc.stream);
}

heddle_status frame_reshape(frame *owner, tensor *changed, const layout *form) {
    if (layout_equal(&changed->desc.form, form)) {
        return HEDDLE_OK;
    }
    if (!changed->buffer) {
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

void tensors_settle(frame *owner, bool keep) {
    for (; owner->reshaped.count > 0; owner->reshaped.count--) {
        reshaped_tensor *entry = &owner->reshaped.items[owner->reshaped.count - 1];
        device_buffer_release(keep ? entry->before.buffer : entry->changed->buffer);
        if (!keep) {
            *entry->changed = entry->before;
        }
    }
}

void tensors_release(frame *owner) {
    tensors_settle(owner, true);
    for (size_t index = 0; index < owner->tensors.count; index++) {
        device_buffer_release(owner->tensors.items[index]->buffer);
    }
}
