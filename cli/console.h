/* Everything the command says. Errors, warnings and progress go to standard error; the rest goes
 * to standard output. A process has one console, so its state is static. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include <stdbool.h>
#include <string.h>

#include <heddle/heddle.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* What follows a path's last slash. */
static inline const char *last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

enum { EXIT_USAGE = 2, EXIT_SIGNAL_BASE = 128 };

/* Print an error, and evaluate to false. */
#define FAIL(...) (console_error(__VA_ARGS__), false)
void console_error(const char *format, ...) PRINTF_LIKE(1);
/* The text of the latest one; a very long one is cut short. */
const char *console_last_error(void);

/* Lines below `level` are dropped, and so is progress if it is HEDDLE_LOG_WARNING. */
void console_set_level(heddle_log_level level);
void console_log(heddle_log_level level, const char *format, ...) PRINTF_LIKE(2);

/* Says what is being done. It is shown only once the run has proved slow. */
void console_progress(const char *format, ...) PRINTF_LIKE(1);
void console_end_progress(void);

/* Seconds on a monotonic clock. Safe in a signal handler. */
double console_seconds(void);

#endif
