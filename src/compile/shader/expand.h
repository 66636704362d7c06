/* Writes out what stands for several things: an entry's inputs, our macros and casts. */
#ifndef COMPILE_SHADER_EXPAND_H
#define COMPILE_SHADER_EXPAND_H

#include "compile/shader/edits.h"

/* The CUDA target takes system values only as parameters of their own. */
void expand_inputs(mender *self, const token *parameter);
/* In all of the user's files. An error within a macro does not say where the macro was used. */
void expand_buffer_macros(mender *self);
/* HLSL spreads `(S)1` over all members, and Slang silently sets only the first. This makes an error
 * of casting a number other than zero to a struct of several. */
void expand_struct_casts(mender *self);

#endif
