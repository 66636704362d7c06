/* Rewrites HLSL at the places where Slang refuses it, or warns that it reads it otherwise. */
#ifndef COMPILE_SHADER_MEND_H
#define COMPILE_SHADER_MEND_H

#include "compile/shader/messages.h"

/* Gives the files their `mended` text, with every line where it was. False if nothing changed. */
bool hlsl_mend(shader_files *files, const slang_messages *messages);

#endif
