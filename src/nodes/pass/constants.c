/* Giving a CUDA kernel's value parameters their values. */
#include <string.h>

#include "nodes/pass/internal.h"

static heddle_status store_named(const pass_parameter *parameter, const heddle_constant *given) {
    const kernel_parameter *type = &parameter->type;
    TRY_AT(parameter->name, check_number_type(given->dtype));
    if (type->code == TYPE_CODE_OTHER) {
        if (!element_equal(given->dtype, (element_type){kDLUInt, 8, 1}) ||
            given->count != type->size) {
            return FAIL(HEDDLE_ERROR_BINDING,
                        "'%s' is a struct, but was given %zu of %s; give its %d bytes",
                        parameter->declared, given->count, element_array_name(given->dtype).text,
                        type->size);
        }
        memcpy(parameter->words, given->data, type->size);
        return HEDDLE_OK;
    }
    if (given->count != type->lanes) {
        return FAIL(HEDDLE_ERROR_BINDING, "'%s' was given %zu number(s); give it %d",
                    parameter->declared, given->count, type->lanes);
    }
    for (size_t lane = 0; lane < given->count; lane++) {
        TRY(number_store(parameter_type(type), parameter->declared, number_read(given, lane),
                         (char *)parameter->words + lane * type->bits / 8));
    }
    return HEDDLE_OK;
}

static heddle_status set_named(user_pass *self, const heddle_constants_desc *given,
                               bool needs_all) {
    bool is_given[PASS_MAX_WORDS] = {0}; /* a parameter has at least one word */
    for (size_t index = 0; index < given->named_count; index++) {
        pass_parameter *parameter;
        TRY(parameters_find(self, given->named[index].parameter, ROLE_CONSTANT, &parameter));
        if (is_given[parameter - self->parameters.items]) {
            return FAIL(HEDDLE_ERROR_BINDING, "'%s' is given twice; keep one", parameter->name);
        }
        is_given[parameter - self->parameters.items] = true;
        TRY(store_named(parameter, &given->named[index]));
    }
    return needs_all ? parameters_check_given(self, ROLE_CONSTANT, is_given) : HEDDLE_OK;
}

static heddle_status refuse_packed(const user_pass *self, const size_t *offsets, size_t given,
                                   size_t wanted) {
    arena scratch = {0};
    string_list members = {0};
    for (size_t index = 0; index < self->parameters.count; index++) {
        const pass_parameter *next = &self->parameters.items[index];
        if (next->role == ROLE_CONSTANT) {
            ARRAY_PUSH(&scratch, &members,
                       string_format(&scratch, "%s at %zu", next->declared, offsets[index]));
        }
    }
    error_set("the constants have %zu bytes; pack %zu, as a C struct of: %s", given, wanted,
              string_join(&scratch, members.items, members.count));
    arena_free(&scratch);
    return HEDDLE_ERROR_BINDING;
}

static heddle_status set_packed(user_pass *self, const char *packed, size_t bytes) {
    size_t offsets[PASS_MAX_WORDS] = {0};
    size_t end = 0;
    size_t widest = 1;
    for (size_t index = 0; index < self->parameters.count; index++) {
        const pass_parameter *next = &self->parameters.items[index];
        if (next->role == ROLE_CONSTANT) {
            offsets[index] = round_up(end, next->type.alignment);
            end = offsets[index] + next->type.size;
            widest = next->type.alignment > widest ? next->type.alignment : widest;
        }
    }
    /* C pads the end of a struct, and Python's struct module does not. */
    if (bytes != end && bytes != round_up(end, widest)) {
        return refuse_packed(self, offsets, bytes, round_up(end, widest));
    }
    for (size_t index = 0; index < self->parameters.count; index++) {
        const pass_parameter *next = &self->parameters.items[index];
        if (next->role == ROLE_CONSTANT) {
            memcpy(next->words, packed + offsets[index], next->type.size);
        }
    }
    return HEDDLE_OK;
}

heddle_status constants_set(user_pass *self, const heddle_constants_desc *given, bool needs_all) {
    if (given->packed) {
        return set_packed(self, given->packed, given->packed_bytes);
    }
    uint64_t before[PASS_MAX_WORDS];
    memcpy(before, self->words, self->launch.parameter_bytes);
    heddle_status status = set_named(self, given, needs_all);
    if (status != HEDDLE_OK) {
        memcpy(self->words, before, self->launch.parameter_bytes);
    }
    return status;
}
