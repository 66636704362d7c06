/* Writes out what stands for several things: a struct of an entry's inputs, and our macros. */
#ifndef COMPILE_SHADER_EXPAND_H
#define COMPILE_SHADER_EXPAND_H

#include "compile/shader/edits.h"

/* The CUDA target takes system values only as parameters of their own. */
void expand_inputs(mender *self, const token *parameter);
/* In all of the user's files. An error within a macro does not say where the macro was used. */
void expand_buffer_macros(mender *self);

#endif
