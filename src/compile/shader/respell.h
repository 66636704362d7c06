/* Mends the expressions in Slang's CUDA output that mean something else in C++ than in HLSL. */
#ifndef COMPILE_SHADER_RESPELL_H
#define COMPILE_SHADER_RESPELL_H

#include "base/base.h"

/* Sends divisions, shifts and conversions to integers through prelude/shader/, and lets quads work
 * in divergent code. No line moves. */
const char *shader_respell(arena *memory, const char *cuda);

#endif
