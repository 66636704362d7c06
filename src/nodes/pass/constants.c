/* Giving a pass's value parameters their values. Hosts are little-endian, as CUDA is. */
#include <math.h>
#include <string.h>

#include "nodes/half.h"
#include "nodes/pass/internal.h"

typedef union lane_bits {
    uint64_t whole;
    uint16_t half;
    float single;
    double real;
} lane_bits;

heddle_status check_number_type(element_type type) {
    bool is_wide = type.bits == 16 || type.bits == 32 || type.bits == 64;
    bool is_integer = type.code == kDLInt || type.code == kDLUInt;
    bool is_known = is_wide ? is_integer || type.code == kDLFloat
                            : type.bits == 8 && (is_integer || type.code == kDLBool);
    if (!is_known || type.lanes != 1) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the dtype is %d lane(s) of %s; use one lane of bool, of an integer of 8 to 64 "
                    "bits, or of a float of 16 to 64",
                    type.lanes, element_array_name(type).text);
    }
    return HEDDLE_OK;
}

static long double read_lane(element_type type, const void *lane) {
    lane_bits stored = {0};
    memcpy(&stored, lane, type.bits / 8);
    if (type.code == kDLInt) {
        uint64_t sign = UINT64_C(1) << (type.bits - 1U);
        return (int64_t)((stored.whole ^ sign) - sign);
    }
    if (type.code != kDLFloat) {
        return stored.whole;
    }
    if (type.bits == 16) {
        return half_to_double(stored.half);
    }
    return type.bits == 32 ? stored.single : stored.real;
}

static heddle_status convert_real(const pass_parameter *parameter, long double number,
                                  lane_bits *converted) {
    element_type type = parameter_type(&parameter->type);
    if (type.bits == 16) {
        converted->half = half_from_double((double)number);
    } else if (type.bits == 32) {
        converted->single = (float)number;
    } else {
        converted->real = (double)number;
    }
    if (isinf(read_lane(type, converted)) && !isinf(number)) {
        return FAIL(HEDDLE_ERROR_BINDING, "%Lg is too large for '%s'; use a wider type", number,
                    parameter->declared);
    }
    return HEDDLE_OK;
}

static heddle_status convert_whole(const pass_parameter *parameter, long double number,
                                   lane_bits *converted) {
    const kernel_parameter *type = &parameter->type;
    long double half_span = (long double)(UINT64_C(1) << (type->bits - 1U));
    long double least = type->code == kDLInt ? -half_span : 0;
    long double most = type->code == kDLBool ? 1 : least + 2 * half_span - 1;
    if (!(number >= least && number <= most) || number != truncl(number)) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%.20Lg does not fit '%s', which holds whole numbers from %.0Lf to %.0Lf; "
                    "change the number or the type",
                    number, parameter->declared, least, most);
    }
    converted->whole = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    return HEDDLE_OK;
}

heddle_status constants_store(const pass_parameter *parameter, long double number, void *lane) {
    lane_bits converted = {0};
    TRY((parameter->type.code == kDLFloat ? convert_real : convert_whole)(parameter, number,
                                                                          &converted));
    memcpy(lane, &converted, parameter->type.bits / 8);
    return HEDDLE_OK;
}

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
        const char *source = (const char *)given->data + lane * element_bytes(given->dtype);
        TRY(constants_store(parameter, read_lane(given->dtype, source),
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
