/* The global variables that a function of cuda.static names, to tell when its result is stale. */
#include <string.h>

#include "nodes/script/internal.h"

enum { LONGEST_NAME = 40, LAST_BYTE_MARK = 0x80 };

/* A search of a function's bytecode, which gives each of its names as a length and then letters. */
typedef struct name_search {
    const char *name;
    size_t length;
    bool follows_length, is_found;
} name_search;

static int search_piece(lua_State *lua, const void *piece, size_t size, void *context) {
    (void)lua;
    name_search *search = context;
    if (search->follows_length && size == search->length &&
        memcmp(piece, search->name, size) == 0) {
        search->is_found = true;
    }
    search->follows_length =
        size == 1 && *(const unsigned char *)piece == LAST_BYTE_MARK + search->length + 1;
    return search->is_found;
}

static bool is_named(lua_State *lua, int function, int key) {
    name_search search = {0};
    search.name = lua_tolstring(lua, key, &search.length);
    lua_pushvalue(lua, function);
    if (search.length <= LONGEST_NAME) {
        lua_dump(lua, search_piece, &search, true);
    }
    lua_pop(lua, 1);
    return search.is_found;
}

void static_push_globals(lua_State *lua, int function) {
    luaL_checkstack(lua, 6, NULL);
    lua_newtable(lua);
    int named = lua_gettop(lua);
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, named + 1); lua_pop(lua, 1)) {
        bool is_plain = lua_isstring(lua, -1) || lua_isboolean(lua, -1);
        if (is_plain && lua_type(lua, -2) == LUA_TSTRING && is_named(lua, function, named + 2)) {
            lua_pushvalue(lua, -2);
            lua_pushvalue(lua, -2);
            lua_rawset(lua, named);
        }
        sandbox_check_time(lua);
    }
    lua_pop(lua, 1);
}

const char *static_take_changed_global(lua_State *lua, int named) {
    luaL_checkstack(lua, 6, NULL);
    int top = lua_gettop(lua);
    const char *changed = NULL;
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, named); lua_settop(lua, top + 2)) {
        lua_pushvalue(lua, -2);
        lua_rawget(lua, top + 1);
        if (!lua_rawequal(lua, -1, -2)) {
            changed = lua_tostring(lua, top + 2); /* the function's bytecode keeps it alive */
            lua_pushvalue(lua, top + 2);
            lua_pushnil(lua);
            lua_rawset(lua, named);
        }
    }
    lua_settop(lua, top);
    return changed;
}
