/* Values of the types that attributes have: scalars, tuples, matrices and arrays of them. */
#include <string.h>

#include "usd/asset/path.h"
#include "usd/crate/reader.h"

enum { SHORTEST_COMPRESSED_ARRAY = 16 };

static const char *const type_names[] = {
    [1] = "bool",      [2] = "uchar",           [3] = "int",
    [4] = "uint",      [5] = "int64",           [6] = "uint64",
    [7] = "half",      [8] = "float",           [9] = "double",
    [10] = "string",   [CRATE_TOKEN] = "token", [12] = "asset",
    [13] = "matrix2d", [14] = "matrix3d",       [15] = "matrix4d",
    [16] = "quatd",    [17] = "quatf",          [18] = "quath",
    [19] = "double2",  [20] = "float2",         [21] = "half2",
    [22] = "int2",     [23] = "double3",        [24] = "float3",
    [25] = "half3",    [26] = "int3",           [27] = "double4",
    [28] = "float4",   [29] = "half4",          [30] = "int4",
    [56] = "timecode", [57] = "pathExpression", [61] = "duration",
};

/* Of one component. Text is a number in a table. */
static const size_t stored_bytes[] = {
    [VALUE_BOOL] = 1,   [VALUE_UCHAR] = 1,  [VALUE_INT] = 4,   [VALUE_UINT] = 4,
    [VALUE_INT64] = 8,  [VALUE_UINT64] = 8, [VALUE_HALF] = 2,  [VALUE_FLOAT] = 4,
    [VALUE_DOUBLE] = 8, [VALUE_TEXT] = 4,   [VALUE_ASSET] = 4,
};

/* A value being read. */
typedef struct decoding {
    crate_reader *reader;
    crate_handle handle;
    const value_type *type;
    usd_value *value;
    void *data;
} decoding;

static const value_type *stored_type_of(crate_handle handle) {
    size_t type = handle_type(handle);
    bool is_listed = type < COUNT_OF(type_names) && type_names[type];
    return is_listed && !(handle & HANDLE_IS_ARRAY_EDIT) ? value_type_find(type_names[type]) : NULL;
}

const char *crate_value_type_name(crate_handle handle) {
    const value_type *type = stored_type_of(handle);
    if (!type) {
        return NULL;
    }
    return handle & HANDLE_IS_ARRAY ? type->array_name : type->name;
}

const char *crate_asset(crate_reader *reader, crate_token *token) {
    const char *file = reader->place.file;
    if (!token->anchored && crate_spend(reader, 2, strlen(file) + token->length)) {
        token->anchored = asset_path_anchor(reader->memory, file, token->text);
    }
    return token->anchored ? token->anchored : "";
}

void crate_count_assets(crate_reader *reader, const usd_value *value) {
    size_t count = value && value->scalar == USD_SCALAR_ASSET ? value->count : 0;
    for (size_t index = 0; index < count && crate_ok(reader); index++) {
        crate_count_walk(reader, WALK_ASSET + strlen(((const char *const *)value->data)[index]));
    }
}

static bool allocate_elements(decoding *target, uint64_t count) {
    usd_value *value = target->value;
    size_t bytes = (size_t)value->components * scalar_bytes(value->scalar);
    bytes *= value->keeps_spelling ? 2 : 1;
    value->data = target->data =
        crate_allocate(target->reader, target->reader->memory, count, bytes);
    value->count = count;
    return target->data != NULL;
}

/* `bits` holds an integer, or a text's number, in its low bytes. */
static void put_bits(const decoding *target, size_t index, uint64_t bits) {
    crate_reader *reader = target->reader;
    value_kind kind = target->type->kind;
    if (kind == VALUE_TEXT || kind == VALUE_ASSET) {
        /* An asset path is a token when it is alone, and a string in an array. */
        bool is_token = handle_type(target->handle) == CRATE_TOKEN ||
                        (kind == VALUE_ASSET && !target->value->is_array);
        crate_token *token = (is_token ? crate_token_at : crate_string_at)(reader, bits);
        const char **texts = target->data;
        texts[index] = token->text;
        if (kind == VALUE_ASSET) {
            texts[index] = crate_asset(reader, token);
            texts[target->value->count + index] = token->text;
        }
    } else if (kind == VALUE_BOOL) {
        ((uint8_t *)target->data)[index] = bits != 0;
    } else if (target->value->scalar == USD_SCALAR_INT) {
        ((uint32_t *)target->data)[index] = (uint32_t)bits;
    } else {
        ((uint64_t *)target->data)[index] = kind == VALUE_UINT ? (uint32_t)bits : bits;
    }
}

static void put_real(const decoding *target, size_t index, double real) {
    if (target->type->kind == VALUE_DOUBLE) {
        ((double *)target->data)[index] = real;
    } else {
        ((float *)target->data)[index] = (float)real;
    }
}

/* A quaternion is stored with its real part last. */
static void put_real_parts_first(const decoding *target) {
    size_t bytes = scalar_bytes(target->value->scalar);
    char *end = (char *)target->data + usd_value_bytes(target->value);
    for (char *quaternion = target->data; quaternion < end; quaternion += 4 * bytes) {
        char real_part[sizeof(double)];
        memcpy(real_part, quaternion + 3 * bytes, bytes);
        memmove(quaternion + bytes, quaternion, 3 * bytes);
        memcpy(quaternion, real_part, bytes);
    }
}

static void read_plain(decoding *target, cursor *input, uint64_t count) {
    value_kind kind = target->type->kind;
    size_t bytes = stored_bytes[kind];
    cursor ahead = *input;
    if (!take_bytes(&ahead, count, bytes * target->value->components) ||
        !allocate_elements(target, count)) {
        return;
    }
    size_t components = count * target->value->components;
    if (kind != VALUE_BOOL && bytes == scalar_bytes(target->value->scalar)) {
        memcpy(target->data, input->at, components * bytes);
    } else {
        for (size_t index = 0; index < components; index++) {
            if (kind == VALUE_HALF) {
                put_real(target, index, take_real(input, bytes));
            } else {
                put_bits(target, index, take_unsigned(input, bytes));
            }
        }
    }
    if (string_starts_with(target->type->name, "quat")) {
        put_real_parts_first(target);
    }
}

static void read_compressed_integers(decoding *target, cursor *input, uint64_t count) {
    integer_stream stream = take_integers(input, count, stored_bytes[target->type->kind]);
    if (allocate_elements(target, stream.count)) {
        for (size_t index = 0; index < stream.count; index++) {
            put_bits(target, index, integer_stream_next(&stream));
        }
    }
}

/* They are either all whole ('i'), or few enough for a table ('t'). */
static void read_compressed_reals(decoding *target, cursor *input, uint64_t count) {
    size_t bytes = stored_bytes[target->type->kind];
    uint64_t form = take_unsigned(input, 1);
    if (form != 'i' && form != 't') {
        crate_damaged(target->reader, "an array has an unknown compression");
    }
    cursor table = take_part(input, form == 't' ? take_unsigned(input, 4) * bytes : 0);
    integer_stream stream = take_integers(input, count, 4);
    if (!allocate_elements(target, stream.count)) {
        return;
    }
    for (size_t index = 0; index < stream.count; index++) {
        uint32_t integer = (uint32_t)integer_stream_next(&stream);
        if (form == 't') {
            cursor entry = table;
            take_bytes(&entry, integer, bytes);
            put_real(target, index, take_real(&entry, bytes));
        } else {
            put_real(target, index, (int32_t)integer);
        }
    }
}

static void read_array(decoding *target) {
    crate_reader *reader = target->reader;
    if (!handle_content(target->handle)) {
        allocate_elements(target, 0);
        return;
    }
    cursor input = cursor_at(reader, handle_content(target->handle));
    take_bytes(&input, reader->version < CRATE_RANKLESS_ARRAYS, 4);
    uint64_t count = take_unsigned(&input, reader->version < CRATE_WIDE_COUNTS ? 4 : 8);
    value_kind kind = target->type->kind;
    bool is_compressed = (target->handle & HANDLE_IS_COMPRESSED) &&
                         count >= SHORTEST_COMPRESSED_ARRAY && target->value->components == 1;
    bool is_integer = kind == VALUE_INT || kind == VALUE_UINT || stored_bytes[kind] == 8;
    if (is_compressed && value_kind_is_real(kind)) {
        read_compressed_reals(target, &input, count);
    } else if (is_compressed && is_integer) {
        read_compressed_integers(target, &input, count);
    } else {
        read_plain(target, &input, count);
    }
}

/* A large type fits in four bytes as its 32-bit counterpart, or as a signed byte for each component
 * of a vector or of a matrix's diagonal. */
static void read_narrowed(decoding *target, cursor *input) {
    const value_type *type = target->type;
    if (!allocate_elements(target, 1)) {
        return;
    }
    if (type->columns > 1) {
        for (size_t column = 0; column < (size_t)type->columns; column++) {
            size_t index = type->rows > 1 ? column * type->columns + column : column;
            int64_t small = take_signed(input, 1);
            if (value_kind_is_real(type->kind)) {
                put_real(target, index, (double)small);
            } else {
                put_bits(target, index, (uint64_t)small);
            }
        }
    } else if (type->kind == VALUE_DOUBLE) {
        put_real(target, 0, take_real(input, 4));
    } else {
        put_bits(target, 0,
                 type->kind == VALUE_INT64 ? (uint64_t)take_signed(input, 4)
                                           : take_unsigned(input, 4));
    }
}

static void read_single(decoding *target) {
    const uint8_t *content = (const uint8_t *)&target->handle;
    cursor input = {target->reader, content, content + 4};
    if (!(target->handle & HANDLE_IS_INLINED)) {
        input = cursor_at(target->reader, handle_content(target->handle));
    } else if (stored_bytes[target->type->kind] * target->value->components > 4) {
        read_narrowed(target, &input);
        return;
    }
    read_plain(target, &input, 1);
}

static const usd_value *read_value(crate_reader *reader, crate_handle handle) {
    const value_type *type = stored_type_of(handle);
    if (!type || !crate_spend(reader, 1, sizeof(usd_value) + NUMBER_MAP_ITEM_BYTES)) {
        return NULL;
    }
    usd_value *value = ARENA_NEW(reader->memory, usd_value, 1);
    value->scalar = value_kind_scalar(type->kind);
    value->is_array = (handle & HANDLE_IS_ARRAY) != 0;
    value->keeps_spelling = type->kind == VALUE_ASSET;
    value->components = type->columns * type->rows;
    decoding target = {reader, handle, type, value, NULL};
    (value->is_array ? read_array : read_single)(&target);
    if (!crate_ok(reader)) {
        return NULL;
    }
    number_map_put(reader->scratch, &reader->values, handle, value);
    return value;
}

const usd_value *crate_value(crate_reader *reader, crate_handle handle) {
    const usd_value *value = number_map_get(&reader->values, handle);
    value = value ? value : read_value(reader, handle);
    crate_count_assets(reader, value);
    return value;
}
