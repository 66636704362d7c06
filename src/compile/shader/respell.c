#include "compile/shader/respell.h"

#include <ctype.h>
#include <string.h>

#include "compile/fusion/tokens.h"

static const char integer_types[] = " char uchar short ushort int uint longlong ulonglong ";

/* Text, and what takes its place. `old` may span several tokens. */
typedef struct change {
    const char *old, *new;
} change;

/* Slang sets an operator between spaces, which tells a shift from the end of two templates. It
 * gives quads and rotations the mask of a whole wave, whose other lanes may never come. */
static const change phrases[] = {
    {"/ ", "/ as_in_hlsl() / "},
    {"% ", "% as_in_hlsl() % "},
    {"<< ", "<< as_in_hlsl() << "},
    {">> ", ">> as_in_hlsl() >> "},
    {"(0.0 / 0.0)", "(0.0 / 0.0)"}, /* NaN stays a constant */
    {"_waveShuffleMultiple(0xFFFFFFFF,", "_waveShuffleMultiple(own_quad(),"},
    {"__shfl_sync(0xFFFFFFFF,", "__shfl_sync(__activemask(),"},
    {"static const ", "static const HEDDLE_TABLE "},
    {"const char", "const char"}, /* of a string */
};

static change change_phrase(token here, char before) {
    bool is_operator = here.kind == TOKEN_SYMBOL && here.start[0] != '(';
    for (size_t index = 0; index < COUNT_OF(phrases) && (!is_operator || before == ' '); index++) {
        if (string_starts_with(here.start, phrases[index].old)) {
            return phrases[index];
        }
    }
    return (change){0};
}

/* "(123)" or "(-123)", as in a constant or the label of a case. */
static bool is_whole_number(const char *next) {
    size_t length = strspn(next + 1, "-0123456789");
    return next[1 + length] == ')';
}

static change change_type(arena *memory, token name, char before) {
    const char *old = string_copy_length(memory, name.start, name.length);
    const char *type = token_is(name, "char") ? "int8_t" : old; /* unsigned on some hosts */
    const char *next = name.start + name.length;
    if (next[0] == '(' && !is_whole_number(next)) {
        return (change){old, string_format(memory, "convert<%s>", type)};
    }
    if (before == '(' && next[0] == ')' && (isalpha((unsigned char)next[1]) || next[1] == '_')) {
        return (change){old, string_format(memory, "%s)(converted<%s>", type, type)};
    }
    return (change){old, type};
}

const char *shader_respell(arena *memory, const char *cuda) {
    text result = {.memory = memory};
    const char *copied = cuda;
    for (token here = token_after((token){.start = cuda}); here.kind != TOKEN_END;
         here = token_after(here)) {
        char before = here.start > cuda ? here.start[-1] : '\n';
        change found = token_is_among(here, integer_types) ? change_type(memory, here, before)
                                                           : change_phrase(here, before);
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
