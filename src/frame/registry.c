/* Declaring and removing tensors. */
#include "frame/state.h"

#include <stdlib.h>

void tensor_set_layout(tensor *changed, int64_t envs, const layout *form) {
    changed->desc.form = *form;
    changed->rank = 0;
    if (!changed->desc.is_shared) {
        changed->shape[changed->rank++] = envs;
    }
    for (int axis = 0; axis < form->rank; axis++) {
        changed->shape[changed->rank++] = form->shape[axis];
    }
    if (form->is_image || form->element.lanes > 1) {
        changed->shape[changed->rank++] = form->element.lanes;
    }
    uint64_t stride = 1; /* may wrap only for a tensor too large to be allocated */
    for (int axis = changed->rank - 1; axis >= 0; axis--) {
        changed->strides[axis] = (int64_t)stride;
        stride *= (uint64_t)changed->shape[axis];
    }
}

static int element_axes(const tensor *source) {
    return source->rank >= 3;
}

uint64_t tensor_element_count(const tensor *counted) {
    uint64_t count = 1;
    for (int axis = 0; axis < counted->rank - element_axes(counted); axis++) {
        count *= (uint64_t)counted->shape[axis];
    }
    return count;
}

size_t tensor_element_bytes(const tensor *measured) {
    size_t parts = element_axes(measured) ? (size_t)measured->shape[measured->rank - 1] : 1;
    return parts * measured->desc.form.element.bits / 8;
}

static void publish(frame *owner, tensor *listed) {
    if (listed->desc.published) {
        ARRAY_PUSH(&owner->memory, &owner->published, listed);
        string_map_put(&owner->names_memory, &owner->tensors_by_name, listed->desc.name, listed);
    }
}

tensor *frame_add_tensor(frame *owner, const tensor_desc *desc) {
    tensor *added = heap_allocate(sizeof *added);
    added->desc = *desc;
    added->serial = owner->tensors_made++;
    tensor_set_layout(added, owner->desc.envs, &desc->form);
    ARRAY_PUSH(&owner->memory, &owner->tensors, added);
    publish(owner, added);
    return added;
}

heddle_status frame_remove_tensor(frame *owner, tensor *removed) {
    const pass_desc *user = find_user(owner, removed);
    if (user) {
        return FAIL(HEDDLE_ERROR_BINDING, "the pass %s uses %s; close that pass first", user->name,
                    removed->desc.name);
    }
    for (size_t index = 0; index < owner->entry_count; index++) {
        if (owner->entries[index].shown == removed) {
            return FAIL(HEDDLE_ERROR_BINDING, "%s shows %s; set its sourceName to another first",
                        owner->entries[index].name, removed->desc.name);
        }
    }
    frame_drop_tensor(owner, removed);
    return HEDDLE_OK;
}

void frame_drop_tensor(frame *owner, tensor *removed) {
    size_t kept = 0;
    for (size_t index = 0; index < owner->tensors.count; index++) {
        if (owner->tensors.items[index] != removed) {
            owner->tensors.items[kept++] = owner->tensors.items[index];
        }
    }
    owner->tensors.count = kept;
    device_buffer_release(removed->buffer);
    free(removed);

    arena_free(&owner->names_memory);
    owner->tensors_by_name = (string_map){0};
    owner->published.count = 0;
    for (size_t index = 0; index < kept; index++) {
        publish(owner, owner->tensors.items[index]);
    }
}

size_t frame_tensor_count(const frame *owner) {
    return owner->tensors.count;
}

tensor *frame_tensor_at(const frame *owner, size_t index) {
    return owner->tensors.items[index];
}

tensor *frame_published_tensor(const frame *owner, size_t index) {
    return index < owner->published.count ? owner->published.items[index] : NULL;
}
