/* A PTX kernel as C++ over prelude/host/ptx.hpp, so that the CPU can run it like any source. */
#ifndef COMPILE_BINARY_PTX_TRANSLATE_H
#define COMPILE_BINARY_PTX_TRANSLATE_H

#include "compile/binary/file.h"
#include "compile/binary/ptx_tokens.h"
#include "compile/user/source.h"

/* Fails at the first thing in the kernel that has no translation. */
MUST_CHECK heddle_status ptx_translate(arena *memory, const binary_file *file, user_source *source);

/* ---- What the translator's files share ---- */

typedef struct hidden_name {
    const char *name;
    void *expression; /* NULL if it had none */
} hidden_name;

typedef struct translation {
    arena *memory;
    const binary_file *file;
    text globals, body;
    string_map expressions; /* in C++, of each register, variable and parameter by its name */
    string_map pending;     /* the first token of each variable of the file's, until it is used */
    ARRAY(hidden_name) hidden; /* what the open blocks' declarations replaced */
    size_t shared_bytes;
    size_t name_count; /* numbers the names in C++, so that none of the file's reaches it */
    string_map labels;
    bool writes_globals;
} translation;

MUST_CHECK heddle_status translation_refuse(const translation *self, const ptx_token *token);
/* Of a number, a register, or the address of a variable. */
MUST_CHECK heddle_status translate_value(translation *self, const ptx_token **next,
                                         const char **expression);
const char *translate_label(translation *self, const char *name);
/* From its opcode up to `end`, the semicolon. */
MUST_CHECK heddle_status translate_instruction(translation *self, const ptx_token *opcode,
                                               const ptx_token *end);

#endif
