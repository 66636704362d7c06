/* By-value arguments: what calling a dtype gives, and the members of the heddle table. */
#include <string.h>

#include "nodes/script/internal.h"

typedef struct value {
    object_kind kind;
    argument_kind use; /* only an ARGUMENT_VALUE has `lanes` */
    element_type type;
    bool may_change;
    const script_value_input *gathered;
    uint64_t lanes[PLAN_MAX_VALUE_BYTES / 8];
} value;

/* ---- Conversion ---- */

static void push_lanes(lua_State *lua, const value *self) {
    if (self->use == ARGUMENT_GATHERED) {
        value_input_push(lua, self->gathered);
        value_input_push_value(lua, -1);
        lua_remove(lua, -2);
    } else if (self->use != ARGUMENT_VALUE) {
        sandbox_fail(lua, "only the kernel knows the value of %s",
                     self->use == ARGUMENT_ENV
                         ? "heddle.env; put it in args, bare or in cuda.int, uint, int64 or uint64"
                         : "heddle.random; put it in args as it is");
    } else if (self->type.lanes == 1) {
        lane_push(lua, self->type, self->lanes);
    } else {
        lua_createtable(lua, self->type.lanes, 0);
        for (int lane = 0; lane < self->type.lanes; lane++) {
            lane_push(lua, self->type, (const char *)self->lanes + lane * self->type.bits / 8);
            lua_rawseti(lua, -2, lane + 1);
        }
    }
}

bool value_push_plain(lua_State *lua, int index) {
    const value *converted = object_at(lua, index, OBJECT_VALUE);
    if (converted) {
        script_of(lua)->has_seen_change |= converted->may_change;
        push_lanes(lua, converted);
        return converted->type.code == kDLUInt;
    }
    const script_value_input *input = value_input_at(lua, index);
    if (!input) {
        lua_pushvalue(lua, index);
        return false;
    }
    script_of(lua)->has_seen_change = true;
    value_input_push_value(lua, index);
    return input->value->scalar == USD_SCALAR_UINT64;
}

static void check_lane_count(lua_State *lua, element_type type, int count) {
    if (count != type.lanes) {
        sandbox_fail(lua, "cuda.%s was given %d values; give it %d", element_script_name(type).text,
                     count, type.lanes);
    }
}

void value_convert(lua_State *lua, element_type type, int first, int count, void *lanes) {
    if (element_bytes(type) > PLAN_MAX_VALUE_BYTES) {
        sandbox_fail(lua, "%s is too large to pass by value; pass its lanes separately",
                     element_script_name(type).text);
    }
    int top = lua_gettop(lua), source = top + 1;
    bool is_list = false, is_unsigned = false;
    if (count == 1) {
        is_unsigned = value_push_plain(lua, first);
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
        bool lane_is_unsigned = value_push_plain(lua, -1) || is_unsigned;
        lane_store(lua, -1, lane_is_unsigned, type, place);
        lua_pop(lua, 2);
    }
    lua_settop(lua, top);
}

/* A value-input that only passes through a dtype says nothing about the script's other numbers. */
static value convert(lua_State *lua, element_type type, int first, int count) {
    script *program = script_of(lua);
    bool had_seen_change = program->has_seen_change;
    value made = {.kind = OBJECT_VALUE, .use = ARGUMENT_VALUE, .type = type};
    value_convert(lua, type, first, count, made.lanes);
    made.may_change = program->has_seen_change;
    program->has_seen_change = had_seen_change;
    return made;
}

static bool can_gather(const script_value_input *input, element_type type) {
    const layout *form = &input->per_env_form;
    return input->is_per_env && form->element.code == type.code &&
           form->element.bits == type.bits && layout_bytes(form) == element_bytes(type);
}

/* Leaves to the kernel what differs by environment, if `type` can take it as it is. */
static value make(lua_State *lua, element_type type, int first, int count) {
    const value *given = count == 1 ? object_at(lua, first, OBJECT_VALUE) : NULL;
    const script_value_input *input = count == 1 ? value_input_at(lua, first) : NULL;
    bool is_index = type.code <= kDLUInt && type.bits >= 32 && type.lanes == 1;
    if (given && given->use == ARGUMENT_ENV && is_index) {
        return (value){.kind = OBJECT_VALUE, .use = ARGUMENT_ENV, .type = type};
    }
    if (given && given->use != ARGUMENT_VALUE && element_equal(given->type, type)) {
        return *given;
    }
    if (input && can_gather(input, type) && !value_input_is_edited(lua, first)) {
        return (value){OBJECT_VALUE, ARGUMENT_GATHERED, type, true, input, {0}};
    }
    return convert(lua, type, first, count);
}

void value_push(lua_State *lua, element_type type, int first, int count) {
    value made = make(lua, type, first, count);
    *(value *)object_push(lua, OBJECT_VALUE, sizeof made) = made;
}

bool value_to_argument(lua_State *lua, int index, script_result *result, plan_argument *argument) {
    const value *converted = object_at(lua, index, OBJECT_VALUE);
    const script_value_input *input = value_input_at(lua, index);
    if (!converted && !(input && value_input_is_element(input))) {
        return false;
    }
    value given = converted ? *converted : make(lua, value_input_type(input), index, 1);
    if (given.use == ARGUMENT_GATHERED && !can_gather(given.gathered, given.type)) {
        given = convert(lua, given.type, index, 1); /* it was kept from an earlier call */
    }
    *argument =
        (plan_argument){.kind = given.use, .type = given.type, .may_change = given.may_change};
    memcpy(argument->value, given.lanes, sizeof argument->value);
    if (given.use == ARGUMENT_GATHERED) {
        argument->resource = resource_add_value(lua, result, given.gathered);
    } else if (given.use == ARGUMENT_RANDOM) {
        static const script_extra frame_count = {.kind = EXTRA_FRAME_COUNT,
                                                 .name = "heddle.random",
                                                 .form = {.element = {kDLUInt, 64, 1}}};
        argument->resource = resource_add_extra(lua, result, &frame_count);
    }
    return true;
}

/* ---- The objects ---- */

static int get_field(lua_State *lua) {
    const value *self = lua_touserdata(lua, 1);
    const char *key = key_at(lua, 2);
    if (string_equal(key, "value")) {
        value_push_plain(lua, 1);
    } else if (string_equal(key, "isValid")) {
        lua_pushboolean(lua, true);
    } else if (string_equal(key, "dtype")) {
        dtype_push(lua, self->type);
    } else {
        return object_missing_field(lua);
    }
    return 1;
}

static int set_field(lua_State *lua) {
    value *self = lua_touserdata(lua, 1);
    if (self->use == ARGUMENT_ENV || self->use == ARGUMENT_RANDOM) {
        return object_refuse_change(lua);
    }
    if (!string_equal(key_at(lua, 2), "value")) {
        return object_set_own_field(lua);
    }
    *self = make(lua, self->type, 3, 1);
    return 0;
}

static int get_length(lua_State *lua) {
    const value *self = lua_touserdata(lua, 1);
    lua_pushinteger(lua, self->type.lanes > 1 ? self->type.lanes : 0);
    return 1;
}

static int get_unknown_in_heddle(lua_State *lua) {
    return sandbox_missing(
        lua, 2, "is not in the heddle table; use env, random, check_image, within or choose");
}

static void add_to_heddle(lua_State *lua, const char *name, argument_kind use, element_type type) {
    value *made = object_push(lua, OBJECT_VALUE, sizeof *made);
    made->use = use;
    made->type = type;
    lua_setfield(lua, -2, name);
}

void value_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_field}, {"__newindex", set_field}, {"__len", get_length}, {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_VALUE,
                                       .name = "SpgArgWrapper",
                                       .noun = "a by-value argument",
                                       .fields = {"value", "dtype", "isValid"},
                                       .metamethods = metamethods};
    static const luaL_Reg unknown[] = {{"__index", get_unknown_in_heddle}, {NULL, NULL}};
    object_register(lua, &class);
    lua_newtable(lua);
    add_to_heddle(lua, "env", ARGUMENT_ENV, (element_type){kDLInt, 64, 1});
    add_to_heddle(lua, "random", ARGUMENT_RANDOM, (element_type){kDLUInt, 64, 1});
    expect_open(lua);
    push_metatable(lua, unknown);
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "heddle");
}
