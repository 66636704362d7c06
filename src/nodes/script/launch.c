/* cuda.kernel, and the plan that is made from it once the function has returned. */
#include <string.h>

#include "nodes/script/internal.h"

enum { DEFAULT_ROW_THREADS = 256, DEFAULT_TILE_SIDE = 16 };

/* Its user value is the `args` table. */
typedef struct launch {
    object_kind kind;
    int line;
    launch_shape shape; /* a block or grid that starts with zero is left to the defaults */
} launch;

/* What differs between a block and a grid. */
typedef struct extent_rule {
    const char *name;
    const char *axes[3];
    const char *value_inputs[3];
    int64_t limits[3];
} extent_rule;

static const extent_rule block_rule = {
    "block",
    {"the block's x", "the block's y", "the block's z"},
    {"blockDimX", "blockDimY", "blockDimZ"},
    {PLAN_MAX_BLOCK_THREADS, PLAN_MAX_BLOCK_THREADS, PLAN_MAX_BLOCK_DEPTH}};
static const extent_rule grid_rule = {"grid",
                                      {"the grid's x", "the grid's y", "the grid's z"},
                                      {"gridDimX", "gridDimY", "gridDimZ"},
                                      {INT32_MAX, PLAN_MAX_GRID_HEIGHT, PLAN_MAX_GRID_HEIGHT}};

/* ---- The launch object ---- */

static void read_extent(lua_State *lua, int index, const extent_rule *rule, uint32_t extent[3]) {
    bool is_number = lua_type(lua, index) == LUA_TNUMBER;
    int count = is_number ? 1 : check_list(lua, index, rule->name);
    if (count < 1 || count > 3) {
        sandbox_fail(lua, "%s has %d numbers; give 1 to 3", rule->name, count);
    }
    uint32_t read[3] = {1, 1, 1};
    for (int axis = 0; axis < count; axis++) {
        if (is_number) {
            lua_pushvalue(lua, index);
        } else {
            lua_rawgeti(lua, index, axis + 1);
        }
        read[axis] = check_whole_number(lua, -1, rule->axes[axis], 1, rule->limits[axis]);
        lua_pop(lua, 1);
    }
    memcpy(extent, read, sizeof read);
}

/* The key and its value are at the top of the stack, and stay there. */
static void apply_key(lua_State *lua, int launch_index) {
    launch *self = lua_touserdata(lua, launch_index);
    int value = lua_gettop(lua);
    const char *key = key_at(lua, value - 1);
    if (string_equal(key, "args")) {
        lua_pushvalue(lua, value);
        lua_setiuservalue(lua, launch_index, 1);
    } else if (string_equal(key, "block")) {
        read_extent(lua, value, &block_rule, self->shape.block);
    } else if (string_equal(key, "grid")) {
        read_extent(lua, value, &grid_rule, self->shape.grid);
    } else if (string_equal(key, "sharedMemSize")) {
        self->shape.shared_bytes = check_whole_number(lua, value, key, 0, INT32_MAX);
    } else if (!string_equal(key, "maxThreadsPerBlock")) { /* an older hint, with no effect */
        sandbox_fail(lua, "cuda.kernel has no key '%s'; use args, block, grid or sharedMemSize",
                     luaL_tolstring(lua, value - 1, NULL));
    }
}

static int make_launch(lua_State *lua) {
    if (!lua_istable(lua, 1) || lua_gettop(lua) > 1) {
        sandbox_fail(lua, "cuda.kernel takes one table; write cuda.kernel{args = {...}}");
    }
    launch *made = object_push(lua, OBJECT_LAUNCH, sizeof *made);
    made->line = sandbox_line(lua);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        apply_key(lua, 2);
    }
    return 1;
}

static int set_field(lua_State *lua) {
    apply_key(lua, 1);
    return 0;
}

static int get_field(lua_State *lua) {
    const char *key = key_at(lua, 2);
    if (string_equal(key, "args")) {
        lua_getiuservalue(lua, 1, 1);
    } else if (string_equal(key, "isValid")) {
        lua_pushboolean(lua, true);
    } else {
        return object_missing_field(lua);
    }
    return 1;
}

void launch_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {
        {"__index", get_field}, {"__newindex", set_field}, {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_LAUNCH,
                                       .name = "launch",
                                       .noun = "a launch",
                                       .fields = {"args", "isValid"},
                                       .user_values = 1,
                                       .metamethods = metamethods};
    object_register(lua, &class);
    lua_pushcfunction(lua, make_launch);
    lua_setfield(lua, -2, "kernel");
}

/* ---- Default geometry ---- */

/* False if the node has none of the rule's value-inputs. */
static bool extent_from_inputs(lua_State *lua, const extent_rule *rule, uint32_t extent[3]) {
    const script_desc *desc = &script_of(lua)->desc;
    bool found = false;
    for (int axis = 0; axis < 3; axis++) {
        const char *name = rule->value_inputs[axis];
        extent[axis] = 1;
        for (size_t index = 0; index < desc->value_count; index++) {
            if (string_equal(desc->values[index].name, name)) {
                value_input_push(lua, &desc->values[index]);
                lua_getfield(lua, -1, "value");
                extent[axis] = check_whole_number(lua, -1, name, 1, rule->limits[axis]);
                lua_pop(lua, 2);
                found = true;
            }
        }
    }
    return found;
}

static void cover_output(lua_State *lua, const script_port *output, launch_shape *shape) {
    if (!output || output->form.rank > 3) {
        sandbox_fail(lua, "the default grid needs a first output of at most 3 axes; add grid = "
                          "{x, y, z} to cuda.kernel");
    }
    /* Shapes are {width}, {height, width} or {height, width, depth}. */
    const layout *form = &output->form;
    int64_t size[3] = {form->rank > 0 ? form->shape[form->rank > 1] : 1,
                       form->rank > 1 ? form->shape[0] : 1, form->rank > 2 ? form->shape[2] : 1};
    for (int axis = 0; axis < 3; axis++) {
        int64_t blocks = (size[axis] + shape->block[axis] - 1) / shape->block[axis];
        if (blocks < 1 || blocks > grid_rule.limits[axis]) {
            sandbox_fail(lua,
                         "to cover output '%s', %s would be %lld, outside 1 to %lld; give "
                         "cuda.kernel a larger block, or a grid",
                         output->name, grid_rule.axes[axis], (long long)blocks,
                         (long long)grid_rule.limits[axis]);
        }
        shape->grid[axis] = blocks;
    }
}

static void complete_shape(lua_State *lua, launch_shape *shape) {
    const script *program = script_of(lua);
    const script_port *output =
        program->desc.output_count ? &program->ports[program->input_count] : NULL;
    if (!shape->block[0] && !extent_from_inputs(lua, &block_rule, shape->block)) {
        bool is_row = output && output->form.rank < 2;
        shape->block[0] = is_row ? DEFAULT_ROW_THREADS : DEFAULT_TILE_SIDE;
        shape->block[1] = is_row ? 1 : DEFAULT_TILE_SIDE;
    }
    uint32_t threads = shape->block[0] * shape->block[1] * shape->block[2];
    if (threads > PLAN_MAX_BLOCK_THREADS) {
        sandbox_fail(lua, "a block of %u x %u x %u has %u threads; use at most %d", shape->block[0],
                     shape->block[1], shape->block[2], threads, PLAN_MAX_BLOCK_THREADS);
    }
    if (!shape->grid[0] && !extent_from_inputs(lua, &grid_rule, shape->grid)) {
        cover_output(lua, output, shape);
    }
}

/* ---- The plan ---- */

static void read_arguments(lua_State *lua, int launch_index, launch_plan *plan) {
    lua_getiuservalue(lua, launch_index, 1);
    int list = lua_gettop(lua);
    int count = check_list(lua, list, "args");
    if (count > PLAN_MAX_ARGUMENTS) {
        sandbox_fail(lua, "args has %d entries; pass at most %d", count, PLAN_MAX_ARGUMENTS);
    }
    memset(plan->arguments, 0, (size_t)count * sizeof plan->arguments[0]);
    for (int position = 1; position <= count; position++) {
        plan_argument *argument = &plan->arguments[position - 1];
        lua_rawgeti(lua, list, position);
        if (!value_to_argument(lua, list + 1, argument) &&
            !resource_to_argument(lua, list + 1, position, argument)) {
            sandbox_fail(lua,
                         "entry %d of args is %s; give a typed value such as cuda.int(n), or "
                         "cuda.array, cuda.TextureObject or cuda.SurfaceObject of a port",
                         position, describe(lua, list + 1));
        }
        lua_pop(lua, 1);
    }
    plan->argument_count = count;
}

void launch_to_plan(lua_State *lua, int index, launch_plan *plan) {
    script *program = script_of(lua);
    const launch *self = object_at(lua, index, OBJECT_LAUNCH);
    if (!self) {
        sandbox_fail(lua, "function '%s' returned %s; end it with return cuda.kernel{args = {...}}",
                     program->desc.function, describe(lua, index));
    }
    program->box.fallback_line = self->line;
    ports_check_described(lua);
    read_arguments(lua, index, plan);
    plan->line = self->line;
    plan->shape = self->shape;
    complete_shape(lua, &plan->shape);
}
