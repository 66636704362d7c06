/* Failures: a status that is returned, and a per-thread message naming the place and the cure. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <heddle/status.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))

/* The arguments may include error_message(). */
void error_set(const char *format, ...) PRINTF_LIKE(1);
const char *error_message(void);
/* Puts "`place`: " before the message, unless it starts so already. */
void error_locate(const char *place);

/* Sets the message and evaluates to `status`: `return FAIL(HEDDLE_ERROR_IO, "...", ...)`. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        heddle_status tried_status = (call);                                                       \
        if (tried_status != HEDDLE_OK) {                                                           \
            return tried_status;                                                                   \
        }                                                                                          \
    } while (0)

/* Like TRY, and locates the message at `place`. */
#define TRY_AT(place, call)                                                                        \
    do {                                                                                           \
        heddle_status tried_status = (call);                                                       \
        if (tried_status != HEDDLE_OK) {                                                           \
            error_locate(place);                                                                   \
            return tried_status;                                                                   \
        }                                                                                          \
    } while (0)

#endif
