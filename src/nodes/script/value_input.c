/* The node's value-inputs: their wrappers, and their data as scripts and kernels take it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nodes/script/internal.h"

/* Made afresh for each call, so that a script's edits end with it. Its user value is `.value`,
 * once that has been read or set. */
typedef struct value_input {
    object_kind kind;
    const script_value_input *input;
} value_input;

/* ---- From USD ---- */

/* How usd_value stores one component. */
static const element_type stored_types[] = {
    [USD_SCALAR_BOOL] = {kDLBool, 8, 1},    [USD_SCALAR_INT] = {kDLInt, 32, 1},
    [USD_SCALAR_INT64] = {kDLInt, 64, 1},   [USD_SCALAR_UINT64] = {kDLUInt, 64, 1},
    [USD_SCALAR_FLOAT] = {kDLFloat, 32, 1}, [USD_SCALAR_DOUBLE] = {kDLFloat, 64, 1}};

static bool is_matrix(const script_value_input *input) {
    return string_starts_with(input->type, "matrix") || string_starts_with(input->type, "frame");
}

static bool is_quaternion(const script_value_input *input) {
    return input->value->components == 4 && string_starts_with(input->type, "quat");
}

static size_t component_count(const script_value_input *input) {
    return input->value->count * (size_t)input->value->components;
}

element_type value_input_type(const script_value_input *input) {
    const usd_value *source = input->value;
    if (!usd_value_is_numeric(source)) {
        return (element_type){kDLUInt, 8, 1};
    }
    element_type type = stored_types[source->scalar];
    type.lanes = is_matrix(input) ? 1 : source->components;
    if (input->is_field) {
        type.code = input->per_env_form.element.code;
        type.bits = input->per_env_form.element.bits;
    } else if (source->scalar == USD_SCALAR_FLOAT &&
               strchr(input->type, 'h')) { /* half3, color3h */
        type.bits = 16;
    } else if (source->scalar == USD_SCALAR_INT64 && input->type[0] == 'u') {
        type = (element_type){kDLUInt, 32, 1};
    } else if (source->scalar == USD_SCALAR_INT && input->type[0] == 'u') {
        type = (element_type){kDLUInt, 8, 1};
    }
    return type;
}

bool value_input_is_element(const script_value_input *input) {
    return usd_value_is_numeric(input->value) && !input->value->is_array && !is_matrix(input);
}

void value_input_fetch(lua_State *lua, const script_value_input *input) {
    const script_desc *desc = &script_of(lua)->desc;
    if (input->is_per_env && desc->host.read_value) {
        sandbox_call_host(lua, desc->host.read_value, desc->host.context, input - desc->values);
    }
}

void value_input_push_component(lua_State *lua, const script_value_input *input, size_t index) {
    const usd_value *source = input->value;
    if (!usd_value_is_numeric(source)) {
        lua_pushstring(lua, ((const char *const *)source->data)[index]);
        return;
    }
    if (is_quaternion(input)) { /* USD writes the real part first, and kernels take it last */
        index = index / 4 * 4 + (index + 1) % 4;
    }
    element_type type = stored_types[source->scalar];
    lane_push(lua, type, (const char *)source->data + index * element_bytes(type));
}

static bool is_list(const script_value_input *input) {
    return input->value->is_array || input->value->components > 1;
}

static void push_authored(lua_State *lua, const script_value_input *input) {
    value_input_fetch(lua, input);
    if (!is_list(input)) {
        value_input_push_component(lua, input, 0);
        return;
    }
    size_t count = component_count(input);
    lua_createtable(lua, count < INT32_MAX ? (int)count : INT32_MAX, 0);
    for (size_t index = 0; index < count; index++) {
        value_input_push_component(lua, input, index);
        lua_rawseti(lua, -2, (lua_Integer)index + 1);
    }
}

/* ---- For kernels ---- */

static void pack(lua_State *lua, const script_value_input *input, packed_input *packed) {
    element_type type = value_input_type(input);
    size_t count = component_count(input), lane_bytes = type.bits / 8;
    char *copy = realloc(packed->copy, count * lane_bytes + 1);
    if (!copy) {
        sandbox_fail(lua, "the host has no memory for a copy of '%s'; make it smaller",
                     input->name);
    }
    packed->copy = copy;
    for (size_t index = 0; index < count; index++) {
        value_input_push_component(lua, input, index);
        lane_store(lua, -1, false, type, copy + index * lane_bytes);
        lua_pop(lua, 1);
    }
}

blob value_input_bytes(lua_State *lua, const script_value_input *input, uint64_t *serial) {
    script *program = script_of(lua);
    packed_input *packed = &program->packed[input - program->desc.values];
    const usd_value *source = input->value;
    element_type type = value_input_type(input);
    bool needs_copy = usd_value_is_numeric(source) &&
                      (type.bits != stored_types[source->scalar].bits || is_quaternion(input));
    if (!packed->serial || packed->version != input->version) {
        packed->serial = 0;
        if (needs_copy) {
            pack(lua, input, packed);
        }
        packed->version = input->version;
        packed->serial = ++program->last_serial;
    }
    *serial = packed->serial;
    if (source->scalar == USD_SCALAR_ASSET) {
        return input->contents;
    }
    if (source->scalar == USD_SCALAR_TEXT) {
        const char *string = *(const char *const *)source->data;
        return (blob){string, strlen(string) + 1};
    }
    return (blob){needs_copy ? packed->copy : source->data, component_count(input) * type.bits / 8};
}

/* ---- Wrappers ---- */

void value_input_push(lua_State *lua, const script_value_input *input) {
    value_input *made = object_push(lua, OBJECT_VALUE_INPUT, sizeof *made);
    made->input = input;
}

const script_value_input *value_input_at(lua_State *lua, int index) {
    const value_input *wrapper = object_at(lua, index, OBJECT_VALUE_INPUT);
    return wrapper ? wrapper->input : NULL;
}

void value_input_push_value(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    if (lua_getiuservalue(lua, index, 1) == LUA_TNIL) {
        lua_pop(lua, 1);
        push_authored(lua, value_input_at(lua, index));
        lua_pushvalue(lua, -1);
        lua_setiuservalue(lua, index, 1);
    }
}

/* Pops the value at the top of the stack. */
static bool is_component(lua_State *lua, const script_value_input *input, size_t index) {
    value_input_push_component(lua, input, index);
    bool is_same = lua_rawequal(lua, -1, -2);
    lua_pop(lua, 2);
    return is_same;
}

bool value_input_is_edited(lua_State *lua, int index) {
    const script_value_input *input = value_input_at(lua, index);
    int type = lua_getiuservalue(lua, index, 1);
    if (type == LUA_TNIL) {
        lua_pop(lua, 1);
        return false;
    }
    value_input_fetch(lua, input);
    if (!is_list(input)) {
        return !is_component(lua, input, 0);
    }
    bool is_same = type == LUA_TTABLE;
    for (size_t place = 0; is_same && place < component_count(input); place++) {
        lua_rawgeti(lua, -1, (lua_Integer)place + 1);
        is_same = is_component(lua, input, place);
    }
    lua_pop(lua, 1);
    return !is_same;
}

/* {N} for N scalars, {N, 3} for vectors, {N, 4, 4} for matrices; no N unless it is an array. */
static layout source_shape(const script_value_input *input) {
    const usd_value *source = input->value;
    layout form = {0};
    if (source->is_array) {
        form.shape[form.rank++] = (int64_t)source->count;
    }
    if (is_matrix(input)) {
        int64_t side = lround(sqrt(source->components));
        form.shape[form.rank++] = side;
        form.shape[form.rank++] = side;
    } else if (source->components > 1) {
        form.shape[form.rank++] = source->components;
    }
    return form;
}

static int get_field(lua_State *lua) {
    const script_value_input *input = value_input_at(lua, 1);
    const char *key = key_at(lua, 2);
    if (string_equal(key, "value")) {
        script_of(lua)->has_seen_change = true;
        value_input_push_value(lua, 1);
    } else if (string_equal(key, "sourceShape")) {
        script_of(lua)->has_seen_change = true;
        layout form = source_shape(input);
        push_shape(lua, &form);
    } else if (string_equal(key, "isPerEnv")) {
        lua_pushboolean(lua, input->is_per_env);
    } else if (string_equal(key, "isValid")) {
        lua_pushboolean(lua, true);
    } else {
        return object_missing_field(lua);
    }
    return 1;
}

static int set_field(lua_State *lua) {
    if (!string_equal(key_at(lua, 2), "value")) {
        return object_set_own_field(lua);
    }
    if (lua_isnil(lua, 3)) {
        sandbox_fail(lua, ".value cannot be set to nil; give it a value");
    }
    value_push_plain(lua, 3);
    lua_setiuservalue(lua, 1, 1);
    return 0;
}

static int get_length(lua_State *lua) {
    lua_getfield(lua, 1, "value");
    lua_pushinteger(lua, (lua_Integer)lua_rawlen(lua, -1));
    return 1;
}

void value_input_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_field}, {"__newindex", set_field}, {"__len", get_length}, {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_VALUE_INPUT,
                                       .name = "SpgArgWrapper",
                                       .noun = "a value-input",
                                       .fields = {"value", "sourceShape", "isPerEnv", "isValid"},
                                       .user_values = 1,
                                       .metamethods = metamethods};
    object_register(lua, &class);
}
