/* The "C" locale, for whatever must not follow the one that the host has set. */
#ifndef BASE_PLAIN_LOCALE_H
#define BASE_PLAIN_LOCALE_H

#include <locale.h>
#include <stdarg.h>
#include <stddef.h>

/* Puts this thread in the "C" locale, and returns the one to give back to uselocale(). Do not
 * allocate from an arena in between. */
locale_t plain_locale_enter(void);

/* vsnprintf, with a point in every number. */
int plain_format_list(char *buffer, size_t capacity, const char *format, va_list arguments);

#endif
