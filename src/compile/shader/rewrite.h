/* Slang's CUDA, made to suit our prelude. */
#ifndef COMPILE_SHADER_REWRITE_H
#define COMPILE_SHADER_REWRITE_H

#include "base/base.h"

/* Replaces what C++ or CUDA would understand otherwise than HLSL does. Lines keep their numbers. */
const char *shader_rewrite(arena *memory, const char *cuda);

#endif
