/* Changes to a shader's files, which are gathered and then made at once. No line moves. */
#ifndef COMPILE_SHADER_EDITS_H
#define COMPILE_SHADER_EDITS_H

#include "compile/shader/excerpt.h"

typedef struct edit {
    const shader_file *file;
    const char *place; /* in shader_file_text */
    size_t erased;     /* bytes from there on */
    const char *words;
    size_t order;
} edit;

typedef struct mender {
    shader_files *files;
    const slang_message *message; /* the one in hand */
    ARRAY(edit) edits;
} mender;

/* Several messages may ask for the same, which is then made once. */
void edit_add(mender *self, edit change);
/* From `first` to `last`, with both. */
void edit_replace(mender *self, const shader_file *file, const token *first, const token *last,
                  const char *words);
/* These two are in the message's file. `end` is left out. */
void edit_insert(mender *self, const char *place, const char *words);
void edit_surround(mender *self, const token *first, const token *end, const char *before,
                   const char *after);
/* False if there were none. */
bool edits_apply(mender *self);

#endif
