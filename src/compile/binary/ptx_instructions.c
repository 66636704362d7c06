/* One instruction as a call of its namesake in prelude/host/ptx.hpp. */
#include <ctype.h>
#include <string.h>

#include "compile/binary/ptx_translate.h"
#include "compile/build.h"

static const char types[] = " pred b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64 ";
static const char modifiers[] = " rz rm rp rni rzi rmi rpi ftz sat shared zero clamp ";
/* What changes nothing here. An approximation may be as good as it likes. */
static const char defaults[] =
    " rn approx full wrap trap global const local param nc ca cg cs lu wb wt cta gpu sys relaxed ";

typedef struct instruction {
    text name, flags, types;
    size_t lanes;
    string_list results, operands; /* a result may be NULL, for "_" */
    bool has_list_result, has_list_operand;
} instruction;

static bool is_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = length ? strstr(list + 1, word) : NULL; at; at = strstr(at + 1, word)) {
        if (at[-1] == ' ' && at[length] == ' ') {
            return true;
        }
    }
    return false;
}

static bool is_implemented(arena *memory, const char *name) {
    const embedded_file *file = compile_embedded_files;
    while (!string_ends_with(file->name, "/ptx.hpp")) {
        file++;
    }
    return strstr(file->text, string_format(memory, "(ptx_%s,", name)) ||
           strstr(file->text, string_format(memory, " ptx_%s(", name));
}

/* False if it has no translation. */
static bool read_opcode(arena *memory, const char *opcode, instruction *parts) {
    bool takes_half = is_among(opcode, " cvt.f32.f16 cvt.rn.f16.f32 ");
    char *rest = NULL;
    const char *first = strtok_r(string_copy(memory, opcode), ".", &rest);
    if (!first || !islower((unsigned char)opcode[0])) {
        return false;
    }
    /* A reduction is an atomic whose result goes nowhere. */
    text_append(&parts->name, "%s", string_equal(first, "red") ? "atom" : first);
    text_append(&parts->flags, "0");
    text_append(&parts->types, "%s", "");
    for (const char *word; (word = strtok_r(NULL, ".", &rest));) {
        if (is_among(word, types) || (takes_half && string_equal(word, "f16"))) {
            text_append(&parts->types, ", ptx::%s", word);
        } else if (is_among(word, modifiers)) {
            text_append(&parts->flags, " | ptx::%s", word);
        } else if (is_among(word, " v2 v4 ")) {
            parts->lanes = (size_t)(word[1] - '0');
        } else if (!is_among(word, defaults)) {
            text_append(&parts->name, "_%s", word);
        }
    }
    const char *name = parts->name.data;
    bool saturates_integers = strstr(opcode, ".sat.s") && !string_equal(name, "cvt");
    return is_implemented(memory, name) && !saturates_integers &&
           (parts->lanes == 1 || is_among(name, " ld st tex_2d suld_b_2d sust_b_2d "));
}

/* A float is held as bits, so it must be as wide as the instruction takes it to be. */
static bool is_misfit_float(const ptx_token *token, const ptx_token *opcode) {
    int letter = token->text[0] == '0' ? tolower((unsigned char)token->text[1]) : 0;
    return (letter == 'f' && !string_ends_with(opcode->text, "32")) ||
           (letter == 'd' && !string_ends_with(opcode->text, "64"));
}

/* A value, or the sum of two. */
static heddle_status read_sum(translation *self, const ptx_token *opcode, const ptx_token **next,
                              const char **sum) {
    if (is_misfit_float(*next, opcode)) {
        return translation_refuse(self, *next);
    }
    TRY(translate_value(self, next, sum));
    if (token_is(*next, "+")) {
        const char *offset;
        ++*next;
        TRY(translate_value(self, next, &offset));
        *sum = string_format(self->memory, "%s + %s", *sum, offset);
    }
    return HEDDLE_OK;
}

/* Lists and addresses are flattened. The first operand is the result, unless it is an address. */
static heddle_status read_operands(translation *self, const ptx_token *opcode, const ptx_token *end,
                                   instruction *parts) {
    bool is_result = !token_is(opcode + 1, "[");
    bool is_in_list = false;
    for (const ptx_token *token = opcode + 1; token < end;) {
        const char *value = NULL;
        if (strchr("[]{},", token->text[0])) {
            is_in_list = token_is(token, "{") || (is_in_list && !token_is(token, "}"));
            *(is_result ? &parts->has_list_result : &parts->has_list_operand) |= is_in_list;
            is_result = is_result && (is_in_list || !token_is(token, ","));
            token++;
            continue;
        }
        if (is_result && token_is(token, "_")) {
            token++;
        } else {
            TRY(read_sum(self, opcode, &token, &value));
        }
        ARRAY_PUSH(self->memory, is_result ? &parts->results : &parts->operands, value);
    }
    return HEDDLE_OK;
}

static void append_call(text *code, const instruction *parts) {
    const char *name = parts->name.data;
    size_t lanes = parts->lanes;
    if (string_equal(name, "mov") && (parts->has_list_result || parts->has_list_operand)) {
        name = parts->has_list_result ? "unpack" : "pack";
        lanes = parts->has_list_result ? parts->results.count : parts->operands.count;
    }
    text_append(code, "{%sptx::ptx_%s<%s, %zu%s>(",
                parts->results.count ? "const auto heddle_got = " : "", name, parts->flags.data,
                lanes, parts->types.data);
    for (size_t index = 0; index < parts->operands.count; index++) {
        text_append(code, "%s%s", index ? ", " : "", parts->operands.items[index]);
    }
    text_append(code, ");");
    for (size_t index = 0; index < parts->results.count; index++) {
        if (parts->results.items[index]) {
            text_append(code,
                        parts->has_list_result ? " %s = heddle_got.at[%zu];" : " %s = heddle_got;",
                        parts->results.items[index], index);
        }
    }
    text_append(code, "}");
}

/* The statement for an instruction that computes nothing; or NULL. */
static const char *translate_control(translation *self, const ptx_token *opcode,
                                     const ptx_token *end) {
    const char *name = opcode->text;
    if (is_among(name, " bra bra.uni ")) {
        return string_format(self->memory, "goto %s;", translate_label(self, opcode[1].text));
    }
    if (is_among(name, " bar.sync barrier.sync barrier.sync.aligned ") && opcode + 2 == end) {
        return "__syncthreads();";
    }
    if (string_starts_with(name, "membar.")) {
        return "__threadfence();";
    }
    if (is_among(name, " ret exit ")) {
        return "return;";
    }
    return string_equal(name, "trap") ? "__trap();" : NULL;
}

heddle_status translate_instruction(translation *self, const ptx_token *opcode,
                                    const ptx_token *end) {
    const char *control = translate_control(self, opcode, end);
    if (control) {
        text_append(&self->body, "%s", control);
        return HEDDLE_OK;
    }
    arena *memory = self->memory;
    instruction parts = {.name = {memory}, .flags = {memory}, .types = {memory}, .lanes = 1};
    if (!read_opcode(memory, opcode->text, &parts)) {
        return translation_refuse(self, opcode);
    }
    TRY(read_operands(self, opcode, end, &parts));
    append_call(&self->body, &parts);
    return HEDDLE_OK;
}
