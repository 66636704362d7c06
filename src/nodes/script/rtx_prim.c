/* The tables that stand for prims. They stay empty, so that every read is of the present frame. */
#include "nodes/script/internal.h"
#include "nodes/values/inputs.h"

static node_values *scene_of(lua_State *lua) {
    return script_of(lua)->desc.host.scene;
}

static bool is_either(const char *name, const char *first, const char *second) {
    return string_equal(name, first) || string_equal(name, second);
}

/* ---- Values ---- */

typedef struct request {
    node_values *scene;
    const usd_prim *prim;
    const char *name;
    scene_reading reading;
    string_list names;
} request;

static heddle_status read_attribute(void *context, size_t unused) {
    (void)unused;
    request *asked = context;
    bool is_world = is_either(asked->name, "world_matrix", "WORLD_MATRIX");
    if (is_world || is_either(asked->name, "local_matrix", "LOCAL_MATRIX")) {
        return node_values_transform(asked->scene, asked->prim, is_world, &asked->reading);
    }
    return node_values_read(asked->scene, asked->prim, asked->name, &asked->reading);
}

static heddle_status read_names(void *context, size_t unused) {
    (void)unused;
    request *asked = context;
    asked->names = node_values_names(asked->scene, asked->prim);
    return HEDDLE_OK;
}

static void push_strings(lua_State *lua, const string_list *strings) {
    lua_createtable(lua, (int)strings->count, 0);
    for (size_t index = 0; index < strings->count; index++) {
        lua_pushstring(lua, strings->items[index]);
        lua_rawseti(lua, -2, (lua_Integer)index + 1);
    }
}

static void push_value(lua_State *lua, const scene_reading *reading) {
    const usd_value *value = reading->value;
    const script_value_input input = {.type = reading->type, .value = value};
    if (!value->is_array && value->components == 1) {
        value_input_push_component(lua, &input, 0);
        return;
    }
    size_t count = value->count * (size_t)value->components;
    lua_createtable(lua, count < INT32_MAX ? (int)count : INT32_MAX, 0);
    for (size_t index = 0; index < count; index++) {
        if (value->scalar == USD_SCALAR_BOOL) {
            lua_pushinteger(lua, ((const uint8_t *)value->data)[index] != 0);
        } else {
            value_input_push_component(lua, &input, index);
        }
        lua_rawseti(lua, -2, (lua_Integer)index + 1);
    }
}

static bool is_readable(const char *type) {
    return !is_either(type, "opaque", "group") && !string_starts_with(type, "pathExpression");
}

bool rtx_push_attribute(lua_State *lua, const usd_prim *prim, const char *name, bool is_optional) {
    request asked = {.scene = scene_of(lua), .prim = prim, .name = name};
    sandbox_check_time(lua);
    sandbox_call_host(lua, read_attribute, &asked, 0);
    const scene_reading *reading = &asked.reading;
    if (reading->type && !is_readable(reading->type)) {
        if (is_optional) {
            return false;
        }
        sandbox_fail(lua,
                     "%s.%s is of type %s, which a script cannot read; use numbers, text, an asset "
                     "or a relationship",
                     usd_prim_path(prim), name, reading->type);
    }
    if (reading->targets) {
        push_strings(lua, reading->targets);
    } else if (reading->value) {
        script_of(lua)->has_seen_change = true;
        push_value(lua, reading);
    }
    return reading->targets || reading->value;
}

void rtx_push_names(lua_State *lua, const usd_prim *prim) {
    request asked = {.scene = scene_of(lua), .prim = prim};
    sandbox_call_host(lua, read_names, &asked, 0);
    push_strings(lua, &asked.names);
}

/* ---- Products ---- */

const scene_product *rtx_find_product(lua_State *lua, const usd_prim *prim) {
    const scene *model = node_values_model(scene_of(lua));
    for (size_t index = 0; index < model->products.count; index++) {
        if (string_equal(usd_prim_path(model->products.items[index].prim), usd_prim_path(prim))) {
            return &model->products.items[index];
        }
    }
    return NULL;
}

static void push_targets(lua_State *lua, const usd_prim *prim, const char *relationship) {
    const string_list *targets = usd_property_targets(usd_prim_property(prim, relationship));
    lua_newtable(lua);
    for (size_t index = 0; index < targets->count; index++) {
        const usd_prim *target = usd_stage_prim(usd_prim_stage(prim), targets->items[index]);
        if (target) {
            rtx_push_prim(lua, target);
            lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
        }
    }
}

static void push_tiling(lua_State *lua, const scene_product *product) {
    const struct {
        const char *name;
        lua_Integer number;
    } fields[] = {{"count_x", product->tiles_across},
                  {"count_y", product->tiles_down},
                  {"count", (lua_Integer)product->tiles.count},
                  {"width", product->tile_width},
                  {"height", product->tile_height}};
    lua_createtable(lua, 0, COUNT_OF(fields));
    for (size_t index = 0; index < COUNT_OF(fields); index++) {
        lua_pushinteger(lua, fields[index].number);
        lua_setfield(lua, -2, fields[index].name);
    }
}

static bool push_product_field(lua_State *lua, const usd_prim *prim, const char *name) {
    const scene_product *product = rtx_find_product(lua, prim);
    if (product && is_either(name, "cameras", "render_vars")) {
        push_targets(lua, prim, string_equal(name, "cameras") ? "camera" : "orderedVars");
    } else if (product && product->width && string_equal(name, "resolution")) {
        push_shape(lua, &(layout){.rank = 2, .shape = {product->width, product->height}});
    } else if (product && product->width && string_equal(name, "tiling")) {
        push_tiling(lua, product);
    } else {
        return false;
    }
    return true;
}

/* ---- The tables ---- */

void rtx_push_prim(lua_State *lua, const usd_prim *prim) {
    const script *program = script_of(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program->prim_tables);
    if (lua_rawgetp(lua, -1, prim) == LUA_TNIL) {
        lua_pop(lua, 1);
        lua_newtable(lua);
        lua_rawgeti(lua, LUA_REGISTRYINDEX, program->prim_metatable);
        lua_setmetatable(lua, -2);
        lua_rawgeti(lua, LUA_REGISTRYINDEX, program->prims_of_tables);
        lua_pushvalue(lua, -2);
        lua_pushlightuserdata(lua, (void *)prim);
        lua_rawset(lua, -3);
        lua_pop(lua, 1);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, -3, prim);
    }
    lua_remove(lua, -2);
}

/* Of the table at index 1. */
static const usd_prim *own_prim(lua_State *lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->prims_of_tables);
    lua_pushvalue(lua, 1);
    lua_rawget(lua, -2);
    const usd_prim *prim = lua_touserdata(lua, -1);
    lua_pop(lua, 2);
    return prim;
}

static int get_field(lua_State *lua) {
    const usd_prim *prim = own_prim(lua);
    const char *name = key_at(lua, 2);
    if (string_equal(name, "path")) {
        lua_pushstring(lua, usd_prim_path(prim));
    } else if (!push_product_field(lua, prim, name) &&
               !rtx_push_attribute(lua, prim, name, false)) {
        return sandbox_missing(lua, 2, "has no value on that prim; tostring(prim) lists its names");
    }
    return 1;
}

static int refuse_change(lua_State *lua) {
    sandbox_fail(lua,
                 "'%s' of %s cannot be set, as scripts only read the scene; set it from the host",
                 luaL_tolstring(lua, 2, NULL), usd_prim_path(own_prim(lua)));
}

static int iterate_fields(lua_State *lua) {
    const usd_prim *prim = own_prim(lua);
    rtx_push_names(lua, prim);
    int names = lua_gettop(lua);
    lua_newtable(lua);
    for (lua_Integer position = 1; lua_rawgeti(lua, names, position) != LUA_TNIL; position++) {
        if (rtx_push_attribute(lua, prim, lua_tostring(lua, -1), true)) {
            lua_rawset(lua, names + 1);
        }
        lua_settop(lua, names + 1);
    }
    lua_pushstring(lua, usd_prim_path(prim));
    lua_setfield(lua, names + 1, "path");
    lua_settop(lua, names + 1);
    return iterate_over_top(lua);
}

static int push_description(lua_State *lua) {
    const usd_prim *prim = own_prim(lua);
    rtx_push_names(lua, prim);
    int names = lua_gettop(lua);
    lua_pushfstring(lua, "%s {", usd_prim_path(prim));
    for (lua_Integer position = 1; position <= (lua_Integer)lua_rawlen(lua, names); position++) {
        lua_pushstring(lua, position > 1 ? ", " : "");
        lua_rawgeti(lua, names, position);
        lua_concat(lua, 3);
    }
    lua_pushliteral(lua, "}");
    lua_concat(lua, 2);
    return 1;
}

static int make_weak_table(lua_State *lua, const char *mode) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushstring(lua, mode);
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    return luaL_ref(lua, LUA_REGISTRYINDEX);
}

void rtx_prim_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", get_field},
                                           {"__newindex", refuse_change},
                                           {"__pairs", iterate_fields},
                                           {"__tostring", push_description},
                                           {NULL, NULL}};
    script *program = script_of(lua);
    program->prim_tables = make_weak_table(lua, "v");
    program->prims_of_tables = make_weak_table(lua, "k");
    push_metatable(lua, metamethods);
    program->prim_metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
}
