/* What all of a script's objects have in common, and checks on the values that scripts pass. */
#include <inttypes.h>
#include <string.h>

#include "nodes/script/internal.h"

static const object_class *class_at(lua_State *lua, int index) {
    const object_kind *kind = lua_touserdata(lua, index);
    return script_of(lua)->classes[*kind];
}

void *object_push(lua_State *lua, object_kind kind, size_t bytes) {
    const script *program = script_of(lua);
    object_kind *object = lua_newuserdatauv(lua, bytes, program->classes[kind]->user_values + 1);
    memset(object, 0, bytes);
    *object = kind;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program->metatables[kind]);
    lua_setmetatable(lua, -2);
    return object;
}

void *object_at(lua_State *lua, int index, object_kind kind) {
    object_kind *object = lua_touserdata(lua, index);
    return object && *object == kind ? object : NULL;
}

const char *key_at(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING ? lua_tostring(lua, index) : "";
}

/* Pushes the table of the fields that the script gave the object at index 1, or nil. */
static bool push_own_fields(lua_State *lua) {
    return lua_getiuservalue(lua, 1, class_at(lua, 1)->user_values + 1) == LUA_TTABLE;
}

int object_missing_field(lua_State *lua) {
    if (push_own_fields(lua)) {
        lua_pushvalue(lua, 2);
        if (lua_rawget(lua, -2) != LUA_TNIL) {
            return 1;
        }
    }
    /* The metatable keeps the string alive. */
    luaL_getmetafield(lua, 1, "unknown_field");
    return sandbox_missing(lua, 2, lua_tostring(lua, -1));
}

int object_get_validity(lua_State *lua) {
    if (!string_equal(key_at(lua, 2), "isValid")) {
        return object_missing_field(lua);
    }
    lua_pushboolean(lua, true);
    return 1;
}

int object_refuse_change(lua_State *lua) {
    sandbox_fail(lua, "'%s' of %s cannot be set; make a new one instead",
                 luaL_tolstring(lua, 2, NULL), class_at(lua, 1)->noun);
}

int object_set_own_field(lua_State *lua) {
    const object_class *class = class_at(lua, 1);
    const char *key = key_at(lua, 2);
    for (const char *const *field = class->fields; *field; field++) {
        if (string_equal(*field, key)) {
            return object_refuse_change(lua);
        }
        if (find_misspelt(key, field, 1)) {
            sandbox_report(lua, HEDDLE_LOG_WARNING, "setting '%s' of %s has no effect; write '%s'",
                           key, class->noun, *field);
        }
    }
    if (!push_own_fields(lua)) {
        lua_newtable(lua);
        lua_pushvalue(lua, -1);
        lua_setiuservalue(lua, 1, class->user_values + 1);
    }
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, 3);
    lua_rawset(lua, -3);
    return 0;
}

static int next_entry(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    return lua_next(lua, 1) ? 2 : 0;
}

int iterate_over_top(lua_State *lua) {
    lua_pushcfunction(lua, next_entry);
    lua_insert(lua, -2);
    return 2;
}

static int iterate_fields(lua_State *lua) {
    lua_newtable(lua);
    for (const char *const *field = class_at(lua, 1)->fields; *field; field++) {
        lua_getfield(lua, 1, *field);
        lua_setfield(lua, -2, *field);
    }
    int all = lua_gettop(lua);
    if (push_own_fields(lua)) {
        for (lua_pushnil(lua); lua_next(lua, all + 1);) {
            lua_pushvalue(lua, -2);
            lua_insert(lua, -2);
            lua_rawset(lua, all);
        }
    }
    lua_settop(lua, all);
    return iterate_over_top(lua);
}

static int push_class_name(lua_State *lua) {
    lua_pushstring(lua, class_at(lua, 1)->name);
    return 1;
}

static int push_zero(lua_State *lua) {
    lua_pushinteger(lua, 0);
    return 1;
}

/* A copy on each read, so that scripts may edit it into another shape. */
void push_shape(lua_State *lua, const layout *form) {
    lua_createtable(lua, form->rank, 0);
    for (int axis = 0; axis < form->rank; axis++) {
        lua_pushinteger(lua, form->shape[axis]);
        lua_rawseti(lua, -2, axis + 1);
    }
}

void push_metatable(lua_State *lua, const luaL_Reg *metamethods) {
    lua_newtable(lua);
    luaL_setfuncs(lua, metamethods, 0);
}

void object_register(lua_State *lua, const object_class *class) {
    static const luaL_Reg shared[] = {{"__newindex", object_set_own_field},
                                      {"__pairs", iterate_fields},
                                      {"__tostring", push_class_name},
                                      {"__len", push_zero},
                                      {NULL, NULL}};
    push_metatable(lua, shared);
    luaL_setfuncs(lua, class->metamethods, 0);
    lua_pushstring(lua, class->name);
    lua_setfield(lua, -2, "__name");

    lua_pushfstring(lua, "is not a field of %s; use one of: %s", class->noun, class->fields[0]);
    for (const char *const *field = class->fields + 1; *field; field++) {
        lua_pushfstring(lua, ", %s", *field);
        lua_concat(lua, 2);
    }
    lua_setfield(lua, -2, "unknown_field");

    script *program = script_of(lua);
    program->classes[class->kind] = class;
    program->metatables[class->kind] = luaL_ref(lua, LUA_REGISTRYINDEX);
}

const char *describe(lua_State *lua, int index) {
    switch (lua_type(lua, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
        return "nil";
    case LUA_TBOOLEAN:
    case LUA_TNUMBER:
        return luaL_tolstring(lua, index, NULL);
    case LUA_TUSERDATA:
        return class_at(lua, index)->noun;
    default:
        return lua_pushfstring(lua, "a %s", luaL_typename(lua, index));
    }
}

int64_t check_whole_number(lua_State *lua, int index, const char *what, int64_t least,
                           int64_t most) {
    if (lua_type(lua, index) != LUA_TNUMBER) {
        bool is_wrapper =
            object_at(lua, index, OBJECT_VALUE_INPUT) || object_at(lua, index, OBJECT_VALUE);
        bool is_stray_nil = lua_isnil(lua, index) && !sandbox_of(lua)->miss.explanation;
        sandbox_fail(lua, "%s is %s; %s%s", what, describe(lua, index),
                     is_wrapper ? "use its .value" : "give a whole number",
                     is_stray_nil ? ". Lua counts from 1, so a shape starts at shape[1]" : "");
    }
    int is_whole = 0;
    lua_Integer number = lua_tointegerx(lua, index, &is_whole);
    if (!is_whole || number < least || number > most) {
        sandbox_fail(lua, "%s is %s; give a whole number from %" PRId64 " to %" PRId64 "%s", what,
                     describe(lua, index), least, most,
                     is_whole ? "" : ", rounding with math.ceil or math.floor");
    }
    return number;
}

int64_t check_size(lua_State *lua, int index, const char *what, int64_t least, int64_t most) {
    if (lua_type(lua, index) == LUA_TNUMBER) {
        double number = lua_tonumber(lua, index);
        if (number >= (double)least && number < (double)most + 1) {
            return (int64_t)number;
        }
    }
    return check_whole_number(lua, index, what, least, most);
}

int check_list(lua_State *lua, int index, const char *what) {
    if (!lua_istable(lua, index)) {
        sandbox_fail(lua, "%s is %s; give a list in braces", what, describe(lua, index));
    }
    index = lua_absindex(lua, index);
    /* Lua's own length is unreliable when there are holes. */
    int count = 0;
    lua_Integer last = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        lua_Integer key = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (key < 1) {
            sandbox_fail(lua, "%s has the key '%s'; list its entries in order, without names", what,
                         luaL_tolstring(lua, -2, NULL));
        }
        last = key > last ? key : last;
        count++;
    }
    for (int position = 1; last != count; position++) {
        if (lua_rawgeti(lua, index, position) == LUA_TNIL) {
            sandbox_fail(lua, "entry %d of %s is nil; give it a value", position, what);
        }
        lua_pop(lua, 1);
    }
    return count;
}

void fail_unsupported(lua_State *lua, const char *feature, const char *cure) {
    sandbox_fail(lua, "%s is not supported; %s", feature, cure);
}
