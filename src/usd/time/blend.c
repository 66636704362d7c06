#include "usd/time/blend.h"

#include <string.h>

#include "usd/usda/number.h"
#include "usd/value_type.h"

typedef enum precision { PRECISION_HALF, PRECISION_FLOAT, PRECISION_DOUBLE } precision;

value_traits value_traits_of(const char *type_name) {
    const value_type *type = value_type_find_length(type_name, strcspn(type_name, "["));
    if (!type) {
        return (value_traits){0};
    }
    return (value_traits){.is_half = type->kind == VALUE_HALF,
                          .is_float = type->kind == VALUE_FLOAT,
                          .is_quaternion = string_starts_with(type->name, "quat"),
                          .is_time_code = string_equal(type->name, "timecode"),
                          .is_duration = string_equal(type->name, "duration")};
}

usd_value *value_like(arena *memory, const usd_value *model, void **data) {
    usd_value *value = arena_copy(memory, model, sizeof *model);
    value->keeps_spelling = false;
    value->data = *data = arena_allocate(memory, usd_value_bytes(model), 1);
    return value;
}

const usd_value *edit_with_literals(arena *memory, const array_edit *edit,
                                    const usd_value *literals) {
    array_edit *copy = arena_copy(memory, edit, sizeof *edit);
    copy->literals = *literals;
    return &copy->value;
}

static bool have_one_shape(const usd_value *left, const usd_value *right) {
    return !left->is_edit && !right->is_edit && left->scalar == right->scalar &&
           left->is_array == right->is_array && left->components == right->components &&
           left->count == right->count;
}

bool values_are_equal(const usd_value *left, const usd_value *right) {
    if (left == right || !left || !right || !have_one_shape(left, right)) {
        return left == right;
    }
    if (usd_value_is_numeric(left)) {
        return !left->count || memcmp(left->data, right->data, usd_value_bytes(left)) == 0;
    }
    const char *const *lefts = left->data;
    const char *const *rights = right->data;
    for (size_t index = 0; index < left->count; index++) {
        if (!string_equal(lefts[index], rights[index])) {
            return false;
        }
    }
    return true;
}

static double rounded(precision kind, double number) {
    return kind == PRECISION_DOUBLE  ? number
           : kind == PRECISION_FLOAT ? (float)number
                                     : number_round_to_half((float)number);
}

double traits_round(value_traits traits, double number) {
    return rounded(traits.is_half    ? PRECISION_HALF
                   : traits.is_float ? PRECISION_FLOAT
                                     : PRECISION_DOUBLE,
                   number);
}

const usd_value *value_from_number(arena *memory, value_traits traits, double number) {
    usd_value value = {.scalar = USD_SCALAR_DOUBLE, .components = 1, .count = 1, .data = &number};
    float single = (float)traits_round(traits, number);
    if (traits.is_half || traits.is_float) {
        value.scalar = USD_SCALAR_FLOAT;
        value.data = &single;
    }
    value.data = arena_copy(memory, value.data, usd_value_bytes(&value));
    return arena_copy(memory, &value, sizeof value);
}

/* A tuple is scaled and then added, so each product is rounded. */
static double sum_of_products(precision kind, const double weights[2], double first,
                              double second) {
    if (kind == PRECISION_HALF) {
        return rounded(kind, rounded(kind, (float)weights[0] * (float)first) +
                                 rounded(kind, (float)weights[1] * (float)second));
    }
    return rounded(kind, rounded(kind, weights[0] * first) + rounded(kind, weights[1] * second));
}

/* For the shorter arc between the quaternions that start at component `first`. */
static void spherical_weights(precision kind, const usd_value *earlier, const usd_value *later,
                              size_t first, double fraction, double weights[2]) {
    precision working = kind == PRECISION_HALF ? PRECISION_FLOAT : kind;
    double products[4];
    for (size_t part = 0; part < 4; part++) {
        products[part] = rounded(working, usd_value_number(earlier, first + part) *
                                              usd_value_number(later, first + part));
    }
    double imaginary = rounded(kind, rounded(working, products[1] + products[2]) + products[3]);
    double cosine = rounded(working, imaginary + products[0]);
    weights[0] = 1 - fraction;
    weights[1] = fraction;
    if (1 - fabs(cosine) > 1e-5) {
        double angle = rounded(kind, acos(fabs(cosine)));
        double sine = kind == PRECISION_DOUBLE ? sin(angle) : rounded(kind, sinf((float)angle));
        weights[0] = sin(weights[0] * angle) / sine;
        weights[1] = sin(weights[1] * angle) / sine;
    }
    weights[0] = rounded(kind, weights[0]);
    weights[1] = rounded(kind, cosine < 0 ? -weights[1] : weights[1]);
}

const usd_value *value_blend(arena *memory, value_traits traits, const usd_value *earlier,
                             const usd_value *later, double fraction) {
    if (fraction == 0 || !earlier || !later || !have_one_shape(earlier, later) ||
        (earlier->scalar != USD_SCALAR_FLOAT && earlier->scalar != USD_SCALAR_DOUBLE)) {
        return earlier;
    }
    precision kind = earlier->scalar == USD_SCALAR_DOUBLE ? PRECISION_DOUBLE
                     : traits.is_half                     ? PRECISION_HALF
                                                          : PRECISION_FLOAT;
    bool is_spherical = traits.is_quaternion && earlier->components == 4;
    void *data;
    const usd_value *result = value_like(memory, earlier, &data);
    double weights[2] = {1 - fraction, fraction};
    for (size_t index = 0; index < earlier->count * (size_t)earlier->components; index++) {
        if (is_spherical && index % 4 == 0) {
            spherical_weights(kind, earlier, later, index, fraction, weights);
        }
        double first = usd_value_number(earlier, index);
        double second = usd_value_number(later, index);
        double number = earlier->components == 1
                            ? rounded(kind, weights[0] * first + weights[1] * second)
                            : sum_of_products(kind, weights, first, second);
        if (kind == PRECISION_DOUBLE) {
            ((double *)data)[index] = number;
        } else {
            ((float *)data)[index] = (float)number;
        }
    }
    return result;
}

const usd_value *value_retime(arena *memory, value_traits traits, const usd_value *value,
                              time_mapping time) {
    if (!value || !(traits.is_time_code || traits.is_duration) ||
        value->scalar != USD_SCALAR_DOUBLE || time_mapping_is_unchanged(time)) {
        return value;
    }
    const array_edit *edit = value_as_edit(value);
    if (edit) {
        return edit_with_literals(memory, edit,
                                  value_retime(memory, traits, &edit->literals, time));
    }
    time.offset = traits.is_duration ? 0 : time.offset;
    void *data;
    const usd_value *result = value_like(memory, value, &data);
    for (size_t index = 0; index < value->count; index++) {
        ((double *)data)[index] = time_to_outer(time, usd_value_number(value, index));
    }
    return result;
}
