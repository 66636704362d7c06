/* The globals of the node API, and the answers to names that Heddle lacks. */
#include "nodes/script/internal.h"

/* Scripts may test for a member, but a nil alone would make `dtype == cuda.flaot` false in silence.
 */
static int get_unknown_in_cuda(lua_State *lua) {
    sandbox_report(lua, HEDDLE_LOG_WARNING,
                   "cuda.%.64s does not exist, so it is nil; correct the name",
                   luaL_tolstring(lua, 2, NULL));
    return sandbox_missing(
        lua, 2,
        "is not in the cuda table; use image, empty, array, zeros, ones, full, TextureObject, "
        "SurfaceObject, static, stateful, kernel, or a dtype: bool, int64, uint64, or char, uchar, "
        "short, ushort, int, uint, half, float or double with up to 4 lanes, as in uchar4");
}

static void open_cuda(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", get_unknown_in_cuda}, {NULL, NULL}};
    lua_newtable(lua);
    dtype_open(lua);
    descriptor_open(lua);
    resource_open(lua);
    upload_open(lua);
    static_open(lua);
    launch_open(lua);
    push_metatable(lua, metamethods);
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "cuda");
}

/* Upvalue: the member's name. */
static int refuse_slang(lua_State *lua) {
    fail_unsupported(lua, lua_pushfstring(lua, "slang.%s", lua_tostring(lua, lua_upvalueindex(1))),
                     "write the node in CUDA, with the cuda table");
}

/* A file may serve both kinds of node, so only calling a member fails. Dtypes and `stateful` are
 * those of the upvalue, the cuda table. */
static int get_in_slang(lua_State *lua) {
    lua_pushvalue(lua, 2);
    int type = lua_rawget(lua, lua_upvalueindex(1));
    if (type == LUA_TNIL || type == LUA_TFUNCTION) {
        luaL_tolstring(lua, 2, NULL);
        lua_pushcclosure(lua, refuse_slang, 1);
    }
    return 1;
}

static void open_slang(lua_State *lua) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_getglobal(lua, "cuda");
    lua_pushcclosure(lua, get_in_slang, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "slang");
}

void globals_open(lua_State *lua) {
    static const char *const transform_names[] = {"LOCAL_MATRIX", "WORLD_MATRIX"};
    open_cuda(lua);
    open_slang(lua);
    rtx_open(lua);
    for (size_t index = 0; index < COUNT_OF(transform_names); index++) {
        lua_pushstring(lua, transform_names[index]);
        lua_setglobal(lua, transform_names[index]);
    }
}
