/* Arguments that refer to a port or a memory: texture objects, surface objects and pointers. */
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

/* An output that is described as a buffer of rows, and written as a surface, is an image. */
static bool becomes_image(lua_State *lua, const resource *wanted, const layout *form) {
    return wanted->use == ARGUMENT_SURFACE && !wanted->name.memory &&
           !is_input(lua, wanted->name.port) && form->rank == 2 &&
           form->shape[0] <= PLAN_MAX_IMAGE_EXTENT && form->shape[1] <= PLAN_MAX_IMAGE_EXTENT;
}

static void check_use(lua_State *lua, const resource *wanted, const layout *form) {
    int port = wanted->name.port;
    const char *name = port != NO_PORT       ? script_of(lua)->ports[port].name
                       : wanted->name.memory ? wanted->name.memory
                                             : "cuda.empty(...)";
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
        sandbox_fail(lua, "%s was given %s; give it a port from inputs or outputs, or %s",
                     function_names[use], describe(lua, 1),
                     use == ARGUMENT_ARRAY ? "a list and a dtype" : "an image from self.memory");
    }
    resource *made = object_push(lua, OBJECT_RESOURCE, sizeof *made);
    *made = (resource){OBJECT_RESOURCE, use, given->resource, type};
    layout form = given->form;
    form.is_image |= becomes_image(lua, made, &form);
    check_use(lua, made, &form);
    return 1;
}

static int make_texture(lua_State *lua) {
    return make_resource(lua, ARGUMENT_TEXTURE, (element_type){0});
}

static int make_surface(lua_State *lua) {
    return make_resource(lua, ARGUMENT_SURFACE, (element_type){0});
}

static int make_array(lua_State *lua) {
    element_type type =
        lua_isnoneornil(lua, 2) ? (element_type){0} : dtype_check(lua, 2, "cuda.array");
    return upload_push(lua, 1, type) ? 1 : make_resource(lua, ARGUMENT_ARRAY, type);
}

static bool is_same_extra(const script_extra *left, const script_extra *right) {
    if (left->kind != right->kind) {
        return false;
    }
    return left->kind == EXTRA_MEMORY
               ? string_equal(left->name, right->name)
               : left->serial == right->serial && left->value_index == right->value_index;
}

int resource_add_extra(lua_State *lua, script_result *result, const script_extra *extra) {
    size_t index = 0;
    while (index < result->extra_count && !is_same_extra(&result->extras[index], extra)) {
        index++;
    }
    if (index == result->extra_count) {
        result->extras[result->extra_count++] = *extra;
    }
    return script_of(lua)->port_count + (int)index;
}

int resource_add_value(lua_State *lua, script_result *result, const script_value_input *input) {
    return resource_add_extra(lua, result,
                              &(script_extra){.kind = EXTRA_VALUE,
                                              .name = input->name,
                                              .form = input->per_env_form,
                                              .is_per_env = true,
                                              .value_index = input - script_of(lua)->desc.values});
}

static int find_port(lua_State *lua, resource_name name, int position) {
    if (name.port != NO_PORT || name.memory) {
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

bool resource_to_argument(lua_State *lua, int index, int position, script_result *result,
                          plan_argument *argument) {
    const resource *wrapped = object_at(lua, index, OBJECT_RESOURCE);
    const descriptor *bare = object_at(lua, index, OBJECT_DESCRIPTOR);
    const upload *array = object_at(lua, index, OBJECT_UPLOAD);
    resource wanted;
    if (wrapped || bare) {
        wanted = wrapped ? *wrapped : usual_use(lua, bare);
    } else if (array && array->is_fill) {
        wanted =
            (resource){.use = ARGUMENT_ARRAY, .name = {.port = NO_PORT, .serial = array->serial}};
    } else {
        return false;
    }
    /* The wrapper may be older than the layout. */
    const layout *form = NULL;
    script_extra memory;
    wanted.name.port = find_port(lua, wanted.name, position);
    if (wanted.name.port != NO_PORT) {
        layout *own = &script_of(lua)->ports[wanted.name.port].form;
        if (becomes_image(lua, &wanted, own)) {
            own->is_image = true;
            result->outputs[wanted.name.port - script_of(lua)->input_count].is_image = true;
        }
        form = own;
        argument->resource = wanted.name.port;
    } else if (array) {
        return false;
    } else if (memory_find(lua, wanted.name, position, &memory)) {
        form = &memory.form;
        argument->resource = resource_add_extra(lua, result, &memory);
    } else {
        sandbox_fail(lua,
                     "entry %d of args uses a descriptor that belongs to no output or memory; "
                     "assign it to outputs[\"NAME\"] or self.memory[\"NAME\"] in every call",
                     position);
    }
    check_use(lua, &wanted, form);
    argument->kind = wanted.use;
    argument->type = wanted.type.lanes ? wanted.type : form->element;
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
