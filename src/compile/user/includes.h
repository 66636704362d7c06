/* Finds the files that a user's source includes: for the cache's key, and for a compiler that
 * cannot find them itself. */
#ifndef COMPILE_USER_INCLUDES_H
#define COMPILE_USER_INCLUDES_H

#include "compile/user/source.h"

/* Fills `source->includes`. If they are carried, `source->text` is rewritten to name them. */
MUST_CHECK heddle_status includes_read(arena *memory, usd_document *document, user_source *source);

/* Why a file that the compiler's `errors` name could not be read, or NULL. */
const char *includes_explain(arena *memory, const user_source *source, const char *errors);

/* A copy with LF for each CRLF, which is all that the scans of the text expect. */
char *with_plain_line_ends(arena *memory, const char *source);

#endif
