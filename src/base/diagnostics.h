/* Everything a runtime tells its host short of a failure: log lines, warnings and progress. */
#ifndef BASE_DIAGNOSTICS_H
#define BASE_DIAGNOSTICS_H

#include "base/text.h"

typedef struct gathered_error {
    heddle_status status;
    const char *message;
} gathered_error;

/* Zeroed is ready: silent, and only collecting warnings. */
typedef struct diagnostics {
    heddle_log_callback log;
    heddle_progress_callback progress;
    void *user;
    bool strict;
    string_list warnings; /* distinct, oldest first */
    string_map seen;
    bool gathers_errors; /* for a check of the scene; then warnings are kept, and not logged */
    ARRAY(gathered_error) errors; /* distinct, oldest first */
    arena memory;
} diagnostics;

void diagnostics_free(diagnostics *report);

void diagnostics_log(diagnostics *report, heddle_log_level level, const char *format, ...)
    PRINTF_LIKE(3);

/* Records and logs a warning, once per distinct text. When strict, it fails instead. */
MUST_CHECK heddle_status diagnostics_warn(diagnostics *report, const char *format, ...)
    PRINTF_LIKE(2);

/* If errors are being gathered, keeps the latest failure and gives HEDDLE_OK, so that the work goes
 * on. Otherwise, and when nothing can go on, it gives `status`. */
MUST_CHECK heddle_status diagnostics_excuse(diagnostics *report, heddle_status status);

/* Announces slow work. Fails if the host cancels. */
MUST_CHECK heddle_status diagnostics_progress(diagnostics *report, const char *format, ...)
    PRINTF_LIKE(2);

#endif
