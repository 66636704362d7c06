/* Where Slang reads HLSL otherwise than HLSL's own compilers do, and no macro helps. */
#ifndef COMPILE_SHADER_HLSL_H
#define COMPILE_SHADER_HLSL_H

#include "base/base.h"

/* The text in Slang's spelling, with every line where it was. */
const char *hlsl_respell(arena *memory, const char *source);

/* Whether this place, counted from 1, is directly within the braces of `= {...}`. */
bool hlsl_is_in_initialiser(const char *source, long line, long column);

#endif
