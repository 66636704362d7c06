/* Laying a shader's structured or byte-address buffer over a tensor. */
#include "nodes/pass/internal.h"

enum { WORD_BYTES = 4 };

static bool is_one_word(element_type type) {
    return type.code != kDLFloat && type.bits == 32 && type.lanes == 1;
}

static bool holds_bytes(const tensor *bound) {
    element_type stored = bound->desc.form.element;
    return stored.bits == 8 && stored.code != kDLInt;
}

/* A user's uint8 could as well be meant as packed words. */
static bool holds_flags(const tensor *bound) {
    return holds_bytes(bound) && tensor_element_bytes(bound) == 1 && !bound->desc.is_users_own;
}

/* With more axes it may be an image, and under a scalar it may be a mask: both need converting. */
static bool is_raw_memory(const tensor *bound) {
    return bound->desc.is_users_own && bound->desc.form.element.code == kDLUInt &&
           holds_bytes(bound) && bound->rank == 1;
}

heddle_status check_vector_rows(const pass_parameter *parameter) {
    const tensor *bound = parameter->bound.source;
    int64_t lanes = parameter->resource->element.lanes;
    int64_t row = 1;
    /* A row never spans environments, so that a pass that fits one batch fits any. */
    int first = bound->desc.is_shared ? 0 : 1;
    for (int axis = bound->rank - 1; axis >= first && row && row < lanes && lanes % row == 0;
         axis--) {
        row *= bound->shape[axis];
    }
    if (row % lanes != 0) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "the rows of %s have %lld number(s), but an element of '%s' has %lld; change "
                    "the element's size, or the tensor's shape",
                    bound->desc.name, (long long)row, parameter->declared, (long long)lanes);
    }
    return HEDDLE_OK;
}

static heddle_status check_numbers(const pass_parameter *parameter) {
    const tensor *bound = parameter->bound.source;
    element_type stored = bound->desc.form.element;
    element_type taken = parameter->resource->element;
    taken.code = taken.code == kDLBool ? kDLUInt : taken.code;
    bool is_pixel =
        is_one_word(taken) && holds_bytes(bound) && tensor_element_bytes(bound) == WORD_BYTES;
    bool is_word_of_struct = bound->desc.structure && taken.bits == 32;
    if (is_raw_memory(bound) && taken.lanes > 1 && taken.bits > 8) {
        return HEDDLE_OK;
    }
    if (is_pixel || is_word_of_struct || has_same_lanes(stored, taken)) {
        return bound->desc.is_users_own && !is_pixel ? check_vector_rows(parameter) : HEDDLE_OK;
    }
    const char *cure = "make the element's type and the dtype agree";
    if (!shader_texel_obstacle(parameter->resource, stored) && stored.bits != taken.bits) {
        cure = parameter->resource->is_writable ? "declare it as an RWBuffer, which converts"
                                                : "declare it as a Buffer, which converts";
    }
    return FAIL(HEDDLE_ERROR_BINDING,
                "%s holds %s, but '%s' takes %s; %s, or take the bits with a struct or a "
                "ByteAddressBuffer",
                bound->desc.name, element_array_name(stored).text, parameter->declared,
                element_array_name(taken).text, cure);
}

/* Numbers and vectors may be parts of a key's element. All of an environment's floats, such as
 * its dofs, may be one element. */
static heddle_status check_key_stride(const pass_parameter *parameter) {
    const tensor *bound = parameter->bound.source;
    size_t stride = parameter->resource->stride;
    size_t own = tensor_element_bytes(bound);
    bool is_part = parameter->resource->element.lanes && own % stride == 0;
    bool is_share = bound->rank == 2 && bound->desc.form.element.code == kDLFloat &&
                    stride == layout_bytes(&bound->desc.form);
    if (stride == own || is_part || is_share) {
        return HEDDLE_OK;
    }
    return FAIL(
        HEDDLE_ERROR_BINDING,
        "the elements of %s have a stride of %zu bytes, but those of '%s' have %zu; declare "
        "it with %s%s",
        bound->desc.name, own, parameter->declared, stride,
        bound->desc.structure ? "the struct " : "an element of the key's size",
        bound->desc.structure ? bound->desc.structure : "");
}

heddle_status window_for_elements(const pass_parameter *parameter, tensor_window *window) {
    const shader_resource *resource = parameter->resource;
    const tensor *bound = parameter->bound.source;
    bool is_structured = resource->kind == RESOURCE_STRUCTURED_BUFFER;
    size_t share = layout_bytes(&bound->desc.form);
    size_t bytes = bound->desc.is_shared ? share : share * (size_t)bound->shape[0];
    if (is_structured && is_one_word(resource->element) &&
        (bound->desc.form.element.code == kDLBool || holds_flags(bound))) {
        *window = (tensor_window){.bytes = bytes * WORD_BYTES, .count = bytes, .is_widened = true};
        return HEDDLE_OK;
    }
    if (resource->stride == 0) {
        return FAIL(HEDDLE_ERROR_BINDING, "the elements of '%s' are empty; give them a member",
                    parameter->declared);
    }
    TRY(is_structured && resource->element.lanes ? check_numbers(parameter) : HEDDLE_OK);
    TRY(is_structured && !bound->desc.is_users_own ? check_key_stride(parameter) : HEDDLE_OK);
    if (share % resource->stride != 0) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%s has %zu byte(s)%s, which is no whole number of the %u-byte elements of "
                    "'%s'; %s",
                    bound->desc.name, share, bound->desc.is_shared ? "" : " per environment",
                    resource->stride, parameter->declared,
                    is_structured ? "change the element's size, or the tensor's shape"
                                  : "declare it as a Buffer or an RWBuffer, which convert");
    }
    *window = (tensor_window){.bytes = bytes, .count = bytes / resource->stride};
    return HEDDLE_OK;
}
