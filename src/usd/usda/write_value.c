/* Values, array edits and splines. */
#include <inttypes.h>
#include <string.h>

#include "usd/usda/writer.h"
#include "usd/value_type.h"

/* How a value's components are written. */
typedef struct value_form {
    int bits;    /* of a real number */
    int columns; /* fewer than the components for a matrix */
} value_form;

static int bits_of(const value_type *type) {
    return type->kind == VALUE_HALF ? 16 : type->kind == VALUE_FLOAT ? 32 : 64;
}

static value_form form_of(const char *type_name, const usd_value *value) {
    const value_type *type = type_name ? declared_type_named(type_name).element : NULL;
    if (type && type->columns * type->rows == value->components) {
        return (value_form){bits_of(type), type->columns};
    }
    int columns = value->components == 16 ? 4 : value->components == 9 ? 3 : value->components;
    return (value_form){value->scalar == USD_SCALAR_FLOAT ? 32 : 64, columns};
}

void write_type(writer *out, const char *type_name) {
    declared_type type = declared_type_named(type_name);
    size_t length = strlen(type_name) - (type.is_array ? 2 : 0);
    const char *element = type.element ? type.element->name
                                       : string_copy_length(out->output->memory, type_name, length);
    writer_require_version(out, string_equal(element, "duration") ? 4 : 0);
    write_name(out, element, ":");
    write_text(out, type.is_array ? "[] " : " ");
}

static void write_component(writer *out, const usd_value *value, size_t index, int bits) {
    const char *const *strings = value->data;
    switch (value->scalar) {
    case USD_SCALAR_BOOL:
        write_text(out, usd_value_number(value, index) ? "true" : "false");
        break;
    case USD_SCALAR_INT:
        text_append(out->output, "%" PRId32, ((const int32_t *)value->data)[index]);
        break;
    case USD_SCALAR_INT64:
        text_append(out->output, "%" PRId64, ((const int64_t *)value->data)[index]);
        break;
    case USD_SCALAR_UINT64:
        text_append(out->output, "%" PRIu64, ((const uint64_t *)value->data)[index]);
        break;
    case USD_SCALAR_TEXT:
        write_quoted(out, strings[index]);
        break;
    case USD_SCALAR_ASSET:
        write_asset_path(out, strings[index],
                         value->keeps_spelling ? strings[value->count + index] : NULL);
        break;
    default:
        write_number(out, usd_value_number(value, index), bits);
    }
}

static void write_element(writer *out, const usd_value *value, size_t element, value_form form) {
    int rank = (value->components > 1) + (value->components > form.columns);
    text_append_bytes(out->output, "((", (size_t)rank);
    for (int index = 0; index < value->components; index++) {
        write_text(out, !index ? "" : index % form.columns ? ", " : "), (");
        write_component(out, value, element * (size_t)value->components + (size_t)index, form.bits);
    }
    text_append_bytes(out->output, "))", (size_t)rank);
}

static void write_step(writer *out, const array_edit *edit, const array_step *step,
                       value_form form) {
    bool is_sizing = step->operation >= ARRAY_MIN_SIZE;
    bool appends = step->operation == ARRAY_INSERT && step->at == ARRAY_END;
    write_text(out, appends ? "append" : array_operation_words[step->operation]);
    if (is_sizing) {
        text_append(out->output, " %" PRId64 "%s", step->at,
                    step->source == ARRAY_FROM_LITERAL ? " fill" : "");
    }
    if (step->source == ARRAY_FROM_LITERAL) {
        write_text(out, " ");
        write_element(out, &edit->literals, (size_t)step->from, form);
    } else if (step->source == ARRAY_FROM_ELEMENT) {
        text_append(out->output, " [%" PRId64 "]", step->from);
    }
    if (!is_sizing && !appends) {
        static const char *const prepositions[] = {
            [ARRAY_WRITE] = " to", [ARRAY_INSERT] = " at", [ARRAY_ERASE] = ""};
        text_append(out->output, "%s [%" PRId64 "]", prepositions[step->operation], step->at);
    }
}

void write_value(writer *out, const char *type_name, const usd_value *value) {
    if (!value) {
        write_text(out, "None");
        return;
    }
    value_form form = form_of(type_name, value);
    const array_edit *edit = value_as_edit(value);
    writer_require_version(out, edit ? 2 : 0);
    write_text(out, edit ? "edit [" : value->is_array ? "[" : "");
    for (size_t index = 0; edit && index < edit->steps.count; index++) {
        write_text(out, index ? "; " : "");
        write_step(out, edit, &edit->steps.items[index], form);
    }
    for (size_t index = 0; index < value->count; index++) {
        write_text(out, index ? ", " : "");
        write_element(out, value, index, form);
    }
    write_text(out, value->is_array ? "]" : "");
}

static void write_extrapolation(writer *out, const char *side, const spline_extrapolation *rule) {
    if (rule->mode == SPLINE_EXTRAPOLATE_HELD) {
        return;
    }
    bool loops = rule->mode >= SPLINE_EXTRAPOLATE_REPEAT;
    write_line_break(out);
    text_append(out->output, "%s: %s%s", side, loops ? "loop " : "",
                extrapolation_words[rule->mode]);
    if (loops ? rule->has_loop_boundary : rule->mode == SPLINE_EXTRAPOLATE_SLOPED) {
        writer_require_version(out, loops ? 3 : 0);
        write_text(out, "(");
        write_number(out, loops ? rule->loop_boundary : rule->slope, 64);
        write_text(out, ")");
    }
    write_text(out, ",");
}

static void write_inner_loop(writer *out, const spline_inner_loop *loop) {
    if (loop->start || loop->end || loop->loops_before || loop->loops_after || loop->value_offset) {
        const double numbers[] = {loop->start, loop->end, loop->loops_before, loop->loops_after,
                                  loop->value_offset};
        write_line_break(out);
        for (size_t index = 0; index < COUNT_OF(numbers); index++) {
            write_text(out, index ? ", " : "loop: (");
            write_number(out, numbers[index], 64);
        }
        write_text(out, "),");
    }
}

static bool is_authored(const spline_tangent *tangent) {
    return tangent->width || tangent->slope || signbit(tangent->slope) || tangent->algorithm;
}

static void write_tangent(writer *out, const spline *curve, const spline_tangent *tangent,
                          int bits) {
    write_text(out, " (");
    if (!curve->is_hermite || tangent->width) {
        write_number(out, tangent->width, 64);
        write_text(out, ", ");
    }
    write_number(out, tangent->slope, bits);
    if (tangent->algorithm != SPLINE_TANGENT_AS_WRITTEN) {
        writer_require_version(out, 1);
        text_append(out->output, ", %s", tangent_words[tangent->algorithm]);
    }
    write_text(out, ")");
}

static void write_knot(writer *out, const spline *curve, const spline_knot *knot, int bits) {
    write_line_break(out);
    write_number(out, knot->time, 64);
    write_text(out, ": ");
    if (knot->is_dual) {
        write_number(out, knot->pre_value, bits);
        write_text(out, " & ");
    }
    write_number(out, knot->value, bits);
    if (is_authored(&knot->pre)) {
        write_text(out, "; pre");
        write_tangent(out, curve, &knot->pre, bits);
    }
    text_append(out->output, "; post %s", interpolation_words[knot->interpolation]);
    if (is_authored(&knot->post)) {
        write_tangent(out, curve, &knot->post, bits);
    }
    if (knot->custom_data) {
        write_text(out, "; ");
        write_dictionary(out, knot->custom_data);
    }
    write_text(out, ",");
}

void write_spline(writer *out, const char *type_name, const spline *curve) {
    write_open(out, "{");
    write_line_break(out);
    write_text(out, curve->is_hermite ? "hermite," : "bezier,");
    write_extrapolation(out, "pre", &curve->pre);
    write_extrapolation(out, "post", &curve->post);
    write_inner_loop(out, &curve->inner_loop);
    int bits = bits_of(value_type_find(type_name));
    for (size_t index = 0; index < curve->knots.count; index++) {
        write_knot(out, curve, &curve->knots.items[index], bits);
    }
    write_close(out, "}");
}
