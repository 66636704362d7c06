/* By-value arguments: what calling a dtype gives, and the members of the heddle table. */
#include <string.h>

#include "nodes/script/internal.h"

/* ---- Conversion ---- */

static void push_lanes(lua_State *lua, const typed_value *self) {
    if (self->use == ARGUMENT_GATHERED) {
        value_input_push(lua, self->input);
        value_input_push_value(lua, -1);
        lua_remove(lua, -2);
    } else if (self->use != ARGUMENT_VALUE) {
        sandbox_fail(
            lua, "only the kernel knows the value of %s",
            self->use == ARGUMENT_ENV
                ? "heddle.env; pass it to the kernel, bare or as an int, uint, int64 or uint64"
                : "heddle.random; pass it to the kernel as it is");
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
    const typed_value *converted = object_at(lua, index, OBJECT_VALUE);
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

/* Replaces a matrix that is a list of rows, at `list`, by the list of its numbers. */
static void join_rows(lua_State *lua, int list, int rows) {
    lua_createtable(lua, rows * rows, 0);
    for (int row = 0; row < rows; row++) {
        lua_rawgeti(lua, list, row + 1);
        if (check_list(lua, -1, "a row of the matrix") != rows) {
            sandbox_fail(lua, "row %d of the matrix has another length; give it %d numbers",
                         row + 1, rows);
        }
        for (int column = 1; column <= rows; column++) {
            lua_rawgeti(lua, -1, column);
            lua_rawseti(lua, -3, row * rows + column);
        }
        lua_pop(lua, 1);
    }
    lua_replace(lua, list);
}

/* Of the list at `list`, which came from what is at `first`. For a shader, an input may be shorter
 * than its vector. */
static int count_components(lua_State *lua, int first, int list, element_type type) {
    int count = check_list(lua, list, "the vector");
    if (count > 1 && count * count == type.lanes) {
        bool has_rows = lua_rawgeti(lua, list, 1) == LUA_TTABLE;
        lua_pop(lua, 1);
        if (has_rows) {
            join_rows(lua, list, count);
            return type.lanes;
        }
    }
    bool may_be_short = script_of(lua)->shader && value_input_at(lua, first) && type.lanes <= 4;
    if (!may_be_short || count == 0 || count > type.lanes) {
        check_lane_count(lua, type, count);
    }
    return count;
}

void value_convert(lua_State *lua, element_type type, int first, int count, void *lanes) {
    if (element_bytes(type) > VALUE_MAX_BYTES) {
        sandbox_fail(lua, "%s is too large to pass by value; pass its lanes separately",
                     element_script_name(type).text);
    }
    int top = lua_gettop(lua), source = top + 1;
    bool is_list = false, is_unsigned = false;
    if (count == 1) {
        is_unsigned = value_push_plain(lua, first);
        is_list = lua_istable(lua, source);
    }
    int given = is_list ? count_components(lua, first, source, type) : count;
    if (count != 1 && !is_list) {
        check_lane_count(lua, type, count);
    }
    for (int lane = 0; lane < type.lanes; lane++) {
        char *place = (char *)lanes + lane * type.bits / 8;
        if (count == 1 && !is_list) {
            lane_store(lua, source, is_unsigned, type, place);
            continue;
        }
        if (lane >= given) {
            lua_pushinteger(lua, 0);
        } else if (is_list) {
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
static typed_value convert(lua_State *lua, element_type type, int first, int count) {
    const typed_value *given = object_at(lua, first, OBJECT_VALUE);
    script *program = script_of(lua);
    bool had_seen_change = program->has_seen_change;
    typed_value made = {.kind = OBJECT_VALUE, .use = ARGUMENT_VALUE, .type = type};
    value_convert(lua, type, first, count, made.lanes);
    if (count == 1) {
        made.input = given ? given->input : value_input_at(lua, first);
    }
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
static typed_value make(lua_State *lua, element_type type, int first, int count) {
    const typed_value *given = count == 1 ? object_at(lua, first, OBJECT_VALUE) : NULL;
    const script_value_input *input = count == 1 ? value_input_at(lua, first) : NULL;
    bool is_index = type.code <= kDLUInt && type.bits >= 32 && type.lanes == 1;
    if (given && given->use == ARGUMENT_ENV && is_index) {
        return (typed_value){.kind = OBJECT_VALUE, .use = ARGUMENT_ENV, .type = type};
    }
    if (given && given->use != ARGUMENT_VALUE && element_equal(given->type, type)) {
        return *given;
    }
    if (input && can_gather(input, type) && !value_input_is_edited(lua, first)) {
        return (typed_value){OBJECT_VALUE, ARGUMENT_GATHERED, type, true, .input = input};
    }
    return convert(lua, type, first, count);
}

void value_push(lua_State *lua, element_type type, int first, int count) {
    typed_value made = make(lua, type, first, count);
    *(typed_value *)object_push(lua, OBJECT_VALUE, sizeof made) = made;
}

/* Whether the value at `index` has all the lanes of a vector. */
static bool is_whole_vector(lua_State *lua, int index) {
    const typed_value *converted = object_at(lua, index, OBJECT_VALUE);
    const script_value_input *input = value_input_at(lua, index);
    return lua_istable(lua, index) || (converted && converted->type.lanes > 1) ||
           (input && (input->value->is_array || input->value->components > 1));
}

void value_push_placed(lua_State *lua, element_type type, int first, int count) {
    int last = first + count - 1;
    bool has_layout = count == type.lanes + 1 ||
                      (count == 2 && (lua_istable(lua, last) || is_whole_vector(lua, first)));
    placement place = has_layout ? placement_read(lua, last) : (placement){0};
    value_push(lua, type, first, count - has_layout);
    ((typed_value *)lua_touserdata(lua, -1))->place = place;
}

typed_value value_read(lua_State *lua, int index, element_type type) {
    return convert(lua, type, index, 1);
}

typed_value value_take(lua_State *lua, int index) {
    const typed_value *converted = object_at(lua, index, OBJECT_VALUE);
    typed_value given =
        converted ? *converted : make(lua, value_input_type(value_input_at(lua, index)), index, 1);
    if (given.use == ARGUMENT_GATHERED && !can_gather(given.input, given.type)) {
        return value_read(lua, index, given.type); /* it was kept from an earlier call */
    }
    return given;
}

bool value_to_argument(lua_State *lua, int index, script_result *result, plan_argument *argument) {
    const script_value_input *input = value_input_at(lua, index);
    if (!object_at(lua, index, OBJECT_VALUE) && !(input && value_input_is_element(input))) {
        return false;
    }
    typed_value given = value_take(lua, index);
    if (element_bytes(given.type) > sizeof argument->value) {
        sandbox_fail(lua, "%s is too large to pass by value; put it in cuda.array",
                     element_script_name(given.type).text);
    }
    *argument =
        (plan_argument){.kind = given.use, .type = given.type, .may_change = given.may_change};
    memcpy(argument->value, given.lanes, sizeof argument->value);
    if (given.use == ARGUMENT_GATHERED) {
        argument->resource = resource_add_value(lua, result, given.input, 0);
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
    const typed_value *self = lua_touserdata(lua, 1);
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
    typed_value *self = lua_touserdata(lua, 1);
    if (self->use == ARGUMENT_ENV || self->use == ARGUMENT_RANDOM) {
        return object_refuse_change(lua);
    }
    if (!string_equal(key_at(lua, 2), "value")) {
        return object_set_own_field(lua);
    }
    placement place = self->place;
    *self = make(lua, self->type, 3, 1);
    self->place = place;
    return 0;
}

static int get_length(lua_State *lua) {
    const typed_value *self = lua_touserdata(lua, 1);
    lua_pushinteger(lua, self->type.lanes > 1 ? self->type.lanes : 0);
    return 1;
}

static int get_unknown_in_heddle(lua_State *lua) {
    return sandbox_missing(
        lua, 2, "is not in the heddle table; use env, random, check_image, within or choose");
}

static void add_to_heddle(lua_State *lua, const char *name, argument_kind use, element_type type) {
    typed_value *made = object_push(lua, OBJECT_VALUE, sizeof *made);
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
