/* Slang's messages, in the form that other compilers give theirs. */
#ifndef COMPILE_SHADER_MESSAGES_H
#define COMPILE_SHADER_MESSAGES_H

#include "compile/shader/files.h"

/* Each is lines of "file:line:column: severity: text" with their notes, or NULL for none. */
typedef struct slang_messages {
    const char *errors, *warnings;
} slang_messages;

/* `output` is from a compiler with the option -enable-machine-readable-diagnostics. */
slang_messages slang_messages_read(const shader_files *files, const char *output);

#endif
