/* Arguments that refer to a port: texture objects, surface objects and pointers. */
#include "nodes/script/internal.h"

typedef struct resource {
    object_kind kind;
    argument_kind use;
    resource_name name;
    element_type type; /* zero lanes: the port's own */
} resource;

static const char *const function_names[] = {[ARGUMENT_ARRAY] = "cuda.array",
                                             [ARGUMENT_TEXTURE] = "cuda.TextureObject",
                                             [ARGUMENT_SURFACE] = "cuda.SurfaceObject"};

static bool is_input(lua_State *lua, int port) {
    return port != NO_PORT && port < script_of(lua)->input_count;
}

static void check_use(lua_State *lua, const resource *wanted, int port, const layout *form) {
    const char *name = port == NO_PORT ? "cuda.empty(...)" : script_of(lua)->ports[port].name;
    if (wanted->use != ARGUMENT_ARRAY && !form->is_image) {
        sandbox_fail(lua, "%s needs an image, but '%s' is a buffer; pass it with cuda.array",
                     function_names[wanted->use], name);
    }
    if (wanted->use == ARGUMENT_SURFACE && is_input(lua, port)) {
        sandbox_fail(lua,
                     "cuda.SurfaceObject needs an output, but '%s' is an input; read it with "
                     "cuda.TextureObject",
                     name);
    }
    if (wanted->type.lanes && layout_bytes(form) % element_bytes(wanted->type) != 0) {
        sandbox_fail(lua, "the %zu bytes given to cuda.array are not a whole number of %s; use %s",
                     layout_bytes(form), element_script_name(wanted->type).text,
                     element_script_name(form->element).text);
    }
}

static int make_resource(lua_State *lua, argument_kind use, element_type type) {
    const descriptor *given = object_at(lua, 1, OBJECT_DESCRIPTOR);
    if (!given) {
        sandbox_fail(lua, "%s was given %s; give it a port from inputs or outputs",
                     function_names[use], describe(lua, 1));
    }
    resource *made = object_push(lua, OBJECT_RESOURCE, sizeof *made);
    *made = (resource){OBJECT_RESOURCE, use, given->resource, type};
    check_use(lua, made, given->resource.port, &given->form);
    return 1;
}

static int make_texture(lua_State *lua) {
    return make_resource(lua, ARGUMENT_TEXTURE, (element_type){0});
}

static int make_surface(lua_State *lua) {
    return make_resource(lua, ARGUMENT_SURFACE, (element_type){0});
}

static int make_array(lua_State *lua) {
    if (lua_istable(lua, 1) || lua_isstring(lua, 1) || object_at(lua, 1, OBJECT_VALUE_INPUT)) {
        fail_unsupported(lua, lua_pushfstring(lua, "cuda.array of %s", describe(lua, 1)),
                         "give it a port, and pass numbers by value, as in cuda.float3(x, y, z)");
    }
    bool names_type = !lua_isnoneornil(lua, 2);
    return make_resource(lua, ARGUMENT_ARRAY,
                         names_type ? dtype_check(lua, 2, "cuda.array") : (element_type){0});
}

static int find_port(lua_State *lua, resource_name name, int position) {
    if (name.port != NO_PORT) {
        return name.port;
    }
    const script *program = script_of(lua);
    int found = NO_PORT;
    for (int port = program->input_count; port < program->port_count; port++) {
        if (program->ports[port].serial != name.serial) {
            continue;
        }
        if (found != NO_PORT) {
            sandbox_fail(lua,
                         "entry %d of args could mean output '%s' or '%s', which share a "
                         "descriptor; write outputs[\"NAME\"] there",
                         position, program->ports[found].name, program->ports[port].name);
        }
        found = port;
    }
    if (found == NO_PORT) {
        sandbox_fail(lua,
                     "entry %d of args uses a descriptor that belongs to no output; assign it to "
                     "outputs[\"NAME\"]",
                     position);
    }
    return found;
}

/* A descriptor that is passed as it is means the usual thing for its kind. */
static resource usual_use(lua_State *lua, const descriptor *given) {
    resource usual = {.use = ARGUMENT_ARRAY, .name = given->resource};
    if (given->form.is_image) {
        usual.use = is_input(lua, given->resource.port) ? ARGUMENT_TEXTURE : ARGUMENT_SURFACE;
    }
    return usual;
}

bool resource_to_argument(lua_State *lua, int index, int position, plan_argument *argument) {
    const resource *wrapped = object_at(lua, index, OBJECT_RESOURCE);
    const descriptor *bare = wrapped ? NULL : object_at(lua, index, OBJECT_DESCRIPTOR);
    if (!wrapped && !bare) {
        return false;
    }
    resource wanted = wrapped ? *wrapped : usual_use(lua, bare);
    int port = find_port(lua, wanted.name, position);
    /* The wrapper may be older than the port's layout. */
    const layout *form = &script_of(lua)->ports[port].form;
    check_use(lua, &wanted, port, form);
    argument->kind = wanted.use;
    argument->type = wanted.type.lanes ? wanted.type : form->element;
    argument->resource = port;
    return true;
}

static int get_field(lua_State *lua) {
    if (!string_equal(key_at(lua, 2), "isValid")) {
        return object_missing_field(lua);
    }
    lua_pushboolean(lua, true);
    return 1;
}

void resource_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", get_field}, {NULL, NULL}};
    static const object_class class = {.kind = OBJECT_RESOURCE,
                                       .name = "SpgArgWrapper",
                                       .noun = "a resource argument",
                                       .fields = {"isValid"},
                                       .metamethods = metamethods};
    static const luaL_Reg functions[] = {{"TextureObject", make_texture},
                                         {"SurfaceObject", make_surface},
                                         {"array", make_array},
                                         {NULL, NULL}};
    object_register(lua, &class);
    luaL_setfuncs(lua, functions, 0);
}
