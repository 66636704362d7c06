/* Splines, such as `{ bezier, post: linear, 0: 1; post curve (2, 0.5), 8: 3 & 4; pre (2, 0) }`. */
#include "usd/usda/number.h"
#include "usd/usda/parser.h"

/* A word and a colon. With no space after it, as in "pre:held", the lexer took them as part of a
 * longer name. */
static bool accept_label(parser *reader, const char *word) {
    token *current = &reader->current;
    size_t length = strlen(word);
    if (strncmp(current->start, word, length) == 0 && current->start[length] == ':') {
        current->end = current->start + length;
    }
    parser after = *reader;
    if (!parser_accept_word(&after, word) || !parser_accept(&after, ':')) {
        return false;
    }
    *reader = after;
    return true;
}

/* Rounded to `kind`. */
static heddle_status parse_finite(parser *reader, value_kind kind, double *number) {
    token start = reader->current;
    TRY(parse_number(reader, number));
    if (kind != VALUE_DOUBLE) {
        *number = kind == VALUE_HALF ? number_round_to_half((float)*number) : (float)*number;
    }
    return isfinite(*number) ? HEDDLE_OK
                             : PARSER_FAIL(reader, &start, "a spline needs a finite number here");
}

static heddle_status parse_extrapolation(parser *reader, spline_extrapolation *result) {
    bool loops = parser_accept_word(reader, "loop");
    size_t first = loops ? SPLINE_EXTRAPOLATE_REPEAT : 0;
    size_t end = loops ? COUNT_OF(extrapolation_words) : SPLINE_EXTRAPOLATE_REPEAT;
    size_t mode = first + parser_accept_any(reader, extrapolation_words + first, end - first);
    if (mode == end) {
        return PARSER_EXPECTED(reader, "%s",
                               loops ? "repeat, reset or oscillate"
                                     : "none, held, linear, sloped or loop");
    }
    *result = (spline_extrapolation){.mode = (spline_extrapolation_mode)mode,
                                     .has_loop_boundary = loops && parser_at(reader, '(')};
    if (mode != SPLINE_EXTRAPOLATE_SLOPED && !result->has_loop_boundary) {
        return HEDDLE_OK;
    }
    TRY(parser_expect(reader, '('));
    TRY(parse_number(reader, loops ? &result->loop_boundary : &result->slope));
    return parser_expect(reader, ')');
}

static heddle_status parse_inner_loop(parser *reader, spline_inner_loop *result) {
    token start = reader->current;
    double numbers[5];
    for (size_t index = 0; index < COUNT_OF(numbers); index++) {
        TRY(parser_expect(reader, index ? ',' : '('));
        TRY(parse_number(reader, &numbers[index]));
    }
    for (int index = 2; index < 4; index++) {
        if (numbers[index] != trunc(numbers[index]) || numbers[index] > INT32_MAX) {
            return PARSER_FAIL(reader, &start,
                               "the third and fourth numbers count loops; make them integers");
        }
    }
    *result = (spline_inner_loop){numbers[0], numbers[1], (int32_t)fmax(numbers[2], 0),
                                  (int32_t)fmax(numbers[3], 0), numbers[4]};
    return parser_expect(reader, ')');
}

/* "(width, slope, algorithm)", of which the slope alone is needed. */
static heddle_status parse_tangent(parser *reader, value_kind kind, spline_tangent *result) {
    TRY(parser_expect(reader, '('));
    parser ahead = *reader;
    parser_advance(&ahead);
    if (parser_accept(&ahead, ',') && ahead.current.kind == TOKEN_NUMBER) {
        token width = reader->current;
        TRY(parse_finite(reader, VALUE_DOUBLE, &result->width));
        if (result->width < 0) {
            return PARSER_FAIL(reader, &width, "a tangent's width cannot be negative");
        }
        parser_advance(reader);
    }
    TRY(parse_finite(reader, kind, &result->slope));
    result->algorithm = SPLINE_TANGENT_AS_WRITTEN;
    if (parser_accept(reader, ',')) {
        size_t found = parser_accept_any(reader, tangent_words, COUNT_OF(tangent_words));
        if (found == COUNT_OF(tangent_words)) {
            return PARSER_EXPECTED(reader, "custom or autoEase");
        }
        result->algorithm = (spline_tangent_algorithm)found;
    }
    return parser_expect(reader, ')');
}

static heddle_status parse_knot_part(parser *reader, value_kind kind, spline_knot *knot) {
    if (parser_at(reader, '{')) {
        return parse_custom_data(reader, &knot->custom_data);
    }
    if (parser_accept_word(reader, "pre")) {
        return parse_tangent(reader, kind, &knot->pre);
    }
    if (!parser_accept_word(reader, "post")) {
        return PARSER_EXPECTED(reader, "'pre', 'post', a dictionary, ',' or '}'");
    }
    size_t found = parser_accept_any(reader, interpolation_words, COUNT_OF(interpolation_words));
    if (found == COUNT_OF(interpolation_words)) {
        return PARSER_EXPECTED(reader, "none, held, linear or curve");
    }
    knot->interpolation = (spline_interpolation)found;
    return parser_at(reader, '(') ? parse_tangent(reader, kind, &knot->post) : HEDDLE_OK;
}

static heddle_status parse_knot(parser *reader, value_kind kind, spline *curve) {
    spline_knot knot = {.interpolation = SPLINE_INTERPOLATE_HELD};
    TRY(parse_finite(reader, VALUE_DOUBLE, &knot.time));
    TRY(parser_expect(reader, ':'));
    TRY(parse_finite(reader, kind, &knot.pre_value));
    knot.value = knot.pre_value;
    knot.is_dual = parser_accept(reader, '&');
    if (knot.is_dual) {
        TRY(parse_finite(reader, kind, &knot.value));
    }
    while (!parser_at(reader, ',') && !parser_at(reader, '}')) {
        if (!parser_accept(reader, ';')) {
            TRY(parse_knot_part(reader, kind, &knot));
        }
    }
    ARRAY_PUSH(reader->memory, &curve->knots, knot);
    return HEDDLE_OK;
}

static heddle_status parse_spline_item(parser *reader, value_kind kind, spline *curve) {
    if (parser_at_word(reader, "bezier") || parser_at_word(reader, "hermite")) {
        curve->is_hermite = parser_at_word(reader, "hermite");
        parser_advance(reader);
        return HEDDLE_OK;
    }
    if (accept_label(reader, "pre")) {
        return parse_extrapolation(reader, &curve->pre);
    }
    if (accept_label(reader, "post")) {
        return parse_extrapolation(reader, &curve->post);
    }
    if (accept_label(reader, "loop")) {
        return parse_inner_loop(reader, &curve->inner_loop);
    }
    if (reader->current.kind != TOKEN_NUMBER) {
        return PARSER_EXPECTED(reader, "a knot's time, bezier, hermite, pre:, post:, loop: or '}'");
    }
    return parse_knot(reader, kind, curve);
}

heddle_status parse_spline(parser *reader, const declared_type *type, const spline **result) {
    const value_type *element = type->element;
    if (!element || type->is_array || element->columns > 1 ||
        (element->kind != VALUE_HALF && element->kind != VALUE_FLOAT &&
         element->kind != VALUE_DOUBLE)) {
        return PARSER_FAIL(
            reader, &reader->current,
            "the type %s cannot have a spline; use half, float, double or timecode, or "
            "write time samples",
            type->name);
    }
    spline *curve = ARENA_NEW(reader->memory, spline, 1);
    curve->pre.mode = curve->post.mode = SPLINE_EXTRAPOLATE_HELD;
    TRY(parser_expect(reader, '{'));
    while (!parser_accept(reader, '}')) {
        TRY(parse_spline_item(reader, element->kind, curve));
        TRY(parser_end_item(reader, '}'));
    }
    spline_sort_knots(reader->memory, curve);
    *result = curve;
    return HEDDLE_OK;
}
