#include "console.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

typedef struct pace {
    long first, later; /* milliseconds before the first line, and between lines */
} pace;

static const pace terminal_pace = {500, 200}, log_pace = {3000, 10000};

/* A thread shows the progress, since one compilation or frame can block the main one for long. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    pthread_t thread;
    heddle_log_level level;
    bool is_running, line_is_open;
    char activity[512], last_error[16384];
} console = {.lock = PTHREAD_MUTEX_INITIALIZER, .level = HEDDLE_LOG_INFO};

double console_seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void erase_open_line(void) {
    if (console.line_is_open) {
        fputs("\r\033[K", stderr);
        console.line_is_open = false;
    }
}

static void print_line(FILE *stream, const char *prefix, const char *format, va_list arguments) {
    pthread_mutex_lock(&console.lock);
    erase_open_line();
    fputs(prefix, stream);
    vfprintf(stream, format, arguments);
    fputc('\n', stream);
    fflush(stream);
    pthread_mutex_unlock(&console.lock);
}

void console_error(const char *format, ...) {
    console_end_progress();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(console.last_error, sizeof console.last_error, format, arguments);
    va_end(arguments);
    fflush(stdout);
    va_start(arguments, format);
    print_line(stderr, "heddle: error: ", format, arguments);
    va_end(arguments);
}

const char *console_last_error(void) {
    return console.last_error;
}

void console_set_level(heddle_log_level level) {
    console.level = level;
}

void console_log(heddle_log_level level, const char *format, ...) {
    if (level < console.level) {
        return;
    }
    bool is_warning = level >= HEDDLE_LOG_WARNING;
    va_list arguments;
    va_start(arguments, format);
    print_line(is_warning ? stderr : stdout, is_warning ? "heddle: warning: " : "", format,
               arguments);
    va_end(arguments);
}

static void show_activity(bool is_terminal, double seconds) {
    char line[sizeof console.activity + 64];
    snprintf(line, sizeof line, "heddle: [%.0f s] %s", seconds, console.activity);
    if (!is_terminal) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    /* A line that wrapped could not be erased. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", (window.ws_col ? window.ws_col : 80) - 1, line);
    console.line_is_open = true;
}

static struct timespec time_after(long milliseconds) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    long nanoseconds = now.tv_nsec + milliseconds % 1000 * 1000000;
    return (struct timespec){now.tv_sec + milliseconds / 1000 + nanoseconds / 1000000000,
                             nanoseconds % 1000000000};
}

static void *show_progress(void *unused) {
    const char *terminal = getenv("TERM");
    bool is_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    const pace *delays = is_terminal ? &terminal_pace : &log_pace;
    double start = console_seconds();
    struct timespec due = time_after(delays->first);
    pthread_mutex_lock(&console.lock);
    while (console.is_running) {
        if (pthread_cond_timedwait(&console.ended, &console.lock, &due) && console.is_running) {
            show_activity(is_terminal, console_seconds() - start);
            due = time_after(delays->later);
        }
    }
    erase_open_line();
    pthread_mutex_unlock(&console.lock);
    return unused;
}

static void start_progress(void) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&console.ended, &attributes);
    pthread_condattr_destroy(&attributes);
    console.is_running = pthread_create(&console.thread, NULL, show_progress, NULL) == 0;
}

void console_progress(const char *format, ...) {
    pthread_mutex_lock(&console.lock);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(console.activity, sizeof console.activity, format, arguments);
    va_end(arguments);
    if (!console.is_running && console.level < HEDDLE_LOG_WARNING) {
        start_progress();
    }
    pthread_mutex_unlock(&console.lock);
}

void console_end_progress(void) {
    pthread_mutex_lock(&console.lock);
    bool was_running = console.is_running;
    console.is_running = false;
    pthread_mutex_unlock(&console.lock);
    if (was_running) {
        pthread_cond_signal(&console.ended);
        pthread_join(console.thread, NULL);
        pthread_cond_destroy(&console.ended);
    }
}
