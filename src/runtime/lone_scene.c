/* The scene around a lone node. */
#include "runtime/lone.h"

#include <string.h>

#define PORTS "/Ports"
#define LAYOUT_PREFIX "heddle:layout:"

/* A layout as a list of integers, whose shape follows these. */
enum { FORM_CODE, FORM_BITS, FORM_LANES, FORM_IS_IMAGE, FORM_SHAPE };

const char *lone_input_tensor(arena *memory, size_t index) {
    return string_format(memory, PORTS "/Input%zu", index);
}

const char *lone_output_tensor(arena *memory, size_t index) {
    return string_format(memory, PORTS "/Output%zu", index);
}

static void forward_log(void *user, heddle_log_level level, const char *message) {
    heddle_node *node = user;
    if (level != HEDDLE_LOG_WARNING || diagnostics_warn(&node->report, "%s", message)) {
        diagnostics_log(&node->report, level, "%s", message);
    }
}

static heddle_status forward_resolver(void *user, const char *uri, heddle_asset *asset) {
    const heddle_node *node = user;
    return node->desc.resolver(node->desc.user, uri, asset);
}

static heddle_status open_stage(heddle_node *node, const char *path, const char *scene_text,
                                heddle_stage **stage) {
    heddle_stage_desc desc = {.struct_size = sizeof desc,
                              .path = path,
                              .text = scene_text,
                              .resolver = node->desc.resolver ? forward_resolver : NULL,
                              .user = node};
    return heddle_stage_open(&desc, stage);
}

static heddle_status define(heddle_stage *stage, const char *path, const char *type) {
    heddle_prim_desc desc = {.struct_size = sizeof desc, .path = path, .type = type};
    return heddle_stage_define(stage, &desc);
}

static heddle_status set(heddle_stage *stage, const char *path, const char *type,
                         heddle_value value) {
    value.struct_size = sizeof value;
    value.type = type;
    return heddle_stage_set(stage, path, HEDDLE_DEFAULT_TIME, &value);
}

static heddle_value one_text(const char *const *string) {
    return (heddle_value){.scalar = HEDDLE_SCALAR_TEXT, .data = string};
}

static heddle_value list_of(heddle_scalar scalar, const void *items, size_t count) {
    return (heddle_value){.scalar = scalar, .data = items, .is_array = true, .count = count};
}

/* ---- Finding the Shader ---- */

static heddle_status choose_shader(heddle_node *node, heddle_stage *file, const char **chosen) {
    arena *memory = &node->memory;
    const char *wanted = node->desc.prim;
    heddle_stage_info facts;
    usd_stage *stage;
    TRY(usd_editor_describe(file->editor, memory, &facts));
    TRY(usd_editor_stage(file->editor, &stage));
    string_list paths = usd_stage_paths(stage, memory);
    string_list shaders = {0};
    string_list matches = {0};
    for (size_t index = 0; index < paths.count; index++) {
        const char *path = paths.items[index];
        if (string_equal(usd_prim_type(usd_stage_prim(stage, path)), "Shader")) {
            ARRAY_PUSH(memory, &shaders, string_copy(memory, path));
            if (!wanted || string_equal(wanted, wanted[0] == '/' ? path : path_name(path))) {
                ARRAY_PUSH(memory, &matches, shaders.items[shaders.count - 1]);
            }
        }
    }
    if (!wanted && facts.default_prim && string_list_contains(&shaders, facts.default_prim)) {
        *chosen = string_copy(memory, facts.default_prim);
        return HEDDLE_OK;
    }
    if (matches.count == 1) {
        *chosen = matches.items[0];
        return HEDDLE_OK;
    }
    if (shaders.count == 0) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s has no Shader; name the file that defines the node",
                    node->desc.path);
    }
    const char *choices = string_join(memory, shaders.items, shaders.count);
    if (matches.count == 0) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s has no Shader '%s'; set prim to one of: %s",
                    node->desc.path, wanted, choices);
    }
    return FAIL(HEDDLE_ERROR_ARGUMENT, "%s has several Shaders; set prim to one of: %s",
                node->desc.path, choices);
}

static heddle_status reference_shader(heddle_node *node, heddle_stage *stage) {
    heddle_stage *file;
    const char *chosen = NULL;
    TRY(open_stage(node, node->desc.path, NULL, &file));
    heddle_status status = choose_shader(node, file, &chosen);
    heddle_stage_close(file);
    TRY(status);
    /* The name is kept, as the kernel's may follow from it. */
    node->shader = string_format(&node->memory, LONE_PRODUCT "/%s", path_name(chosen));
    return heddle_stage_reference(stage, node->shader, node->desc.path, chosen);
}

static heddle_status define_shader(heddle_node *node, heddle_stage *stage) {
    const char *id = node->desc.path;
    const char *name = path_name(strrchr(id, ':') + 1);
    const char *source = "id";
    arena *memory = &node->memory;
    node->shader =
        string_format(memory, LONE_PRODUCT "/%s", string_is_identifier(name) ? name : "Shader");
    TRY(define(stage, node->shader, "Shader"));
    TRY(set(stage, string_format(memory, "%s.info:implementationSource", node->shader), "token",
            one_text(&source)));
    return set(stage, string_format(memory, "%s.info:id", node->shader), "token", one_text(&id));
}

static heddle_status add_shader(heddle_node *node, heddle_stage *stage) {
    const char *path = node->desc.path;
    TRY(define(stage, LONE_PRODUCT, "Scope")); /* a product once it has its RenderVars */
    if (string_starts_with(path, "heddle:") || string_starts_with(path, "spg:")) {
        return define_shader(node, stage);
    }
    if (string_ends_with(path, ".cu") || string_ends_with(path, ".lua")) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s does not declare the node's ports; name the USD file with its Shader",
                    path);
    }
    return reference_shader(node, stage);
}

/* ---- Its ports ---- */

static heddle_status list_property(heddle_node *node, heddle_stage *stage, const char *attribute,
                                   const usd_property *property, const usd_declaration *declared) {
    arena *memory = &node->memory;
    const char *type = property ? usd_property_type(property) : declared->type_name;
    const char *colon = strchr(attribute, ':');
    const char *name = colon ? string_copy(memory, colon + 1) : "";
    lone_input input = {.name = name,
                        .path = string_format(memory, "%s.%s", node->shader, attribute),
                        .type = string_copy(memory, type),
                        .is_animated = usd_property_is_animated(property)};
    bool is_input = string_starts_with(attribute, "inputs:");
    if (string_starts_with(attribute, "outputs:")) {
        ARRAY_PUSH(memory, &node->outputs, name);
    } else if (is_input && string_equal(type, "opaque")) {
        ARRAY_PUSH(memory, &node->ports, input);
        ARRAY_PUSH(memory, &node->port_names, name);
    } else if ((is_input || string_starts_with(attribute, "params:")) &&
               !string_list_contains(&node->value_names, name)) {
        if (declared && declared->fallback && !usd_property_value(property)) {
            input.authored.type = input.type;
            usd_value_to_host(memory, declared->fallback, &input.authored);
        } else if (property) {
            TRY(usd_editor_get(stage->editor, memory, input.path, USD_DEFAULT_TIME,
                               &input.authored));
        }
        ARRAY_PUSH(memory, &node->values, input);
        ARRAY_PUSH(memory, &node->value_names, name);
    }
    return HEDDLE_OK;
}

static heddle_status list_ports(heddle_node *node, heddle_stage *stage) {
    usd_stage *composed;
    TRY(usd_editor_stage(stage->editor, &composed));
    const usd_prim *prim = usd_stage_prim(composed, node->shader);
    usd_declarations declared;
    for (size_t index = 0; index < node->desc.schema_count; index++) {
        TRY(usd_schemas_register(usd_stage_document(composed), node->desc.schemas[index]));
    }
    TRY(node_declarations_read(&node->memory, composed, prim, &node->report, &declared));
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const usd_property *property = usd_prim_property_at(prim, index);
        const char *name = usd_property_name(property);
        TRY(list_property(node, stage, name, property, usd_declaration_find(&declared, name)));
    }
    for (size_t index = 0; index < declared.count; index++) {
        const usd_declaration *at = &declared.items[index];
        if (!usd_prim_property(prim, at->name)) {
            TRY(list_property(node, stage, at->name, NULL, at));
        }
    }
    if (node->outputs.count == 0) {
        return USD_FAIL(prim, NULL, "the node has no output; declare one as opaque outputs:Name");
    }
    return HEDDLE_OK;
}

static heddle_status read_shader(heddle_node *node, heddle_stage *stage) {
    const char *scene_text;
    TRY(add_shader(node, stage));
    TRY(heddle_stage_text(stage, &scene_text));
    node->scene = string_copy(&node->memory, scene_text);
    return list_ports(node, stage);
}

heddle_status lone_read_shader(heddle_node *node) {
    TRY(open_stage(node, NULL, NULL, &node->stage));
    return read_shader(node, node->stage);
}

/* ---- The product ---- */

static heddle_status connect(arena *memory, heddle_stage *stage, const char *path, const char *type,
                             const char *source) {
    return set(stage, string_format(memory, "%s.connect", path), type,
               list_of(HEDDLE_SCALAR_TEXT, (const void *)&source, source != NULL));
}

static heddle_status add_variable(arena *memory, heddle_stage *stage, const char *path,
                                  string_list *listed) {
    const char *name = path_name(path);
    ARRAY_PUSH(memory, listed, path);
    TRY(define(stage, path, "RenderVar"));
    return set(stage, string_format(memory, "%s.sourceName", path), "string", one_text(&name));
}

/* The product says what the data is like, where a camera would. */
static heddle_status write_layout(arena *memory, heddle_stage *stage, const char *source_name,
                                  const layout *form) {
    int64_t numbers[FORM_SHAPE + LAYOUT_MAX_RANK] = {form->element.code, form->element.bits,
                                                     form->element.lanes, form->is_image};
    memcpy(numbers + FORM_SHAPE, form->shape, sizeof form->shape);
    return set(stage, string_format(memory, LONE_PRODUCT "." LAYOUT_PREFIX "%s", source_name),
               "int64[]", list_of(HEDDLE_SCALAR_INT64, numbers, FORM_SHAPE + (size_t)form->rank));
}

static heddle_status read_layout(const scene_product *product, const char *source_name,
                                 layout *form) {
    arena scratch = {0};
    const char *name = string_format(&scratch, LAYOUT_PREFIX "%s", source_name);
    const usd_value *value = usd_property_value(usd_prim_property(product->prim, name));
    arena_free(&scratch);
    if (!value) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND, "a node alone has no camera to give %s", source_name);
    }
    const int64_t *numbers = value->data;
    *form = (layout){.element = {(uint8_t)numbers[FORM_CODE], (uint8_t)numbers[FORM_BITS],
                                 (uint16_t)numbers[FORM_LANES]},
                     .is_image = numbers[FORM_IS_IMAGE],
                     .rank = (int)value->count - FORM_SHAPE};
    memcpy(form->shape, numbers + FORM_SHAPE, (size_t)form->rank * sizeof *numbers);
    return HEDDLE_OK;
}

static heddle_status add_ports(heddle_node *node, heddle_stage *stage, string_list *listed) {
    arena *memory = &node->run_memory;
    for (size_t index = 0; index < node->ports.count; index++) {
        const lone_input *port = &node->ports.items[index];
        const char *variable = lone_input_tensor(memory, index);
        if (port->now.data) {
            TRY(add_variable(memory, stage, variable, listed));
            TRY(write_layout(memory, stage, path_name(variable), &port->now.form));
            TRY(connect(memory, stage, port->path, "opaque",
                        string_format(memory, "%s.omni:rtx:aov", variable)));
        }
    }
    for (size_t index = 0; index < node->outputs.count; index++) {
        const char *variable = lone_output_tensor(memory, index);
        TRY(add_variable(memory, stage, variable, listed));
        TRY(connect(
            memory, stage, string_format(memory, "%s.omni:rtx:aov", variable), "opaque",
            string_format(memory, "%s.outputs:%s", node->shader, node->outputs.items[index])));
    }
    return HEDDLE_OK;
}

/* The script's first call comes as the runtime is created, and has to see them. */
static heddle_status add_values(heddle_node *node, heddle_stage *stage) {
    arena *memory = &node->run_memory;
    for (size_t index = 0; index < node->values.count; index++) {
        const lone_input *input = &node->values.items[index];
        if (input->now.value.scalar != HEDDLE_SCALAR_NONE) {
            TRY(connect(memory, stage, input->path, input->type, NULL));
            TRY(set(stage, input->path, input->type, (heddle_value){0})); /* drops time samples */
            TRY(set(stage, input->path, input->type,
                    lone_turn_quaternions(memory, input->type, input->now.value, true)));
        }
    }
    return HEDDLE_OK;
}

static heddle_status add_resolution(const heddle_node *node, heddle_stage *stage) {
    int size[2];
    lone_measure_product(node, size);
    return set(stage, LONE_PRODUCT ".resolution", "int2",
               (heddle_value){.scalar = HEDDLE_SCALAR_INT32, .data = size, .components = 2});
}

static heddle_status add_product(heddle_node *node, heddle_stage *stage) {
    const char *camera = PORTS "/Camera";
    string_list listed = {0};
    TRY(define(stage, LONE_PRODUCT, "RenderProduct"));
    TRY(define(stage, camera, "Camera"));
    TRY(set(stage, LONE_PRODUCT ".camera", "rel", one_text(&camera)));
    TRY(add_resolution(node, stage));
    TRY(add_ports(node, stage, &listed));
    TRY(add_values(node, stage));
    return set(stage, LONE_PRODUCT ".orderedVars", "rel",
               list_of(HEDDLE_SCALAR_TEXT, (const void *)listed.items, listed.count));
}

static heddle_status start_runtime(heddle_node *node, heddle_stage *stage,
                                   heddle_runtime **runtime) {
    const heddle_node_desc *given = &node->desc;
    heddle_runtime_desc desc = {.struct_size = sizeof desc,
                                .stage = stage,
                                .device = given->device,
                                .envs = given->envs,
                                .seed = given->seed,
                                .strict = given->strict,
                                .check_bounds = given->check_bounds,
                                .schemas = given->schemas,
                                .schema_count = given->schema_count,
                                .log = forward_log,
                                .user = node};
    return runtime_create_fed(&desc, read_layout, runtime);
}

heddle_status lone_build(heddle_node *node, bool has_node) {
    heddle_stage *stage;
    heddle_runtime *runtime = NULL;
    TRY(open_stage(node, NULL, has_node ? node->scene : NULL, &stage));
    heddle_status status = has_node ? add_product(node, stage) : HEDDLE_OK;
    status = status == HEDDLE_OK ? start_runtime(node, stage, &runtime) : status;
    heddle_stage_close(stage);
    TRY(status);
    heddle_runtime_destroy(node->runtime);
    node->runtime = runtime;
    node->has_node = has_node;
    return HEDDLE_OK;
}
