/* Function templates of HLSL 2021. Each gives way to stand-ins that no call fits. The error of a
 * call then has the arguments' types, for which the template is copied under a new name. */
#ifndef COMPILE_SHADER_TEMPLATES_H
#define COMPILE_SHADER_TEMPLATES_H

#include "compile/shader/edits.h"

/* All that can be copied, in the message's file. */
void templates_set_aside(mender *self);
/* If `name` is that of one that was set aside, makes this call of it go to a copy. `types` are the
 * arguments', and are not needed for a call like `name<float, int>(...)`. */
void template_instantiate(mender *self, const token *name, string_list types);

#endif
