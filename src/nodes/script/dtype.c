/* Dtypes: cuda.float, cuda.uchar4 and the rest. */
#include "nodes/script/internal.h"

typedef struct dtype {
    object_kind kind;
    element_type type;
    const char *name; /* NULL unless that of `type` means another dtype */
} dtype;

static int get_name(lua_State *lua) {
    const dtype *self = lua_touserdata(lua, 1);
    lua_pushstring(lua, self->name ? self->name : element_script_name(self->type).text);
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
    (script_of(lua)->shader ? value_push_placed : value_push)(lua, self->type, 2,
                                                              lua_gettop(lua) - 1);
    return 1;
}

/* A port that is described as quatf has the dtype float4. */
static int are_equal(lua_State *lua) {
    const dtype *left = object_at(lua, 1, OBJECT_DTYPE), *right = object_at(lua, 2, OBJECT_DTYPE);
    lua_pushboolean(lua, left && right && element_equal(left->type, right->type));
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
        sandbox_fail(lua, "argument %d of cuda.%s is %s; give a dtype, such as cuda.float", index,
                     function, describe(lua, index));
    }
    return found->type;
}

static void add_dtype(lua_State *lua, element_type type) {
    dtype_push(lua, type);
    lua_setfield(lua, -2, element_script_name(type).text);
}

static void add_common_dtypes(lua_State *lua) {
    static const element_type families[] = {
        {kDLBool, 8, 1},  {kDLInt, 8, 4},    {kDLUInt, 8, 4},   {kDLInt, 16, 4},
        {kDLUInt, 16, 4}, {kDLInt, 32, 4},   {kDLUInt, 32, 4},  {kDLInt, 64, 1},
        {kDLUInt, 64, 1}, {kDLFloat, 16, 4}, {kDLFloat, 32, 4}, {kDLFloat, 64, 4}};
    for (size_t index = 0; index < COUNT_OF(families); index++) {
        for (element_type type = families[index]; type.lanes > 0; type.lanes--) {
            add_dtype(lua, type);
        }
    }
}

void dtype_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_field}, {"__newindex", object_refuse_change},
        {"__call", make_value}, {"__tostring", get_name},
        {"__eq", are_equal},    {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_DTYPE,
                                       .name = "dtype",
                                       .noun = "a dtype",
                                       .fields = {"name", "code", "bits", "lanes"},
                                       .metamethods = metamethods};
    object_register(lua, &class);
    lua_newtable(lua);
    script_of(lua)->dtypes = luaL_ref(lua, LUA_REGISTRYINDEX);
    add_common_dtypes(lua);
}

void dtype_add_for_shaders(lua_State *lua) {
    static const element_type own[] = {{kDLBool, 8, 2},   {kDLBool, 8, 3},   {kDLBool, 8, 4},
                                       {kDLFloat, 32, 9}, {kDLFloat, 64, 9}, {kDLFloat, 32, 16},
                                       {kDLFloat, 64, 16}};
    static const dtype aliases[] = {{OBJECT_DTYPE, {kDLFloat, 32, 4}, "float2x2"},
                                    {OBJECT_DTYPE, {kDLFloat, 64, 4}, "double2x2"},
                                    {OBJECT_DTYPE, {kDLFloat, 16, 4}, "quath"},
                                    {OBJECT_DTYPE, {kDLFloat, 32, 4}, "quatf"},
                                    {OBJECT_DTYPE, {kDLFloat, 64, 4}, "quatd"}};
    add_common_dtypes(lua);
    for (size_t index = 0; index < COUNT_OF(own); index++) {
        add_dtype(lua, own[index]);
    }
    for (size_t index = 0; index < COUNT_OF(aliases); index++) {
        *(dtype *)object_push(lua, OBJECT_DTYPE, sizeof(dtype)) = aliases[index];
        lua_setfield(lua, -2, aliases[index].name);
    }
}
