/* The globals of the node API, and the answers to names that Heddle lacks. */
#include "nodes/script/internal.h"

/* Scripts may test for a member, but a nil alone would make `dtype == cuda.flaot` false in silence.
 */
static int get_unknown_in_cuda(lua_State *lua) {
    sandbox_report(lua, HEDDLE_LOG_WARNING,
                   "%s.%.64s does not exist, so it is nil; correct the name", "cuda",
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

void globals_open(lua_State *lua) {
    static const char *const transform_names[] = {"LOCAL_MATRIX", "WORLD_MATRIX"};
    open_cuda(lua);
    slang_open(lua);
    rtx_open(lua);
    for (size_t index = 0; index < COUNT_OF(transform_names); index++) {
        lua_pushstring(lua, transform_names[index]);
        lua_setglobal(lua, transform_names[index]);
    }
}
