/* Descriptors: the shape and dtype of a port, or of an output about to be made. */
#include "nodes/script/internal.h"

static int get_field(lua_State *lua) {
    const descriptor *self = lua_touserdata(lua, 1);
    const char *key = key_at(lua, 2);
    if (string_equal(key, "shape")) {
        push_shape(lua, &self->form);
    } else if (string_equal(key, "dtype")) {
        dtype_push(lua, self->form.element);
    } else if (string_equal(key, "rank")) {
        lua_pushinteger(lua, self->form.rank);
    } else if (string_equal(key, "bufferType")) {
        lua_pushstring(lua, self->form.is_image ? "TEXTURE" : "BUFFER");
    } else if (string_equal(key, "isOutput")) {
        lua_pushboolean(lua, !port_is_input(lua, self->resource.port));
    } else if (string_equal(key, "isValid") || string_equal(key, "isComposite")) {
        lua_pushboolean(lua, string_equal(key, "isValid"));
    } else {
        return object_missing_field(lua);
    }
    return 1;
}

/* Lua's own errors use the class's name, which tells it from a wrapper that has a value. */
static int push_wrapper_name(lua_State *lua) {
    lua_pushliteral(lua, "SpgArgWrapper");
    return 1;
}

static descriptor *push_descriptor(lua_State *lua, int port, const layout *form, bool is_stateful) {
    descriptor *made = object_push(lua, OBJECT_DESCRIPTOR, sizeof *made);
    made->resource = (resource_name){.port = port, .serial = ++script_of(lua)->last_serial};
    made->is_stateful = is_stateful;
    made->form = *form;
    return made;
}

void descriptor_push_port(lua_State *lua, int port) {
    script_port *state = &script_of(lua)->ports[port];
    if (state->cached && state->cached->is_stateful == state->is_stateful &&
        layout_equal(&state->cached->form, &state->form)) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, state->reference);
        return;
    }
    const descriptor *made = push_descriptor(lua, port, &state->form, state->is_stateful);
    lua_pushvalue(lua, -1);
    if (state->cached) {
        lua_rawseti(lua, LUA_REGISTRYINDEX, state->reference);
    } else {
        state->reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    state->cached = made;
}

bool check_stateful(lua_State *lua, int index, const char *function) {
    for (int place = index; place <= lua_gettop(lua); place++) {
        if (lua_toboolean(lua, place) && (place > index || !lua_isboolean(lua, place))) {
            sandbox_fail(lua,
                         "argument %d of cuda.%s is %s; only cuda.stateful may follow the dtype",
                         place, function, describe(lua, place));
        }
    }
    return lua_toboolean(lua, index);
}

layout check_buffer(lua_State *lua, const char *function, int type_index, int64_t least_axis) {
    layout form = {.rank = check_list(lua, 1, "the shape")};
    if (form.rank > LAYOUT_MAX_RANK) {
        sandbox_fail(lua, "the shape has %d axes; give at most %d", form.rank, LAYOUT_MAX_RANK);
    }
    for (int axis = 0; axis < form.rank; axis++) {
        lua_rawgeti(lua, 1, axis + 1);
        form.shape[axis] = check_size(lua, -1, "an axis of the shape", least_axis, INT32_MAX);
        lua_pop(lua, 1);
    }
    form.element = dtype_check(lua, type_index, function);
    if (layout_bytes(&form) > INT64_MAX) {
        sandbox_fail(lua, "the buffer is larger than any memory; give a smaller shape");
    }
    return form;
}

void check_texel_type(lua_State *lua, element_type type, const char *name) {
    if (type.lanes > 4 || (type.lanes == 3 && type.bits < 32)) {
        sandbox_fail(lua,
                     "%s%s%sa texture or a typed buffer has no format for %s; use a dtype of 4 "
                     "lanes, or a structured buffer",
                     name ? "for '" : "", name ? name : "", name ? "', " : "",
                     element_script_name(type).text);
    }
}

static layout check_image(lua_State *lua) {
    layout form = {.is_image = true, .rank = 2};
    form.shape[1] = check_size(lua, 1, "the image's width", 1, PLAN_MAX_IMAGE_EXTENT);
    form.shape[0] = check_size(lua, 2, "the image's height", 1, PLAN_MAX_IMAGE_EXTENT);
    form.element = dtype_check(lua, 3, "image");
    return form;
}

static int make_image(lua_State *lua) {
    layout form = check_image(lua);
    push_descriptor(lua, NO_PORT, &form, check_stateful(lua, 4, "image"));
    return 1;
}

/* (width, height, dtype) or (shape, dtype) */
int descriptor_make_texture(lua_State *lua) {
    bool has_shape = lua_istable(lua, 1);
    layout form = has_shape ? check_buffer(lua, "image", 2, 1) : check_image(lua);
    form.is_image = true;
    if (form.rank < 1 || form.rank > 3) {
        sandbox_fail(lua,
                     "the shape of slang.image has %d axes; give {width}, {height, width} or "
                     "{height, width, depth}",
                     form.rank);
    }
    for (int axis = 0; axis < form.rank; axis++) {
        if (form.shape[axis] > PLAN_MAX_IMAGE_EXTENT) {
            sandbox_fail(lua, "an image has at most %d texels on a side; use slang.empty",
                         PLAN_MAX_IMAGE_EXTENT);
        }
    }
    check_texel_type(lua, form.element, NULL);
    push_descriptor(lua, NO_PORT, &form, check_stateful(lua, has_shape ? 3 : 4, "image"));
    return 1;
}

static int make_buffer(lua_State *lua) {
    layout form = check_buffer(lua, "empty", 2, 1);
    push_descriptor(lua, NO_PORT, &form, check_stateful(lua, 3, "empty"));
    return 1;
}

void descriptor_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_field}, {"__tostring", push_wrapper_name}, {NULL, NULL}};
    static const object_class class = {
        .kind = OBJECT_DESCRIPTOR,
        .name = "descriptor",
        .noun = "a descriptor",
        .fields = {"shape", "rank", "dtype", "bufferType", "isOutput", "isComposite", "isValid"},
        .metamethods = metamethods};
    static const luaL_Reg functions[] = {
        {"image", make_image}, {"empty", make_buffer}, {NULL, NULL}};
    object_register(lua, &class);
    luaL_setfuncs(lua, functions, 0);
    lua_pushboolean(lua, true);
    lua_setfield(lua, -2, "stateful");
}
