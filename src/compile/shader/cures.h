/* What to write in place of HLSL that Slang lacks, where its error does not say. */
#ifndef COMPILE_SHADER_CURES_H
#define COMPILE_SHADER_CURES_H

#include "compile/shader/messages.h"

/* The errors, as slang_messages_list gives them, and after them each cure that applies. */
const char *slang_errors_with_cures(arena *memory, const slang_messages *messages);

#endif
