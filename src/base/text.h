/* Strings that live in an arena. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/containers.h"
#include "base/error.h"

char *string_copy(arena *memory, const char *string);
char *string_copy_length(arena *memory, const char *string, size_t length);
char *string_format(arena *memory, const char *format, ...) PRINTF_LIKE(2);
char *string_format_list(arena *memory, const char *format, va_list arguments);
/* "a, b, c", or "none" for an empty list. Long lists end in "and N more". */
char *string_join(arena *memory, const char *const *strings, size_t count);

bool string_equal(const char *left, const char *right);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
bool string_list_contains(const string_list *strings, const char *wanted);
/* Whether it is a C identifier, and so safe in generated source. */
bool string_is_identifier(const char *string);

/* An environment variable; NULL if it is unset or empty. */
const char *environment_setting(const char *name);

/* Such as "1.5 GiB". */
char *string_from_bytes(arena *memory, double bytes);

/* A string being built: start from `(text){.memory = ...}`. */
typedef struct text {
    arena *memory;
    char *data; /* always terminated, once anything is appended */
    size_t length, capacity;
} text;

void text_append(text *builder, const char *format, ...) PRINTF_LIKE(2);
void text_append_bytes(text *builder, const void *bytes, size_t length);
/* Appends `string` as a quoted C string literal. */
void text_append_quoted(text *builder, const char *string);

#endif
