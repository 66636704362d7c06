/* An expression's text to its tree. */
#include <string.h>

#include "usd/expression/terms.h"
#include "usd/scene_path.h"
#include "usd/usda/lexer.h"
#include "usd/usda/number.h"

typedef struct cursor {
    arena *memory;
    const char *start, *at;
    const char *end; /* the closing backquote */
    int depth;
} cursor;

static heddle_status parse_term(cursor *input, term *result);

static heddle_status expected(const cursor *input, const char *what) {
    return FAIL(HEDDLE_ERROR_SCENE, "expected %s at character %td", what,
                input->at - input->start + 1);
}

static bool accept(cursor *input, char symbol) {
    bool found = *input->at == symbol;
    input->at += found;
    return found;
}

static void skip_spaces(cursor *input) {
    input->at += strspn(input->at, " ");
}

static const char *take_name(cursor *input) {
    const char *start = input->at;
    input->at = skip_identifier(start);
    return string_copy_length(input->memory, start, (size_t)(input->at - start));
}

static term *add_part(cursor *input, term *whole) {
    term *part = ARENA_NEW(input->memory, term, 1);
    ARRAY_PUSH(input->memory, &whole->parts, part);
    return part;
}

static bool at_variable(const cursor *input) {
    return input->at[0] == '$' && input->at[1] == '{';
}

static heddle_status parse_variable(cursor *input, term *result) {
    input->at += 2;
    result->kind = TERM_VARIABLE;
    result->name = take_name(input);
    if (!string_is_identifier(result->name)) {
        return expected(input, "a variable's name");
    }
    return accept(input, '}') ? HEDDLE_OK : expected(input, "'}'");
}

static heddle_status parse_string(cursor *input, term *result) {
    char quote = *input->at++;
    result->kind = TERM_STRING;
    while (!accept(input, quote)) {
        if (input->at == input->end) {
            return expected(input, "the closing quote");
        }
        if (at_variable(input)) {
            TRY(parse_variable(input, add_part(input, result)));
            continue;
        }
        const char *start = input->at;
        while (input->at < input->end && *input->at != quote && !at_variable(input)) {
            input->at += 1 + (*input->at == '\\' && input->at + 1 < input->end);
        }
        add_part(input, result)->constant = (datum){
            .kind = DATUM_STRING, .string = string_unescape(input->memory, start, input->at)};
    }
    return HEDDLE_OK;
}

static heddle_status parse_integer(cursor *input, term *result) {
    bool is_negative = accept(input, '-');
    const char *end = input->at + strspn(input->at, "0123456789");
    uint64_t magnitude;
    if (end == input->at || !number_to_magnitude(input->at, end, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + is_negative) {
        return expected(input, "an integer of up to 64 bits");
    }
    input->at = end;
    result->constant = (datum){.kind = DATUM_INTEGER,
                               .integer = (int64_t)(is_negative ? 0 - magnitude : magnitude)};
    return HEDDLE_OK;
}

/* What follows an opening bracket. */
static heddle_status parse_parts(cursor *input, char close, term *whole) {
    if (++input->depth > EXPRESSION_DEPTH_LIMIT) {
        return FAIL(HEDDLE_ERROR_SCENE, "brackets are nested beyond the limit of %d levels",
                    EXPRESSION_DEPTH_LIMIT);
    }
    for (skip_spaces(input); !accept(input, close); skip_spaces(input)) {
        if (whole->parts.count && !accept(input, ',')) {
            return expected(input, close == ')' ? "',' or ')'" : "',' or ']'");
        }
        skip_spaces(input);
        if (close == ']' && *input->at == '[') {
            return expected(input, "an item that is not a list");
        }
        TRY(parse_term(input, add_part(input, whole)));
    }
    input->depth--;
    return HEDDLE_OK;
}

static heddle_status parse_word(cursor *input, term *result) {
    static const char *const words[] = {"false", "true", "False", "True", "None", "none"};
    result->name = take_name(input);
    for (size_t index = 0; index < COUNT_OF(words); index++) {
        if (string_equal(result->name, words[index])) {
            result->constant = (datum){.kind = index < 4 ? DATUM_BOOL : DATUM_NONE,
                                       .integer = index == 1 || index == 3};
            return HEDDLE_OK;
        }
    }
    result->kind = TERM_CALL;
    result->called = function_find(result->name);
    if (!result->called) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "%s is not a function; quote a string, and write a variable as ${%s}",
                    result->name, result->name);
    }
    skip_spaces(input);
    TRY(accept(input, '(') ? parse_parts(input, ')', result) : expected(input, "'('"));
    size_t count = result->parts.count;
    if (count < result->called->fewest || count > result->called->most) {
        return FAIL(HEDDLE_ERROR_SCENE, "%s has too %s arguments", result->name,
                    count < result->called->fewest ? "few" : "many");
    }
    return HEDDLE_OK;
}

static heddle_status parse_term(cursor *input, term *result) {
    char first = *input->at;
    if (first == '"' || first == '\'') {
        return parse_string(input, result);
    }
    if (first == '-' || is_digit(first)) {
        return parse_integer(input, result);
    }
    if (accept(input, '[')) {
        result->kind = TERM_LIST;
        return parse_parts(input, ']', result);
    }
    if (at_variable(input)) {
        return parse_variable(input, result);
    }
    return is_name_start(first) ? parse_word(input, result) : expected(input, "a value");
}

bool expression_is(const char *string) {
    return string[0] == '`' && strlen(string) > 2 && string_ends_with(string, "`");
}

heddle_status term_parse(arena *memory, const char *expression, const term **result) {
    if (!expression_is(expression)) {
        return FAIL(HEDDLE_ERROR_SCENE, "an expression stands between two backquotes");
    }
    cursor input = {memory, expression, expression + 1, strrchr(expression, '`'), 0};
    term *root = ARENA_NEW(memory, term, 1);
    *result = root;
    TRY(parse_term(&input, root));
    return input.at == input.end ? HEDDLE_OK : expected(&input, "the closing backquote");
}
