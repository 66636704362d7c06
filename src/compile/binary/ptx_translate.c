/* A kernel's declarations and its flow. */
#include "compile/binary/ptx_translate.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compile/user/includes.h"
#include "compile/user/ptx.h"

enum { MAX_REGISTERS = 1000000, MAX_ALIGNMENT = 64, MAX_VARIABLE_BYTES = INT32_MAX };

/* Such as ".shared .align 4 .b8 tile[64]". */
typedef struct declaration {
    const char *space;
    const ptx_token *name;
    size_t lane_bytes, count;
    const ptx_token *initial; /* after the "=", or NULL */
} declaration;

heddle_status translation_refuse(const translation *self, const ptx_token *token) {
    return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                "%s:%d: the CPU cannot run PTX with '%s'; choose the device cuda, or set "
                "info:spg:sourceAsset to the kernel's .cu source",
                self->file->path, token->line, token->text);
}

static const char *fresh_name(translation *self) {
    return string_format(self->memory, "heddle_v%zu", self->name_count++);
}

const char *translate_label(translation *self, const char *name) {
    if (!string_map_get(&self->labels, name)) {
        string_map_put(self->memory, &self->labels, name, (void *)fresh_name(self));
    }
    return string_map_get(&self->labels, name);
}

static void define(translation *self, const char *name, const char *expression) {
    ARRAY_PUSH(self->memory, &self->hidden,
               (hidden_name){name, string_map_get(&self->expressions, name)});
    string_map_put(self->memory, &self->expressions, name, (void *)expression);
}

static bool skip(const ptx_token **next, const char *mark) {
    bool is_there = token_is(*next, mark);
    *next += is_there;
    return is_there;
}

/* An integer, or the bits of a float as in "0f3F800000". */
static bool read_number(const ptx_token **next, uint64_t *number) {
    bool is_negative = token_is(*next, "-");
    const char *digits = (*next)[is_negative].text;
    bool is_float = digits[0] == '0' && digits[1] && strchr("fFdD", digits[1]);
    char *end;
    errno = 0;
    *number = is_float ? strtoull(digits + 2, &end, 16) : strtoull(digits, &end, 0);
    *number = is_negative ? 0 - *number : *number;
    if (!isdigit((unsigned char)digits[0]) || errno || end[*end == 'U'] ||
        (is_float && is_negative)) {
        return false;
    }
    *next += 1 + is_negative;
    return true;
}

static heddle_status read_declaration(const translation *self, const ptx_token *token,
                                      declaration *found) {
    *found = (declaration){.space = token->text, .count = 1};
    uint64_t number;
    if (token_is(++token, ".align")) {
        const ptx_token *alignment = ++token;
        if (!read_number(&token, &number) || number > MAX_ALIGNMENT) {
            return translation_refuse(self, alignment);
        }
    }
    bool is_type = token->text[0] == '.' && token->text[1] && strchr("busf", token->text[1]);
    found->lane_bytes = is_type ? strtoul(token->text + 2, NULL, 10) / 8 : 0;
    if (found->lane_bytes == 0 || found->lane_bytes > 8 || token_is_last(token + 1)) {
        return translation_refuse(self, token);
    }
    found->name = ++token;
    if (token_is(++token, "[")) {
        token++;
        if (!read_number(&token, &number) || !skip(&token, "]") || number == 0 ||
            number > MAX_VARIABLE_BYTES) {
            return translation_refuse(self, found->name);
        }
        found->count = number;
    }
    found->initial = token_is(token, "=") ? token + 1 : NULL;
    return found->initial || token_is(token, ";") ? HEDDLE_OK : translation_refuse(self, token);
}

static heddle_status append_initialiser(const translation *self, text *code,
                                        const ptx_token *token) {
    text_append(code, " = {");
    while (token && !token_is(token, ";")) {
        uint64_t number;
        if (read_number(&token, &number)) {
            text_append(code, "%llu,", (unsigned long long)number);
        } else if (token->text[0] && strchr("{,}", token->text[0])) {
            token++;
        } else {
            return translation_refuse(self, token);
        }
    }
    text_append(code, "}");
    return HEDDLE_OK;
}

static heddle_status declare_variable(translation *self, const ptx_token *first) {
    declaration found;
    TRY(read_declaration(self, first, &found));
    if (string_equal(found.space, ".shared")) {
        define(self, found.name->text, string_format(self->memory, "%zuULL", self->shared_bytes));
        self->shared_bytes += round_up(found.lane_bytes * found.count, MAX_ALIGNMENT);
        return HEDDLE_OK;
    }
    bool is_local = string_equal(found.space, ".local");
    bool is_written = is_local || (string_equal(found.space, ".global") && self->writes_globals);
    text *code = is_local ? &self->body : &self->globals;
    const char *name = fresh_name(self);
    text_append(code, "%s%sptx::u%zu alignas(%d) %s[%zu]", is_local ? "" : "__device__ ",
                is_written ? "" : "const ", 8 * found.lane_bytes, MAX_ALIGNMENT, name, found.count);
    TRY(is_local ? HEDDLE_OK : append_initialiser(self, code, found.initial));
    text_append(code, ";\n");
    define(self, found.name->text, string_format(self->memory, "ptx::word(%s)", name));
    return HEDDLE_OK;
}

heddle_status translate_value(translation *self, const ptx_token **next, const char **expression) {
    uint64_t number;
    if (read_number(next, &number)) {
        *expression = string_format(self->memory, "%lluULL", (unsigned long long)number);
        return HEDDLE_OK;
    }
    const ptx_token *token = (*next)++;
    const ptx_token *variable = string_map_get(&self->pending, token->text);
    if (variable && !string_map_get(&self->expressions, token->text)) {
        TRY(declare_variable(self, variable));
        self->hidden.count--; /* it outlives this block */
    }
    *expression = string_map_get(&self->expressions, token->text);
    return *expression ? HEDDLE_OK : translation_refuse(self, token);
}

/* ".reg .b32 %r<8>, other;". With no initialiser, as a branch may jump past them. */
static heddle_status declare_registers(translation *self, const ptx_token *token) {
    for (token += 2; !token_is(token - 1, ";"); token++) {
        const ptx_token *name = token++;
        uint64_t count = 1;
        bool is_range = !token_is_last(name) && token_is(token, "<");
        token += is_range;
        if (name->text[0] == '.' || token_is_last(name) ||
            (is_range && (!read_number(&token, &count) || !skip(&token, ">"))) ||
            count > MAX_REGISTERS || !(token_is(token, ",") || token_is(token, ";"))) {
            return translation_refuse(self, name);
        }
        for (uint64_t index = 0; index < count; index++) {
            const char *made = fresh_name(self);
            text_append(&self->body, "ptx::word %s;", made);
            define(self,
                   is_range ? string_format(self->memory, "%s%d", name->text, (int)index)
                            : name->text,
                   made);
        }
    }
    return HEDDLE_OK;
}

static heddle_status translate_statement(translation *self, const ptx_token *token,
                                         const ptx_token *end) {
    if (token_is(token, ".reg")) {
        return declare_registers(self, token);
    }
    if (token_is(token, ".shared") || token_is(token, ".local")) {
        return declare_variable(self, token);
    }
    if (token_is(token, ".pragma")) {
        return HEDDLE_OK;
    }
    text_append(&self->body, "\n#line %d\n", token->line);
    if (token_is(token, "@")) {
        bool is_negated = token_is(++token, "!");
        const char *condition;
        token += is_negated;
        TRY(translate_value(self, &token, &condition));
        text_append(&self->body, "if (%s%s) ", is_negated ? "!" : "", condition);
    }
    return translate_instruction(self, token, end);
}

/* A block may hide the names around it. Gives the token after it in `*next`. */
static heddle_status translate_block(translation *self, const ptx_token **next, int depth) {
    enum { MAX_DEPTH = 32 };
    const ptx_token *token = *next;
    const ptx_token *closing = token_closing(token);
    size_t outer = self->hidden.count;
    text_append(&self->body, "{");
    for (token++; token < closing;) {
        const ptx_token *end = token_is(token, "{") ? token : token_find(token, ";");
        if (token_is(token, "{") && depth < MAX_DEPTH) {
            TRY(translate_block(self, &token, depth + 1));
        } else if (token_is(token + 1, ":")) {
            text_append(&self->body, "%s:;", translate_label(self, token->text));
            token += 2;
        } else if (token_is(token, ".loc")) {
            for (int line = token->line; token < closing && token->line == line;) {
                token++;
            }
        } else {
            TRY(end < closing ? translate_statement(self, token, end)
                              : translation_refuse(self, token));
            token = end + 1;
        }
    }
    text_append(&self->body, "}\n");
    while (self->hidden.count > outer) {
        hidden_name restored = self->hidden.items[--self->hidden.count];
        string_map_put(self->memory, &self->expressions, restored.name, restored.expression);
    }
    *next = closing + 1;
    return HEDDLE_OK;
}

static void define_indices(translation *self) {
    static const char *const names[][2] = {{"%tid", "threadIdx"},
                                           {"%ntid", "blockDim"},
                                           {"%ctaid", "blockIdx"},
                                           {"%nctaid", "gridDim"}};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        for (const char *axis = "xyz"; *axis; axis++) {
            define(self, string_format(self->memory, "%s.%c", names[index][0], *axis),
                   string_format(self->memory, "%s.%c", names[index][1], *axis));
        }
    }
}

/* Bytes take any value of their size, and a 64-bit integer takes addresses and handles too. */
static void declare_parameters(translation *self) {
    const binary_parameter_list *parameters = &self->file->parameters;
    text_append(&self->body, "extern \"C\" __global__ void %s(", self->file->function);
    for (size_t index = 0; index < parameters->count; index++) {
        const binary_parameter *parameter = &parameters->items[index];
        const char *name = fresh_name(self);
        text_append(&self->body, "%s", index ? ", " : "");
        if (parameter->bytes == sizeof(uint64_t) && parameter->kind != PARAMETER_FLOAT &&
            !parameter->is_array) {
            text_append(&self->body, "ptx::word %s", name);
        } else {
            text_append(&self->body, "ptx::bytes<%zu> %s", parameter->bytes, name);
        }
        define(self, parameter->name, string_format(self->memory, "ptx::word(&%s)", name));
    }
    text_append(&self->body, ")\n");
}

static bool is_space(const ptx_token *token) {
    return token_is(token, ".global") || token_is(token, ".const") || token_is(token, ".shared");
}

/* Notes the variables on the way. NULL if the kernel is only declared. */
static const ptx_token *find_body(translation *self, const ptx_token *token) {
    for (; !token_is_last(token); token++) {
        if (token_is(token, ".entry") && token_is(token + 1, self->file->function) &&
            token_is(token_find(token, "{;"), "{")) {
            return token_find(token, "{");
        }
        if (is_space(token) && !token_is(token - 1, ".ptr")) {
            string_map_put(self->memory, &self->pending, token_find(token, "[=;")[-1].text,
                           (void *)token);
        }
        token = token_is(token, "{") ? token_closing(token) : token;
    }
    return NULL;
}

static heddle_status translate(translation *self, text *code) {
    const binary_file *file = self->file;
    const ptx_token *body = find_body(self, ptx_tokenise(self->memory, file->code.data));
    if (!body) {
        return binary_refuse_function(self->memory, file);
    }
    self->writes_globals =
        ptx_examine(self->memory, file->code.data, &(string_list){0}).writes_globals;
    text_append(&self->globals, "\n");
    define_indices(self);
    declare_parameters(self);
    TRY(translate_block(self, &body, 0));
    text_append(code,
                "__shared__ char heddle_shared[%zu];\n"
                "#include \"compile/prelude/host/ptx.hpp\"\n%s%s",
                self->shared_bytes + 1, self->globals.data, self->body.data);
    return HEDDLE_OK;
}

heddle_status ptx_translate(arena *memory, const binary_file *file, user_source *source) {
    arena scratch = {0};
    text code = {.memory = memory};
    translation self = {
        .memory = &scratch, .file = file, .globals = {&scratch}, .body = {&scratch}};
    heddle_status status = translate(&self, &code);
    arena_free(&scratch);
    TRY(status);
    *source = (user_source){.path = file->path, .function = file->function, .text = code.data};
    return includes_read(memory, NULL, source);
}
