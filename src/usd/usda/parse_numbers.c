/* The bulk of a large file: arrays of plain numbers, read without making tokens. */
#include "usd/usda/number.h"
#include "usd/usda/parser.h"

typedef union tuple {
    int32_t integers[4];
    float singles[4];
    double reals[4];
} tuple;

/* Each takes and returns the position, which is NULL once the text is not as expected. */

static const char *take_symbol(const char *at, char symbol) {
    if (!at || *at != symbol) {
        return NULL;
    }
    return at + 1 + (at[1] == ' ');
}

static const char *take_number(const char *at, value_kind kind, tuple *output, int index) {
    double number;
    at = at ? number_scan(at, &number) : NULL;
    if (!at || (kind == VALUE_INT && fabs(number) > INT32_MAX)) {
        return NULL;
    }
    if (kind == VALUE_FLOAT) {
        output->singles[index] = (float)number;
    } else if (kind == VALUE_INT) {
        output->integers[index] = (int32_t)number;
    } else {
        output->reals[index] = number;
    }
    return at;
}

static const char *take_element(const char *at, const value_type *type, tuple *output) {
    if (type->columns == 1) {
        return take_number(at, type->kind, output, 0);
    }
    for (int index = 0; index < type->columns; index++) {
        at = take_number(take_symbol(at, index ? ',' : '('), type->kind, output, index);
    }
    return take_symbol(at, ')');
}

void parse_plain_elements(parser *reader, const value_type *type) {
    if (type->rows > 1 ||
        (type->kind != VALUE_FLOAT && type->kind != VALUE_INT && type->kind != VALUE_DOUBLE)) {
        return;
    }
    size_t bytes = (size_t)type->columns * scalar_bytes(value_kind_scalar(type->kind));
    text *output = &reader->components;
    const char *at = reader->current.start;
    for (;;) {
        tuple element;
        const char *next = take_symbol(take_element(at, type, &element), ',');
        if (!next) {
            break;
        }
        if (output->length + sizeof element > output->capacity) {
            output->data = array_reserve(output->memory, output->data, &output->capacity,
                                         output->length + sizeof element, 1);
        }
        /* A copy of constant size is the faster, and the excess is overwritten. */
        memcpy(output->data + output->length, &element, sizeof element);
        output->length += bytes;
        at = next;
    }
    if (at != reader->current.start) {
        reader->current.end = at;
        parser_advance(reader);
    }
}
