/* Everything a runtime tells its host short of a failure: log lines, warnings and progress. */
#ifndef BASE_DIAGNOSTICS_H
#define BASE_DIAGNOSTICS_H

#include "base/text.h"

/* Zeroed is ready: silent, and only collecting warnings. */
typedef struct diagnostics {
    heddle_log_callback log;
    heddle_progress_callback progress;
    void *user;
    bool strict;
    string_list warnings; /* distinct, oldest first */
    string_map seen;
    arena memory;
} diagnostics;

void diagnostics_free(diagnostics *report);

void diagnostics_log(diagnostics *report, heddle_log_level level, const char *format, ...)
    PRINTF_LIKE(3);

/* Records and logs a warning, once per distinct text. When strict, it fails instead. */
MUST_CHECK heddle_status diagnostics_warn(diagnostics *report, const char *format, ...)
    PRINTF_LIKE(2);

/* Announces slow work. Fails if the host cancels. */
MUST_CHECK heddle_status diagnostics_progress(diagnostics *report, const char *format, ...)
    PRINTF_LIKE(2);

#endif
