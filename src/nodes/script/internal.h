/* What the files of the script API share: the script's state, and the objects that Lua holds.
 *
 * Functions that take a lua_State run inside the sandbox, and fail through sandbox_fail. */
#ifndef NODES_SCRIPT_INTERNAL_H
#define NODES_SCRIPT_INTERNAL_H

#include "nodes/script/sandbox.h"
#include "nodes/script/script.h"

/* Every userdata that a script can reach starts with one of these. */
typedef enum object_kind {
    OBJECT_DTYPE,
    OBJECT_DESCRIPTOR,
    OBJECT_VALUE_INPUT,
    OBJECT_VALUE,
    OBJECT_RESOURCE,
    OBJECT_LAUNCH,
    OBJECT_KIND_COUNT
} object_kind;

typedef struct object_class {
    object_kind kind;
    const char *name;            /* what tostring gives */
    const char *noun;            /* for messages */
    const char *fields[8];       /* ends with NULL */
    int user_values;             /* Lua values that each object holds */
    const luaL_Reg *metamethods; /* added to the shared ones, or replacing them */
} object_class;

enum { NO_PORT = -1 };

/* Which resource is meant: a port, or else whichever output is given descriptor `serial`. */
typedef struct resource_name {
    int port;
    uint64_t serial;
} resource_name;

/* Scripts cannot change one, so it is safe to share between calls. */
typedef struct descriptor {
    object_kind kind;
    resource_name resource;
    layout form;
} descriptor;

typedef struct script_port {
    const char *name;
    bool described; /* in this call; always, for an input */
    layout form;
    uint64_t serial;          /* of the descriptor that an output was given */
    const descriptor *cached; /* what scripts last saw of this port, held by `reference` */
    int reference;
} script_port;

struct script {
    sandbox box; /* first, so that script_of is a cast */
    script_desc desc;
    arena memory;
    script_port *ports; /* [inputs, then outputs] */
    int input_count, port_count;
    const char *unknown_input, *unknown_output; /* explanations that list the real names */

    const object_class *classes[OBJECT_KIND_COUNT];
    /* References into Lua's registry. */
    int metatables[OBJECT_KIND_COUNT];
    int dtypes, inputs_metatable, outputs, self_metatable, function;

    int function_line;
    bool takes_params; /* the older form, f(inputs, outputs, params) */
    bool has_logged_wrap;
    uint64_t last_serial;
};

static inline script *script_of(lua_State *lua) {
    return (script *)sandbox_of(lua);
}

/* ---- object.c ---- */

void object_register(lua_State *lua, const object_class *class);
/* Pushes an object, zeroed but for its kind. */
void *object_push(lua_State *lua, object_kind kind, size_t bytes);
/* NULL unless the value at `index` is of that kind. */
void *object_at(lua_State *lua, int index, object_kind kind);
/* The string at `index`, or "" for any other value. */
const char *key_at(lua_State *lua, int index);
/* Ends an __index function that does not know its key. */
int object_missing_field(lua_State *lua);
/* The __newindex of fields that cannot be set. */
int object_refuse_change(lua_State *lua);
/* Ends a __pairs function, by iterating over the table at the top of the stack. */
int iterate_over_top(lua_State *lua);
/* For messages: "nil", "2.5", "a table", "a descriptor". It may push a value. */
const char *describe(lua_State *lua, int index);
/* The whole number at `index`, which must be in [least, most]. `what` names it in messages. */
int64_t check_whole_number(lua_State *lua, int index, const char *what, int64_t least,
                           int64_t most);
/* The length of the table at `index`, which must hold the keys 1 to N and no others. */
int check_list(lua_State *lua, int index, const char *what);
/* Pushes a metatable. */
void push_metatable(lua_State *lua, const luaL_Reg *metamethods);
_Noreturn void fail_unsupported(lua_State *lua, const char *feature, const char *cure);

/* ---- lanes.c ---- */

/* Converts the number or boolean at `index` to one lane of `type`. With `is_unsigned`, a
 * negative integer stands for the uint64 with the same bits. */
void lane_store(lua_State *lua, int index, bool is_unsigned, element_type type, void *lane);
void lane_push(lua_State *lua, element_type type, const void *lane);

/* ---- dtype.c ---- */

/* Adds the dtypes to the table at the top of the stack. */
void dtype_open(lua_State *lua);
/* Equal types give the same object. */
void dtype_push(lua_State *lua, element_type type);
element_type dtype_check(lua_State *lua, int index, const char *function);

/* ---- value.c ---- */

void value_open(lua_State *lua);
/* Pushes a by-value argument made from `count` Lua values, starting at index `first`. */
void value_push(lua_State *lua, element_type type, int first, int count);
void value_input_push(lua_State *lua, const script_value_input *input);
/* False unless the Lua value at `index` is a by-value argument or a value-input. */
bool value_to_argument(lua_State *lua, int index, plan_argument *argument);

/* ---- descriptor.c ---- */

/* Adds `image` and `empty` to the table at the top of the stack. */
void descriptor_open(lua_State *lua);
/* Pushes the descriptor of a described port. */
void descriptor_push_port(lua_State *lua, int port);

/* ---- ports.c ---- */

/* Needs no Lua. */
void ports_create(script *program);
void ports_open(lua_State *lua);
/* Starts a call: pushes `inputs`, `outputs` and perhaps `params`, and returns how many. */
int ports_push(lua_State *lua, const layout *inputs);
void ports_check_described(lua_State *lua);

/* ---- resource.c ---- */

/* Adds TextureObject, SurfaceObject and `array` to the table at the top of the stack. */
void resource_open(lua_State *lua);
/* False unless the Lua value at `index` is such an argument or a descriptor. `position` counts
 * from 1. Every output must be described. */
bool resource_to_argument(lua_State *lua, int index, int position, plan_argument *argument);

/* ---- launch.c ---- */

/* Adds `kernel` to the table at the top of the stack. */
void launch_open(lua_State *lua);
/* Turns what the function returned, at `index`, into a plan. */
void launch_to_plan(lua_State *lua, int index, launch_plan *plan);

/* ---- globals.c ---- */

/* Sets the globals of the node API: `cuda` and the rest. */
void globals_open(lua_State *lua);
void globals_renew_self(lua_State *lua);

#endif
