#include "usd/usda/parser.h"

enum { EXCERPT_LIMIT = 40 };

size_t parser_accept_any(parser *reader, const char *const *words, size_t count) {
    size_t index = 0;
    while (index < count && !(words[index][0] && parser_accept_word(reader, words[index]))) {
        index++;
    }
    return index;
}

list_operation parser_accept_operation(parser *reader) {
    for (list_operation operation = LIST_DELETE; operation < LIST_OPERATION_COUNT; operation++) {
        if (parser_accept_word(reader, list_operation_keyword(operation))) {
            return operation;
        }
    }
    return LIST_EXPLICIT;
}

const char *parser_take(parser *reader) {
    const char *taken = token_text(reader->memory, &reader->current);
    parser_advance(reader);
    return taken;
}

const char *parser_text_since(const parser *reader, const token *first) {
    return string_copy_length(reader->memory, first->start,
                              (size_t)(reader->consumed - first->start));
}

usd_place parser_place(const parser *reader) {
    return (usd_place){reader->file, reader->current.line};
}

heddle_status parser_expect(parser *reader, char symbol) {
    return parser_accept(reader, symbol) ? HEDDLE_OK : PARSER_EXPECTED(reader, "'%c'", symbol);
}

heddle_status parser_expect_text(parser *reader, token_kind kind, const char *what,
                                 const char **string) {
    if (reader->current.kind != kind) {
        return PARSER_EXPECTED(reader, "%s", what);
    }
    *string = parser_take(reader);
    return HEDDLE_OK;
}

heddle_status parser_end_statement(parser *reader, char close) {
    if (parser_accept(reader, ';') || reader->current.starts_line || parser_at(reader, close)) {
        return HEDDLE_OK;
    }
    return PARSER_EXPECTED(reader, "a line break, ';' or '%c'", close);
}

heddle_status parser_end_item(parser *reader, char close) {
    if (parser_accept(reader, ',') || parser_at(reader, close)) {
        return HEDDLE_OK;
    }
    return PARSER_EXPECTED(reader, "',' or '%c'", close);
}

heddle_status parser_enter(parser *reader, char open) {
    if (++reader->depth > NESTING_LIMIT) {
        return PARSER_FAIL(reader, &reader->current,
                           "brackets are nested beyond the limit of %d levels; nest them less",
                           NESTING_LIMIT);
    }
    return parser_expect(reader, open);
}

static bool is_utf8_continuation(char byte) {
    return ((unsigned char)byte & 0xC0U) == 0x80;
}

/* In characters, from 1. */
static int column_of(const parser *reader, const char *at) {
    int column = 1;
    for (; at > reader->source && at[-1] != '\n' && at[-1] != '\r'; at--) {
        column += !is_utf8_continuation(at[-1]);
    }
    return column;
}

void parser_error_set(const parser *reader, const token *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *problem = string_format_list(reader->memory, format, arguments);
    va_end(arguments);
    error_set("%s:%d:%d: %s", reader->file, at->line, column_of(reader, at->start), problem);
}

static const char *describe(arena *memory, const token *found) {
    if (found->kind == TOKEN_END) {
        return "the end of the file";
    }
    if (found->kind == TOKEN_UNCLOSED && *found->start == '/') {
        return "a comment that is never closed";
    }
    if ((unsigned char)*found->start < ' ') {
        return string_format(memory, "the control character 0x%02x", *found->start);
    }
    size_t whole = (size_t)(found->end - found->start);
    size_t length = strcspn(found->start, "\r\n");
    length = length < whole ? length : whole;
    length = length < EXCERPT_LIMIT ? length : EXCERPT_LIMIT;
    while (length && is_utf8_continuation(found->start[length])) {
        length--;
    }
    return string_format(memory, "'%.*s%s'%s", (int)length, found->start,
                         length < whole ? "..." : "",
                         found->kind == TOKEN_UNCLOSED ? ", which is never closed" : "");
}

void parser_expected_set(const parser *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *expected = string_format_list(reader->memory, format, arguments);
    va_end(arguments);
    parser_error_set(reader, &reader->current, "expected %s, found %s", expected,
                     describe(reader->memory, &reader->current));
}
