/* Arguments that refer to a port or a memory: texture objects, surface objects and pointers. */
#include "nodes/script/internal.h"

static const char *const function_names[] = {[ARGUMENT_ARRAY] = "array",
                                             [ARGUMENT_TEXTURE] = "TextureObject",
                                             [ARGUMENT_SURFACE] = "SurfaceObject"};

const char *resource_label(lua_State *lua, resource_name name) {
    return name.port != NO_PORT ? script_of(lua)->ports[name.port].name
           : name.memory        ? name.memory
                                : "the new descriptor";
}

/* An output that is described as a buffer of rows, and written as a surface, is an image. */
static bool becomes_image(lua_State *lua, const resource_use *wanted, const layout *form) {
    return wanted->use == ARGUMENT_SURFACE && !wanted->name.memory &&
           !port_is_input(lua, wanted->name.port) && form->rank == 2 &&
           form->shape[0] <= PLAN_MAX_IMAGE_EXTENT && form->shape[1] <= PLAN_MAX_IMAGE_EXTENT;
}

static void check_use(lua_State *lua, const resource_use *wanted, const layout *form) {
    int port = wanted->name.port;
    const char *name = resource_label(lua, wanted->name);
    if (wanted->use != ARGUMENT_ARRAY && !form->is_image) {
        sandbox_fail(lua, "cuda.%s needs an image, but '%s' is a buffer; pass it with cuda.array",
                     function_names[wanted->use], name);
    }
    if (wanted->use == ARGUMENT_SURFACE && port_is_input(lua, port)) {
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
        composite_refuse(lua, 1);
        sandbox_fail(lua, "cuda.%s was given %s; give it a port from inputs or outputs, or %s",
                     function_names[use], describe(lua, 1),
                     use == ARGUMENT_ARRAY ? "a list and a dtype" : "an image from self.memory");
    }
    resource_use *made = object_push(lua, OBJECT_RESOURCE, sizeof *made);
    *made = (resource_use){OBJECT_RESOURCE, use, given->resource, type};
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
    element_type type = lua_isnoneornil(lua, 2) ? (element_type){0} : dtype_check(lua, 2, "array");
    return upload_push(lua, 1, type) ? 1 : make_resource(lua, ARGUMENT_ARRAY, type);
}

/* (data [, dtype] [, layout]) */
int resource_make_placed_array(lua_State *lua) {
    bool has_dtype = !lua_istable(lua, 2) && lua_type(lua, 2) != LUA_TNUMBER;
    placement place = placement_read(lua, has_dtype ? 3 : 2);
    lua_settop(lua, has_dtype ? 2 : 1);
    lua_settop(lua, 2);
    make_array(lua);
    if (place.is_given && !object_at(lua, -1, OBJECT_UPLOAD)) {
        sandbox_fail(lua, "a layout is for an array of data in a block; leave it out for a port");
    }
    if (place.is_given) {
        upload_place(lua, &place);
    }
    return 1;
}

static bool is_same_extra(const script_extra *left, const script_extra *right) {
    if (left->kind != right->kind) {
        return false;
    }
    return left->kind == EXTRA_MEMORY
               ? string_equal(left->name, right->name)
               : left->serial == right->serial && left->value_index == right->value_index &&
                     left->offset == right->offset;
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

int resource_add_value(lua_State *lua, script_result *result, const script_value_input *input,
                       size_t offset) {
    return resource_add_extra(lua, result,
                              &(script_extra){.kind = EXTRA_VALUE,
                                              .name = input->name,
                                              .form = input->per_env_form,
                                              .is_per_env = true,
                                              .offset = offset,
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

found_resource resource_find(lua_State *lua, resource_name name, int position,
                             script_result *result) {
    const script *program = script_of(lua);
    int port = find_port(lua, name, position);
    if (port != NO_PORT) {
        int field = port - program->port_count;
        int index =
            field < 0 ? port : resource_add_value(lua, result, first_field(program) + field, 0);
        return (found_resource){index, program->ports[port].name, &program->ports[port].form,
                                .is_input = port_is_input(lua, port)};
    }
    script_extra memory;
    if (!memory_find(lua, name, position, &memory)) {
        sandbox_fail(lua,
                     "entry %d of args uses a descriptor that belongs to no output or memory; "
                     "assign it to outputs[\"NAME\"] or self.memory[\"NAME\"] in every call",
                     position);
    }
    int index = resource_add_extra(lua, result, &memory);
    return (found_resource){index, memory.name, &result->extras[index - program->port_count].form,
                            .is_memory = true};
}

void resource_make_image(lua_State *lua, int resource, script_result *result) {
    script *program = script_of(lua);
    if (resource >= program->input_count && resource < program->port_count) {
        program->ports[resource].form.is_image = true;
        result->outputs[resource - program->input_count].is_image = true;
    }
}

/* A descriptor that is passed as it is means the usual thing for its kind. */
static resource_use usual_use(lua_State *lua, const descriptor *given) {
    resource_use usual = {.use = ARGUMENT_ARRAY, .name = given->resource};
    if (given->form.is_image) {
        usual.use = port_is_input(lua, given->resource.port) ? ARGUMENT_TEXTURE : ARGUMENT_SURFACE;
    }
    return usual;
}

bool resource_to_argument(lua_State *lua, int index, int position, script_result *result,
                          plan_argument *argument) {
    const resource_use *wrapped = object_at(lua, index, OBJECT_RESOURCE);
    const descriptor *bare = object_at(lua, index, OBJECT_DESCRIPTOR);
    const upload *array = object_at(lua, index, OBJECT_UPLOAD);
    resource_use wanted;
    if (wrapped || bare) {
        wanted = wrapped ? *wrapped : usual_use(lua, bare);
    } else if (array && array->is_fill) {
        wanted = (resource_use){.use = ARGUMENT_ARRAY,
                                .name = {.port = NO_PORT, .serial = array->serial}};
    } else {
        composite_refuse(lua, index);
        return false;
    }
    wanted.name.port = find_port(lua, wanted.name, position);
    if (array && wanted.name.port == NO_PORT) {
        return false;
    }
    found_resource found = resource_find(lua, wanted.name, position, result);
    const layout *form = found.form;
    if (becomes_image(lua, &wanted, form)) {
        resource_make_image(lua, found.index, result);
    }
    check_use(lua, &wanted, form); /* the wrapper may be older than the layout */
    argument->resource = found.index;
    argument->kind = wanted.use;
    argument->type = wanted.type.lanes ? wanted.type : form->element;
    return true;
}

void resource_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__index", object_get_validity}, {NULL, NULL}};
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
