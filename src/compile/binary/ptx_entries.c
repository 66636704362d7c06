/* The kernels of a PTX file, and how one of them uses its parameters. */
#include <stdlib.h>
#include <string.h>

#include "compile/binary/file.h"
#include "compile/binary/ptx_tokens.h"

typedef struct entry_scan {
    arena *scratch;
    binary_parameter_list parameters;
    string_map by_name; /* parameters, by their own names and the registers that hold them */
} entry_scan;

/* Such as ".param .align 16 .b8 name[16]", up to `end`. Its size is 0 if it is no plain data. */
static binary_parameter read_parameter(const ptx_token *token, const ptx_token *end) {
    binary_parameter parameter = {.name = ""};
    for (; token < end; token++) {
        const char *word = token->text;
        if (word[0] == '.' && word[1] && strchr("busf", word[1]) && word[2] >= '1' &&
            word[2] <= '9') {
            parameter.bytes = strtoul(word + 2, NULL, 10) / 8;
            parameter.kind = word[1] == 'f'   ? PARAMETER_FLOAT
                             : word[1] == 'b' ? PARAMETER_BITS
                                              : PARAMETER_INTEGER;
        } else if (string_starts_with(word, ".ptr")) {
            parameter.is_pointer = true;
        } else if (token_is(token, "[")) {
            parameter.bytes *= strtoul(token[1].text, NULL, 0);
            parameter.kind = PARAMETER_BITS;
            parameter.is_array = true;
            break;
        }
        parameter.name = word;
    }
    return parameter;
}

/* Gives the token after the list. */
static const ptx_token *read_parameters(entry_scan *scan, const ptx_token *token) {
    while (token_is(token, scan->parameters.count ? "," : "(") && !token_is(token + 1, ")")) {
        const ptx_token *end = token_find(token + 1, ",)");
        ARRAY_PUSH(scan->scratch, &scan->parameters, read_parameter(token + 1, end));
        token = end;
    }
    for (size_t index = 0; index < scan->parameters.count; index++) {
        if (scan->parameters.items[index].bytes == sizeof(uint64_t)) {
            string_map_put(scan->scratch, &scan->by_name, scan->parameters.items[index].name,
                           &scan->parameters.items[index]);
        }
    }
    return token;
}

/* Follows 64-bit parameters into the registers that they are loaded to, and no further. */
static void note_use(entry_scan *scan, const ptx_token *opcode, const ptx_token *end) {
    const char *name = opcode->text;
    const ptx_token *bracket = token_find(opcode, "[;");
    const ptx_token *source = bracket < end ? bracket + 1 : end - 1;
    binary_parameter *used = string_map_get(&scan->by_name, source->text);
    bool is_load = string_starts_with(name, "ld.param.") && string_ends_with(name, "64");
    if (used && string_starts_with(name, "tex.")) {
        bool gives_floats = strstr(name, ".v4.f") || strstr(name, ".v2.f");
        *(gives_floats ? &used->is_read_as_floats : &used->is_read_as_integers) = true;
    } else if (used && (string_starts_with(name, "suld.") || string_starts_with(name, "sust."))) {
        used->is_surface = true;
    } else if (used && string_starts_with(name, "cvta.to.global.")) {
        used->is_pointer = true;
    }
    if (opcode + 1 < end && (is_load || string_map_get(&scan->by_name, opcode[1].text))) {
        string_map_put(scan->scratch, &scan->by_name, opcode[1].text, is_load ? used : NULL);
    }
}

static void note_uses(entry_scan *scan, const ptx_token *body) {
    const ptx_token *end = token_closing(body);
    for (const ptx_token *token = body; token < end; token++) {
        if (token->text[0] >= 'a' && token->text[0] <= 'z' && strchr(token->text, '.')) {
            const ptx_token *opcode = token;
            token = token_find(token, ";");
            note_use(scan, opcode, token);
        }
    }
}

static void read_entry(arena *memory, arena *scratch, const ptx_token *name, binary_file *file) {
    binary_note(memory, &file->kernels, name->text);
    if (!token_is(name, file->function)) {
        return;
    }
    entry_scan scan = {.scratch = scratch};
    const ptx_token *body = token_find(read_parameters(&scan, name + 1), "{;");
    if (token_is(body, "{")) {
        note_uses(&scan, body);
        file->has_parameters = true;
        file->parameters.count = 0;
        for (size_t index = 0; index < scan.parameters.count; index++) {
            binary_parameter kept = scan.parameters.items[index];
            kept.name = string_copy(memory, kept.name);
            ARRAY_PUSH(memory, &file->parameters, kept);
        }
    }
}

static const char *examine(arena *memory, arena *scratch, const char *ptx, binary_file *file) {
    const ptx_token *token = ptx_tokenise(scratch, ptx);
    if (!token_is(token, ".version")) {
        return "it is not PTX, a cubin or a fatbin";
    }
    for (; !token_is_last(token); token++) {
        if (token_is(token, ".target") && string_starts_with(token[1].text, "sm_")) {
            binary_note(memory, &file->targets,
                        string_format(scratch, "compute_%s", token[1].text + strlen("sm_")));
        } else if (token_is(token, ".entry")) {
            if (token_is_last(token_find(token, "{;"))) {
                return "it is cut short";
            }
            read_entry(memory, scratch, token + 1, file);
        } else if (token_is(token, "{")) {
            token = token_closing(token);
            if (token_is_last(token)) {
                return "it is cut short";
            }
        }
    }
    file->is_legible = true;
    return NULL;
}

const char *ptx_entries_examine(arena *memory, const char *ptx, binary_file *file) {
    arena scratch = {0};
    const char *damage = examine(memory, &scratch, ptx, file);
    arena_free(&scratch);
    return damage;
}
