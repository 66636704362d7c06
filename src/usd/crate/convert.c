/* A value is stored with a type of its own, which need not be the one that is declared for it. */
#include <string.h>

#include "usd/crate/reader.h"
#include "usd/usda/usda.h"

static bool is_whole_within(double number, double lowest, double beyond) {
    return number >= lowest && number < beyond && number == floor(number);
}

/* False if the number would have to change, other than by rounding to a float. */
static bool put_number(usd_scalar scalar, void *data, size_t index, double number) {
    bool fits = true;
    switch (scalar) {
    case USD_SCALAR_BOOL:
        ((uint8_t *)data)[index] = number != 0;
        break;
    case USD_SCALAR_INT:
        fits = is_whole_within(number, -0x1p31, 0x1p31);
        ((int32_t *)data)[index] = fits ? (int32_t)number : 0;
        break;
    case USD_SCALAR_FLOAT:
        ((float *)data)[index] = (float)number;
        break;
    case USD_SCALAR_DOUBLE:
        ((double *)data)[index] = number;
        break;
    default:
        fits = is_whole_within(number, scalar == USD_SCALAR_UINT64 ? 0 : 1 - 0x1p53, 0x1p53);
        ((int64_t *)data)[index] = fits ? (int64_t)number : 0;
    }
    return fits;
}

static const usd_value *convert(crate_reader *reader, const usd_value *value,
                                const declared_type *type) {
    const value_type *element = type->element;
    if (!value || value->is_array != type->is_array || element->kind == VALUE_OPAQUE) {
        return NULL;
    }
    usd_value converted = *value;
    converted.scalar = value_kind_scalar(element->kind);
    converted.keeps_spelling = false;
    converted.components = element->columns * element->rows;
    bool is_same_shape = converted.components == value->components &&
                         usd_value_is_numeric(&converted) == usd_value_is_numeric(value);
    if (is_same_shape && converted.scalar == value->scalar) {
        return value;
    }
    if ((value->count && !is_same_shape) || !crate_spend(reader, 1, sizeof converted)) {
        return NULL;
    }
    if (usd_value_is_numeric(value)) {
        void *data = crate_allocate(reader, reader->memory, usd_value_bytes(&converted), 1);
        for (size_t index = 0; data && index < value->count * value->components; index++) {
            if (!put_number(converted.scalar, data, index, usd_value_number(value, index))) {
                return NULL;
            }
        }
        converted.data = data;
    }
    return crate_ok(reader) ? arena_copy(reader->memory, &converted, sizeof converted) : NULL;
}

/* A program that does not know a field or a type keeps what the text said. */
static const usd_value *parse_kept_text(crate_reader *reader, crate_handle handle,
                                        const char *type_name) {
    const char *file = reader->place.file;
    const char *source = value_text(crate_value(reader, handle));
    const usd_value *value = NULL;
    if (!source || !crate_spend(reader, strlen(source) + 1, WALK_ASSET + strlen(file)) ||
        usda_read_value(reader->memory, file, type_name, source, &value) != HEDDLE_OK) {
        return NULL;
    }
    crate_count_assets(reader, value);
    return value;
}

const usd_value *crate_value_as(crate_reader *reader, crate_handle handle,
                                const declared_type *type) {
    if (handle_type(handle) == CRATE_UNREGISTERED) {
        return parse_kept_text(reader, crate_inner(reader, handle), type->name);
    }
    return convert(reader, crate_value(reader, handle), type);
}
