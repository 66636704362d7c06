#include "usd/value_type.h"

#include <math.h>

static const value_type value_types[] = {
    {"float", VALUE_FLOAT, 1, 1},
    {"double", VALUE_DOUBLE, 1, 1},
    {"half", VALUE_HALF, 1, 1},
    {"int", VALUE_INT, 1, 1},
    {"token", VALUE_TEXT, 1, 1},
    {"string", VALUE_TEXT, 1, 1},
    {"pathExpression", VALUE_TEXT, 1, 1},
    {"asset", VALUE_ASSET, 1, 1},
    {"bool", VALUE_BOOL, 1, 1},
    {"uchar", VALUE_UCHAR, 1, 1},
    {"uint", VALUE_UINT, 1, 1},
    {"int64", VALUE_INT64, 1, 1},
    {"uint64", VALUE_UINT64, 1, 1},
    {"timecode", VALUE_DOUBLE, 1, 1},
    {"duration", VALUE_DOUBLE, 1, 1},
    {"opaque", VALUE_OPAQUE, 1, 1},
    {"group", VALUE_OPAQUE, 1, 1},
    {"float2", VALUE_FLOAT, 2, 1},
    {"float3", VALUE_FLOAT, 3, 1},
    {"float4", VALUE_FLOAT, 4, 1},
    {"double2", VALUE_DOUBLE, 2, 1},
    {"double3", VALUE_DOUBLE, 3, 1},
    {"double4", VALUE_DOUBLE, 4, 1},
    {"half2", VALUE_HALF, 2, 1},
    {"half3", VALUE_HALF, 3, 1},
    {"half4", VALUE_HALF, 4, 1},
    {"int2", VALUE_INT, 2, 1},
    {"int3", VALUE_INT, 3, 1},
    {"int4", VALUE_INT, 4, 1},
    {"point3f", VALUE_FLOAT, 3, 1},
    {"point3d", VALUE_DOUBLE, 3, 1},
    {"point3h", VALUE_HALF, 3, 1},
    {"normal3f", VALUE_FLOAT, 3, 1},
    {"normal3d", VALUE_DOUBLE, 3, 1},
    {"normal3h", VALUE_HALF, 3, 1},
    {"vector3f", VALUE_FLOAT, 3, 1},
    {"vector3d", VALUE_DOUBLE, 3, 1},
    {"vector3h", VALUE_HALF, 3, 1},
    {"color3f", VALUE_FLOAT, 3, 1},
    {"color3d", VALUE_DOUBLE, 3, 1},
    {"color3h", VALUE_HALF, 3, 1},
    {"color4f", VALUE_FLOAT, 4, 1},
    {"color4d", VALUE_DOUBLE, 4, 1},
    {"color4h", VALUE_HALF, 4, 1},
    {"texCoord2f", VALUE_FLOAT, 2, 1},
    {"texCoord2d", VALUE_DOUBLE, 2, 1},
    {"texCoord2h", VALUE_HALF, 2, 1},
    {"texCoord3f", VALUE_FLOAT, 3, 1},
    {"texCoord3d", VALUE_DOUBLE, 3, 1},
    {"texCoord3h", VALUE_HALF, 3, 1},
    {"quatf", VALUE_FLOAT, 4, 1},
    {"quatd", VALUE_DOUBLE, 4, 1},
    {"quath", VALUE_HALF, 4, 1},
    {"matrix2d", VALUE_DOUBLE, 2, 2},
    {"matrix3d", VALUE_DOUBLE, 3, 3},
    {"matrix4d", VALUE_DOUBLE, 4, 4},
    {"frame4d", VALUE_DOUBLE, 4, 4},
};

/* Spellings from before USD 1.0, which OpenUSD still reads. */
static const struct {
    const char *name, *meaning;
} old_names[] = {
    {"Vec2i", "int2"},           {"Vec3i", "int3"},         {"Vec4i", "int4"},
    {"Vec2h", "half2"},          {"Vec3h", "half3"},        {"Vec4h", "half4"},
    {"Vec2f", "float2"},         {"Vec3f", "float3"},       {"Vec4f", "float4"},
    {"Vec2d", "double2"},        {"Vec3d", "double3"},      {"Vec4d", "double4"},
    {"Point", "point3d"},        {"PointFloat", "point3f"}, {"Normal", "normal3d"},
    {"NormalFloat", "normal3f"}, {"Vector", "vector3d"},    {"VectorFloat", "vector3f"},
    {"Color", "color3d"},        {"ColorFloat", "color3f"}, {"Quath", "quath"},
    {"Quatf", "quatf"},          {"Quatd", "quatd"},        {"Matrix2d", "matrix2d"},
    {"Matrix3d", "matrix3d"},    {"Matrix4d", "matrix4d"},  {"Frame", "frame4d"},
    {"Transform", "matrix4d"},   {"PointIndex", "int"},     {"EdgeIndex", "int"},
    {"FaceIndex", "int"},
};

const value_type *value_type_find(const char *name) {
    for (size_t index = 0; index < COUNT_OF(value_types); index++) {
        if (value_types[index].name[0] == name[0] && string_equal(value_types[index].name, name)) {
            return &value_types[index];
        }
    }
    for (size_t index = 0; index < COUNT_OF(old_names); index++) {
        if (string_equal(old_names[index].name, name)) {
            return value_type_find(old_names[index].meaning);
        }
    }
    return NULL;
}

usd_scalar value_kind_scalar(value_kind kind) {
    static const usd_scalar scalars[] = {
        [VALUE_BOOL] = USD_SCALAR_BOOL,     [VALUE_UCHAR] = USD_SCALAR_INT,
        [VALUE_INT] = USD_SCALAR_INT,       [VALUE_UINT] = USD_SCALAR_INT64,
        [VALUE_INT64] = USD_SCALAR_INT64,   [VALUE_UINT64] = USD_SCALAR_UINT64,
        [VALUE_HALF] = USD_SCALAR_FLOAT,    [VALUE_FLOAT] = USD_SCALAR_FLOAT,
        [VALUE_DOUBLE] = USD_SCALAR_DOUBLE, [VALUE_TEXT] = USD_SCALAR_TEXT,
        [VALUE_ASSET] = USD_SCALAR_ASSET,   [VALUE_OPAQUE] = USD_SCALAR_TEXT,
    };
    return scalars[kind];
}

size_t scalar_bytes(usd_scalar scalar) {
    static const size_t bytes[] = {
        [USD_SCALAR_BOOL] = sizeof(uint8_t),  [USD_SCALAR_INT] = sizeof(int32_t),
        [USD_SCALAR_INT64] = sizeof(int64_t), [USD_SCALAR_UINT64] = sizeof(uint64_t),
        [USD_SCALAR_FLOAT] = sizeof(float),   [USD_SCALAR_DOUBLE] = sizeof(double),
        [USD_SCALAR_TEXT] = sizeof(char *),   [USD_SCALAR_ASSET] = sizeof(char *),
    };
    return bytes[scalar];
}

size_t usd_value_bytes(const usd_value *value) {
    return value->count * (size_t)value->components * scalar_bytes(value->scalar);
}

bool usd_value_is_numeric(const usd_value *value) {
    return value->scalar != USD_SCALAR_TEXT && value->scalar != USD_SCALAR_ASSET;
}

const char *value_text(const usd_value *value) {
    if (!value || value->is_array || usd_value_is_numeric(value)) {
        return NULL;
    }
    return *(const char *const *)value->data;
}

double usd_value_number(const usd_value *value, size_t index) {
    switch (value->scalar) {
    case USD_SCALAR_BOOL:
        return ((const uint8_t *)value->data)[index];
    case USD_SCALAR_INT:
        return ((const int32_t *)value->data)[index];
    case USD_SCALAR_INT64:
        return (double)((const int64_t *)value->data)[index];
    case USD_SCALAR_UINT64:
        return (double)((const uint64_t *)value->data)[index];
    case USD_SCALAR_FLOAT:
        return ((const float *)value->data)[index];
    case USD_SCALAR_DOUBLE:
        return ((const double *)value->data)[index];
    default:
        return NAN;
    }
}
