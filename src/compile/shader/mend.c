#include "compile/shader/mend.h"

#include <string.h>

#include "compile/shader/expand.h"
#include "compile/shader/templates.h"

static bool has_word(const token *first, const token *end, const char *words) {
    while (first < end && !token_is_among(*first, words)) {
        first++;
    }
    return first < end;
}

/* In HLSL any method may change its struct. */
static void mark_mutating(mender *self, const token *place) {
    const token *body = excerpt_opener(place);
    for (const token *outer = excerpt_opener(body); outer->kind != TOKEN_END;
         body = outer, outer = excerpt_opener(outer)) {
        if (token_is(*outer, "{") && has_word(excerpt_statement(outer), outer, " struct ")) {
            const token *head = excerpt_statement(body);
            if (token_is(*body, "{") && !has_word(head, body, " mutating static ")) {
                edit_insert(self, head->start, "[mutating] ");
            }
            return;
        }
    }
}

static void mark_static(mender *self, const token *place) {
    const token *head = excerpt_statement(place);
    /* What seems a statement may be the rest of `const float a[] = {1}, b = 2;`. */
    if (!token_is(*head, ",") && !has_word(head, place, " static uniform extern ")) {
        edit_insert(self, head->start, "static ");
    }
}

/* Slang computes a `static const` while it compiles, and a `static` when a thread starts. */
static void unmark_constant(mender *self, const token *place) {
    for (const token *word = excerpt_statement(place); word < place; word++) {
        if (token_is(*word, "const")) {
            edit_surround(self, word, word + 1, "/*", "*/");
        }
    }
}

/* A mismatch in a call of an intrinsic may be about an overload that HLSL would not choose. */
static bool is_own_function(const mender *self, token name) {
    return excerpt_declarations(self->files, name) > 0;
}

static bool is_assignment(const token *sign) {
    return token_is(*sign, "=") && sign->start[1] != '=' && !token_is_among(sign[-1], " = ! < > ");
}

/* The start of what is assigned, returned, an index or an argument, and holds `place`; or NULL. */
static const token *find_value(const mender *self, const token *place) {
    const token *before = place - 1;
    while (before->kind != TOKEN_END && !is_assignment(before) &&
           !token_is_among(*before, " ( [ { } , ; ? : return ")) {
        before = excerpt_partner(before);
        before -= before->kind != TOKEN_END;
    }
    if (token_is_among(*before, " ( , ")) {
        const token *opener = excerpt_opener(before + 1);
        return token_is(*opener, "(") && is_own_function(self, opener[-1]) ? before + 1 : NULL;
    }
    return token_is_among(*before, " = [ return ") ? before + 1 : NULL;
}

/* HLSL computes `count *= 0.5` in floats. Slang only warns, and multiplies by 0. And it will not
 * write to a buffer at an index that is a float. */
static void convert_float(mender *self, const token *place) {
    const char *words = self->message->words;
    const char *target = strstr(words, "' to '");
    const token *first = find_value(self, place);
    if (!first || !target || !strstr(target, "int") || strstr(words, "int") < target ||
        strstr(words, "bool")) {
        return;
    }
    if (token_is(first[-1], "=") && strchr("+-*/", *first[-2].start)) {
        edit_surround(self, first, excerpt_end(first), "heddle_real(", ")");
    } else if (token_is(first[-1], "[") && !strchr(words, '<')) {
        edit_surround(self, first, excerpt_end(first), "int(", ")");
    }
}

/* A name alone, which may be qualified, needs no context to be cast. */
static void cast_enumerator(mender *self, const token *place, const char *cast) {
    bool is_name = place->kind == TOKEN_NAME && !token_is(place[-1], ".") &&
                   !token_is_among(place[1], " ( [ . :: ");
    const token *first = is_name ? place : find_value(self, place);
    while (is_name && token_is(first[-1], "::") && first[-2].kind == TOKEN_NAME) {
        first -= 2;
    }
    if (first) {
        edit_surround(self, first, is_name ? place + 1 : excerpt_end(first), cast, ")");
    }
}

/* A vector gives its first component for a scalar, a matrix its corner for a smaller one, and an
 * enumerator its number. */
static void convert_value(mender *self, const token *place) {
    static const char scalars[] = " float double half int uint int64_t uint64_t bool ";
    const char *wanted = strstr(self->message->words, "of type '");
    const char *given = wanted ? strstr(wanted, "', got '") : NULL;
    if (!given) {
        return;
    }
    wanted += strlen("of type '");
    token type = {TOKEN_NAME, wanted, (size_t)(given - wanted)};
    given += strlen("', got '");
    const char *cast = string_format(self->files->memory, "%.*s(", (int)type.length, wanted);
    bool can_cast = strstr(self->message->lines, "explicit conversion") != NULL;
    const token *first = find_value(self, place);
    if (!token_is_among(type, scalars)) {
        if (first && can_cast && token_is_among(type, " matrix<* ") &&
            string_starts_with(given, "matrix<")) {
            edit_surround(self, first, excerpt_end(first), cast, ")");
        }
    } else if (first && string_starts_with(given, "vector<")) {
        edit_surround(self, first, excerpt_end(first), "(", ").x");
    } else if (string_starts_with(given, "SLANG_anonymous")) {
        cast_enumerator(self, place, "int(");
    } else if (can_cast && !strchr(given, '<')) {
        cast_enumerator(self, place, cast);
    }
}

enum { MOST_ARGUMENTS = 16 };

typedef struct call {
    const token *starts[MOST_ARGUMENTS + 1]; /* the last is after the closing bracket */
    int lanes[MOST_ARGUMENTS];               /* 1 for all but vectors */
    string_list types;
    int count;
} call;

/* The comma after this type, or NULL. */
static const char *find_next_type(const char *type) {
    for (int depth = 0; *type && (depth || *type != ','); type++) {
        depth += (*type == '<') - (*type == '>');
    }
    return string_starts_with(type, ", ") ? type : NULL;
}

/* The message ends with the arguments' types, as in "(vector<float,3>, int)". */
static bool read_call(arena *memory, const char *words, const token *opener, call *found) {
    const char *type = strstr(words, "arguments of type (");
    *found = (call){.starts = {opener + 1}};
    for (type = type ? strchr(type, '(') + 1 : NULL; type && found->count < MOST_ARGUMENTS;) {
        const token *end = excerpt_end(found->starts[found->count]);
        const char *size = string_starts_with(type, "vector<") ? strchr(type, ',') : NULL;
        found->lanes[found->count] = size ? size[1] - '0' : 1;
        found->starts[++found->count] = end + 1;
        const char *after = find_next_type(type);
        ARRAY_PUSH(
            memory, &found->types,
            string_copy_length(memory, type, after ? (size_t)(after - type) : strcspn(type, ")")));
        type = after;
        if (!type || !token_is(*end, ",")) {
            return !type && token_is(*end, ")");
        }
        type += strlen(", ");
    }
    return false;
}

static void shorten_arguments(mender *self, const call *given) {
    static const char *const swizzles[] = {"", "", ").xy", ").xyz"};
    int fewest = COUNT_OF(swizzles) - 1;
    bool is_mixed = false;
    for (int index = 0; index < given->count; index++) {
        if (given->lanes[index] > 1 && given->lanes[index] <= fewest) {
            fewest = given->lanes[index];
            is_mixed = true;
        }
    }
    for (int index = 0; is_mixed && index < given->count; index++) {
        if (given->lanes[index] > fewest) {
            edit_surround(self, given->starts[index], given->starts[index + 1] - 1, "(",
                          swizzles[fewest]);
        }
    }
}

/* HLSL fills a matrix from any run of vectors and scalars. */
static void fill_matrix(mender *self, const call *given, token name) {
    const char *size = name.start + name.length - strlen("RxC");
    int total = 0;
    for (int index = 0; index < given->count; index++) {
        total += given->lanes[index];
    }
    if (size[1] == 'x' && total == (size[0] - '0') * (size[2] - '0')) {
        /* (a, b, c) becomes (heddle_put(heddle_put(heddle_put(start, a), b), c).whole). */
        text before = {.memory = self->files->memory};
        for (int index = 0; index < given->count; index++) {
            text_append(&before, "heddle_put(");
            edit_insert(self, given->starts[index + 1][-1].start,
                        index + 1 < given->count ? ")" : ").whole");
        }
        text_append(&before, "heddle_fill<%c, %c>(), ", size[0], size[2]);
        edit_insert(self, given->starts[0][-1].start + 1, before.data);
    }
}

static void mend_call(mender *self, const token *opener) {
    static const char on_each_lane[] = " min max clamp lerp step smoothstep pow atan2 fmod mad "
                                       "ldexp dot distance reflect faceforward select ";
    static const char matrices[] = " float2x* float3x* float4x* half2x* half3x* half4x* ";
    call given;
    if (!token_is(*opener, "(") ||
        !read_call(self->files->memory, self->message->words, opener, &given)) {
        return;
    }
    if (is_own_function(self, opener[-1])) {
        template_instantiate(self, opener - 1, given.types);
    } else if (token_is_among(opener[-1], on_each_lane)) {
        shorten_arguments(self, &given);
    } else if (token_is_among(opener[-1], matrices)) {
        fill_matrix(self, &given, opener[-1]);
    }
}

static void mend_syntax(mender *self, const token *place) {
    if (has_word(excerpt_statement(place), place, " template ")) {
        templates_set_aside(self);
    }
}

static void mend_template_call(mender *self, const token *name) {
    template_instantiate(self, name, (string_list){0});
}

typedef void remedy(mender *self, const token *place);

static remedy *choose_remedy(const slang_message *message) {
    if (strstr(message->words, "user-defined varying parameter")) {
        return expand_inputs;
    }
    if (!message->file->is_hlsl) {
        return NULL;
    }
    if (!message->is_error) {
        return message->code == MESSAGE_LOSSY_CONVERSION ? convert_float : NULL;
    }
    switch (message->code) {
    case MESSAGE_UNEXPECTED_TOKEN:
        return mend_syntax;
    case MESSAGE_COMPUTED_CONSTANT:
        return unmark_constant;
    case MESSAGE_GLOBAL_CONSTANT:
        return mark_static;
    case MESSAGE_TYPE_MISMATCH:
        return convert_value;
    case MESSAGE_NO_OVERLOAD:
        return strstr(message->words, "expected a generic") ? mend_template_call : mend_call;
    default:
        return strstr(message->lines, "mutating") ? mark_mutating : NULL;
    }
}

static bool has_error_in_macros(const slang_messages *messages) {
    for (size_t index = 0; index < messages->count; index++) {
        const slang_message *next = &messages->items[index];
        if (next->file &&
            string_equal(next->file->path, "<heddle>/structured_buffer_compat.hlsli") &&
            next->is_error) {
            return true;
        }
    }
    return false;
}

bool hlsl_mend(shader_files *files, const slang_messages *messages) {
    mender self = {.files = files};
    if (has_error_in_macros(messages)) {
        expand_buffer_macros(&self);
    } else {
        expand_struct_casts(&self);
    }
    if (edits_apply(&self)) {
        return true;
    }
    for (size_t index = 0; index < messages->count; index++) {
        self.message = &messages->items[index];
        const shader_file *file = self.message->file;
        remedy *cure = file && !shader_is_module(file->path) ? choose_remedy(self.message) : NULL;
        const token *place = cure ? excerpt_of_message(files->memory, self.message).place : NULL;
        if (place) {
            cure(&self, place);
        }
    }
    return edits_apply(&self);
}
