/* Wrappers round plain values: the node's value-inputs, and what calling a dtype gives. */
#include <math.h>
#include <string.h>

#include "nodes/script/internal.h"

/* Made afresh for each call, so that a script's edits end with it. Its user value is `.value`,
 * once that has been read or set. */
typedef struct value_input {
    object_kind kind;
    const script_value_input *input;
} value_input;

typedef struct value {
    object_kind kind;
    element_type type;
    uint64_t lanes[PLAN_MAX_VALUE_BYTES / 8];
} value;

/* ---- From USD ---- */

/* How usd_value stores one component. */
static const element_type stored_types[] = {
    [USD_SCALAR_BOOL] = {kDLBool, 8, 1},    [USD_SCALAR_INT] = {kDLInt, 32, 1},
    [USD_SCALAR_INT64] = {kDLInt, 64, 1},   [USD_SCALAR_UINT64] = {kDLUInt, 64, 1},
    [USD_SCALAR_FLOAT] = {kDLFloat, 32, 1}, [USD_SCALAR_DOUBLE] = {kDLFloat, 64, 1}};

static void push_component(lua_State *lua, const usd_value *source, size_t index) {
    if (!usd_value_is_numeric(source)) {
        lua_pushstring(lua, ((const char *const *)source->data)[index]);
    } else {
        element_type type = stored_types[source->scalar];
        lane_push(lua, type, (const char *)source->data + index * element_bytes(type));
    }
}

static void push_authored(lua_State *lua, const script_value_input *input) {
    const usd_value *source = input->value;
    if (!source->is_array && source->components == 1) {
        push_component(lua, source, 0);
        return;
    }
    /* USD writes a quaternion's real part first, and kernels take it last. */
    bool is_quaternion = string_starts_with(input->type, "quat");
    size_t count = source->count * (size_t)source->components;
    lua_createtable(lua, count < INT32_MAX ? (int)count : INT32_MAX, 0);
    for (size_t index = 0; index < count; index++) {
        push_component(lua, source, is_quaternion ? index / 4 * 4 + (index + 1) % 4 : index);
        lua_rawseti(lua, -2, (lua_Integer)index + 1);
    }
}

/* {N} for N scalars, {N, 3} for vectors, {N, 4, 4} for matrices; no N unless it is an array. */
static void push_source_shape(lua_State *lua, const script_value_input *input) {
    const usd_value *source = input->value;
    lua_Integer shape[3];
    int rank = 0;
    if (source->is_array) {
        shape[rank++] = (lua_Integer)source->count;
    }
    if (string_starts_with(input->type, "matrix")) {
        lua_Integer side = lround(sqrt(source->components));
        shape[rank++] = side;
        shape[rank++] = side;
    } else if (source->components > 1) {
        shape[rank++] = source->components;
    }
    lua_createtable(lua, rank, 0);
    for (int axis = 0; axis < rank; axis++) {
        lua_pushinteger(lua, shape[axis]);
        lua_rawseti(lua, -2, axis + 1);
    }
}

/* The dtype that USD's declaration names, for a value-input that no dtype call converts. */
static element_type declared_type(lua_State *lua, const script_value_input *input) {
    const usd_value *source = input->value;
    if (!usd_value_is_numeric(source) || source->is_array ||
        string_starts_with(input->type, "matrix")) {
        fail_unsupported(
            lua, lua_pushfstring(lua, "passing the %s '%s' to a kernel", input->type, input->name),
            "read its .value in the script, and pass numbers");
    }
    element_type type = stored_types[source->scalar];
    type.lanes = source->components;
    if (string_starts_with(input->type, "half") || string_ends_with(input->type, "h")) {
        type.bits = 16;
    } else if (string_equal(input->type, "uint")) {
        type = (element_type){kDLUInt, 32, 1};
    } else if (string_equal(input->type, "uchar")) {
        type = (element_type){kDLUInt, 8, 1};
    }
    return type;
}

/* ---- Conversion ---- */

static void push_lanes(lua_State *lua, const value *self) {
    if (self->type.lanes == 1) {
        lane_push(lua, self->type, self->lanes);
        return;
    }
    lua_createtable(lua, self->type.lanes, 0);
    for (int lane = 0; lane < self->type.lanes; lane++) {
        lane_push(lua, self->type, (const char *)self->lanes + lane * self->type.bits / 8);
        lua_rawseti(lua, -2, lane + 1);
    }
}

/* Pushes `.value` if a wrapper is at `index`, and else a copy of what is there. Returns whether
 * its integers are the bits of a uint64. */
static bool push_unwrapped(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    const value *converted = object_at(lua, index, OBJECT_VALUE);
    if (converted) {
        push_lanes(lua, converted);
        return converted->type.code == kDLUInt;
    }
    const value_input *wrapper = object_at(lua, index, OBJECT_VALUE_INPUT);
    if (!wrapper) {
        lua_pushvalue(lua, index);
        return false;
    }
    if (lua_getiuservalue(lua, index, 1) == LUA_TNIL) {
        lua_pop(lua, 1);
        push_authored(lua, wrapper->input);
        lua_pushvalue(lua, -1);
        lua_setiuservalue(lua, index, 1);
    }
    return wrapper->input->value->scalar == USD_SCALAR_UINT64;
}

static void check_lane_count(lua_State *lua, element_type type, int count) {
    if (count != type.lanes) {
        sandbox_fail(lua, "cuda.%s was given %d values; give it %d", element_script_name(type).text,
                     count, type.lanes);
    }
}

/* Fills `lanes` from one value for each, from one list of them, or from one value for all. */
static void convert(lua_State *lua, element_type type, int first, int count, void *lanes) {
    if (element_bytes(type) > PLAN_MAX_VALUE_BYTES) {
        sandbox_fail(lua, "%s is too large to pass by value; pass its lanes separately",
                     element_script_name(type).text);
    }
    int top = lua_gettop(lua), source = top + 1;
    bool is_list = false, is_unsigned = false;
    if (count == 1) {
        is_unsigned = push_unwrapped(lua, first);
        is_list = lua_istable(lua, source);
    }
    if (count != 1 || is_list) {
        check_lane_count(lua, type, is_list ? check_list(lua, source, "the vector") : count);
    }
    for (int lane = 0; lane < type.lanes; lane++) {
        char *place = (char *)lanes + lane * type.bits / 8;
        if (count == 1 && !is_list) {
            lane_store(lua, source, is_unsigned, type, place);
            continue;
        }
        if (is_list) {
            lua_rawgeti(lua, source, lane + 1);
        } else {
            lua_pushvalue(lua, first + lane);
        }
        bool lane_is_unsigned = push_unwrapped(lua, -1) || is_unsigned;
        lane_store(lua, -1, lane_is_unsigned, type, place);
        lua_pop(lua, 2);
    }
    lua_settop(lua, top);
}

void value_push(lua_State *lua, element_type type, int first, int count) {
    value *made = object_push(lua, OBJECT_VALUE, sizeof *made);
    made->type = type;
    convert(lua, type, first, count, made->lanes);
}

void value_input_push(lua_State *lua, const script_value_input *input) {
    value_input *made = object_push(lua, OBJECT_VALUE_INPUT, sizeof *made);
    made->input = input;
}

bool value_to_argument(lua_State *lua, int index, plan_argument *argument) {
    const value *converted = object_at(lua, index, OBJECT_VALUE);
    const value_input *wrapper = object_at(lua, index, OBJECT_VALUE_INPUT);
    if (converted) {
        argument->type = converted->type;
        memcpy(argument->value, converted->lanes, sizeof argument->value);
    } else if (wrapper) {
        argument->type = declared_type(lua, wrapper->input);
        convert(lua, argument->type, index, 1, argument->value);
    } else {
        return false;
    }
    argument->kind = ARGUMENT_VALUE;
    return true;
}

/* ---- Metamethods, shared by both kinds ---- */

static int get_field(lua_State *lua) {
    const value *converted = object_at(lua, 1, OBJECT_VALUE);
    const value_input *wrapper = object_at(lua, 1, OBJECT_VALUE_INPUT);
    const char *key = key_at(lua, 2);
    if (string_equal(key, "value")) {
        push_unwrapped(lua, 1);
    } else if (string_equal(key, "isValid")) {
        lua_pushboolean(lua, true);
    } else if (converted && string_equal(key, "dtype")) {
        dtype_push(lua, converted->type);
    } else if (wrapper && string_equal(key, "sourceShape")) {
        push_source_shape(lua, wrapper->input);
    } else {
        return object_missing_field(lua);
    }
    return 1;
}

static int set_field(lua_State *lua) {
    if (!string_equal(key_at(lua, 2), "value")) {
        return object_refuse_change(lua);
    }
    if (lua_isnil(lua, 3)) {
        sandbox_fail(lua, ".value cannot be set to nil; give it a value");
    }
    value *converted = object_at(lua, 1, OBJECT_VALUE);
    if (converted) {
        /* A failure in a later lane must not leave a kept wrapper half changed. */
        value changed = *converted;
        convert(lua, changed.type, 3, 1, changed.lanes);
        *converted = changed;
    } else {
        push_unwrapped(lua, 3);
        lua_setiuservalue(lua, 1, 1);
    }
    return 0;
}

static int get_length(lua_State *lua) {
    push_unwrapped(lua, 1);
    lua_pushinteger(lua, (lua_Integer)lua_rawlen(lua, -1));
    return 1;
}

void value_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_field}, {"__newindex", set_field}, {"__len", get_length}, {NULL, NULL}};
    static const object_class input_class = {.kind = OBJECT_VALUE_INPUT,
                                             .name = "SpgArgWrapper",
                                             .noun = "a value-input",
                                             .fields = {"value", "sourceShape", "isValid"},
                                             .user_values = 1,
                                             .metamethods = metamethods};
    static const object_class value_class = {.kind = OBJECT_VALUE,
                                             .name = "SpgArgWrapper",
                                             .noun = "a by-value argument",
                                             .fields = {"value", "dtype", "isValid"},
                                             .metamethods = metamethods};
    object_register(lua, &input_class);
    object_register(lua, &value_class);
}
