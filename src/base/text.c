#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/plain_locale.h"

enum { JOIN_LIMIT = 24 };

char *string_copy_length(arena *memory, const char *string, size_t length) {
    char *copy = arena_allocate(memory, length + 1, 1);
    return length ? memcpy(copy, string, length) : copy;
}

char *string_copy(arena *memory, const char *string) {
    return string_copy_length(memory, string, strlen(string));
}

static void append_list(text *builder, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    char start[256]; /* most fit, and are then formatted only once */
    int length = plain_format_list(start, sizeof start, format, measured);
    va_end(measured);
    size_t added = length > 0 ? (size_t)length : 0;
    builder->data = array_reserve(builder->memory, builder->data, &builder->capacity,
                                  builder->length + added + 1, 1);
    if (length >= 0 && added < sizeof start) {
        memcpy(builder->data + builder->length, start, added + 1);
    } else {
        plain_format_list(builder->data + builder->length, added + 1, format, arguments);
    }
    builder->length += added;
}

char *string_format_list(arena *memory, const char *format, va_list arguments) {
    text builder = {.memory = memory};
    append_list(&builder, format, arguments);
    return builder.data;
}

char *string_format(arena *memory, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = string_format_list(memory, format, arguments);
    va_end(arguments);
    return string;
}

char *string_join(arena *memory, const char *const *strings, size_t count) {
    text builder = {.memory = memory};
    text_append(&builder, "%s", count ? strings[0] : "none");
    for (size_t index = 1; index < count && index < JOIN_LIMIT; index++) {
        text_append(&builder, ", %s", strings[index]);
    }
    if (count > JOIN_LIMIT) {
        text_append(&builder, " and %zu more", count - JOIN_LIMIT);
    }
    return builder.data;
}

bool string_equal(const char *left, const char *right) {
    return strcmp(left, right) == 0;
}

bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && string_equal(string + length - suffix_length, suffix);
}

bool string_list_contains(const string_list *strings, const char *wanted) {
    for (size_t index = 0; index < strings->count; index++) {
        if (string_equal(strings->items[index], wanted)) {
            return true;
        }
    }
    return false;
}

const char *environment_setting(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

bool string_is_identifier(const char *string) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    bool starts_with_digit = string[0] >= '0' && string[0] <= '9';
    return string[0] && !starts_with_digit && string[strspn(string, allowed)] == '\0';
}

char *string_from_bytes(arena *memory, double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++) {
        bytes /= 1024;
    }
    return string_format(memory, "%.*f %s", unit ? 1 : 0, bytes, units[unit]);
}

void text_append(text *builder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_list(builder, format, arguments);
    va_end(arguments);
}

void text_append_bytes(text *builder, const void *bytes, size_t length) {
    builder->data = array_reserve(builder->memory, builder->data, &builder->capacity,
                                  builder->length + length + 1, 1);
    if (length) {
        memcpy(builder->data + builder->length, bytes, length);
    }
    builder->length += length;
    builder->data[builder->length] = '\0';
}

void text_append_quoted(text *builder, const char *string) {
    text_append(builder, "\"");
    for (const unsigned char *next = (const unsigned char *)string; *next; next++) {
        if (*next == '"' || *next == '\\') {
            text_append(builder, "\\%c", *next);
        } else {
            text_append(builder, *next < ' ' ? "\\%03o" : "%c", *next);
        }
    }
    text_append(builder, "\"");
}
