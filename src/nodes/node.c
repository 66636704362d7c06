#include "nodes/node.h"

static size_t port_count(const node *self) {
    return self->definition.inputs.count + self->definition.outputs.count;
}

static const char *path_of(const node *self) {
    return usd_prim_path(self->definition.prim);
}

static heddle_status run_script(node *self) {
    size_t inputs = self->definition.inputs.count;
    for (size_t index = 0; index < inputs; index++) {
        const layout *form = &self->ports[index]->desc.form;
        self->has_unused_plan &= layout_equal(&self->forms[index], form);
        self->forms[index] = *form;
    }
    if (!self->has_unused_plan) {
        TRY(script_call(self->script, self->forms, self->forms + inputs, &self->plan));
    }
    self->has_unused_plan = false;
    for (size_t index = inputs; index < port_count(self); index++) {
        TRY(frame_reshape(self->owner, self->ports[index], &self->forms[index]));
    }
    return HEDDLE_OK;
}

static void update_resources(node *self) {
    for (size_t index = 0; index < port_count(self); index++) {
        self->resources[index].form = self->forms[index];
        self->resources[index].address = tensor_address(self->ports[index]);
    }
}

static heddle_status prepare_kernel(node *self) {
    update_resources(self);
    return user_kernel_prepare(self->kernel, &self->plan, self->resources, port_count(self));
}

static void emit_launch(void *owner, const device_launch *launch) {
    frame_emit(owner, launch);
}

static heddle_status plan_frame(void *state, frame *owner) {
    node *self = state;
    TRY_AT(path_of(self), run_script(self));
    TRY_AT(path_of(self), prepare_kernel(self));
    for (size_t index = self->definition.inputs.count;
         user_kernel_accumulates(self->kernel) && index < port_count(self); index++) {
        TRY(frame_emit_clear(owner, self->ports[index]));
    }
    user_kernel_emit(self->kernel, &self->plan, self->resources, emit_launch, owner);
    return HEDDLE_OK;
}

static void name_resources(node *self) {
    const node_definition *definition = &self->definition;
    size_t inputs = definition->inputs.count;
    self->forms = ARENA_NEW(frame_memory(self->owner), layout, port_count(self));
    self->resources = ARENA_NEW(frame_memory(self->owner), plan_resource, port_count(self));
    for (size_t index = 0; index < port_count(self); index++) {
        bool is_output = index >= inputs;
        self->resources[index] = (plan_resource){
            .name = is_output ? definition->outputs.items[index - inputs]
                              : definition->inputs.items[index],
            .is_output = is_output,
        };
    }
}

heddle_status node_start(node *wired) {
    const node_definition *definition = &wired->definition;
    name_resources(wired);
    script_desc desc = {.document = definition->document,
                        .path = definition->script,
                        .function = definition->function,
                        .node = path_of(wired),
                        .input_names = definition->inputs.items,
                        .input_count = definition->inputs.count,
                        .output_names = definition->outputs.items,
                        .output_count = definition->outputs.count,
                        .values = definition->values.items,
                        .value_count = definition->values.count,
                        .report = frame_describe(wired->owner)->report};
    TRY_AT(path_of(wired), script_load(&desc, &wired->script));
    TRY_AT(path_of(wired), run_script(wired));
    wired->has_unused_plan = true;
    frame_add_pass(wired->owner, &(pass_desc){.name = path_of(wired),
                                              .stage = STAGE_NODES,
                                              .reads = wired->ports,
                                              .read_count = definition->inputs.count,
                                              .writes = wired->ports + definition->inputs.count,
                                              .write_count = definition->outputs.count,
                                              .plan = plan_frame,
                                              .state = wired});
    return HEDDLE_OK;
}

static heddle_status open_kernel(node *started) {
    const frame_desc *settings = frame_describe(started->owner);
    user_kernel_desc desc = {.device = settings->device,
                             .document = started->definition.document,
                             .path = started->definition.source,
                             .function = started->definition.function,
                             .name = path_of(started),
                             .script = started->definition.script,
                             .envs = settings->envs,
                             .stream = settings->stream,
                             .report = settings->report,
                             .compilers = frame_builder(started->owner)};
    return user_kernel_open(&desc, &started->kernel);
}

static heddle_status start_kernel(node *self) {
    update_resources(self);
    TRY(user_kernel_start(self->kernel, &self->plan, self->resources, port_count(self)));
    return user_kernel_accumulates(self->kernel) ? frame_prepare_clearing(self->owner) : HEDDLE_OK;
}

heddle_status node_compile(node *started, int round) {
    static heddle_status (*const rounds[NODE_COMPILE_ROUNDS])(node *) = {open_kernel, start_kernel,
                                                                         prepare_kernel};
    TRY_AT(path_of(started), rounds[round](started));
    return HEDDLE_OK;
}

static heddle_status check_kernel(node *self) {
    for (size_t index = 0; index < port_count(self); index++) {
        self->resources[index].form = self->forms[index];
    }
    return user_kernel_check(self->kernel, &self->plan, self->resources, port_count(self));
}

heddle_status node_check(node *started, int round) {
    TRY_AT(path_of(started), round == 0 ? open_kernel(started) : check_kernel(started));
    return HEDDLE_OK;
}

void node_release(node *finished) {
    user_kernel_close(finished->kernel);
    script_destroy(finished->script);
}
