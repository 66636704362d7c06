/* An input that is connected to a composite: its channels, its params and its status. */
#include "nodes/script/internal.h"

/* Made afresh for each call, like the wrappers of its params. Its user values are the tables
 * `tensors` and `params`, once those have been read. */
typedef struct composite {
    object_kind kind;
    int port;
} composite;

enum { TENSORS_VALUE = 1, PARAMS_VALUE };

static const script_composite *described_by(lua_State *lua, int port) {
    return &script_of(lua)->desc.composites[port];
}

static const script_value_input *field_at(lua_State *lua, int port, size_t position) {
    return &script_of(lua)->desc.values[described_by(lua, port)->first_field + position];
}

/* As in ovrtx, so that a script means the same in both. */
static bool is_too_wide(const script_value_input *param) {
    return param->per_env_form.element.bits == 64;
}

static _Noreturn void refuse_name(lua_State *lua, int port, const char *noun,
                                  const char *const *names, size_t count, const char *cure) {
    const char *wanted = luaL_tolstring(lua, 2, NULL);
    arena *memory = &script_of(lua)->message_memory;
    arena_free(memory);
    const char *input = script_of(lua)->ports[port].name;
    if (count == 0) {
        sandbox_fail(lua, "'%s' has no %s '%.64s', nor any other", input, noun, wanted);
    }
    const char *nearest = find_misspelt(wanted, names, count);
    sandbox_fail(lua, "'%s' has no %s '%.64s'; the nearest %s: %.400s%s", input, noun, wanted,
                 nearest || count == 1 ? "is" : "are",
                 nearest ? nearest : list_nearest(memory, wanted, names, count),
                 nearest ? "" : cure);
}

/* The upvalue of these two is the port. */
static int get_unknown_channel(lua_State *lua) {
    int port = (int)lua_tointeger(lua, lua_upvalueindex(1));
    const script_composite *whole = described_by(lua, port);
    refuse_name(lua, port, "channel", whole->names, whole->channel_count,
                ". A sensor gives those that its RenderVar lists in `token[] channels`");
}

static int get_unknown_param(lua_State *lua) {
    int port = (int)lua_tointeger(lua, lua_upvalueindex(1));
    const script_composite *whole = described_by(lua, port);
    const char *const *names = whole->names + whole->channel_count;
    for (size_t index = 0; index < whole->param_count; index++) {
        if (string_equal(names[index], key_at(lua, 2)) &&
            is_too_wide(field_at(lua, port, whole->channel_count + index))) {
            sandbox_fail(lua,
                         "the param '%s' of '%s' has 64 bits, and a script can take none that "
                         "wide; read the RenderVar's tensor " PARAM_PREFIX "%s from the host, or "
                         "bind that to a pass",
                         names[index], script_of(lua)->ports[port].name, names[index]);
        }
    }
    refuse_name(lua, port, "param", names, whole->param_count, "");
}

static void push_table(lua_State *lua, int port, bool has_params) {
    const script_composite *whole = described_by(lua, port);
    size_t first = has_params ? whole->channel_count : 0;
    size_t count = has_params ? whole->param_count : whole->channel_count;
    lua_createtable(lua, 0, (int)count);
    for (size_t position = first; position < first + count; position++) {
        const script_value_input *field = field_at(lua, port, position);
        if (!has_params) {
            descriptor_push_port(lua, port_of_field(script_of(lua), field));
        } else if (is_too_wide(field)) {
            continue;
        } else {
            value_input_push(lua, field);
        }
        lua_setfield(lua, -2, whole->names[position]);
    }
    lua_createtable(lua, 0, 1);
    lua_pushinteger(lua, port);
    lua_pushcclosure(lua, has_params ? get_unknown_param : get_unknown_channel, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

static void push_kept_table(lua_State *lua, int port, int user_value) {
    if (lua_getiuservalue(lua, 1, user_value) == LUA_TNIL) {
        push_table(lua, port, user_value == PARAMS_VALUE);
        lua_pushvalue(lua, -1);
        lua_setiuservalue(lua, 1, user_value);
    }
}

static void push_names(lua_State *lua, const char *const *names, size_t count) {
    lua_createtable(lua, (int)count, 0);
    for (size_t index = 0; index < count; index++) {
        lua_pushstring(lua, names[index]);
        lua_rawseti(lua, -2, (lua_Integer)index + 1);
    }
}

static void push_status(lua_State *lua, int port) {
    script *program = script_of(lua);
    const script_host *host = &program->desc.host;
    program->has_seen_change = true;
    lua_pushstring(lua, composite_status_name(host->read_status(host->context, (size_t)port)));
}

static int get_field(lua_State *lua) {
    int port = ((const composite *)lua_touserdata(lua, 1))->port;
    const script_composite *whole = described_by(lua, port);
    const char *key = key_at(lua, 2);
    if (string_equal(key, "tensors") || string_equal(key, "params")) {
        push_kept_table(lua, port, key[0] == 't' ? TENSORS_VALUE : PARAMS_VALUE);
    } else if (string_equal(key, "channelNames")) {
        push_names(lua, whole->names, whole->channel_count);
    } else if (string_equal(key, "paramNames")) {
        push_names(lua, whole->names + whole->channel_count, whole->param_count);
    } else if (string_equal(key, "status")) {
        push_status(lua, port);
    } else if (string_equal(key, "name") || string_equal(key, "doc")) {
        lua_pushstring(lua, key[0] == 'n' ? whole->name : whole->doc);
    } else if (string_equal(key, "isComposite") || string_equal(key, "isValid")) {
        lua_pushboolean(lua, true);
    } else {
        return object_missing_field(lua);
    }
    return 1;
}

void composite_push(lua_State *lua, int port) {
    composite *made = object_push(lua, OBJECT_COMPOSITE, sizeof *made);
    made->port = port;
}

void composite_refuse(lua_State *lua, int index) {
    const composite *given = object_at(lua, index, OBJECT_COMPOSITE);
    if (given) {
        const char *name = script_of(lua)->ports[given->port].name;
        sandbox_fail(lua,
                     "'%s' is a composite, which a kernel cannot take whole; pass its channels, "
                     "as in inputs[\"%s\"].tensors[\"%s\"], and its params one by one",
                     name, name, described_by(lua, given->port)->names[0]);
    }
}

void composite_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", get_field}, {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_COMPOSITE,
                                       .name = "SpgArgWrapper",
                                       .noun = "a composite",
                                       .fields = {"tensors", "channelNames", "params", "paramNames",
                                                  "status", "name", "doc", "isComposite",
                                                  "isValid"},
                                       .user_values = PARAMS_VALUE,
                                       .metamethods = metamethods};
    object_register(lua, &class);
}
