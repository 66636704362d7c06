/* The rtx table, through which a script reads the scene. */
#include <string.h>

#include "nodes/script/internal.h"
#include "nodes/values/inputs.h"

static node_values *check_scene(lua_State *lua) {
    node_values *live = script_of(lua)->desc.host.scene;
    if (!live) {
        sandbox_fail(lua, "this script has no scene for rtx to read; run it in a runtime");
    }
    return live;
}

/* ---- Paths ---- */

/* Pushes the path that a string or anything with `.path` gives. */
static const char *push_path(lua_State *lua, int index, const char *function) {
    index = lua_absindex(lua, index);
    if (lua_istable(lua, index)) {
        lua_getfield(lua, index, "path");
    } else if (value_input_at(lua, index)) {
        value_push_plain(lua, index);
    } else {
        lua_pushvalue(lua, index);
    }
    if (lua_type(lua, -1) != LUA_TSTRING) {
        sandbox_fail(lua, "rtx.stage.%s was given %s; give it a path, or a prim", function,
                     describe(lua, index));
    }
    return lua_tostring(lua, -1);
}

typedef struct search {
    const usd_stage *stage;
    const char *path;
    const usd_prim *found;
} search;

static heddle_status walk(void *context, size_t unused) {
    (void)unused;
    search *sought = context;
    arena memory = {0};
    char *folded = ARENA_NEW(&memory, char, strlen(sought->path) + 2);
    size_t length = 0;
    bool is_inside = sought->path[0] == '/';
    for (const char *name = sought->path; is_inside && *name; name += *name == '/') {
        size_t size = strcspn(name, "/");
        if (size == 2 && string_starts_with(name, "..")) {
            is_inside = length > 0;
            length = is_inside ? (size_t)(strrchr(folded, '/') - folded) : 0;
        } else if (size > 1 || (size == 1 && name[0] != '.')) {
            folded[length] = '/';
            memcpy(folded + length + 1, name, size);
            length += size + 1;
        }
        folded[length] = '\0';
        name += size;
    }
    sought->found = is_inside ? usd_stage_prim(sought->stage, length ? folded : "/") : NULL;
    arena_free(&memory);
    return HEDDLE_OK;
}

/* The path may hold "." and "..". */
static const usd_prim *find_prim(lua_State *lua, const char *path) {
    search sought = {usd_prim_stage(node_values_prim(check_scene(lua))), path, NULL};
    sandbox_check_time(lua);
    sandbox_call_host(lua, walk, &sought, 0);
    return sought.found;
}

static int get_prim(lua_State *lua) {
    lua_settop(lua, 2);
    const char *path = push_path(lua, 1, "prim");
    if (!lua_isnil(lua, 2)) {
        const char *relative = push_path(lua, 2, "prim");
        path = relative[0] == '/' ? relative : lua_pushfstring(lua, "%s/%s", path, relative);
    }
    const usd_prim *prim = find_prim(lua, path);
    if (prim) {
        rtx_push_prim(lua, prim);
        return 1;
    }
    sandbox_log(lua, HEDDLE_LOG_WARNING,
                lua_pushfstring(lua,
                                "rtx.stage.prim finds no prim at '%s', and gives nil; %s, or test "
                                "for it with rtx.stage.query_attributes",
                                path, path[0] == '/' ? "correct the path" : "start it with /"));
    lua_pushnil(lua);
    return 1;
}

/* ---- query_attributes ---- */

/* Upvalues: the prim's table, and whether all names were asked for. Transforms are then read only
 * on request, since a simulated one costs a wait. */
static int get_unqueried(lua_State *lua) {
    const char *name = key_at(lua, 2);
    if (lua_toboolean(lua, lua_upvalueindex(2)) &&
        (string_equal(name, "LOCAL_MATRIX") || string_equal(name, "WORLD_MATRIX")) &&
        lua_getfield(lua, lua_upvalueindex(1), name) != LUA_TNIL) {
        return 1;
    }
    lua_getfield(lua, lua_upvalueindex(1), "path");
    const char *path = lua_tostring(lua, -1);
    sandbox_fail(lua,
                 "the query has no '%s' for %s; ask for it by name, and see that the prim has a "
                 "value. To test for one, index rtx.stage.prim(path)",
                 luaL_tolstring(lua, 2, NULL), path);
}

/* Pushes name -> value, for the list of names at `names`. */
static void push_answers(lua_State *lua, const usd_prim *prim, int names, bool wants_all) {
    lua_newtable(lua);
    int answers = lua_gettop(lua);
    for (lua_Integer position = 1; lua_rawgeti(lua, names, position) != LUA_TNIL; position++) {
        if (lua_type(lua, -1) != LUA_TSTRING) {
            sandbox_fail(lua, "a name for rtx.stage.query_attributes is %s; give strings",
                         describe(lua, -1));
        }
        if (rtx_push_attribute(lua, prim, lua_tostring(lua, -1), wants_all)) {
            lua_rawset(lua, answers);
        }
        lua_settop(lua, answers);
    }
    lua_settop(lua, answers);
    lua_newtable(lua);
    rtx_push_prim(lua, prim);
    lua_pushboolean(lua, wants_all);
    lua_pushcclosure(lua, get_unqueried, 2);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, answers);
}

/* Replaces one entry at `index` with a list of it. Returns the list's length. */
static int make_list(lua_State *lua, int index, const char *what) {
    if (!lua_istable(lua, index) || lua_getfield(lua, index, "path") != LUA_TNIL) {
        lua_createtable(lua, 1, 0);
        push_path(lua, index, "query_attributes");
        lua_rawseti(lua, -2, 1);
        lua_replace(lua, index);
    }
    lua_settop(lua, 2);
    return check_list(lua, index, what);
}

static int query_attributes(lua_State *lua) {
    enum { PATHS = 1, NAMES, RESULT };
    lua_settop(lua, NAMES);
    int count = make_list(lua, PATHS, "the list of paths");
    bool wants_all = lua_isnil(lua, NAMES) || make_list(lua, NAMES, "the list of names") == 0;
    sandbox_charge(lua, (size_t)count * (1 + (wants_all ? 0 : lua_rawlen(lua, NAMES))));
    lua_newtable(lua);
    for (int position = 1; position <= count; position++) {
        lua_rawgeti(lua, PATHS, position);
        const char *path = push_path(lua, -1, "query_attributes");
        const usd_prim *prim = find_prim(lua, path);
        if (prim && wants_all) {
            rtx_push_names(lua, prim);
            lua_replace(lua, NAMES);
            sandbox_charge(lua, lua_rawlen(lua, NAMES));
        }
        if (prim) {
            push_answers(lua, prim, NAMES, wants_all);
            lua_rawset(lua, RESULT);
        }
        lua_settop(lua, RESULT);
    }
    return 1;
}

/* ---- The table ---- */

typedef struct frame_request {
    node_values *scene;
    uint64_t id;
} frame_request;

static heddle_status read_frame_id(void *context, size_t unused) {
    (void)unused;
    frame_request *asked = context;
    return node_values_frame_id(asked->scene, &asked->id);
}

static int get_member(lua_State *lua) {
    const char *key = key_at(lua, 2);
    if (string_equal(key, "frameId")) {
        frame_request asked = {check_scene(lua), 0};
        sandbox_call_host(lua, read_frame_id, &asked, 0);
        script_of(lua)->has_seen_change = true;
        lua_pushinteger(lua, (lua_Integer)asked.id);
        return 1;
    }
    if (!string_equal(key, "product")) {
        return sandbox_missing(lua, 2, "is not in the rtx table; use frameId, product or stage");
    }
    const usd_prim *prim = node_values_prim(check_scene(lua));
    while (prim && !rtx_find_product(lua, prim)) {
        prim = usd_prim_parent(prim);
    }
    if (!prim) {
        return sandbox_missing(lua, 2, "is nil outside a RenderProduct; move the Shader into one");
    }
    rtx_push_prim(lua, prim);
    return 1;
}

static int get_unknown_in_stage(lua_State *lua) {
    return sandbox_missing(lua, 2, "is not in rtx.stage; use prim or query_attributes");
}

static int refuse_member(lua_State *lua) {
    sandbox_fail(lua, "rtx.%s cannot be set, as scripts only read the scene; use a local instead",
                 luaL_tolstring(lua, 2, NULL));
}

void rtx_open(lua_State *lua) {
    static const luaL_Reg members[] = {
        {"__index", get_member}, {"__newindex", refuse_member}, {NULL, NULL}};
    static const luaL_Reg stage[] = {
        {"prim", get_prim}, {"query_attributes", query_attributes}, {NULL, NULL}};
    static const luaL_Reg unknown[] = {{"__index", get_unknown_in_stage}, {NULL, NULL}};
    rtx_prim_open(lua);
    lua_newtable(lua);
    lua_newtable(lua);
    luaL_setfuncs(lua, stage, 0);
    push_metatable(lua, unknown);
    lua_setmetatable(lua, -2);
    lua_setfield(lua, -2, "stage");
    push_metatable(lua, members);
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "rtx");
}
