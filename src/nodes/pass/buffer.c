/* Tensors that users add. */
#include <string.h>

#include "nodes/pass/internal.h"

enum { MAX_NAME_LENGTH = 200 };

_Static_assert(HEDDLE_MAX_BUFFER_RANK <= LAYOUT_MAX_RANK, "a layout holds any buffer's shape");

static heddle_status check_name(const frame *owner, const char *name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-:");
    if (length == 0 || name[length] || length > MAX_NAME_LENGTH) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "'%s' cannot name a buffer; use 1 to %d letters, digits and any of _ . - :",
                    name, MAX_NAME_LENGTH);
    }
    /* That includes the short names of RenderVars, which the buffer would hide. */
    tensor_entry found;
    if (frame_find_entry(owner, name, &found) != HEDDLE_ERROR_NOT_FOUND) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "there is already a tensor '%s'; give the buffer another name", name);
    }
    return HEDDLE_OK;
}

static heddle_status read_form(const heddle_buffer_desc *desc, layout *form) {
    bool is_default = element_equal(desc->dtype, (element_type){0});
    *form = (layout){.element = is_default ? (element_type){kDLFloat, 32, 1} : desc->dtype};
    TRY(check_number_type(form->element));
    if (desc->rank > HEDDLE_MAX_BUFFER_RANK) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the shape has %zu axes; use at most %d", desc->rank,
                    HEDDLE_MAX_BUFFER_RANK);
    }
    for (; (size_t)form->rank < desc->rank; form->rank++) {
        form->shape[form->rank] = desc->shape[form->rank];
        if (form->shape[form->rank] < 1) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "axis %d of the shape is %lld; make it at least 1",
                        form->rank, (long long)form->shape[form->rank]);
        }
    }
    return HEDDLE_OK;
}

heddle_status user_buffer_open(pass_set *set, const heddle_buffer_desc *desc) {
    TRY(check_name(set->owner, desc->name));
    arena *memory = frame_memory(set->owner);
    tensor_desc wanted = {.name = string_copy(memory, desc->name),
                          .published = true,
                          .writable = true,
                          .is_users_own = true,
                          .is_shared = !desc->per_env,
                          .is_cleared_by_reset = desc->per_env,
                          .is_saved = true};
    TRY_AT(desc->name, read_form(desc, &wanted.form));
    tensor *added;
    TRY_AT(desc->name, frame_add_allocated(set->owner, &wanted, &added));
    ARRAY_PUSH(memory, &set->buffers, added);
    return HEDDLE_OK;
}

heddle_status user_buffer_close(pass_set *set, const char *name) {
    tensor_entry entry;
    TRY(frame_find_entry(set->owner, name, &entry));
    tensor *found = entry.shown;
    size_t index = 0;
    while (index < set->buffers.count && set->buffers.items[index] != found) {
        index++;
    }
    if (index == set->buffers.count) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s is the scene's; only buffers can be closed",
                    found->desc.name);
    }
    const char *user = pass_set_find_user(set, found);
    if (user) {
        return FAIL(HEDDLE_ERROR_BINDING, "the pass %s uses %s; close that pass first", user, name);
    }
    TRY(frame_remove_tensor(set->owner, found));
    set->buffers.items[index] = set->buffers.items[--set->buffers.count];
    return HEDDLE_OK;
}
