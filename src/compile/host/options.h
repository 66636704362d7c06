/* The options for the host's compiler. */
#ifndef COMPILE_HOST_OPTIONS_H
#define COMPILE_HOST_OPTIONS_H

#include "base/base.h"

void options_add_compile(arena *memory, string_list *options, bool is_clang, bool is_quick);
/* They follow the object file. */
void options_add_link(arena *memory, string_list *options);

#endif
