/* Dtypes: cuda.float, cuda.uchar4 and the rest. */
#include "nodes/script/internal.h"

typedef struct dtype {
    object_kind kind;
    element_type type;
} dtype;

static int get_name(lua_State *lua) {
    const dtype *self = lua_touserdata(lua, 1);
    lua_pushstring(lua, element_script_name(self->type).text);
    return 1;
}

static int get_field(lua_State *lua) {
    const dtype *self = lua_touserdata(lua, 1);
    const char *key = key_at(lua, 2);
    if (string_equal(key, "code")) {
        lua_pushinteger(lua, self->type.code);
    } else if (string_equal(key, "bits")) {
        lua_pushinteger(lua, self->type.bits);
    } else if (string_equal(key, "lanes")) {
        lua_pushinteger(lua, self->type.lanes);
    } else {
        return string_equal(key, "name") ? get_name(lua) : object_missing_field(lua);
    }
    return 1;
}

static int make_value(lua_State *lua) {
    const dtype *self = lua_touserdata(lua, 1);
    value_push(lua, self->type, 2, lua_gettop(lua) - 1);
    return 1;
}

void dtype_push(lua_State *lua, element_type type) {
    lua_Integer key = ((lua_Integer)type.lanes * 256 + type.bits) * 256 + type.code;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->dtypes);
    if (lua_rawgeti(lua, -1, key) == LUA_TNIL) {
        lua_pop(lua, 1);
        dtype *made = object_push(lua, OBJECT_DTYPE, sizeof *made);
        made->type = type;
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, key);
    }
    lua_replace(lua, -2);
}

element_type dtype_check(lua_State *lua, int index, const char *function) {
    const dtype *found = object_at(lua, index, OBJECT_DTYPE);
    if (!found) {
        sandbox_fail(lua, "argument %d of %s is %s; give a dtype, such as cuda.float", index,
                     function, describe(lua, index));
    }
    return found->type;
}

static void add_dtype(lua_State *lua, element_type type) {
    dtype_push(lua, type);
    lua_setfield(lua, -2, element_script_name(type).text);
}

void dtype_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", get_field},
                                           {"__newindex", object_refuse_change},
                                           {"__call", make_value},
                                           {"__tostring", get_name},
                                           {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_DTYPE,
                                       .name = "dtype",
                                       .noun = "a dtype",
                                       .fields = {"name", "code", "bits", "lanes"},
                                       .metamethods = metamethods};
    static const element_type families[] = {
        {kDLBool, 8, 1},  {kDLInt, 8, 4},    {kDLUInt, 8, 4},   {kDLInt, 16, 4},
        {kDLUInt, 16, 4}, {kDLInt, 32, 4},   {kDLUInt, 32, 4},  {kDLInt, 64, 1},
        {kDLUInt, 64, 1}, {kDLFloat, 16, 4}, {kDLFloat, 32, 4}, {kDLFloat, 64, 4}};
    object_register(lua, &class);
    lua_newtable(lua);
    script_of(lua)->dtypes = luaL_ref(lua, LUA_REGISTRYINDEX);
    for (size_t index = 0; index < COUNT_OF(families); index++) {
        for (element_type type = families[index]; type.lanes > 0; type.lanes--) {
            add_dtype(lua, type);
        }
    }
}
