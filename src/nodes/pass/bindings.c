/* Pointing a pass's pointer parameters at tensors. */
#include <stdio.h>

#include "nodes/pass/internal.h"

static bool is_byte(element_type type) {
    return type.bits == 8 && type.code != kDLFloat;
}

static heddle_status check_pointee(const pass_parameter *parameter, const tensor *bound) {
    const char *name = bound->desc.name;
    element_type element = bound->desc.form.element;
    element_type pointee = parameter_type(&parameter->type);
    element.lanes = 1;
    if (pointee.code != TYPE_CODE_OTHER && !(bound->desc.structure && pointee.bits == 32) &&
        !has_same_lanes(element, pointee) && !(is_byte(element) && is_byte(pointee))) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%s holds %s, but the kernel takes '%s'; point to %s, a vector of it, a struct "
                    "or void",
                    name, element_array_name(element).text, parameter->declared,
                    element_script_name(element).text);
    }
    /* A row never spans environments, so that a pass that fits one batch fits any. */
    int64_t row = bound->rank > (bound->desc.is_shared ? 0 : 1) ? bound->shape[bound->rank - 1] : 1;
    if (row % pointee.lanes != 0) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "the rows of %s have %lld number(s), but '%s' takes %d at a time; point to %s",
                    name, (long long)row, parameter->declared, pointee.lanes,
                    element_script_name(element).text);
    }
    size_t bytes = layout_bytes(&bound->desc.form);
    size_t size = parameter->type.size;
    if (size && size < UINT16_MAX && bytes % size != 0) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%s has %zu bytes%s, which is no whole number of the %zu that '%s' points to; "
                    "change the struct, or bind another tensor",
                    name, bytes, bound->desc.is_shared ? "" : " per environment", size,
                    parameter->declared);
    }
    return HEDDLE_OK;
}

void hold_buffer(held_tensor *held) {
    device_buffer_retain(held->source->buffer);
    device_buffer_release(held->buffer);
    held->buffer = held->source->buffer;
}

heddle_status bindings_follow(user_pass *self) {
    for (size_t index = 0; index < self->parameters.count; index++) {
        pass_parameter *parameter = &self->parameters.items[index];
        held_tensor *bound = &parameter->bound;
        if (bound->source && bound->buffer != bound->source->buffer) {
            TRY(check_pointee(parameter, bound->source));
            hold_buffer(bound);
            parameter->words[0] = (uintptr_t)bound->buffer->address;
        }
    }
    return HEDDLE_OK;
}

void bindings_emit(user_pass *self, frame *owner) {
    if (!self->checker) {
        frame_emit(owner, &self->launch);
        return;
    }
    arena scratch = {0};
    bounds_region *regions = ARENA_NEW(&scratch, bounds_region, self->parameters.count);
    for (size_t index = 0; index < self->parameters.count; index++) {
        const pass_parameter *parameter = &self->parameters.items[index];
        const held_tensor *bound = &parameter->bound;
        if (bound->source) {
            regions[index] = (bounds_region){.address = bound->buffer->address,
                                             .form = bound->source->desc.form,
                                             .bytes = bound->buffer->bytes,
                                             .argument = (int)index,
                                             .is_writable = !parameter->type.is_const};
            snprintf(regions[index].name, BOUNDS_NAME_CAPACITY, "%s", bound->source->desc.name);
        }
    }
    bounds_emit(self->checker, &self->launch, 1, regions, self->parameters.count, frame_sink,
                owner);
    arena_free(&scratch);
}

static heddle_status bind(user_pass *self, const heddle_pass_binding *binding, bool *is_given) {
    pass_parameter *parameter;
    TRY(parameters_find(self, binding->parameter, ROLE_POINTER, &parameter));
    if (parameter->bound.source) {
        return FAIL(HEDDLE_ERROR_BINDING, "'%s' is bound twice; keep one", parameter->name);
    }
    tensor *found;
    TRY_AT(parameter->name, frame_find_tensor(self->set->owner, binding->tensor, &found));
    if (!parameter->type.is_const && !found->desc.writable) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%s is read-only, but '%s' could write it; make that a pointer to const",
                    found->desc.name, parameter->declared);
    }
    parameter->bound.source = found;
    is_given[parameter - self->parameters.items] = true;
    return HEDDLE_OK;
}

heddle_status bindings_set(user_pass *self, const heddle_pass_desc *desc) {
    bool *is_given = ARENA_NEW(&self->memory, bool, self->parameters.count);
    for (size_t index = 0; index < desc->binding_count; index++) {
        TRY(bind(self, &desc->bindings[index], is_given));
    }
    TRY(parameters_check_given(self, ROLE_POINTER, is_given));
    tensor_list reads = {0};
    tensor_list writes = {0};
    for (size_t index = 0; index < self->parameters.count; index++) {
        const pass_parameter *parameter = &self->parameters.items[index];
        if (is_given[index]) {
            ARRAY_PUSH(&self->memory, &reads, parameter->bound.source);
        }
        if (is_given[index] && !parameter->type.is_const) {
            ARRAY_PUSH(&self->memory, &writes, parameter->bound.source);
        }
    }
    self->desc.reads = reads.items;
    self->desc.read_count = reads.count;
    self->desc.writes = writes.items;
    self->desc.write_count = writes.count;
    return bindings_follow(self);
}
