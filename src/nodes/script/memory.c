/* `self`, and the private resources that a script declares in self.memory. */
#include "nodes/script/internal.h"

/* The string at `index`, kept for as long as the script. */
static const char *keep_name(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->memory_names);
    lua_pushvalue(lua, index);
    if (lua_rawget(lua, -2) == LUA_TNIL) {
        lua_pushvalue(lua, index);
        lua_copy(lua, index, -2);
        lua_pushvalue(lua, index);
        lua_rawset(lua, -4);
    }
    const char *name = lua_tostring(lua, -1);
    lua_pop(lua, 2);
    return name;
}

/* The key and its value are at the top of the stack. */
static const descriptor *check_entry(lua_State *lua) {
    if (lua_type(lua, -2) != LUA_TSTRING) {
        sandbox_fail(lua, "self.memory has a key that is %s; name each entry with a string",
                     describe(lua, -2));
    }
    const char *name = lua_tostring(lua, -2);
    const descriptor *given = object_at(lua, -1, OBJECT_DESCRIPTOR);
    if (!given) {
        sandbox_fail(lua, "self.memory[\"%s\"] is %s; assign it cuda.image or cuda.empty", name,
                     describe(lua, -1));
    }
    return given;
}

/* The entry is a copy that knows its name, so that one descriptor can shape several. */
static int add_entry(lua_State *lua) {
    if (lua_isnil(lua, 3)) {
        return 0;
    }
    const descriptor *given = check_entry(lua);
    descriptor *named = object_push(lua, OBJECT_DESCRIPTOR, sizeof *named);
    *named = *given;
    named->resource.port = NO_PORT;
    named->resource.memory = keep_name(lua, 2);
    lua_replace(lua, 3);
    lua_rawset(lua, 1);
    return 0;
}

static int get_missing_entry(lua_State *lua) {
    return sandbox_missing(
        lua, 2, "is not in self.memory; assign it cuda.image or cuda.empty in every call");
}

void memory_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_missing_entry}, {"__newindex", add_entry}, {NULL, NULL}};
    script *program = script_of(lua);
    push_metatable(lua, metamethods);
    program->memory_metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_newtable(lua);
    program->memory_names = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_newtable(lua);
    program->self = luaL_ref(lua, LUA_REGISTRYINDEX);
}

void memory_renew_self(lua_State *lua) {
    const script *program = script_of(lua);
    lua_createtable(lua, 0, 1);
    lua_newtable(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program->memory_metatable);
    lua_setmetatable(lua, -2);
    lua_setfield(lua, -2, "memory");
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, program->self);
    lua_setglobal(lua, "self");
}

/* Pushes `self`, and then self.memory. */
static void push_memory(lua_State *lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->self);
    if (lua_getfield(lua, -1, "memory") != LUA_TTABLE) {
        sandbox_fail(lua,
                     "self.memory is %s; leave it a table, and assign to self.memory[\"NAME\"]",
                     describe(lua, -1));
    }
}

static void check_spelling(lua_State *lua, int self) {
    static const char *const fields[] = {"memory", "stateful"};
    for (lua_pushnil(lua); lua_next(lua, self); lua_pop(lua, 1)) {
        const char *key = key_at(lua, -2);
        if (string_equal(key, "memory") || string_equal(key, "stateful")) {
            continue;
        }
        const char *meant = find_misspelt(key, fields, COUNT_OF(fields));
        if (meant) {
            sandbox_report(lua, HEDDLE_LOG_WARNING, "self.%s has no effect; write self.%s", key,
                           meant);
        }
    }
}

bool memory_check_self(lua_State *lua) {
    int self = lua_gettop(lua) + 1;
    push_memory(lua);
    for (lua_pushnil(lua); lua_next(lua, self + 1); lua_pop(lua, 1)) {
        /* Only a table's constructor, or a second assignment, lets such an entry through. */
        resource_name name = check_entry(lua)->resource;
        if (name.port != NO_PORT || (name.memory && !string_equal(name.memory, key_at(lua, -2)))) {
            sandbox_fail(lua,
                         "self.memory[\"%s\"] is the descriptor of a port or of another memory; "
                         "assign it a cuda.image or cuda.empty of its own",
                         key_at(lua, -2));
        }
    }
    check_spelling(lua, self);
    lua_getfield(lua, self, "stateful");
    bool is_stateful = lua_toboolean(lua, -1);
    lua_settop(lua, self - 1);
    return is_stateful;
}

bool memory_find(lua_State *lua, resource_name name, int position, script_extra *memory) {
    *memory = (script_extra){.kind = EXTRA_MEMORY};
    push_memory(lua);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const descriptor *entry = lua_touserdata(lua, -1);
        const char *key = key_at(lua, -2); /* `self` holds it until the next call */
        if (name.memory ? !string_equal(name.memory, key) : name.serial != entry->resource.serial) {
            continue;
        }
        if (memory->name) {
            sandbox_fail(lua,
                         "entry %d of args could mean memory '%s' or '%s', which share a "
                         "descriptor; give each its own",
                         position, memory->name, key);
        }
        memory->name = key;
        memory->form = entry->form;
    }
    lua_pop(lua, 2);
    return memory->name != NULL;
}
