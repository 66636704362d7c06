#include "usd/value_type.h"

#include <math.h>
#include <string.h>

#define NAMES(name) name, name "[]"

static const value_type value_types[] = {
    {NAMES("float"), VALUE_FLOAT, 1, 1},
    {NAMES("double"), VALUE_DOUBLE, 1, 1},
    {NAMES("half"), VALUE_HALF, 1, 1},
    {NAMES("int"), VALUE_INT, 1, 1},
    {NAMES("token"), VALUE_TEXT, 1, 1},
    {NAMES("string"), VALUE_TEXT, 1, 1},
    {NAMES("pathExpression"), VALUE_TEXT, 1, 1},
    {NAMES("asset"), VALUE_ASSET, 1, 1},
    {NAMES("bool"), VALUE_BOOL, 1, 1},
    {NAMES("uchar"), VALUE_UCHAR, 1, 1},
    {NAMES("uint"), VALUE_UINT, 1, 1},
    {NAMES("int64"), VALUE_INT64, 1, 1},
    {NAMES("uint64"), VALUE_UINT64, 1, 1},
    {NAMES("timecode"), VALUE_DOUBLE, 1, 1},
    {NAMES("duration"), VALUE_DOUBLE, 1, 1},
    {NAMES("opaque"), VALUE_OPAQUE, 1, 1},
    {NAMES("group"), VALUE_OPAQUE, 1, 1},
    {NAMES("float2"), VALUE_FLOAT, 2, 1},
    {NAMES("float3"), VALUE_FLOAT, 3, 1},
    {NAMES("float4"), VALUE_FLOAT, 4, 1},
    {NAMES("double2"), VALUE_DOUBLE, 2, 1},
    {NAMES("double3"), VALUE_DOUBLE, 3, 1},
    {NAMES("double4"), VALUE_DOUBLE, 4, 1},
    {NAMES("half2"), VALUE_HALF, 2, 1},
    {NAMES("half3"), VALUE_HALF, 3, 1},
    {NAMES("half4"), VALUE_HALF, 4, 1},
    {NAMES("int2"), VALUE_INT, 2, 1},
    {NAMES("int3"), VALUE_INT, 3, 1},
    {NAMES("int4"), VALUE_INT, 4, 1},
    {NAMES("point3f"), VALUE_FLOAT, 3, 1},
    {NAMES("point3d"), VALUE_DOUBLE, 3, 1},
    {NAMES("point3h"), VALUE_HALF, 3, 1},
    {NAMES("normal3f"), VALUE_FLOAT, 3, 1},
    {NAMES("normal3d"), VALUE_DOUBLE, 3, 1},
    {NAMES("normal3h"), VALUE_HALF, 3, 1},
    {NAMES("vector3f"), VALUE_FLOAT, 3, 1},
    {NAMES("vector3d"), VALUE_DOUBLE, 3, 1},
    {NAMES("vector3h"), VALUE_HALF, 3, 1},
    {NAMES("color3f"), VALUE_FLOAT, 3, 1},
    {NAMES("color3d"), VALUE_DOUBLE, 3, 1},
    {NAMES("color3h"), VALUE_HALF, 3, 1},
    {NAMES("color4f"), VALUE_FLOAT, 4, 1},
    {NAMES("color4d"), VALUE_DOUBLE, 4, 1},
    {NAMES("color4h"), VALUE_HALF, 4, 1},
    {NAMES("texCoord2f"), VALUE_FLOAT, 2, 1},
    {NAMES("texCoord2d"), VALUE_DOUBLE, 2, 1},
    {NAMES("texCoord2h"), VALUE_HALF, 2, 1},
    {NAMES("texCoord3f"), VALUE_FLOAT, 3, 1},
    {NAMES("texCoord3d"), VALUE_DOUBLE, 3, 1},
    {NAMES("texCoord3h"), VALUE_HALF, 3, 1},
    {NAMES("quatf"), VALUE_FLOAT, 4, 1},
    {NAMES("quatd"), VALUE_DOUBLE, 4, 1},
    {NAMES("quath"), VALUE_HALF, 4, 1},
    {NAMES("matrix2d"), VALUE_DOUBLE, 2, 2},
    {NAMES("matrix3d"), VALUE_DOUBLE, 3, 3},
    {NAMES("matrix4d"), VALUE_DOUBLE, 4, 4},
    {NAMES("frame4d"), VALUE_DOUBLE, 4, 4},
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

const value_type *value_type_find_length(const char *name, size_t length) {
    char terminated[32] = "";
    return length < sizeof terminated ? value_type_find(memcpy(terminated, name, length)) : NULL;
}

declared_type declared_type_named(const char *name) {
    bool is_array = string_ends_with(name, "[]");
    size_t length = strlen(name) - (is_array ? 2 : 0);
    return (declared_type){name, value_type_find_length(name, length), is_array};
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

const usd_value *value_from_text(arena *memory, const char *string) {
    usd_value value = {.scalar = USD_SCALAR_TEXT,
                       .components = 1,
                       .count = 1,
                       .data = arena_copy(memory, &string, sizeof string)};
    return arena_copy(memory, &value, sizeof value);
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
