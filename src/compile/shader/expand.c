#include "compile/shader/expand.h"

#include <stdlib.h>

static const char *word(const mender *self, token given) {
    return string_copy_length(self->files->memory, given.start, given.length);
}

/* The first token in the body of this struct, or NULL. */
static const token *find_members(const mender *self, const char *name) {
    const shader_file *file;
    for (size_t index = 0; (file = shader_files_own(self->files, index)); index++) {
        excerpt whole = excerpt_of_file(self->files->memory, file);
        for (const token *next = whole.tokens.items + 1; next->kind != TOKEN_END; next++) {
            if (token_is(*next, "struct") && token_is(next[1], name) && token_is(next[2], "{")) {
                return next + 3;
            }
        }
    }
    return NULL;
}

/* `type name : semantic;` */
static bool is_input(const token *member) {
    return member[0].kind == TOKEN_NAME && member[1].kind == TOKEN_NAME &&
           token_is(member[2], ":") && member[3].kind == TOKEN_NAME && token_is(member[4], ";");
}

void expand_inputs(mender *self, const token *parameter) {
    enum { TOKENS_OF_INPUT = 5 };
    const char *name = word(self, *parameter);
    const char *type = word(self, parameter[-1]);
    const token *member = parameter[-1].kind == TOKEN_NAME ? find_members(self, type) : NULL;
    const token *closer = excerpt_partner(excerpt_opener(parameter));
    if (!member || !is_input(member) || !token_is(*closer, ")") || !token_is(closer[1], "{")) {
        return;
    }
    text inputs = {.memory = self->files->memory};
    text filling = {.memory = self->files->memory};
    text_append(&filling, "%s %s;", type, name);
    for (; is_input(member); member += TOKENS_OF_INPUT) {
        const char *field = word(self, member[1]);
        text_append(&inputs, "%s%s heddle_%s_%s : %s", inputs.length ? ", " : "",
                    word(self, member[0]), name, field, word(self, member[3]));
        text_append(&filling, "%s.%s = heddle_%s_%s;", name, field, name, field);
    }
    if (token_is(*member, "}")) {
        edit_replace(self, self->message->file, parameter - 1, parameter, inputs.data);
        edit_insert(self, closer[1].start + 1, filling.data);
    }
}

/* As structured_buffer_compat.hlsli defines it. */
static void expand_buffer_macro(mender *self, const shader_file *file, const token *name) {
    bool is_store = token_is(*name, "CRESSIM_SB_STORE");
    const token *comma = excerpt_end(name + 2);
    const token *index_end = token_is(*comma, ",") ? excerpt_end(comma + 1) : comma;
    const token *closer = excerpt_partner(name + 1);
    if (index_end == comma || closer->kind == TOKEN_END || is_store == (index_end == closer)) {
        return;
    }
    edit_replace(self, file, name, name + 1, is_store ? "(" : " ");
    edit_replace(self, file, comma, comma, "[");
    edit_replace(self, file, index_end, index_end, is_store ? "] =" : "]");
}

void expand_buffer_macros(mender *self) {
    static const char macros[] = " CRESSIM_SB_STORE CRESSIM_SB_LOAD CRESSIM_SB_REF ";
    const shader_file *file;
    for (size_t index = 0; (file = shader_files_own(self->files, index)); index++) {
        excerpt whole = excerpt_of_file(self->files->memory, file);
        for (const token *next = whole.tokens.items + 1; next->kind != TOKEN_END; next++) {
            if (token_is_among(*next, macros) && token_is(next[1], "(")) {
                expand_buffer_macro(self, file, next);
            }
        }
    }
}

static bool is_zero(const token *value) {
    while (token_is_among(*value, " ( . ")) {
        value++;
    }
    return token_is(*value, "false") ||
           (value->kind == TOKEN_LITERAL && strtod(value->start, NULL) == 0);
}

static bool starts_cast(const token *next) {
    return token_is(*next, "(") && (next[-1].kind != TOKEN_NAME || token_is(next[-1], "return")) &&
           next[1].kind == TOKEN_NAME && token_is(next[2], ")") &&
           (next[3].kind == TOKEN_NAME || next[3].kind == TOKEN_LITERAL ||
            token_is_among(next[3], " ( - ~ . "));
}

static bool has_one_member(const token *member) {
    return member[0].kind == TOKEN_NAME && member[1].kind == TOKEN_NAME &&
           token_is(member[2], ";") && token_is(member[3], "}");
}

static void guard_cast(mender *self, const shader_file *file, const token *value) {
    const token *end = value;
    while (end->kind != TOKEN_END && !token_is_among(*end, " , ; : ) ] } ")) {
        end = excerpt_partner(end);
        end += end->kind != TOKEN_END;
    }
    edit_add(self, (edit){.file = file, .place = value->start, .words = "heddle_not_a_number("});
    edit_add(self, (edit){.file = file, .place = end[-1].start + end[-1].length, .words = ")"});
}

void expand_struct_casts(mender *self) {
    string_map structs = {0}; /* from a name to its first member */
    arena *memory = self->files->memory;
    const shader_file *file;
    for (size_t index = 0; (file = shader_files_own(self->files, index)); index++) {
        excerpt whole = excerpt_of_file(memory, file);
        for (token *next = whole.tokens.items + 1; next->kind != TOKEN_END; next++) {
            if (token_is(*next, "struct") && next[1].kind == TOKEN_NAME && token_is(next[2], "{") &&
                !has_one_member(next + 3)) {
                string_map_put(memory, &structs, word(self, next[1]), next + 3);
            }
        }
    }
    for (size_t index = 0; (file = shader_files_own(self->files, index)); index++) {
        excerpt whole = excerpt_of_file(memory, file);
        for (const token *next = whole.tokens.items + 1; file->is_hlsl && next->kind != TOKEN_END;
             next++) {
            if (starts_cast(next) && string_map_get(&structs, word(self, next[1])) &&
                !is_zero(next + 3) && !token_is(next[3], "heddle_not_a_number")) {
                guard_cast(self, file, next + 3);
            }
        }
    }
}
