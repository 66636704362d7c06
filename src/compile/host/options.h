/* The options for the host's compiler. */
#ifndef COMPILE_HOST_OPTIONS_H
#define COMPILE_HOST_OPTIONS_H

#include "base/base.h"

void options_add_compile(arena *memory, string_list *options, bool is_clang, bool is_quick);
/* They follow the object file. */
/* For checking bounds. Each follows the plain options. */
void options_add_checks(arena *memory, string_list *options, bool is_clang);
void options_add_checked_link(arena *memory, string_list *options);
void options_add_link(arena *memory, string_list *options);

#endif
