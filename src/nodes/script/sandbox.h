/* A Lua state with fixed budgets, whose failures become one message with a file and a line. */
#ifndef NODES_SCRIPT_SANDBOX_H
#define NODES_SCRIPT_SANDBOX_H

#include <locale.h>

#include <lauxlib.h>
#include <lua.h>

#include "base/base.h"

enum {
    SANDBOX_MEMORY_BYTES = 10 * 1024 * 1024,
    /* These three are per run: the load, or one call. */
    SANDBOX_INSTRUCTIONS = 1000000,
    SANDBOX_LOG_BYTES = 64 * 1024,
    SANDBOX_SECONDS = 2 /* of processor time, since one instruction can copy megabytes */
};

/* A name that was looked up in vain. That gives nil, so that scripts can test for optional
 * inputs, but it is the likely cause if the run goes on to fail. */
typedef struct sandbox_miss {
    char name[64];
    const char *explanation; /* follows the quoted name; NULL when nothing was missed */
    int line;
} sandbox_miss;

typedef struct sandbox {
    const char *path, *node;
    diagnostics *report;
    /* The messages that both tables share are written in CUDA's words. This puts Slang's in their
     * formats; a word that has to stay is passed as an argument. */
    bool is_for_shader;

    lua_State *main;
    /* Scripts run on a coroutine, whose stack outlives an error and so tells its line even when
     * memory ran out. NULL after a failure. */
    lua_State *thread;
    locale_t locale;
    size_t memory_bytes, memory_limit;
    size_t collected_bytes; /* what was left after the last collection between runs */

    /* The present run. */
    size_t instructions;
    size_t log_bytes;
    double deadline;   /* seconds of the thread's processor time; 0 until first needed */
    int fallback_line; /* blamed when no Lua function is running */
    sandbox_miss miss;
    heddle_status status; /* set with `message` by sandbox_fail */
    char message[1024];
} sandbox;

/* Needs `path`, `node` and `report`. Close it even if this fails. */
MUST_CHECK heddle_status sandbox_open(sandbox *box);
void sandbox_close(sandbox *box);

/* Calls `body` with fresh budgets. Its one argument is `context`, as light userdata. */
MUST_CHECK heddle_status sandbox_run(sandbox *box, lua_CFunction body, void *context);

static inline sandbox *sandbox_of(lua_State *lua) {
    return *(sandbox **)lua_getextraspace(lua);
}

/* The rest may be called only during a run. */

/* Opens the permitted parts of Lua's libraries, and the logging functions. */
void sandbox_open_libraries(lua_State *lua);
/* Compiles and runs a chunk of text. */
void sandbox_execute(lua_State *lua, blob source);

/* The line that the script is executing. */
int sandbox_line(lua_State *lua);
/* Ends the run with HEDDLE_ERROR_SCRIPT. */
_Noreturn void sandbox_fail(lua_State *lua, const char *format, ...) PRINTF_LIKE(2);
/* Counts work done in C as instructions, and ends the run if that uses them up. */
void sandbox_charge(lua_State *lua, size_t instructions);
/* Ends the run if it is out of time. For C loops that execute no instructions. */
void sandbox_check_time(lua_State *lua);
/* For an __index function: notes that the key at `index` is missing, and returns nil to Lua.
 * `explanation` must outlive the run. */
int sandbox_missing(lua_State *lua, int index, const char *explanation);
/* Calls a function of the host's, which may allocate, and ends the run if it fails. */
void sandbox_call_host(lua_State *lua, heddle_status (*function)(void *context, size_t index),
                       void *context, size_t index);
/* Sends a line to the host, within the log budget. A warning ends a strict run. */
void sandbox_log(lua_State *lua, heddle_log_level level, const char *line);
/* The same, after the script's file and line. */
void sandbox_report(lua_State *lua, heddle_log_level level, const char *format, ...) PRINTF_LIKE(3);

#endif
