/* Arrays that a script sends to the device: cuda.array of data, and zeros, ones and full. */
#include <string.h>

#include "nodes/script/internal.h"

static layout list_of(element_type type, size_t bytes) {
    return (layout){.element = type, .rank = 1, .shape = {(int64_t)(bytes / element_bytes(type))}};
}

static upload *push_upload(lua_State *lua, element_type type, size_t bytes) {
    upload *made = object_push(lua, OBJECT_UPLOAD, sizeof *made + bytes);
    made->serial = ++script_of(lua)->last_serial;
    made->type = type;
    made->form = list_of(type, bytes);
    made->pattern_bytes = bytes;
    return made;
}

static void check_whole_elements(lua_State *lua, const char *name, size_t bytes,
                                 element_type type) {
    if (bytes % element_bytes(type) != 0) {
        sandbox_fail(lua,
                     "'%s' has %zu bytes, which is not a whole number of %s (%zu bytes each); "
                     "give cuda.array the dtype that it was written in",
                     name, bytes, element_script_name(type).text, element_bytes(type));
    }
}

/* ---- From Lua's own values ---- */

/* The greatest whole key. Lua's own length may stop at a hole, and hide the rest. */
static lua_Integer last_position(lua_State *lua, int index) {
    lua_Integer last = 0;
    const char *name = NULL;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        if (!lua_isinteger(lua, -2)) {
            name = key_at(lua, -2);
        } else if (lua_tointeger(lua, -2) < 1) {
            sandbox_report(lua, HEDDLE_LOG_WARNING,
                           "cuda.array leaves out entries before [1]; start the list at 1");
        } else if (lua_tointeger(lua, -2) > last) {
            last = lua_tointeger(lua, -2);
        }
    }
    if (name && last == 0) {
        sandbox_report(lua, HEDDLE_LOG_WARNING,
                       "cuda.array leaves out named entries, so this one is empty; give it a list");
    }
    return last;
}

static void push_from_table(lua_State *lua, int index, element_type type) {
    if (!type.lanes) {
        sandbox_fail(lua,
                     "cuda.array of a table needs a dtype; write cuda.array(list, cuda.float)");
    }
    size_t count = last_position(lua, index), size = element_bytes(type);
    sandbox_charge(lua, count);
    upload *made = push_upload(lua, type, count * size);
    int entry = lua_gettop(lua) + 1;
    for (size_t place = 0; place < count; place++) {
        int given = lua_rawgeti(lua, index, (lua_Integer)place + 1);
        if (given == LUA_TNIL || given == LUA_TSTRING ||
            (type.lanes > 1 && (given == LUA_TNUMBER || given == LUA_TBOOLEAN))) {
            sandbox_fail(lua, "entry %zu of the list for cuda.array is %s; each %s needs %s",
                         place + 1, describe(lua, entry), element_script_name(type).text,
                         type.lanes > 1 ? "a table of its components" : "a number");
        }
        value_convert(lua, type, entry, 1, made->bytes + place * size);
        lua_pop(lua, 1);
    }
}

static void push_from_string(lua_State *lua, int index, element_type type) {
    size_t length = 0;
    const char *string = lua_tolstring(lua, index, &length);
    type = type.lanes ? type : (element_type){kDLUInt, 8, 1};
    check_whole_elements(lua, string, length + 1, type);
    sandbox_charge(lua, length);
    upload *made = push_upload(lua, type, length + 1);
    made->is_text = true;
    memcpy(made->bytes, string, length);
}

static void push_from_value(lua_State *lua, int index, element_type type) {
    lua_getfield(lua, index, "dtype");
    element_type own = dtype_check(lua, -1, "array");
    type = type.lanes ? type : own;
    value_convert(lua, type, index, 1, push_upload(lua, type, element_bytes(type))->bytes);
}

/* ---- From value-inputs ---- */

/* Whether the input's own bytes serve as `type`. */
static bool is_viewable(const script_value_input *input, element_type type) {
    element_type own = value_input_type(input);
    bool is_bytes = own.code == kDLUInt && own.bits == 8 && !value_input_is_element(input);
    return is_bytes || (own.code == type.code && own.bits == type.bits);
}

/* Converts each component, from the script's edited `.value` if `edited` is its index. */
static void push_converted(lua_State *lua, const script_value_input *input, int edited,
                           element_type type) {
    value_input_fetch(lua, input);
    element_type lane = is_viewable(input, type) ? value_input_type(input) : type;
    size_t count = input->value->count * (size_t)input->value->components, size = lane.bits / 8;
    check_whole_elements(lua, input->name, count * size, type);
    sandbox_charge(lua, count * size / element_bytes(type));
    upload *made = push_upload(lua, type, count * size);
    for (size_t place = 0; place < count; place++) {
        if (!edited) {
            value_input_push_component(lua, input, place);
        } else if (lua_istable(lua, edited)) {
            lua_rawgeti(lua, edited, (lua_Integer)place + 1);
        } else {
            lua_pushvalue(lua, edited);
        }
        if (!lua_isnil(lua, -1)) {
            lane_store(lua, -1, input->value->scalar == USD_SCALAR_UINT64, lane,
                       made->bytes + place * size);
        }
        lua_pop(lua, 1);
    }
}

/* What an array that views an input holds now. Its `bytes` are unset if it differs by environment.
 */
static script_extra view_input(lua_State *lua, const script_value_input *input, element_type type) {
    script_extra view = {.kind = EXTRA_UPLOAD, .name = input->name};
    blob contents = {NULL, layout_bytes(&input->per_env_form)};
    if (!input->is_per_env) {
        contents = value_input_bytes(lua, input, &view.serial);
    }
    if (input->value->scalar == USD_SCALAR_ASSET && contents.size < element_bytes(type)) {
        sandbox_fail(lua, "the file of '%s' has %zu bytes, which is less than one %s; name another",
                     input->name, contents.size, element_script_name(type).text);
    }
    check_whole_elements(lua, input->name, contents.size, type);
    view.form = list_of(type, contents.size);
    view.bytes = contents.data;
    view.pattern_bytes = contents.size;
    return view;
}

static void push_from_input(lua_State *lua, int index, element_type type) {
    const script_value_input *input = value_input_at(lua, index);
    type = type.lanes ? type : value_input_type(input);
    if (input->value->scalar != USD_SCALAR_ASSET && value_input_is_edited(lua, index)) {
        value_input_push_value(lua, index);
        if (input->value->scalar == USD_SCALAR_TEXT) {
            luaL_tolstring(lua, -1, NULL);
            push_from_string(lua, lua_gettop(lua), type);
        } else {
            push_converted(lua, input, lua_gettop(lua), type);
        }
    } else if (is_viewable(input, type)) {
        view_input(lua, input, type); /* so that a fault is blamed on this line */
        push_upload(lua, type, 0)->input = input;
    } else {
        push_converted(lua, input, 0, type);
    }
    upload *made = lua_touserdata(lua, -1);
    made->origin = input;
    made->is_text = input->value->scalar == USD_SCALAR_TEXT;
}

bool upload_push(lua_State *lua, int index, element_type type) {
    const upload *given = object_at(lua, index, OBJECT_UPLOAD);
    if (given && type.lanes && !element_equal(type, given->type)) {
        sandbox_fail(lua, "this is already an array of %s; make it with the dtype that you need",
                     element_script_name(given->type).text);
    }
    if (given) {
        lua_pushvalue(lua, index);
    } else if (lua_istable(lua, index)) {
        push_from_table(lua, index, type);
    } else if (lua_type(lua, index) == LUA_TSTRING) {
        push_from_string(lua, index, type);
    } else if (value_input_at(lua, index)) {
        push_from_input(lua, index, type);
    } else if (object_at(lua, index, OBJECT_VALUE)) {
        push_from_value(lua, index, type);
    } else {
        return false;
    }
    return true;
}

static script_extra contents_of(lua_State *lua, const upload *array) {
    if (array->input) {
        return view_input(lua, array->input, array->type);
    }
    return (script_extra){.kind = EXTRA_UPLOAD,
                          .name = array->origin    ? array->origin->name
                                  : array->is_fill ? "a filled array"
                                                   : "a list",
                          .form = array->form,
                          .bytes = array->bytes,
                          .pattern_bytes = array->pattern_bytes,
                          .serial = array->serial};
}

script_extra upload_read(lua_State *lua, const upload *array) {
    if (array->input && array->input->is_per_env) {
        push_converted(lua, array->input, 0, array->type);
        array = lua_touserdata(lua, -1);
    }
    return contents_of(lua, array);
}

void upload_place(lua_State *lua, const placement *place) {
    size_t bytes = lua_rawlen(lua, -1);
    const upload *given = lua_touserdata(lua, -1);
    upload *copy = memcpy(object_push(lua, OBJECT_UPLOAD, bytes), given, bytes);
    copy->place = *place;
    lua_remove(lua, -2);
}

void upload_widen_bools(lua_State *lua) {
    int top = lua_gettop(lua);
    const upload *given = lua_touserdata(lua, top);
    if (given->type.code != kDLBool) {
        return;
    }
    script_extra bools = upload_read(lua, given);
    element_type type = {kDLUInt, 32, given->type.lanes};
    upload *made = push_upload(lua, type, bools.pattern_bytes * sizeof(uint32_t));
    made->form = bools.form;
    made->form.element = type;
    made->origin = given->origin;
    for (size_t index = 0; bools.bytes && index < bools.pattern_bytes; index++) {
        made->bytes[index * sizeof(uint32_t)] = ((const char *)bools.bytes)[index];
    }
    lua_replace(lua, top);
    lua_settop(lua, top);
}

bool upload_to_argument(lua_State *lua, int index, script_result *result, plan_argument *argument) {
    if (value_input_at(lua, index)) {
        push_from_input(lua, index, (element_type){0});
        index = lua_gettop(lua);
    }
    const upload *array = object_at(lua, index, OBJECT_UPLOAD);
    if (!array) {
        return false;
    }
    script_extra extra = contents_of(lua, array);
    argument->kind = ARGUMENT_ARRAY;
    argument->type = array->type;
    argument->is_file = array->input && array->input->value->scalar == USD_SCALAR_ASSET;
    argument->resource = array->input && array->input->is_per_env
                             ? resource_add_value(lua, result, array->input, 0)
                             : resource_add_extra(lua, result, &extra);
    return true;
}

/* ---- Filled arrays ---- */

static int make_filled(lua_State *lua, const char *function, int type_index, int value_index) {
    layout form = check_buffer(lua, function, type_index, 0);
    bool is_stateful = check_stateful(lua, type_index + 1, function);
    upload *made = push_upload(lua, form.element, element_bytes(form.element));
    made->form = form;
    made->is_fill = true;
    made->is_stateful = is_stateful;
    value_convert(lua, form.element, value_index, 1, made->bytes);
    return 1;
}

static int make_zeros(lua_State *lua) {
    return make_filled(lua, "zeros", 2, lua_upvalueindex(1));
}

static int make_ones(lua_State *lua) {
    return make_filled(lua, "ones", 2, lua_upvalueindex(1));
}

static int make_full(lua_State *lua) {
    return make_filled(lua, "full", 3, 2);
}

/* ---- The objects ---- */

static layout present_form(lua_State *lua) {
    const upload *self = lua_touserdata(lua, 1);
    if (!self->input) {
        return self->form;
    }
    script_of(lua)->has_seen_change = true;
    return view_input(lua, self->input, self->type).form;
}

static int get_field(lua_State *lua) {
    const char *key = key_at(lua, 2);
    layout form = present_form(lua);
    if (string_equal(key, "shape")) {
        push_shape(lua, &form);
    } else if (string_equal(key, "rank")) {
        lua_pushinteger(lua, form.rank);
    } else if (string_equal(key, "dtype")) {
        dtype_push(lua, form.element);
    } else if (string_equal(key, "isValid")) {
        lua_pushboolean(lua, true);
    } else {
        return object_missing_field(lua);
    }
    return 1;
}

static int get_length(lua_State *lua) {
    layout form = present_form(lua);
    lua_pushinteger(lua, (lua_Integer)(layout_bytes(&form) / element_bytes(form.element)));
    return 1;
}

void upload_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_field}, {"__len", get_length}, {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_UPLOAD,
                                       .name = "SpgArgWrapper",
                                       .noun = "an array argument",
                                       .fields = {"shape", "rank", "dtype", "isValid"},
                                       .metamethods = metamethods};
    static const luaL_Reg functions[] = {
        {"zeros", make_zeros}, {"ones", make_ones}, {"full", make_full}};
    object_register(lua, &class);
    for (size_t index = 0; index < COUNT_OF(functions); index++) {
        lua_pushinteger(lua, functions[index].func == make_ones);
        lua_pushcclosure(lua, functions[index].func, 1);
        lua_setfield(lua, -2, functions[index].name);
    }
}
