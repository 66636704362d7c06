#include "compile/shader/hlsl.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD_CHARACTERS DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static size_t string_length(const char *start) {
    size_t length = 1;
    while (start[length] && !strchr("\"\n", start[length])) {
        length += start[length] == '\\' && start[length + 1] ? 2 : 1;
    }
    return length + (start[length] == '"');
}

static size_t number_length(const char *start) {
    size_t length = strspn(start, WORD_CHARACTERS ".");
    bool has_signed_exponent = strchr("eE", start[length - 1]) && !strchr("xX", start[1]) &&
                               (start[length] == '-' || start[length] == '+');
    return has_signed_exponent ? length + 1 + strspn(start + length + 1, WORD_CHARACTERS) : length;
}

static bool starts_number(const char *start) {
    return is_digit(start[0]) || (start[0] == '.' && is_digit(start[1]));
}

/* Of a comment, a string, a number, a word, or else one character. */
static size_t token_length(const char *start) {
    if (string_starts_with(start, "//")) {
        return strcspn(start, "\n");
    }
    if (string_starts_with(start, "/*")) {
        const char *end = strstr(start + 2, "*/");
        return end ? (size_t)(end - start) + 2 : strlen(start);
    }
    if (*start == '"') {
        return string_length(start);
    }
    size_t length = starts_number(start) ? number_length(start) : strspn(start, WORD_CHARACTERS);
    return length ? length : 1;
}

/* The length of what `pattern` matches, or 0. Its tokens have a blank between them, and "*" is any
 * word. It does not match across lines. */
static size_t match(const char *start, const char *pattern) {
    const char *next = start;
    while (*pattern) {
        size_t wanted = strcspn(pattern, " ");
        next += next == start ? 0 : strspn(next, " \t");
        size_t length = *next ? token_length(next) : 0;
        bool is_same = *pattern == '*' ? length && strspn(next, WORD_CHARACTERS) == length
                                       : length == wanted && !strncmp(next, pattern, wanted);
        if (!is_same) {
            return 0;
        }
        next += length;
        pattern += wanted + (pattern[wanted] == ' ');
    }
    return (size_t)(next - start);
}

/* Whether the text so far ends in a minus sign that has no left operand. */
static bool ends_in_negation(const text *output) {
    size_t length = output->length;
    bool has_sign = false;
    for (; length && (strchr(" \t\n", output->data[length - 1]) ||
                      (!has_sign && output->data[length - 1] == '-'));
         length--) {
        has_sign = has_sign || output->data[length - 1] == '-';
    }
    return has_sign && !(length && strchr(WORD_CHARACTERS ")]", output->data[length - 1]));
}

/* Slang gives 2654435761 and the like 64 bits, so a hash that multiplies by it would not wrap. */
static bool needs_unsigned_suffix(const text *output, const char *start, size_t length) {
    enum { DECIMAL = 10 };
    bool is_decimal = *start != '0' && strspn(start, DIGITS) == length;
    unsigned long long value = is_decimal ? strtoull(start, NULL, DECIMAL) : 0;
    return value > INT32_MAX && value <= UINT32_MAX && !ends_in_negation(output);
}

/* As in `float area() const {`. */
static size_t const_method_length(const char *source) {
    size_t length = *source == ')' ? match(source, ") const") : 0;
    const char *next = source + length + strspn(source + length, " \t\n");
    return length && (*next == '{' || *next == ';') ? length : 0;
}

/* Appends what stands for the start of `source`, and gives the length of that start. */
static size_t respell_start(text *output, const char *source) {
    static const struct {
        const char *pattern, *replacement;
    } rules[] = {
        {"# pragma pack_matrix ( row_major )", "#include \"<heddle>/heddle_row_major.hlsli\""},
        {"# pragma pack_matrix ( column_major )",
         "#include \"<heddle>/heddle_column_major.hlsli\""},
        {"unsigned int", "uint"},
        {"unsigned int2", "uint2"},
        {"unsigned int3", "uint3"},
        {"unsigned int4", "uint4"},
        {"unsigned", "uint"},
        {"enum class", "enum class"},
        {"class", "struct"},
        {"tbuffer", "cbuffer"}};
    for (size_t index = 0; index < COUNT_OF(rules); index++) {
        size_t length =
            *source == rules[index].pattern[0] ? match(source, rules[index].pattern) : 0;
        if (length) {
            text_append(output, "%-*s", (int)length, rules[index].replacement);
            return length;
        }
    }
    if (*source == 'u' && match(source, "using * =")) {
        text_append(output, "typealias");
        return strlen("using");
    }
    size_t length = const_method_length(source);
    if (length) {
        text_append(output, "%-*s", (int)length, ")");
        return length;
    }
    length = token_length(source);
    bool is_unsigned = needs_unsigned_suffix(output, source, length);
    text_append_bytes(output, source, length);
    if (is_unsigned) {
        text_append(output, "u");
    }
    /* 0.1h is a half, which has 32 bits. */
    if (starts_number(source) && strchr("hH", source[length - 1])) {
        output->data[output->length - 1] = 'f';
    }
    return length;
}

const char *hlsl_respell(arena *memory, const char *source) {
    text output = {.memory = memory};
    while (*source) {
        source += respell_start(&output, source);
    }
    return output.data ? output.data : "";
}

bool hlsl_is_in_initialiser(const char *source, long line, long column) {
    const char *place = source;
    for (; line > 1 && strchr(place, '\n'); line--) {
        place = strchr(place, '\n') + 1;
    }
    place += strnlen(place, column > 1 ? (size_t)column - 1 : 0);
    int depth = 0;
    bool is_before_brace = false;
    while (place > source && depth >= 0 && place[-1] != ';') {
        place--;
        if (*place == '=' && is_before_brace) {
            return true;
        }
        depth += (*place == ')' || *place == ']') - (*place == '(' || *place == '[');
        is_before_brace = *place == '{' || (is_before_brace && strchr(" \t\n", *place));
    }
    return false;
}
