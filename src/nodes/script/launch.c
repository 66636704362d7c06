/* cuda.kernel, and the plan that is made from it once the function has returned. */
#include <string.h>

#include "nodes/script/internal.h"

/* Its user value is a table of its fields, which are read only when the plan is made. */
typedef struct launch {
    object_kind kind;
    int line;
} launch;

/* ---- The launch object ---- */

/* Any key is kept. One that looks meant to shape the launch gets a warning. */
static void check_key(lua_State *lua, const char *key, bool may_be_a_setting) {
    /* Those after sharedMemSize have no effect. */
    static const char *const known[] = {"args",  "block",   "grid",  "sharedMemSize",
                                        "order", "isValid", "stage", "maxThreadsPerBlock"};
    for (size_t index = 0; index < COUNT_OF(known); index++) {
        if (string_equal(known[index], key)) {
            return;
        }
    }
    if (may_be_a_setting || find_misspelt(key, known, COUNT_OF(known))) {
        sandbox_report(lua, HEDDLE_LOG_WARNING,
                       "cuda.kernel has no key '%.64s', and ignores it; use args, block, grid or "
                       "sharedMemSize",
                       key);
    }
}

static int make_launch(lua_State *lua) {
    if (!lua_istable(lua, 1) || lua_gettop(lua) > 1) {
        sandbox_fail(lua, "cuda.kernel takes one table; write cuda.kernel{args = {...}}");
    }
    launch *made = object_push(lua, OBJECT_LAUNCH, sizeof *made);
    made->line = sandbox_line(lua);
    lua_createtable(lua, 0, 4);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_settop(lua, 4)) {
        const char *key =
            lua_type(lua, 4) == LUA_TSTRING ? lua_tostring(lua, 4) : luaL_tolstring(lua, 4, NULL);
        check_key(lua, key, lua_type(lua, 5) != LUA_TSTRING && !lua_isboolean(lua, 5));
        lua_pushvalue(lua, 4);
        lua_pushvalue(lua, 5);
        lua_rawset(lua, 3);
    }
    lua_setiuservalue(lua, 2, 1);
    return 1;
}

/* Pushes the fields of the launch at index 1, with those that it has without being given them. */
static void push_fields(lua_State *lua) {
    lua_getiuservalue(lua, 1, 1);
    int fields = lua_gettop(lua);
    if (lua_getfield(lua, fields, "isValid") == LUA_TNIL) {
        lua_pushboolean(lua, true);
        lua_setfield(lua, fields, "isValid");
    }
    if (lua_getfield(lua, fields, "order") == LUA_TNIL) {
        lua_Integer count = lua_getfield(lua, fields, "args") == LUA_TTABLE ? luaL_len(lua, -1) : 0;
        lua_newtable(lua);
        for (lua_Integer position = 1; position <= count; position++) {
            lua_pushinteger(lua, position);
            lua_rawseti(lua, -2, position);
        }
        lua_setfield(lua, fields, "order");
    }
    lua_settop(lua, fields);
}

static int get_field(lua_State *lua) {
    const char *key = key_at(lua, 2);
    if (string_equal(key, "isValid") || string_equal(key, "order")) {
        push_fields(lua);
    } else {
        lua_getiuservalue(lua, 1, 1);
    }
    lua_pushvalue(lua, 2);
    return lua_rawget(lua, -2) != LUA_TNIL ? 1 : object_missing_field(lua);
}

static int set_field(lua_State *lua) {
    check_key(lua, key_at(lua, 2), false);
    lua_getiuservalue(lua, 1, 1);
    lua_insert(lua, 2);
    lua_rawset(lua, 2);
    return 0;
}

static int iterate_fields(lua_State *lua) {
    push_fields(lua);
    return iterate_over_top(lua);
}

void launch_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", get_field},
                                           {"__newindex", set_field},
                                           {"__pairs", iterate_fields},
                                           {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_LAUNCH,
                                       .name = "SpgLaunch",
                                       .noun = "a launch",
                                       .fields = {"args", "order", "isValid"},
                                       .user_values = 1,
                                       .metamethods = metamethods};
    object_register(lua, &class);
    lua_pushcfunction(lua, make_launch);
    lua_setfield(lua, -2, "kernel");
}

/* ---- The plan ---- */

static void read_arguments(lua_State *lua, int fields, script_result *result) {
    lua_getfield(lua, fields, "args");
    int list = lua_gettop(lua);
    int count = check_list(lua, list, "args");
    if (count > PLAN_MAX_ARGUMENTS) {
        sandbox_fail(lua, "args has %d entries; pass at most %d", count, PLAN_MAX_ARGUMENTS);
    }
    memset(result->plan.arguments, 0, (size_t)count * sizeof result->plan.arguments[0]);
    result->plan.argument_count = 0;
    result->extra_count = 0;
    for (int position = 1; position <= count; position++) {
        plan_argument *argument = &result->plan.arguments[position - 1];
        /* The result points into arrays, so what is pushed stays on the stack until the call ends.
         * After that, nothing is collected before the next. */
        luaL_checkstack(lua, LUA_MINSTACK, NULL);
        lua_rawgeti(lua, list, position);
        int entry = lua_gettop(lua);
        if (!value_to_argument(lua, entry, result, argument) &&
            !resource_to_argument(lua, entry, position, result, argument) &&
            !upload_to_argument(lua, entry, result, argument)) {
            sandbox_fail(lua,
                         "entry %d of args is %s; give a typed value such as cuda.int(n), a "
                         "cuda.array, or cuda.TextureObject or cuda.SurfaceObject of an image",
                         position, describe(lua, entry));
        }
    }
    result->plan.argument_count = count;
}

void launch_to_plan(lua_State *lua, int index, script_result *result) {
    script *program = script_of(lua);
    const launch *self = object_at(lua, index, OBJECT_LAUNCH);
    if (!self) {
        sandbox_fail(lua, "function '%s' returned %s; end it with return cuda.kernel{args = {...}}",
                     program->desc.function, describe(lua, index));
    }
    program->box.fallback_line = self->line;
    result->plan.line = self->line;
    lua_getiuservalue(lua, index, 1);
    int fields = lua_gettop(lua);
    if (lua_getfield(lua, fields, "isValid") == LUA_TBOOLEAN && !lua_toboolean(lua, -1)) {
        sandbox_fail(lua, "the launch's isValid was set to false; leave it true");
    }
    ports_to_result(lua, memory_check_self(lua), result);
    read_arguments(lua, fields, result);
    geometry_to_plan(lua, fields, &result->plan);
    result->plan.shape.shared_bytes = lua_getfield(lua, fields, "sharedMemSize") == LUA_TNIL
                                          ? 0
                                          : check_size(lua, -1, "sharedMemSize", 0, INT32_MAX);
}
