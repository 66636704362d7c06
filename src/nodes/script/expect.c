/* The functions of the heddle table, with which a script states what its inputs must be. */
#include <math.h>

#include "nodes/script/internal.h"

static const script_value_input *check_value_input(lua_State *lua, const char *function) {
    const script_value_input *input = value_input_at(lua, 1);
    if (!input) {
        sandbox_fail(lua, "argument 1 of heddle.%s is %s; give a value-input, such as inputs.gain",
                     function, describe(lua, 1));
    }
    return input;
}

/* The place, from 1, of `name` in the list at index 2; or 0. */
static int find_in_list(lua_State *lua, const char *name) {
    int count = check_list(lua, 2, "the list of names");
    sandbox_charge(lua, (size_t)count);
    for (int place = 1; place <= count; place++) {
        lua_rawgeti(lua, 2, place);
        bool is_equal = string_equal(key_at(lua, -1), name);
        lua_pop(lua, 1);
        if (is_equal) {
            return place;
        }
    }
    return 0;
}

static const char *join_list(lua_State *lua) {
    lua_pushstring(lua, "");
    for (lua_Integer place = 1; place <= (lua_Integer)lua_rawlen(lua, 2); place++) {
        lua_rawgeti(lua, 2, place);
        lua_pushfstring(lua, "%s%s%s", lua_tostring(lua, -2), place > 1 ? ", " : "",
                        key_at(lua, -1));
        lua_replace(lua, -3);
        lua_pop(lua, 1);
    }
    return lua_tostring(lua, -1);
}

/* (port [, formats]) gives height, width and dtype. */
static int check_image(lua_State *lua) {
    const script *program = script_of(lua);
    const descriptor *image = object_at(lua, 1, OBJECT_DESCRIPTOR);
    if (!image || image->resource.port == NO_PORT) {
        composite_refuse(lua, 1);
        sandbox_fail(lua, "argument 1 of heddle.check_image is %s; give an opaque input",
                     describe(lua, 1));
    }
    const char *name = program->ports[image->resource.port].name;
    if (!image->form.is_image) {
        sandbox_fail(
            lua,
            "%s is a buffer; connect an image, whose axes are height, width and up to 4 channels",
            name);
    }
    if (image->form.rank != 2) {
        sandbox_fail(lua, "%s is an image of rank %d; connect one that has a height and a width",
                     name, image->form.rank);
    }
    element_type lane = image->form.element;
    lane.lanes = 1;
    element_name format = element_script_name(lane);
    if (!lua_isnoneornil(lua, 2) && !find_in_list(lua, format.text)) {
        sandbox_fail(lua, "%s is %s; connect an image whose channels are one of: %s", name,
                     element_script_name(image->form.element).text, join_list(lua));
    }
    lua_pushinteger(lua, image->form.shape[0]);
    lua_pushinteger(lua, image->form.shape[1]);
    dtype_push(lua, image->form.element);
    return 3;
}

static double read_bound(lua_State *lua, int index, double fallback) {
    const script_value_input *input = value_input_at(lua, index);
    if (!input) {
        return luaL_optnumber(lua, index, fallback);
    }
    bool is_known = !input->is_per_env && value_input_is_element(input);
    return is_known ? usd_value_number(input->value, 0) : fallback;
}

/* (input, least [, most]) gives the input. What differs by environment may be on the device, so it
 * passes unread. */
static int within(lua_State *lua) {
    const script_value_input *input = check_value_input(lua, "within");
    double least = read_bound(lua, 2, -INFINITY), most = read_bound(lua, 3, INFINITY);
    if (!usd_value_is_numeric(input->value)) {
        sandbox_fail(lua, "%s is declared %s; declare it as a number", input->name, input->type);
    }
    size_t count = input->is_per_env ? 0 : input->value->count * (size_t)input->value->components;
    bool is_single = input->value->scalar == USD_SCALAR_FLOAT; /* 0.1F is above 0.1 */
    sandbox_charge(lua, count);
    for (size_t index = 0; index < count; index++) {
        double number = usd_value_number(input->value, index);
        if (is_single ? number >= (float)least && number <= (float)most
                      : number >= least && number <= most) {
            continue;
        }
        if (isinf(most)) {
            sandbox_fail(lua, "%s is %g; give at least %g", input->name, number, least);
        }
        sandbox_fail(lua, "%s is %g; give %g to %g", input->name, number, least, most);
    }
    lua_settop(lua, 1);
    return 1;
}

/* (input, names) gives the place of the input's text. The choices are few, so what follows from one
 * may be compiled in. */
static int choose(lua_State *lua) {
    const script_value_input *input = check_value_input(lua, "choose");
    lua_settop(lua, 2);
    value_input_push_value(lua, 1);
    const char *name = key_at(lua, -1);
    int place = find_in_list(lua, name);
    if (!place) {
        sandbox_fail(lua, "%s is \"%.64s\"; use one of: %s", input->name, name, join_list(lua));
    }
    lua_pushinteger(lua, place);
    return 1;
}

void expect_open(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"check_image", check_image}, {"within", within}, {"choose", choose}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}
