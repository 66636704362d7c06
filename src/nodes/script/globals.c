/* The globals of the node API, and the answers to names that Heddle lacks. */
#include "nodes/script/internal.h"

static const char keep_state_cure[] = "keep state outside the frame, from a view of the output";
static const char fill_cure[] = "describe an output with cuda.empty, and fill it in the kernel";

static const struct {
    const char *name, *cure;
} unsupported_in_cuda[] = {
    {"static", "compute the value at the top level of the script, which runs once"},
    {"stateful", keep_state_cure},
    {"zeros", fill_cure},
    {"ones", fill_cure},
    {"full", fill_cure}};

/* A nil would make `dtype == cuda.flaot` false in silence. */
static int get_unknown_in_cuda(lua_State *lua) {
    const char *name = luaL_tolstring(lua, 2, NULL);
    for (size_t index = 0; index < COUNT_OF(unsupported_in_cuda); index++) {
        if (string_equal(unsupported_in_cuda[index].name, name)) {
            fail_unsupported(lua, lua_pushfstring(lua, "cuda.%s", name),
                             unsupported_in_cuda[index].cure);
        }
    }
    sandbox_fail(lua,
                 "cuda.%s does not exist; use image, empty, array, TextureObject, SurfaceObject, "
                 "kernel, or a dtype: bool, uchar, uchar4, int64, uint64, and half, float, double, "
                 "int and uint, alone or followed by 2, 3 or 4",
                 name);
}

static void open_cuda(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", get_unknown_in_cuda}, {NULL, NULL}};
    lua_newtable(lua);
    dtype_open(lua);
    descriptor_open(lua);
    resource_open(lua);
    launch_open(lua);
    push_metatable(lua, metamethods);
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "cuda");
}

/* Upvalues: the table's name, and the cure. */
static int get_unsupported(lua_State *lua) {
    const char *table = lua_tostring(lua, lua_upvalueindex(1));
    fail_unsupported(lua, lua_pushfstring(lua, "%s.%s", table, luaL_tolstring(lua, 2, NULL)),
                     lua_tostring(lua, lua_upvalueindex(2)));
}

static void open_unsupported(lua_State *lua, const char *name, const char *cure) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushstring(lua, name);
    lua_pushstring(lua, cure);
    lua_pushcclosure(lua, get_unsupported, 2);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, name);
}

static int get_in_self(lua_State *lua) {
    if (string_equal(key_at(lua, 2), "memory")) {
        fail_unsupported(lua, "self.memory", keep_state_cure);
    }
    return 0;
}

static int set_in_self(lua_State *lua) {
    const char *key = key_at(lua, 2);
    if (!string_equal(key, "memory") && !string_equal(key, "stateful")) {
        lua_rawset(lua, 1);
    } else if (lua_toboolean(lua, 3)) {
        fail_unsupported(lua, lua_pushfstring(lua, "self.%s", key), keep_state_cure);
    }
    return 0;
}

void globals_renew_self(lua_State *lua) {
    lua_newtable(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->self_metatable);
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "self");
}

void globals_open(lua_State *lua) {
    static const luaL_Reg self[] = {
        {"__index", get_in_self}, {"__newindex", set_in_self}, {NULL, NULL}};
    static const char *const transform_names[] = {"LOCAL_MATRIX", "WORLD_MATRIX"};
    open_cuda(lua);
    open_unsupported(lua, "slang", "write the node in CUDA, with the cuda table");
    open_unsupported(lua, "rtx", "give the node what it needs as value-inputs");
    for (size_t index = 0; index < COUNT_OF(transform_names); index++) {
        lua_pushstring(lua, transform_names[index]);
        lua_setglobal(lua, transform_names[index]);
    }
    push_metatable(lua, self);
    script_of(lua)->self_metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
}
