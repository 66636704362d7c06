/* What scripts get of Lua's own libraries, and the logging functions.
 *
 * Without pcall and load nothing can catch a broken limit, and without setmetatable there is no
 * __gc or __close to run outside the budgets. */
#include <lualib.h>

#include "nodes/script/sandbox.h"

enum {
    LARGEST_LIST = SANDBOX_MEMORY_BYTES / 16, /* a table slot takes 16 bytes */
    COMPARISONS_PER_CLOCK_READING = 256
};

static const char *const removed_globals[] = {
    "coroutine", "debug",        "dofile", "getmetatable", "io",     "load",   "loadfile",
    "os",        "package",      "pcall",  "rawequal",     "rawget", "rawlen", "rawset",
    "require",   "setmetatable", "utf8",   "xpcall",       NULL};
static const char *const removed_from_string[] = {"find", "gmatch", "gsub", "match", NULL};

/* ---- Logging ---- */

static int log_arguments(lua_State *lua, heddle_log_level level) {
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int index = 1; index <= count; index++) {
        luaL_addstring(&line, index > 1 ? " " : "");
        luaL_tolstring(lua, index, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    sandbox_log(lua, level, lua_tostring(lua, -1));
    return 0;
}

static int log_verbose(lua_State *lua) {
    return log_arguments(lua, HEDDLE_LOG_VERBOSE);
}

static int log_info(lua_State *lua) {
    return log_arguments(lua, HEDDLE_LOG_INFO);
}

static int log_warning(lua_State *lua) {
    return log_arguments(lua, HEDDLE_LOG_WARNING);
}

static int check_assertion(lua_State *lua) {
    if (!lua_toboolean(lua, 1)) {
        bool has_message = !lua_isnoneornil(lua, 2);
        sandbox_fail(lua, "assertion failed%s%s; give the node what this line asks for",
                     has_message ? ": " : "", has_message ? luaL_tolstring(lua, 2, NULL) : "");
    }
    lua_pushboolean(lua, true);
    return 1;
}

/* ---- Guards round functions that could loop in C, where no instructions are counted ---- */

/* Running the original in the guard's own frame keeps its name and line in error messages. */
static int call_original(lua_State *lua) {
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static void check_range(lua_State *lua, double count) {
    if (count > LARGEST_LIST) {
        sandbox_fail(lua, "a list of %.0f elements cannot fit in a script's memory; use at most %d",
                     count, LARGEST_LIST);
    }
}

static int guard_repeat(lua_State *lua) {
    size_t length = 0, separator_length = 0;
    luaL_checklstring(lua, 1, &length);
    luaL_checkinteger(lua, 2);
    luaL_optlstring(lua, 3, "", &separator_length);
    if (length + separator_length == 0) {
        lua_pushliteral(lua, "");
        return 1;
    }
    return call_original(lua);
}

static int guard_move(lua_State *lua) {
    check_range(lua, (double)luaL_checkinteger(lua, 3) - (double)luaL_checkinteger(lua, 2) + 1);
    return call_original(lua);
}

/* A sparse table of a few dozen entries can have a length of 2^62. */
static int guard_length(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    check_range(lua, (double)lua_rawlen(lua, 1));
    return call_original(lua);
}

/* Upvalues: the script's comparison or nil, and a count of calls. */
static int compare_in_time(lua_State *lua) {
    unsigned *calls = lua_touserdata(lua, lua_upvalueindex(2));
    if (++*calls % COMPARISONS_PER_CLOCK_READING == 0) {
        sandbox_check_time(lua);
    }
    if (lua_isnil(lua, lua_upvalueindex(1))) {
        lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPLT));
    } else {
        lua_pushvalue(lua, lua_upvalueindex(1));
        lua_insert(lua, 1);
        lua_call(lua, 2, 1);
    }
    return 1;
}

static int guard_sort(lua_State *lua) {
    lua_settop(lua, 2);
    /* A comparison written in Lua has its instructions counted. */
    if (lua_isnil(lua, 2) || lua_iscfunction(lua, 2)) {
        *(unsigned *)lua_newuserdatauv(lua, sizeof(unsigned), 0) = 0;
        lua_pushcclosure(lua, compare_in_time, 2);
    }
    return guard_length(lua);
}

/* Upvalue: Lua's own function, which would seed from the clock when given nothing. */
static int seed_repeatably(lua_State *lua) {
    if (lua_gettop(lua) == 0) {
        lua_pushinteger(lua, 0);
    }
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
    return lua_gettop(lua);
}

/* Stopping the collector, or changing how it works, would only make the memory limit come sooner.
 */
static int guard_collection(lua_State *lua) {
    const char *option = luaL_optstring(lua, 1, "collect");
    sandbox_check_time(lua);
    if (string_equal(option, "collect") || string_equal(option, "count") ||
        string_equal(option, "step") || string_equal(option, "isrunning")) {
        return call_original(lua);
    }
    lua_pushinteger(lua, 0);
    return 1;
}

/* ---- Opening. Each helper works on the library at the top of the stack. ---- */

static void guard(lua_State *lua, const char *name, lua_CFunction wrapper) {
    lua_getfield(lua, -1, name);
    lua_pushcclosure(lua, wrapper, 1);
    lua_setfield(lua, -2, name);
}

/* Upvalue: the set of removed names. */
static int explain_removal(lua_State *lua) {
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, lua_upvalueindex(1)) == LUA_TNIL) {
        return 1;
    }
    return sandbox_missing(lua, 2, "is removed from the sandbox of launch scripts; do without it");
}

static void remove_names(lua_State *lua, const char *const *names) {
    int library = lua_gettop(lua);
    lua_newtable(lua); /* the metatable */
    lua_newtable(lua);
    for (; *names; names++) {
        lua_pushnil(lua);
        lua_setfield(lua, library, *names);
        lua_pushboolean(lua, true);
        lua_setfield(lua, -2, *names);
    }
    lua_pushcclosure(lua, explain_removal, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, library);
}

void sandbox_open_libraries(lua_State *lua) {
    static const luaL_Reg logging[] = {{"print", log_verbose},      {"info", log_info},
                                       {"warn", log_info},          {"warning", log_warning},
                                       {"assert", check_assertion}, {NULL, NULL}};
    int top = lua_gettop(lua);
    luaL_requiref(lua, LUA_GNAME, luaopen_base, true);
    luaL_setfuncs(lua, logging, 0);
    guard(lua, "collectgarbage", guard_collection);
    remove_names(lua, removed_globals);

    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, true);
    guard(lua, "rep", guard_repeat);
    remove_names(lua, removed_from_string);

    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, true);
    guard(lua, "move", guard_move);
    guard(lua, "insert", guard_length);
    guard(lua, "remove", guard_length);
    guard(lua, "sort", guard_sort);

    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, true);
    guard(lua, "randomseed", seed_repeatably);
    lua_getfield(lua, -1, "randomseed");
    lua_call(lua, 0, 0);
    lua_settop(lua, top);
}
