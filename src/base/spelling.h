/* Letter case, by the same rules in every locale. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "base/error.h"
#include "base/text.h"

/* A copy with its ASCII and Latin-1 letters in lower case. */
char *string_lower(arena *memory, const char *string);
/* Whether string_lower would make them equal. */
bool string_equal_in_any_case(const char *left, const char *right);

/* An existing path that differs from `path` in letter case at most, or NULL. */
const char *path_respell(arena *memory, const char *path);
/* Fails with HEDDLE_ERROR_NOT_FOUND, and gives the right spelling. */
MUST_CHECK heddle_status fail_misspelt(const char *written, const char *existing);

#endif
