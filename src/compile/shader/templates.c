#include "compile/shader/templates.h"

#include <string.h>

#define STAND_IN "void %.*s(HeddleTemplate);"

typedef struct function_template {
    const token *first; /* of `template<typename T, ...> result name(...) {...}` */
    const token *result, *name, *last;
} function_template;

/* Takes only parameters of types, and a body with no directive, which fits on one line. */
static bool read_template(const token *first, function_template *found) {
    if (!token_is(*first, "template") || !token_is(first[1], "<")) {
        return false;
    }
    const token *next = first + 1;
    do {
        /* `class` has been respelled. */
        if (!token_is_among(next[1], " typename struct ") || next[2].kind != TOKEN_NAME) {
            return false;
        }
        next += 3;
    } while (token_is(*next, ","));
    *found = (function_template){.first = first, .result = next + 1};
    if (!token_is(*next, ">")) {
        return false;
    }
    while (next->kind != TOKEN_END && !token_is_among(*next, " ( { ; ")) {
        next++;
    }
    const token *closer = token_is(*next, "(") ? excerpt_partner(next) : next;
    if (!token_is(*closer, ")") || !token_is(closer[1], "{") || next[-1].kind != TOKEN_NAME) {
        return false;
    }
    found->name = next - 1;
    found->last = excerpt_partner(closer + 1);
    return found->last->kind != TOKEN_END &&
           !memchr(first->start, '#', (size_t)(found->last->start - first->start));
}

typedef struct template_call {
    const token *name;
    const token *opener; /* of the arguments */
    string_list named;   /* the types in angle brackets */
    string_list types;   /* the arguments' */
} template_call;

static bool is_same(token left, token right) {
    return left.length == right.length && !memcmp(left.start, right.start, left.length);
}

void templates_set_aside(mender *self) {
    arena *memory = self->files->memory;
    const shader_file *file = self->message->file;
    excerpt whole = excerpt_of_file(memory, file);
    for (const token *next = whole.tokens.items + 1; next->kind != TOKEN_END; next++) {
        function_template found;
        /* A call could fit an overload by conversion, where HLSL would choose the template. */
        if (read_template(next, &found) && excerpt_declarations(self->files, *found.name) == 1) {
            int length = (int)found.name->length;
            /* With a single candidate, Slang would not list the types. */
            const char *words = string_format(memory, STAND_IN "void %.*s(HeddleOtherTemplate);",
                                              length, found.name->start, length, found.name->start);
            edit_replace(self, file, next, found.last, words);
        }
    }
}

/* The type of the first argument that is declared `T name`, or the lanes' in `vector<T, 3> name`.
 */
static const char *deduce(arena *memory, const function_template *from, token parameter,
                          string_list types) {
    size_t index = 0;
    int angles = 0;
    const token *end = excerpt_partner(from->name + 1);
    for (const token *next = from->name + 2; next < end && index < types.count; next++) {
        const char *type = types.items[index];
        if (is_same(*next, parameter) && next[1].kind == TOKEN_NAME) {
            return string_copy_length(memory, type, strcspn(type, "["));
        }
        if (is_same(*next, parameter) && token_is(next[-1], "<") && strchr(type, '<')) {
            type = strchr(type, '<') + 1;
            return string_copy_length(memory, type, strcspn(type, ",>"));
        }
        next = excerpt_partner(next);
        angles += token_is(*next, "<") - token_is(*next, ">");
        index += !angles && token_is(*next, ",");
    }
    return NULL;
}

/* On one line, or NULL if a type is not known. */
static const char *copy(arena *memory, const function_template *from, const template_call *call,
                        const char *suffix) {
    text result = {.memory = memory};
    for (const token *next = from->result; next <= from->last; next++) {
        const char *word = string_copy_length(memory, next->start, next->length);
        for (const token *parameter = from->first + 3; parameter < from->result; parameter += 3) {
            if (is_same(*next, *parameter) && !token_is(next[-1], ".")) {
                size_t index = (size_t)(parameter - from->first) / 3 - 1;
                word = index < call->named.count ? call->named.items[index]
                                                 : deduce(memory, from, *parameter, call->types);
            }
        }
        if (!word) {
            return NULL;
        }
        bool is_apart = next[-1].start + next[-1].length != next->start;
        text_append(&result, "%s%s%s", is_apart ? " " : "", word, next == from->name ? suffix : "");
    }
    return result.data;
}

static void instantiate_from(mender *self, const shader_file *file, const template_call *call) {
    token name = *call->name;
    arena *memory = self->files->memory;
    const char *present = file->mended.data;
    const char *stand_in =
        strstr(present, string_format(memory, STAND_IN, (int)name.length, name.start));
    excerpt whole = excerpt_of_text(memory, stand_in ? file->contents.data : "");
    for (const token *next = whole.tokens.items + 1; next->kind != TOKEN_END; next++) {
        function_template found;
        if (!read_template(next, &found) || !is_same(*found.name, name)) {
            continue;
        }
        const char *plain = copy(memory, &found, call, "");
        if (!plain) {
            return;
        }
        const char *suffix = string_format(memory, "_%llx", (unsigned long long)hash_text(plain));
        if (!strstr(present, suffix)) {
            edit_add(self, (edit){.file = file,
                                  .place = stand_in,
                                  .words = copy(memory, &found, call, suffix)});
        }
        const char *end = name.start + name.length;
        edit_add(self, (edit){.file = self->message->file,
                              .place = end,
                              .erased = (size_t)(call->opener->start - end),
                              .words = suffix});
    }
}

void template_instantiate(mender *self, const token *name, string_list types) {
    const shader_files *files = self->files;
    template_call call = {.name = name, .opener = name + 1, .types = types};
    while (token_is_among(*call.opener, " < , ") && call.opener[1].kind == TOKEN_NAME) {
        const token *type = call.opener + 1;
        ARRAY_PUSH(files->memory, &call.named,
                   string_copy_length(files->memory, type->start, type->length));
        call.opener += 2;
    }
    call.opener += token_is(*call.opener, ">");
    if (!token_is(*call.opener, "(")) {
        return;
    }
    const shader_file *file;
    for (size_t index = 0; (file = shader_files_own(files, index)); index++) {
        if (file->mended.data) {
            instantiate_from(self, file, &call);
        }
    }
}
