#include "compile/shader/interface.h"

#include <string.h>

element_type shader_field_carrier(const shader_field *field) {
    element_type carrier = field->type;
    if (field->is_matrix) {
        carrier.lanes = (uint16_t)field->axes[field->axis_count - 1].count;
    }
    if (carrier.code == kDLBool || (carrier.code == kDLFloat && carrier.bits == 16)) {
        carrier.code = kDLUInt;
    }
    return carrier;
}

int shader_field_parameter_count(const shader_field *field) {
    return field->is_matrix ? (int)field->axes[field->axis_count - 2].count : 1;
}

void shader_field_gather(const shader_field *field, int row, const void *block, void *value) {
    size_t bytes = element_bytes(field->type);
    size_t count = field->is_matrix ? field->axes[field->axis_count - 1].count : 1;
    for (size_t column = 0; column < count; column++) {
        size_t offset = shader_field_offset(field, (size_t)row * count + column, false);
        memcpy((char *)value + column * bytes, (const char *)block + offset, bytes);
    }
}

size_t shader_field_count(const shader_field *field) {
    size_t count = 1;
    for (int axis = 0; axis < field->axis_count; axis++) {
        count *= field->axes[axis].count;
    }
    return count;
}

size_t shader_field_offset(const shader_field *field, size_t index, bool is_declared) {
    size_t offset = is_declared ? field->declared_offset : field->offset;
    for (int axis = field->axis_count - 1; axis >= 0; axis--) {
        const shader_axis *along = &field->axes[axis];
        offset += index % along->count * (is_declared ? along->declared_stride : along->stride);
        index /= along->count;
    }
    return offset;
}

const char *shader_texel_obstacle(const shader_resource *resource, element_type stored) {
    if (stored.lanes > 4) {
        return "a texel has at most 4 numbers";
    }
    if (resource->element.code != kDLFloat) {
        return stored.code == kDLFloat ? "it holds floats, and the shader takes integers" : NULL;
    }
    bool is_colour = element_equal(stored, (element_type){kDLUInt, 8, 4});
    return stored.code == kDLFloat || is_colour
               ? NULL
               : "it holds integers, and the shader takes floats, which only uchar4 converts to";
}
