/* Transform ops, as UsdGeomXformable defines them. */
#include <math.h>
#include <string.h>

#include "usd/usd.h"

static const char order_name[] = "xformOpOrder";
static const char op_prefix[] = "xformOp:";
static const char reset_entry[] = "!resetXformStack!";

typedef enum op_family { OP_TRANSLATE, OP_SCALE, OP_ROTATE, OP_ORIENT, OP_MATRIX } op_family;

typedef struct op_type {
    const char *name;
    op_family family;
    int components;
    const char *axes; /* in the order they are applied */
} op_type;

static const op_type op_types[] = {
    {"translate", OP_TRANSLATE, 3, "XYZ"}, {"translateX", OP_TRANSLATE, 1, "X"},
    {"translateY", OP_TRANSLATE, 1, "Y"},  {"translateZ", OP_TRANSLATE, 1, "Z"},
    {"scale", OP_SCALE, 3, "XYZ"},         {"scaleX", OP_SCALE, 1, "X"},
    {"scaleY", OP_SCALE, 1, "Y"},          {"scaleZ", OP_SCALE, 1, "Z"},
    {"rotateX", OP_ROTATE, 1, "X"},        {"rotateY", OP_ROTATE, 1, "Y"},
    {"rotateZ", OP_ROTATE, 1, "Z"},        {"rotateXYZ", OP_ROTATE, 3, "XYZ"},
    {"rotateXZY", OP_ROTATE, 3, "XZY"},    {"rotateYXZ", OP_ROTATE, 3, "YXZ"},
    {"rotateYZX", OP_ROTATE, 3, "YZX"},    {"rotateZXY", OP_ROTATE, 3, "ZXY"},
    {"rotateZYX", OP_ROTATE, 3, "ZYX"},    {"orient", OP_ORIENT, 4, ""},
    {"transform", OP_MATRIX, 16, ""},
};

/* From a name such as "xformOp:translate:pivot". NULL if it is not an op's. */
static const op_type *find_op_type(const char *attribute) {
    if (!string_starts_with(attribute, op_prefix)) {
        return NULL;
    }
    const char *name = attribute + strlen(op_prefix);
    size_t length = strcspn(name, ":");
    for (size_t index = 0; index < COUNT_OF(op_types); index++) {
        if (strncmp(op_types[index].name, name, length) == 0 && !op_types[index].name[length]) {
            return &op_types[index];
        }
    }
    return NULL;
}

static matrix4 axis_step(op_family family, int axis, double amount) {
    matrix4 step = matrix4_identity();
    if (family == OP_TRANSLATE) {
        step.at[3][axis] = amount;
    } else if (family == OP_SCALE) {
        step.at[axis][axis] = amount;
    } else {
        int next = (axis + 1) % 3;
        int last = (axis + 2) % 3;
        double radians = amount * (M_PI / 180);
        step.at[next][next] = step.at[last][last] = cos(radians);
        step.at[next][last] = sin(radians);
        step.at[last][next] = -sin(radians);
    }
    return step;
}

/* As in OpenUSD, the real part alone gives the angle, and the rest only the axis. */
static matrix4 orientation(const double quaternion[4]) {
    const double *imaginary = quaternion + 1;
    double length = hypot(hypot(imaginary[0], imaginary[1]), imaginary[2]);
    matrix4 result = matrix4_identity();
    if (length <= 1e-10) {
        return result;
    }
    double angle = 2 * acos(fmax(-1, fmin(1, quaternion[0])));
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            result.at[row][column] =
                (1 - cos(angle)) * (imaginary[row] / length) * (imaginary[column] / length);
        }
        int next = (row + 1) % 3;
        int last = (row + 2) % 3;
        result.at[row][row] += cos(angle);
        result.at[row][next] += sin(angle) * imaginary[last] / length;
        result.at[row][last] -= sin(angle) * imaginary[next] / length;
    }
    return result;
}

static matrix4 op_matrix(const op_type *type, const double *numbers) {
    if (type->family == OP_ORIENT) {
        return orientation(numbers);
    }
    matrix4 result = matrix4_identity();
    if (type->family == OP_MATRIX) {
        memcpy(result.at, numbers, sizeof result.at);
    }
    for (const char *letter = type->axes; *letter; letter++) {
        int axis = *letter - 'X';
        matrix4 step = axis_step(type->family, axis, numbers[type->components == 1 ? 0 : axis]);
        result = matrix4_multiply(&result, &step);
    }
    return result;
}

static const char *attribute_of(const char *entry) {
    return string_starts_with(entry, INVERT_PREFIX) ? entry + strlen(INVERT_PREFIX) : entry;
}

static const usd_value *replacement(const usd_op_source *source, const char *name) {
    return source->replace ? source->replace(source->context, name) : NULL;
}

static heddle_status read_op(const usd_prim *prim, const char *name, int components,
                             const usd_op_source *source, double *numbers, bool *has_value) {
    arena memory = {0};
    const usd_property *attribute = usd_prim_property(prim, name);
    const usd_value *value = replacement(source, name);
    if (!value) {
        value = source->time ? usd_property_value_at(attribute, *source->time, &memory)
                             : usd_property_value(attribute);
    }
    *has_value = value != NULL;
    bool fits = !value || (usd_value_is_numeric(value) && !value->is_array &&
                           value->components == components);
    bool is_finite = true;
    for (int index = 0; value && fits && index < components; index++) {
        numbers[index] = usd_value_number(value, (size_t)index);
        is_finite = is_finite && isfinite(numbers[index]);
    }
    arena_free(&memory);
    if (!fits) {
        return USD_FAIL(prim, name, "%s is declared as %s; declare it with a type that holds %d %s",
                        name, usd_property_type(attribute), components,
                        components == 1 ? "number" : "numbers");
    }
    return is_finite ? HEDDLE_OK
                     : USD_FAIL(prim, name, "%s holds inf or nan; give it finite numbers", name);
}

/* `entry` is an element of xformOpOrder. An op with no attribute or no value does nothing. */
static heddle_status evaluate_op(const usd_prim *prim, const char *entry,
                                 const usd_op_source *source, matrix4 *result) {
    const char *name = attribute_of(entry);
    const op_type *type = find_op_type(name);
    if (!type) {
        return USD_FAIL(prim, order_name,
                        "xformOpOrder lists \"%s\", which is not a transform op; use a name such "
                        "as xformOp:translate, xformOp:rotateXYZ or xformOp:scale",
                        entry);
    }
    *result = matrix4_identity();
    double numbers[16] = {0};
    bool has_value;
    TRY(read_op(prim, name, type->components, source, numbers, &has_value));
    if (!has_value) {
        return HEDDLE_OK;
    }
    matrix4 forward = op_matrix(type, numbers);
    if (name == entry) {
        *result = forward;
    } else if (!matrix4_invert(&forward, result)) {
        return USD_FAIL(prim, name, "xformOpOrder inverts %s, which is singular; change its value",
                        name);
    }
    return HEDDLE_OK;
}

static bool are_inverses(const char *first, const char *second) {
    return !string_equal(first, second) && string_equal(attribute_of(first), attribute_of(second));
}

/* The order is uniform, so its samples do not count. NULL if there is none. */
static const usd_value *order_of(const usd_prim *prim) {
    return usd_property_value_at(usd_prim_property(prim, order_name), USD_DEFAULT_TIME, NULL);
}

static bool is_token_array(const usd_value *value) {
    return value->scalar == USD_SCALAR_TEXT && value->is_array;
}

heddle_status usd_local_transform_from(const usd_prim *prim, const usd_op_source *source,
                                       matrix4 *transform, bool *resets) {
    *transform = matrix4_identity();
    *resets = false;
    const usd_value *order = replacement(source, order_name);
    order = order ? order : order_of(prim);
    if (!order) {
        return HEDDLE_OK;
    }
    if (!is_token_array(order)) {
        return USD_FAIL(prim, order_name, "xformOpOrder is declared as %s; declare it as token[]",
                        usd_property_type(usd_prim_property(prim, order_name)));
    }
    /* The last op is applied first. */
    const char *const *entries = order->data;
    for (size_t index = order->count; index-- && !*resets;) {
        if (string_equal(entries[index], reset_entry)) {
            *resets = true;
        } else if (index && are_inverses(entries[index], entries[index - 1])) {
            index--;
        } else {
            matrix4 step;
            TRY(evaluate_op(prim, entries[index], source, &step));
            *transform = matrix4_multiply(transform, &step);
        }
    }
    return HEDDLE_OK;
}

heddle_status usd_local_transform(const usd_prim *prim, matrix4 *transform, bool *resets) {
    return usd_local_transform_from(prim, &(usd_op_source){0}, transform, resets);
}

heddle_status usd_local_transform_at(const usd_prim *prim, double time, matrix4 *transform,
                                     bool *resets) {
    return usd_local_transform_from(prim, &(usd_op_source){.time = &time}, transform, resets);
}

bool usd_transform_is_animated(const usd_prim *prim) {
    const usd_value *order = order_of(prim);
    if (!order || !is_token_array(order)) {
        return false;
    }
    const char *const *entries = order->data;
    for (size_t index = order->count; index && !string_equal(entries[index - 1], reset_entry);
         index--) {
        if (usd_property_is_animated(usd_prim_property(prim, attribute_of(entries[index - 1])))) {
            return true;
        }
    }
    return false;
}

heddle_status usd_world_transform(const usd_prim *prim, double time, matrix4 *transform) {
    *transform = matrix4_identity();
    for (bool resets = false; prim && !resets; prim = usd_prim_parent(prim)) {
        if (usd_type_is_a(usd_prim_type(prim), "Xformable")) {
            matrix4 local;
            TRY(usd_local_transform_at(prim, time, &local, &resets));
            *transform = matrix4_multiply(transform, &local);
        }
    }
    return HEDDLE_OK;
}
