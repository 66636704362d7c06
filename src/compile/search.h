/* Finding libraries that pip or conda have installed. */
#ifndef COMPILE_SEARCH_H
#define COMPILE_SEARCH_H

#include "base/base.h"

/* The first path that matches `pattern` under the literal `folder`. NULL if either is missing. */
const char *search_under(arena *memory, const char *folder, const char *pattern);
/* The real path of the shared object that holds `address`. */
const char *search_object_path(arena *memory, const void *address);

/* A program that is installed beside the library; NULL if it is not there. */
const char *search_own_program(arena *memory, const char *name);

#endif
