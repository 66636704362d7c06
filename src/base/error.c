#include "base/error.h"

#include <stdarg.h>
#include <string.h>

#include "base/plain_locale.h"

/* Room for a page of compiler output; longer messages end in "...". */
enum { MESSAGE_CAPACITY = 8192 };

static _Thread_local char message[MESSAGE_CAPACITY];

void error_set(const char *format, ...) {
    char formatted[MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    int length = plain_format_list(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    if (length >= MESSAGE_CAPACITY) {
        memcpy(formatted + MESSAGE_CAPACITY - sizeof "...", "...", sizeof "...");
    }
    memcpy(message, formatted, strlen(formatted) + 1);
}

const char *error_message(void) {
    return message;
}

void error_locate(const char *place) {
    size_t length = strlen(place);
    if (strncmp(message, place, length) != 0 || strncmp(message + length, ": ", 2) != 0) {
        error_set("%s: %s", place, message);
    }
}
