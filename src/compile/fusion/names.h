/* What a user's source declares, so that it can share a file with others and mean the same. */
#ifndef COMPILE_FUSION_NAMES_H
#define COMPILE_FUSION_NAMES_H

#include "compile/user/source.h"

/* Each list holds distinct identifiers; `headers` holds names of the compiler's own headers. */
typedef struct source_names {
    const char *obstacle; /* why the source cannot be fused, or NULL */
    string_list macros;   /* that it defines or undefines */
    string_list tested;   /* by its #if lines */
    string_list functions, types;
    string_list headers;
    bool has_late_header; /* one follows an #if or a #define, so it may not count from the start */
} source_names;

source_names source_names_find(arena *memory, const user_source *source);

#endif
