/* Converting users' numbers to a kernel's types. Hosts are little-endian, as CUDA is. */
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

static heddle_status convert_real(element_type type, const char *declared, long double number,
                                  lane_bits *converted) {
    if (type.bits == 16) {
        converted->half = half_from_double((double)number);
    } else if (type.bits == 32) {
        converted->single = (float)number;
    } else {
        converted->real = (double)number;
    }
    if (isinf(read_lane(type, converted)) && !isinf(number)) {
        return FAIL(HEDDLE_ERROR_BINDING, "%Lg is too large for '%s'; use a wider type", number,
                    declared);
    }
    return HEDDLE_OK;
}

static heddle_status convert_whole(element_type type, const char *declared, long double number,
                                   lane_bits *converted) {
    long double half_span = (long double)(UINT64_C(1) << (type.bits - 1U));
    long double least = type.code == kDLInt ? -half_span : 0;
    long double most = type.code == kDLBool ? 1 : least + 2 * half_span - 1;
    if (!(number >= least && number <= most) || number != truncl(number)) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%.20Lg does not fit '%s', which holds whole numbers from %.0Lf to %.0Lf; "
                    "change the number or the type",
                    number, declared, least, most);
    }
    converted->whole = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    return HEDDLE_OK;
}

long double number_read(const heddle_constant *given, size_t index) {
    return read_lane(given->dtype, (const char *)given->data + index * element_bytes(given->dtype));
}

heddle_status number_store(element_type type, const char *declared, long double number,
                           void *lane) {
    lane_bits converted = {0};
    TRY((type.code == kDLFloat ? convert_real : convert_whole)(type, declared, number, &converted));
    memcpy(lane, &converted, type.bits / 8);
    return HEDDLE_OK;
}
