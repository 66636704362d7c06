#include "literal.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NESTING_LIMIT = 3 }; /* an array of matrices */

typedef struct word_list {
    char **items;
    size_t count;
    size_t row_length; /* of the innermost brackets, where there are several pairs; else 0 */
    size_t depth;      /* of the deepest brackets */
    bool is_quoted;    /* some word was */
} word_list;

/* Every type of number that a literal is stored in has this size. */
typedef union number {
    int64_t whole;
    uint64_t natural;
    double real;
} number;

static bool refuse(const assignment *setting, const char *type, const char *cure) {
    return FAIL("--set %s: '%s' is not a value%s%s; %s", setting->name, setting->value,
                type ? " of type " : "", type ? type : "", cure);
}

/* ---- Words ---- */

/* The mark that ends a string, an asset path or a prim's path that starts with `opening`. */
static char closing_quote(char opening) {
    return opening == '<' ? '>' : opening && strchr("\"'@", opening) ? opening : '\0';
}

/* Copies the word at `*cursor` to `*copy`, and moves both past it. */
static bool take_word(const char **cursor, char **copy, word_list *words) {
    char quote[] = {closing_quote(**cursor), '\0'};
    const char *start = *cursor + strlen(quote);
    size_t length = strcspn(start, *quote ? quote : ",()[] \t\r\n");
    if (*quote && !start[length]) {
        return false;
    }
    words->is_quoted = words->is_quoted || *quote;
    words->items[words->count++] = memcpy(*copy, start, length);
    *copy += length + 1;
    *cursor = start + length + strlen(quote);
    return true;
}

/* Fails on brackets that do not pair, a missing word, or rows of different lengths. */
static bool split(const char *cursor, char *copy, word_list *words) {
    char closing[NESTING_LIMIT];
    size_t depth = 0, rows = 0, row_start = SIZE_MAX;
    for (bool follows_item = false; *cursor;) {
        char letter = *cursor;
        if (letter == '(' || letter == '[') {
            if (depth == NESTING_LIMIT) {
                return false;
            }
            closing[depth++] = letter == '(' ? ')' : ']';
            words->depth = depth > words->depth ? depth : words->depth;
            row_start = words->count;
        } else if (letter == ')' || letter == ']') {
            bool ends_row = row_start != SIZE_MAX;
            if (!depth || closing[depth - 1] != letter ||
                (ends_row && rows && words->count - row_start != words->row_length)) {
                return false;
            }
            words->row_length = ends_row ? words->count - row_start : words->row_length;
            row_start = SIZE_MAX;
            rows += ends_row;
            depth--;
        } else if (letter == ',' && !follows_item) {
            return false;
        } else if (letter != ',' && !isspace((unsigned char)letter)) {
            if (!take_word(&cursor, &copy, words)) {
                return false;
            }
            follows_item = true;
            continue;
        }
        follows_item = isspace((unsigned char)letter) ? follows_item : strchr(")]", letter) != NULL;
        cursor++;
    }
    bool is_regular = rows == 0 || rows * words->row_length == words->count;
    words->row_length = rows > 1 || words->depth > 1 ? words->row_length : 0;
    return depth == 0 && is_regular;
}

/* One string is taken whole, commas and all. Quotes around it are dropped. */
static void take_whole(const char *text, char *copy, word_list *words) {
    size_t length = strlen(text);
    bool is_quoted = length > 1 && text[length - 1] == closing_quote(text[0]);
    words->items[0] = memcpy(copy, text + is_quoted, length - 2 * is_quoted);
    copy[length - 2 * is_quoted] = '\0';
    *words = (word_list){.items = words->items, .count = 1};
}

/* ---- Numbers ---- */

static bool read_number(const char *word, heddle_scalar scalar, number *result) {
    char *end = NULL;
    errno = 0;
    if (scalar == HEDDLE_SCALAR_INT64) {
        if (strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0) {
            result->whole = strcasecmp(word, "true") == 0;
            return true;
        }
        result->whole = strtoll(word, &end, 10);
    } else if (scalar == HEDDLE_SCALAR_UINT64) {
        result->natural = strtoull(word, &end, 10);
        errno = word[0] == '-' ? ERANGE : errno;
    } else {
        result->real = strtod(word, &end);
        errno = isinf(result->real) ? errno : 0; /* a tiny number may round to zero */
    }
    return errno == 0 && end != word && !*end;
}

/* Tries the exact types first, since a double cannot hold every 64-bit integer. */
static heddle_scalar read_numbers(const word_list *words, number *numbers) {
    static const heddle_scalar scalars[] = {HEDDLE_SCALAR_INT64, HEDDLE_SCALAR_UINT64,
                                            HEDDLE_SCALAR_DOUBLE};
    for (size_t kind = 0; kind < COUNT_OF(scalars) && !words->is_quoted; kind++) {
        size_t done = 0;
        while (done < words->count &&
               read_number(words->items[done], scalars[kind], numbers + done)) {
            done++;
        }
        if (done == words->count) {
            return scalars[kind];
        }
    }
    return HEDDLE_SCALAR_NONE;
}

/* ---- Types ---- */

static bool is_list_type(const char *type) {
    return strchr(type, '[') || strcmp(type, "rel") == 0;
}

static bool holds_text(const char *type) {
    return starts_with(type, "token") || starts_with(type, "string") ||
           starts_with(type, "asset") || starts_with(type, "rel");
}

/* The numbers in one row of an element, and in the whole of it. */
static size_t count_components(const char *type, size_t *columns) {
    const char *digit = strpbrk(type, "2346");
    *columns = starts_with(type, "quat") ? 4 : digit && *digit != '6' ? *digit - '0' : 1;
    bool is_square = starts_with(type, "matrix") || starts_with(type, "frame");
    return is_square ? *columns * *columns : *columns;
}

static bool give_shape(const word_list *words, const char *type, heddle_value *value) {
    size_t columns, components = count_components(type, &columns);
    value->is_array = is_list_type(type);
    value->components = components;
    value->count = words->count / components;
    return (value->is_array ? words->count % components == 0 : words->count == components) &&
           (!words->row_length || words->row_length == columns || words->row_length == components);
}

static void guess_shape(const word_list *words, const char *text, heddle_value *value) {
    value->is_array = words->row_length || text[strspn(text, " ")] == '[';
    value->components = words->row_length ? words->row_length : value->is_array ? 1 : words->count;
    value->count = value->is_array ? words->count / value->components : 1;
}

static bool refuse_shape(const assignment *setting, const char *type) {
    size_t columns, components = count_components(type, &columns);
    char cure[80];
    if (components == 1 && !strchr(type, '[')) {
        return refuse(setting, type,
                      starts_with(type, "bool") ? "give true or false" : "give one number");
    }
    snprintf(cure, sizeof cure, "give %zu number%s%s, with commas between", components,
             components == 1 ? "" : "s", strchr(type, '[') ? " for each element" : "");
    return refuse(setting, type, cure);
}

static bool interpret(const assignment *setting, const char *type, word_list *words,
                      literal *parsed) {
    heddle_value *value = &parsed->value;
    bool is_text = type && holds_text(type);
    bool is_list = is_text && is_list_type(type);
    bool is_split = split(setting->value, parsed->text, words);
    if (!is_text && is_split) {
        value->scalar = read_numbers(words, parsed->items);
    }
    if (type && !is_text) {
        return (value->scalar && give_shape(words, type, value)) || refuse_shape(setting, type);
    }
    if (value->scalar && words->count) {
        guess_shape(words, setting->value, value);
        return true;
    }
    if (is_list && !is_split) {
        return refuse(setting, type, "check its brackets, quotes and commas");
    }
    if (!is_list) {
        take_whole(setting->value, parsed->text, words);
    }
    memcpy(parsed->items, (const void *)words->items, words->count * sizeof *words->items);
    value->scalar = HEDDLE_SCALAR_TEXT;
    value->is_array = is_list;
    value->count = words->count;
    return true;
}

bool literal_parse(const assignment *setting, const char *type, literal *parsed) {
    /* At worst every letter is a word, which needs an end mark of its own. */
    size_t room = strlen(setting->value) + 1;
    word_list words = {.items = (char **)calloc(room, sizeof(char *))};
    *parsed = (literal){.items = calloc(room, sizeof(number)), .text = calloc(room, 2)};
    parsed->value = (heddle_value){.struct_size = sizeof(heddle_value), .data = parsed->items};
    bool is_parsed = words.items && parsed->items && parsed->text
                         ? interpret(setting, type, &words, parsed)
                         : FAIL("the host is out of memory; free some");
    free((void *)words.items);
    return is_parsed;
}

void literal_free(literal *parsed) {
    free(parsed->items);
    free(parsed->text);
}

void literal_put_real_part_first(literal *parsed) {
    number *numbers = parsed->items;
    for (size_t index = 0; index < parsed->value.count; index++, numbers += 4) {
        number real = numbers[3];
        memmove(numbers + 1, numbers, 3 * sizeof *numbers);
        numbers[0] = real;
    }
}
