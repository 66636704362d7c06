/* cuda.static: the latest result of each function, and warnings when keeping it goes wrong. */
#include "nodes/script/internal.h"

enum {
    WASTED_CALLS_TO_WARN = 2,
    /* Of a table argument, only so many entries are watched, which keeps a hit cheap. */
    WATCHED_ENTRIES = 128,
    WATCHED_DEPTH = 3
};

/* What is known of a function's latest run. Its user value is a list: the function, its arguments,
 * and then its results. At 0 it has the globals that the function names. */
typedef struct kept_run {
    int argument_count, result_count;
    int wasted_calls;     /* calls of the node in a row that ran it again for nothing */
    uint64_t call_number; /* of the last of those */
    bool has_warned;
    /* Of the arguments and then the captures, once it had run. Zero for one that it changes itself,
     * such as a counter. */
    uint64_t fingerprints[];
} kept_run;

typedef enum verdict { HIT, NEW_VALUES, NEW_CAPTURE, NEW_OBJECT } verdict;

/* ---- Telling functions and values apart. The function is at index 1, before its arguments. ----
 */

/* How every release of Lua 5.4 starts a closure. Its interface tells only the lines of a function's
 * definition, which two functions can share. */
typedef struct closure_head {
    void *next;
    unsigned char type, marks, capture_count;
    void *gray_list, *definition;
} closure_head;

static bool is_written_in_lua(lua_State *lua) {
    return lua_isfunction(lua, 1) && !lua_iscfunction(lua, 1);
}

static const void *definition_of(lua_State *lua) {
    const void *function = lua_topointer(lua, 1);
    return is_written_in_lua(lua) ? ((const closure_head *)function)->definition : function;
}

static int count_captures(lua_State *lua) {
    int count = 0;
    while (is_written_in_lua(lua) && lua_upvalueid(lua, 1, count + 1)) {
        count++;
    }
    return count;
}

static bool is_plain(lua_State *lua, int index) {
    int type = lua_type(lua, index);
    return type == LUA_TNIL || type == LUA_TBOOLEAN || type == LUA_TNUMBER || type == LUA_TSTRING;
}

/* Of the contents of the value at the top of the stack. Functions and wrappers all look alike. */
static uint64_t fingerprint_top(lua_State *lua, int depth, int *budget) {
    uint64_t parts[2] = {lua_type(lua, -1), lua_toboolean(lua, -1)};
    if (lua_type(lua, -1) == LUA_TNUMBER) {
        parts[1] = hash_bytes(&(double){lua_tonumber(lua, -1)}, sizeof(double));
    } else if (lua_type(lua, -1) == LUA_TSTRING) {
        size_t length = 0;
        const char *string = lua_tolstring(lua, -1, &length);
        parts[1] = hash_bytes(string, length < WATCHED_ENTRIES ? length : WATCHED_ENTRIES) + length;
    } else if (lua_istable(lua, -1) && depth > 0) {
        int table = lua_gettop(lua);
        luaL_checkstack(lua, 3, NULL);
        for (lua_pushnil(lua); (*budget)-- > 0 && lua_next(lua, table);) {
            uint64_t entry = fingerprint_top(lua, depth - 1, budget);
            lua_pop(lua, 1);
            parts[1] += entry * fingerprint_top(lua, 0, budget);
        }
        lua_settop(lua, table);
    }
    return hash_bytes(parts, sizeof parts) | 1U;
}

/* `slot` counts the arguments, then the captures. A captured table is not looked into, since the
 * function may use only a part of it. */
static uint64_t fingerprint(lua_State *lua, int argument_count, int slot) {
    int budget = WATCHED_ENTRIES;
    if (slot < argument_count) {
        lua_pushvalue(lua, slot + 2);
    } else {
        lua_getupvalue(lua, 1, slot - argument_count + 1);
    }
    uint64_t print = fingerprint_top(lua, slot < argument_count ? WATCHED_DEPTH : 0, &budget);
    lua_pop(lua, 1);
    return print;
}

static bool looks_changed(lua_State *lua, const kept_run *run, int slot) {
    return run->fingerprints[slot] &&
           run->fingerprints[slot] != fingerprint(lua, run->argument_count, slot);
}

/* The run's list is at the top of the stack. `culprit` counts captures or arguments from 1. */
static verdict judge(lua_State *lua, const kept_run *run, int argument_count, int *culprit) {
    if (argument_count != run->argument_count) {
        return NEW_VALUES;
    }
    verdict found = HIT;
    for (int argument = 1; argument <= argument_count; argument++) {
        lua_rawgeti(lua, -1, argument + 1);
        bool is_same = lua_rawequal(lua, -1, argument + 1);
        lua_pop(lua, 1);
        if (!is_same && (is_plain(lua, argument + 1) || looks_changed(lua, run, argument - 1))) {
            return NEW_VALUES;
        }
        if (!is_same && found == HIT) {
            found = NEW_OBJECT;
            *culprit = argument;
        }
    }
    lua_rawgeti(lua, -1, 1);
    for (int capture = count_captures(lua); capture > 0; capture--) {
        if (lua_upvalueid(lua, -1, capture) != lua_upvalueid(lua, 1, capture)) {
            found = NEW_CAPTURE;
            *culprit = capture;
        }
    }
    lua_pop(lua, 1);
    return found;
}

/* ---- Warnings ---- */

static const char *capture_name(lua_State *lua, int capture) {
    const char *name = lua_getupvalue(lua, 1, capture);
    lua_pop(lua, 1);
    return name;
}

static void check_fresh(lua_State *lua, kept_run *run) {
    int slot_count = run->argument_count + count_captures(lua);
    for (int slot = 0; !run->has_warned && slot < slot_count; slot++) {
        bool is_argument = slot < run->argument_count;
        if ((is_argument && !lua_istable(lua, slot + 2)) || !looks_changed(lua, run, slot)) {
            continue;
        }
        if (is_argument) {
            sandbox_report(
                lua, HEDDLE_LOG_WARNING,
                "cuda.static gives an old result, though the table that is the "
                "function's argument %d has changed; pass the numbers themselves, or a new table",
                slot + 1);
        } else {
            sandbox_report(lua, HEDDLE_LOG_WARNING,
                           "cuda.static gives an old result, though '%s', which the function "
                           "captures, has changed; pass it as an argument",
                           capture_name(lua, slot - run->argument_count + 1));
        }
        run->has_warned = true;
    }
    lua_rawgeti(lua, -1, 0);
    const char *global = static_take_changed_global(lua, lua_gettop(lua));
    lua_pop(lua, 1);
    if (global && !run->has_warned) {
        sandbox_report(lua, HEDDLE_LOG_WARNING,
                       "cuda.static gives an old result, though the global '%s', which the "
                       "function names, has changed; pass it as an argument",
                       global);
        run->has_warned = true;
    }
}

static void count_miss(lua_State *lua, kept_run *run, verdict reason, int culprit) {
    script *program = script_of(lua);
    /* A new object may well be the result of a function that had reason to run again. */
    if (reason == NEW_VALUES || (reason == NEW_OBJECT && program->has_recomputed)) {
        program->has_recomputed = true;
        run->wasted_calls = 0;
    } else if (run->call_number != program->call_number) {
        run->wasted_calls++;
    }
    run->call_number = program->call_number;
    if (run->wasted_calls < WASTED_CALLS_TO_WARN || run->has_warned) {
        return;
    }
    if (reason == NEW_CAPTURE) {
        sandbox_report(lua, HEDDLE_LOG_WARNING,
                       "cuda.static runs its function again on every frame, since that captures "
                       "the local '%s'; pass the numbers that it needs as arguments",
                       capture_name(lua, culprit));
    } else {
        sandbox_report(lua, HEDDLE_LOG_WARNING,
                       "cuda.static runs its function again on every frame, since the function's "
                       "argument %d is a new %s each time; pass plain numbers and strings, such as "
                       "a value-input's .value, or make it at the top level",
                       culprit,
                       lua_isuserdata(lua, culprit + 1) ? "wrapper"
                                                        : luaL_typename(lua, culprit + 1));
    }
    run->has_warned = true;
}

/* ---- Calling ---- */

/* Runs the function, and leaves its run and the run's list at the top of the stack. */
static kept_run *run_function(lua_State *lua, int argument_count, const kept_run *earlier) {
    int slot_count = argument_count + count_captures(lua);
    kept_run *run = lua_newuserdatauv(lua, sizeof *run + slot_count * sizeof(uint64_t), 1);
    *run = earlier ? *earlier : (kept_run){.call_number = script_of(lua)->call_number};
    run->argument_count = argument_count;
    lua_createtable(lua, argument_count + 2, 0);
    int list = lua_gettop(lua);
    for (int slot = 0; slot < slot_count; slot++) {
        run->fingerprints[slot] = fingerprint(lua, argument_count, slot);
    }
    static_push_globals(lua, 1);
    lua_rawseti(lua, list, 0);
    luaL_checkstack(lua, argument_count + 2, NULL);
    for (int index = 1; index <= argument_count + 1; index++) {
        lua_pushvalue(lua, index);
        lua_rawseti(lua, list, index);
        lua_pushvalue(lua, index);
    }
    lua_call(lua, argument_count, LUA_MULTRET);
    run->result_count = lua_gettop(lua) - list;
    for (int result = run->result_count; result > 0; result--) {
        lua_rawseti(lua, list, argument_count + 1 + result);
    }
    for (int slot = 0; slot < slot_count; slot++) {
        if (looks_changed(lua, run, slot)) {
            run->fingerprints[slot] = 0;
        }
    }
    lua_rawgeti(lua, list, 0);
    static_take_changed_global(lua, list + 1); /* those that it changes itself */
    lua_pop(lua, 1);
    lua_pushvalue(lua, list);
    lua_setiuservalue(lua, list - 1, 1);
    return run;
}

static int call_static(lua_State *lua) {
    if (!lua_isfunction(lua, 1) && !object_at(lua, 1, OBJECT_DTYPE)) {
        sandbox_fail(lua, "cuda.static was given %s; write cuda.static(function, arguments...)",
                     describe(lua, 1));
    }
    int argument_count = lua_gettop(lua) - 1, runs = argument_count + 2, culprit = 0;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->static_results);
    lua_rawgetp(lua, runs, definition_of(lua));
    kept_run *run = lua_touserdata(lua, -1);
    verdict found = NEW_VALUES;
    if (run) {
        lua_getiuservalue(lua, -1, 1);
        found = judge(lua, run, argument_count, &culprit);
    }
    if (run && found == HIT) {
        run->wasted_calls = 0;
        check_fresh(lua, run);
    } else {
        if (run) {
            count_miss(lua, run, found, culprit);
        }
        run = run_function(lua, argument_count, run);
        lua_pushvalue(lua, -2);
        lua_rawsetp(lua, runs, definition_of(lua));
    }
    int list = lua_gettop(lua);
    luaL_checkstack(lua, run->result_count, NULL);
    for (int result = 1; result <= run->result_count; result++) {
        lua_rawgeti(lua, list, argument_count + 1 + result);
    }
    return run->result_count;
}

void static_forget(lua_State *lua) {
    lua_newtable(lua);
    lua_rawseti(lua, LUA_REGISTRYINDEX, script_of(lua)->static_results);
}

void static_open(lua_State *lua) {
    lua_newtable(lua);
    script_of(lua)->static_results = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_pushcfunction(lua, call_static);
    lua_setfield(lua, -2, "static");
}
