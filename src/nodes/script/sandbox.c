#include "nodes/script/sandbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { HOOK_INTERVAL = 1000 }; /* instructions */

/* Lua cuts long chunk names short, so it gets this one and the real path is put in afterwards. */
#define CHUNK_NAME "script"

/* cmake/Lua.cmake points Lua's standard streams here. The functions that use them are removed. */
FILE *const sandbox_stdin = NULL, *const sandbox_stdout = NULL, *const sandbox_stderr = NULL;

static void *allocate(void *context, void *block, size_t old_bytes, size_t bytes) {
    sandbox *box = context;
    /* With no block, Lua passes a type tag in place of the old size. */
    size_t others = box->memory_bytes - (block ? old_bytes : 0);
    if (bytes == 0) {
        free(block);
        box->memory_bytes = others;
        return NULL;
    }
    if (others > box->memory_limit || bytes > box->memory_limit - others) {
        return NULL;
    }
    void *resized = block ? realloc(block, bytes) : malloc(bytes);
    if (resized) {
        box->memory_bytes = others + bytes;
    }
    return resized;
}

heddle_status sandbox_open(sandbox *box) {
    box->memory_limit = SANDBOX_MEMORY_BYTES;
    box->fallback_line = 1;
    box->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    box->main = lua_newstate(allocate, box);
    if (!box->locale || !box->main) {
        return FAIL(HEDDLE_ERROR_OUT_OF_MEMORY, "%s: the host has no memory to start Lua",
                    box->path);
    }
    *(sandbox **)lua_getextraspace(box->main) = box;
    return HEDDLE_OK;
}

void sandbox_close(sandbox *box) {
    if (box->main) {
        lua_close(box->main);
    }
    if (box->locale) {
        freelocale(box->locale);
    }
}

int sandbox_line(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "l", &frame);
        if (frame.currentline > 0) {
            return frame.currentline;
        }
    }
    return sandbox_of(lua)->fallback_line;
}

static _Noreturn void stop(lua_State *lua, heddle_status status) {
    sandbox_of(lua)->status = status;
    lua_pushnil(lua);
    lua_error(lua);
    __builtin_unreachable();
}

typedef struct wording {
    char text[1024];
} wording;

static const char *reword(const sandbox *box, const char *words, wording *room) {
    static const char *const pairs[][2] = {
        {"cuda.kernel", "slang.compute"}, {"cuda.", "slang."}, {" of args", " of bind"}};
    size_t length = 0;
    /* No word grows by a half. */
    if (!box->is_for_shader || strlen(words) > sizeof room->text / 2) {
        return words;
    }
    while (*words) {
        size_t pair = 0;
        while (pair < COUNT_OF(pairs) && !string_starts_with(words, pairs[pair][0])) {
            pair++;
        }
        if (pair == COUNT_OF(pairs)) {
            room->text[length++] = *words++;
            continue;
        }
        memcpy(room->text + length, pairs[pair][1], strlen(pairs[pair][1]));
        length += strlen(pairs[pair][1]);
        words += strlen(pairs[pair][0]);
    }
    room->text[length] = '\0';
    return room->text;
}

void sandbox_fail(lua_State *lua, const char *format, ...) {
    sandbox *box = sandbox_of(lua);
    va_list arguments;
    va_start(arguments, format);
    plain_format_list(box->message, sizeof box->message, reword(box, format, &(wording){0}),
                      arguments);
    va_end(arguments);
    stop(lua, HEDDLE_ERROR_SCRIPT);
}

void sandbox_check_time(lua_State *lua) {
    sandbox *box = sandbox_of(lua);
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    if (box->deadline == 0) {
        box->deadline = seconds + SANDBOX_SECONDS;
    } else if (seconds > box->deadline) {
        sandbox_fail(lua,
                     "the script ran for more than %d seconds; look for an endless loop, or move "
                     "the work into the kernel",
                     SANDBOX_SECONDS);
    }
}

void sandbox_charge(lua_State *lua, size_t instructions) {
    sandbox *box = sandbox_of(lua);
    box->instructions += instructions;
    if (box->instructions >= SANDBOX_INSTRUCTIONS) {
        sandbox_fail(lua,
                     "the script used up its %d instructions; look for an endless loop, or move "
                     "the work into the kernel and large data into an asset",
                     SANDBOX_INSTRUCTIONS);
    }
}

static void count_instructions(lua_State *lua, lua_Debug *frame) {
    (void)frame;
    sandbox_charge(lua, HOOK_INTERVAL);
    sandbox_check_time(lua);
}

int sandbox_missing(lua_State *lua, int index, const char *explanation) {
    sandbox_miss *miss = &sandbox_of(lua)->miss;
    const char *name = luaL_tolstring(lua, index, NULL);
    size_t length = strnlen(name, sizeof miss->name - 1);
    memcpy(miss->name, name, length);
    miss->name[length] = '\0';
    miss->explanation = explanation;
    miss->line = sandbox_line(lua);
    lua_pushnil(lua);
    return 1;
}

/* A jump to the caller's memory guard must not cross Lua. */
static heddle_status call_guarded(heddle_status (*function)(void *, size_t), void *context,
                                  size_t index) {
    jmp_buf guard;
    jmp_buf *outer = memory_guard_exchange(&guard);
    if (setjmp(guard)) {
        memory_guard_exchange(outer);
        return FAIL(HEDDLE_ERROR_OUT_OF_MEMORY, "the host has no memory left");
    }
    heddle_status status = function(context, index);
    memory_guard_exchange(outer);
    return status;
}

void sandbox_call_host(lua_State *lua, heddle_status (*function)(void *context, size_t index),
                       void *context, size_t index) {
    heddle_status status = call_guarded(function, context, index);
    if (status != HEDDLE_OK) {
        sandbox *box = sandbox_of(lua);
        snprintf(box->message, sizeof box->message, "%s", error_message());
        stop(lua, status);
    }
}

typedef struct warning {
    const sandbox *box;
    const char *line;
} warning;

static heddle_status keep_warning(void *context, size_t unused) {
    (void)unused;
    const warning *given = context;
    return diagnostics_warn(given->box->report, "%s: %s", given->box->node, given->line);
}

void sandbox_log(lua_State *lua, heddle_log_level level, const char *line) {
    sandbox *box = sandbox_of(lua);
    box->log_bytes += strlen(line) + 1;
    if (box->log_bytes > SANDBOX_LOG_BYTES) {
        sandbox_fail(lua, "the script logged more than %d KiB at once; log less",
                     SANDBOX_LOG_BYTES / 1024);
    }
    if (level != HEDDLE_LOG_WARNING) {
        diagnostics_log(box->report, level, "%s: %s", box->node, line);
        return;
    }
    sandbox_call_host(lua, keep_warning, &(warning){box, line}, 0);
}

void sandbox_report(lua_State *lua, heddle_log_level level, const char *format, ...) {
    sandbox *box = sandbox_of(lua);
    char message[sizeof box->message];
    va_list arguments;
    va_start(arguments, format);
    plain_format_list(message, sizeof message, reword(box, format, &(wording){0}), arguments);
    va_end(arguments);
    sandbox_log(lua, level,
                lua_pushfstring(lua, "%s:%d: %s", box->path, sandbox_line(lua), message));
    lua_pop(lua, 1);
}

void sandbox_execute(lua_State *lua, blob source) {
    if (luaL_loadbufferx(lua, source.data, source.size, "=" CHUNK_NAME, "t") != LUA_OK) {
        lua_error(lua);
    }
    lua_call(lua, 0, 0);
}

/* Takes Lua's own "script:12: " off a message, and keeps the line. */
static const char *strip_position(const char *message, int *line) {
    if (!string_starts_with(message, CHUNK_NAME ":")) {
        return message;
    }
    char *end = NULL;
    long number = strtol(message + strlen(CHUNK_NAME ":"), &end, 10);
    if (number < 1 || number > INT32_MAX || !string_starts_with(end, ": ")) {
        return message;
    }
    *line = (int)number;
    return end + strlen(": ");
}

/* Sets the thread's error message from a run that has just failed. */
static heddle_status explain_failure(sandbox *box, int outcome) {
    int line = sandbox_line(box->thread);
    if (outcome == LUA_ERRMEM) {
        return FAIL(HEDDLE_ERROR_SCRIPT,
                    "%s:%d: the script needs more than its %d MiB of memory; look for endless "
                    "recursion, and keep smaller tables and strings",
                    box->path, line, SANDBOX_MEMORY_BYTES / (1024 * 1024));
    }
    heddle_status status = box->status;
    const char *message = box->message, *cure = "";
    if (status == HEDDLE_OK) {
        status = HEDDLE_ERROR_SCRIPT;
        message = lua_type(box->thread, -1) == LUA_TSTRING
                      ? strip_position(lua_tostring(box->thread, -1), &line)
                      : "error() was called without a text message";
        cure = strstr(message, "SpgArgWrapper") ? "; use the wrapper's .value"
                                                : "; check the launch script at that line";
    }
    if (status == HEDDLE_ERROR_STRICT && strstr(message, box->path)) {
        return FAIL(status, "%s", message); /* a warning, which has its place */
    }
    const sandbox_miss *miss = &box->miss;
    if (miss->explanation && (miss->line == line || strstr(message, "nil"))) {
        return FAIL(status, "%s:%d: %s; '%s' %s", box->path, line, message, miss->name,
                    reword(box, miss->explanation, &(wording){0}));
    }
    return FAIL(status, "%s:%d: %s%s", box->path, line, message, cure);
}

static int push_thread(lua_State *lua) {
    lua_newthread(lua);
    return 1;
}

/* The thread stays on the main stack, which keeps it alive. */
static heddle_status start_thread(sandbox *box) {
    lua_settop(box->main, 0);
    lua_gc(box->main, LUA_GCCOLLECT);
    /* A script that has filled its memory should hear so from its own line. */
    box->memory_limit = SIZE_MAX;
    lua_pushcfunction(box->main, push_thread);
    int outcome = lua_pcall(box->main, 0, 1, 0);
    box->memory_limit = SANDBOX_MEMORY_BYTES;
    if (outcome != LUA_OK) {
        return FAIL(HEDDLE_ERROR_OUT_OF_MEMORY, "%s: the host has no memory to run Lua", box->path);
    }
    box->thread = lua_tothread(box->main, -1);
    return HEDDLE_OK;
}

/* Lua waits for its memory to double, which the limit may not allow. Most allocations then collect
 * and try again, but those of string buffers just fail. */
static void make_room(sandbox *box) {
    if (box->memory_bytes > (box->collected_bytes + SANDBOX_MEMORY_BYTES) / 2) {
        lua_gc(box->main, LUA_GCCOLLECT);
        box->collected_bytes = box->memory_bytes;
    }
}

heddle_status sandbox_run(sandbox *box, lua_CFunction body, void *context) {
    if (!box->thread) {
        TRY(start_thread(box));
    }
    make_room(box);
    box->instructions = 0;
    box->log_bytes = 0;
    box->deadline = 0;
    box->miss.explanation = NULL;
    box->status = HEDDLE_OK;
    lua_sethook(box->thread, count_instructions, LUA_MASKCOUNT, HOOK_INTERVAL);
    lua_pushcfunction(box->thread, body);
    lua_pushlightuserdata(box->thread, context);

    /* Lua formats numbers and orders strings by the locale. */
    locale_t host_locale = uselocale(box->locale);
    int result_count = 0;
    int outcome = lua_resume(box->thread, NULL, 1, &result_count);
    uselocale(host_locale);
    if (outcome == LUA_OK) {
        lua_pop(box->thread, result_count);
        return HEDDLE_OK;
    }
    heddle_status status = explain_failure(box, outcome);
    box->thread = NULL;
    return status;
}
