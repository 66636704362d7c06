/* Slang's messages, in the form that other compilers give theirs. */
#ifndef COMPILE_SHADER_MESSAGES_H
#define COMPILE_SHADER_MESSAGES_H

#include "compile/shader/files.h"

enum {
    MESSAGE_UNEXPECTED_TOKEN = 20001,
    MESSAGE_UNDEFINED_NAME = 30015,
    MESSAGE_TYPE_MISMATCH = 30019,
    MESSAGE_NOT_ASSIGNABLE = 30047,
    MESSAGE_LOSSY_CONVERSION = 30081,
    MESSAGE_GLOBAL_CONSTANT = 31224,
    MESSAGE_COMPUTED_CONSTANT = 31226,
    MESSAGE_OTHER_STAGE = 38006,
    MESSAGE_NO_OVERLOAD = 39999,
    MESSAGE_ENTRY_RENAMED = 40100
};

typedef struct slang_message {
    long code, line, column;
    const shader_file *file; /* NULL for a place in no file of the shader's */
    const char *words;
    const char *lines; /* "file:line:column: severity: words", and then its notes likewise */
    bool is_error;
} slang_message;

typedef ARRAY(slang_message) slang_messages;

/* `output` is from a compiler with the option -enable-machine-readable-diagnostics. */
slang_messages slang_messages_read(const shader_files *files, const char *output);
bool slang_messages_have(const slang_messages *messages, long code);
/* The lines of the first errors, or of the first warnings. NULL if there are none. */
const char *slang_messages_list(arena *memory, const slang_messages *messages, bool errors);

#endif
