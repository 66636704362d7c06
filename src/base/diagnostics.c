#include "base/diagnostics.h"

#include "base/plain_locale.h"

/* A script may warn with new text on every frame, so the list has to stop growing somewhere. */
enum { LINE_CAPACITY = 4096, WARNING_LIMIT = 1000 };

#define FORMAT_LINE(line, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        plain_format_list((line), sizeof(line), (format), arguments);                              \
        va_end(arguments);                                                                         \
    } while (0)

void diagnostics_free(diagnostics *report) {
    arena_free(&report->memory);
    *report = (diagnostics){0};
}

void diagnostics_log(diagnostics *report, heddle_log_level level, const char *format, ...) {
    if (report->log && !(report->gathers_errors && level == HEDDLE_LOG_WARNING)) {
        char line[LINE_CAPACITY];
        FORMAT_LINE(line, format);
        report->log(report->user, level, line);
    }
}

static void remember(diagnostics *report, const char *line) {
    if (report->warnings.count < WARNING_LIMIT) {
        char *kept = string_copy(&report->memory, line);
        string_map_put(&report->memory, &report->seen, kept, kept);
        ARRAY_PUSH(&report->memory, &report->warnings, kept);
    } else if (report->warnings.count == WARNING_LIMIT) {
        ARRAY_PUSH(&report->memory, &report->warnings, "later warnings are logged but not kept");
    }
}

heddle_status diagnostics_warn(diagnostics *report, const char *format, ...) {
    char line[LINE_CAPACITY];
    FORMAT_LINE(line, format);
    if (report->strict) {
        return FAIL(HEDDLE_ERROR_STRICT, "%s (a warning, made an error by strict mode)", line);
    }
    if (!string_map_get(&report->seen, line)) {
        remember(report, line);
        diagnostics_log(report, HEDDLE_LOG_WARNING, "%s", line);
    }
    return HEDDLE_OK;
}

heddle_status diagnostics_excuse(diagnostics *report, heddle_status status) {
    if (!report->gathers_errors || status == HEDDLE_OK || status == HEDDLE_ERROR_CANCELLED) {
        return status;
    }
    if (!string_map_get(&report->seen, error_message())) {
        char *kept = string_copy(&report->memory, error_message());
        string_map_put(&report->memory, &report->seen, kept, kept);
        ARRAY_PUSH(&report->memory, &report->errors, (gathered_error){status, kept});
    }
    return HEDDLE_OK;
}

heddle_status diagnostics_progress(diagnostics *report, const char *format, ...) {
    if (!report->progress) {
        return HEDDLE_OK;
    }
    char line[LINE_CAPACITY];
    FORMAT_LINE(line, format);
    if (report->progress(report->user, line) != 0) {
        return FAIL(HEDDLE_ERROR_CANCELLED, "cancelled before %s", line);
    }
    return HEDDLE_OK;
}
