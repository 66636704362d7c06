#include "compile/shader/respell.h"

#include <ctype.h>
#include <string.h>

#include "compile/fusion/tokens.h"

static const char integer_types[] = " char uchar short ushort int uint longlong ulonglong ";
static const char narrow_types[] =
    " char char2 char3 char4 uchar uchar2 uchar3 uchar4 short short2 "
    "short3 short4 ushort ushort2 ushort3 ushort4 ";

/* Text, and what takes its place. `old` may span several tokens, and is NULL for no change. */
typedef struct change {
    const char *old, *new;
} change;

static const change phrases[] = {
    {"(0.0 / 0.0)", "(0.0 / 0.0)"}, /* NaN stays a constant */
    /* Slang gives these the mask of a whole wave, whose other lanes may never come. */
    {"_waveShuffleMultiple(0xFFFFFFFF,", "_waveShuffleMultiple(own_quad(),"},
    {"__shfl_sync(0xFFFFFFFF,", "__shfl_sync(__activemask(),"},
    /* It writes bitfieldInsert as `(a)|(b)`, with no brackets around the whole. */
    {")|(((", ")->*bit_field()->*((("},
    {"static const ", "static const HEDDLE_TABLE "},
    {"const char", "const char"}, /* of a string */
};

typedef struct speller {
    arena *memory;
    bool has_narrow_types;
    token previous;
    bool follows_prefix;   /* such as the first sign in `- ~x` */
    bool is_in_expression; /* where a star cannot declare a pointer */
    bool is_indented;      /* as statements are, and the heads of functions are not */
    bool is_in_product;    /* the function that Slang writes for mul */
} speller;

static bool mentions_narrow_types(const char *cuda) {
    token next = token_after((token){.start = cuda});
    while (next.kind != TOKEN_END && !token_is_among(next, narrow_types)) {
        next = token_after(next);
    }
    return next.kind != TOKEN_END;
}

static bool follows_operand(const speller *state) {
    token previous = state->previous;
    return previous.kind == TOKEN_SYMBOL
               ? strchr(")]}", previous.start[0]) != NULL
               : previous.kind != TOKEN_LINE_END && !token_is_among(previous, " return case ");
}

/* Slang sets a binary operator between spaces, which tells a shift from the end of two templates.
 */
static change change_binary(const speller *state, token here) {
    static const char *const symbols[] = {"/ ", "% ", "<< ", ">> ", "+ ",
                                          "- ", "* ", "& ",  "| ",  "^ "};
    enum { UNDEFINED_AT_ANY_WIDTH = 4 };
    bool may_widen = state->has_narrow_types && state->is_in_expression;
    size_t count = may_widen ? COUNT_OF(symbols) : UNDEFINED_AT_ANY_WIDTH;
    for (size_t index = 0; here.start[-1] == ' ' && index < count; index++) {
        const char *symbol = symbols[index];
        if (string_starts_with(here.start, symbol)) {
            return (change){symbol,
                            string_format(state->memory, "%sas_in_hlsl() %s", symbol, symbol)};
        }
    }
    return (change){0};
}

static change change_prefix(const speller *state, token here) {
    if (!state->has_narrow_types || state->follows_prefix) {
        return (change){0};
    }
    if (string_starts_with(here.start, "- ")) {
        return (change){"- ", "negation()->*"};
    }
    return token_is(here, "~") ? (change){"~", "complement()->*"} : (change){0};
}

/* "(123)" or "(-123)", as in a constant or the label of a case. */
static bool is_whole_number(const char *next) {
    return next[1 + strspn(next + 1, "-0123456789")] == ')';
}

static change change_type(const speller *state, token name) {
    const char *old = string_copy_length(state->memory, name.start, name.length);
    const char *type = token_is(name, "char") ? "int8_t" : old; /* unsigned on some hosts */
    const char *next = name.start + name.length;
    if (next[0] == '(' && !is_whole_number(next)) {
        return (change){old, string_format(state->memory, "convert<%s>", type)};
    }
    if (token_is(state->previous, "(") && next[0] == ')' &&
        (isalpha((unsigned char)next[1]) || next[1] == '_')) {
        return (change){old, string_format(state->memory, "%s)(converted<%s>", type, type)};
    }
    return (change){old, type};
}

static change find_change(const speller *state, token here) {
    for (size_t index = 0; index < COUNT_OF(phrases); index++) {
        if (string_starts_with(here.start, phrases[index].old)) {
            return phrases[index];
        }
    }
    if (state->is_in_product && token_is(here, "for")) {
        return (change){"for", "HEDDLE_UNROLLED for"};
    }
    if (here.kind == TOKEN_SYMBOL) {
        return follows_operand(state) ? change_binary(state, here) : change_prefix(state, here);
    }
    return token_is_among(here, integer_types) ? change_type(state, here) : (change){0};
}

static void advance(speller *state, token here) {
    if (here.kind == TOKEN_LINE_END) {
        state->is_indented = here.start[1] == ' ';
    }
    if (here.kind == TOKEN_LINE_END || token_is(here, ";")) {
        state->is_in_expression = false;
    } else if (state->is_indented && token_is_among(here, " = ( [ return ")) {
        state->is_in_expression = true;
    }
    if (!state->is_indented && here.kind == TOKEN_NAME && here.start[here.length] == '(') {
        state->is_in_product = token_is_among(here, " mul_* ");
    }
    state->follows_prefix = !follows_operand(state) && token_is_among(here, " - ~ ! ");
    state->previous = here;
}

const char *shader_respell(arena *memory, const char *cuda) {
    speller state = {.memory = memory,
                     .has_narrow_types = mentions_narrow_types(cuda),
                     .previous = {TOKEN_LINE_END, cuda, 0}};
    text result = {.memory = memory};
    const char *copied = cuda;
    for (token here = token_after(state.previous); here.kind != TOKEN_END;
         here = token_after(here)) {
        change found = find_change(&state, here);
        advance(&state, here);
        if (found.old) {
            text_append_bytes(&result, copied, (size_t)(here.start - copied));
            text_append(&result, "%s", found.new);
            here.length = strlen(found.old);
            copied = here.start + here.length;
        }
    }
    text_append(&result, "%s", copied);
    return result.data;
}
