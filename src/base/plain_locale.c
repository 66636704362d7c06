#include "base/plain_locale.h"

#include <pthread.h>
#include <stdio.h>

/* If it cannot be made it stays zero, with which uselocale() changes nothing. */
static locale_t plain;

static void make_plain(void) {
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t plain_locale_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain);
    return uselocale(plain);
}

int plain_format_list(char *buffer, size_t capacity, const char *format, va_list arguments) {
    locale_t host_locale = plain_locale_enter();
    int length = vsnprintf(buffer, capacity, format, arguments);
    uselocale(host_locale);
    return length;
}
