#include "base/element.h"

#include <stdio.h>
#include <string.h>

size_t element_bytes(element_type type) {
    return (size_t)type.bits / 8 * type.lanes;
}

bool element_equal(element_type left, element_type right) {
    return left.code == right.code && left.bits == right.bits && left.lanes == right.lanes;
}

static const char *lane_script_name(element_type type) {
    static const char *const names[][4] = {
        [kDLInt] = {"char", "short", "int", "int64"},
        [kDLUInt] = {"uchar", "ushort", "uint", "uint64"},
        [kDLFloat] = {"float8", "half", "float", "double"},
    };
    if (type.code > kDLFloat) {
        return type.code == kDLBool ? "bool" : "unknown";
    }
    return names[type.code][(type.bits >= 16) + (type.bits >= 32) + (type.bits >= 64)];
}

element_name element_script_name(element_type type) {
    element_name name;
    if (type.code == kDLFloat && (type.lanes == 9 || type.lanes == 16)) {
        snprintf(name.text, sizeof name.text, "%s%s", lane_script_name(type),
                 type.lanes == 9 ? "3x3" : "4x4");
        return name;
    }
    /* With no precision, "%.d" prints nothing for zero. */
    snprintf(name.text, sizeof name.text, "%s%.d", lane_script_name(type),
             type.lanes > 1 ? type.lanes : 0);
    return name;
}

element_name element_array_name(element_type type) {
    static const char *const kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex"};
    element_name name = {"bool"};
    if (type.code != kDLBool) {
        snprintf(name.text, sizeof name.text, "%s%d",
                 type.code < kDLBool ? kinds[type.code] : "unknown", type.bits);
    }
    return name;
}

size_t layout_bytes(const layout *form) {
    size_t bytes = element_bytes(form->element);
    for (int axis = 0; axis < form->rank; axis++) {
        if (__builtin_mul_overflow(bytes, (size_t)form->shape[axis], &bytes)) {
            return SIZE_MAX;
        }
    }
    return bytes;
}

bool layout_equal(const layout *left, const layout *right) {
    return element_equal(left->element, right->element) && left->is_image == right->is_image &&
           left->rank == right->rank &&
           memcmp(left->shape, right->shape, (size_t)left->rank * sizeof left->shape[0]) == 0;
}
