/* A pass's life: compiling it, launching it, and closing it. */
#include <stdlib.h>

#include "nodes/pass/internal.h"

pass_set pass_set_start(frame *owner, uint64_t seed, int64_t first_env) {
    return (pass_set){
        .owner = owner, .seed = seed, .first_env = first_env, .now = {1.0 / 60, 1, 0}};
}

static const frame_desc *settings_of(const user_pass *self) {
    return frame_describe(self->set->owner);
}

static int architecture_of(const user_pass *self) {
    return device_describe(settings_of(self)->device)->architecture;
}

static heddle_status plan_launch(void *state, frame *owner) {
    user_pass *self = state;
    TRY_AT(self->name, bindings_follow(self));
    TRY_AT(self->name, grid_follow(self));
    const step_time *now = &self->set->now;
    TRY_AT(self->name, parameters_fill(self, ROLE_DT, now->seconds));
    TRY_AT(self->name, parameters_fill(self, ROLE_SUBSTEP_DT, now->seconds / now->substeps));
    TRY_AT(self->name, parameters_fill(self, ROLE_SUBSTEP, now->substep));
    if (self->launch.shape.grid[0]) {
        bindings_emit(self, owner);
    }
    return HEDDLE_OK;
}

static heddle_status read_source(user_pass *self, const heddle_pass_desc *desc) {
    const char *language = desc->language;
    if (!language) {
        const char *path = desc->path ? desc->path : "";
        language = string_ends_with(path, ".hlsl") ? "hlsl" : "cuda";
        language = string_ends_with(path, ".slang") ? "slang" : language;
    }
    if (string_equal(language, "hlsl") || string_equal(language, "slang")) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "passes in the language '%s' are not supported; write it in 'cuda'", language);
    }
    if (!string_equal(language, "cuda")) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "'%s' is not a language of passes; use 'cuda'",
                    language);
    }
    if (!desc->source == !desc->path) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "a pass has %s; give it one of them",
                    desc->path ? "both source and path" : "neither source nor path");
    }
    pass_source_desc wanted = {.path = desc->path,
                               .text = desc->source,
                               .function = desc->entry ? desc->entry : "main",
                               .include_folders = desc->include_dirs,
                               .include_folder_count = desc->include_dir_count};
    TRY(user_source_for_pass(&self->memory, &wanted, &self->source));
    self->source.checks_bounds = settings_of(self)->checks_bounds;
    self->name = string_format(&self->memory, "%s in %s", self->source.function, self->source.path);
    return HEDDLE_OK;
}

static heddle_status connect_parameters(user_pass *self, const heddle_pass_desc *desc) {
    TRY(parameters_list(self));
    TRY(bindings_set(self, desc));
    TRY(constants_set(self, desc->constants, true));
    TRY(parameters_fill(self, ROLE_ENVS, settings_of(self)->envs));
    TRY(parameters_fill(self, ROLE_FIRST_ENV, self->set->first_env));
    TRY(parameters_fill(self, ROLE_SEED, self->set->seed));
    return grid_set(self, desc);
}

static heddle_status load_kernel(arena *scratch, user_pass *self) {
    size_t count = self->parameters.count;
    size_t *offsets = ARENA_NEW(scratch, size_t, count + 1);
    bool *is_indirect = ARENA_NEW(scratch, bool, count);
    for (size_t index = 0; index < count; index++) {
        offsets[index] = (size_t)(self->parameters.items[index].words - self->words);
        is_indirect[index] = self->parameters.items[index].role == ROLE_FRAME;
    }
    offsets[count] = self->launch.parameter_bytes / sizeof self->words[0];
    pass_entry_request entry = {architecture_of(self), &self->probe.signature,
                                &self->launch.shape,   offsets,
                                is_indirect,           NULL};
    build_request request = entry_generate_for_pass(scratch, &self->source, &entry);
    build_output output;
    TRY(build(scratch, frame_builder(self->set->owner), &request, &output));

    device *target = settings_of(self)->device;
    device_launch *launch = &self->launch;
    TRY(device_module_load(target, output.code, &self->module));
    self->checker = bounds_open(target, self->module, output.code, &self->source, &self->probe);
    TRY(device_module_kernel(target, self->module, ENTRY_NAME, &launch->kernel));
    launch->kernel.is_cooperative = self->probe.syncs_grid;
    if (launch->shape.shared_bytes) {
        TRY(device_kernel_reserve_shared(target, launch->kernel, launch->shape.shared_bytes));
    }
    TRY(device_kernel_check_grid(target, launch->kernel, &launch->shape));
    TRY(device_allocate_flag(target, &self->misuse));
    return misuse_connect(target, self->module, self->misuse, settings_of(self)->stream);
}

static heddle_status prepare(user_pass *self, const heddle_pass_desc *desc) {
    frame *owner = self->set->owner;
    TRY(read_source(self, desc));
    TRY(probe_kernel(&self->memory, &self->source, architecture_of(self), frame_builder(owner),
                     &self->probe));
    TRY_AT(self->name, connect_parameters(self, desc));
    arena scratch = {0};
    heddle_status status = load_kernel(&scratch, self);
    arena_free(&scratch);
    TRY_AT(self->name, status);
    if (self->built_in[ROLE_FRAME]) {
        frame_counter *counter = &self->set->counter;
        TRY(counter_start(counter, owner));
        self->built_in[ROLE_FRAME]->words[0] = (uintptr_t)tensor_address(counter->count);
    }
    return HEDDLE_OK;
}

static void release(user_pass *self) {
    device_module_unload(settings_of(self)->device, self->module);
    bounds_close(self->checker);
    for (size_t index = 0; index < self->parameters.count; index++) {
        device_buffer_release(self->parameters.items[index].bound.buffer);
    }
    device_buffer_release(self->covered.buffer);
    arena_free(&self->memory);
    free(self);
}

heddle_status user_pass_open(pass_set *set, const heddle_pass_desc *desc, user_pass **opened) {
    static const frame_stage stages[] = {[HEDDLE_PASS_BEFORE_PHYSICS] = STAGE_BEFORE_PHYSICS,
                                         [HEDDLE_PASS_SUBSTEP] = STAGE_SUBSTEP,
                                         [HEDDLE_PASS_AFTER_PHYSICS] = STAGE_AFTER_PHYSICS,
                                         [HEDDLE_PASS_AFTER_SENSORS] = STAGE_AFTER_SENSORS};
    if ((size_t)desc->stage >= COUNT_OF(stages)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "stage is %d; use a heddle_pass_stage",
                    (int)desc->stage);
    }
    user_pass *self = heap_allocate(sizeof *self);
    self->set = set;
    self->desc = (pass_desc){
        .stage = stages[desc->stage], .plan = plan_launch, .state = self, .always = true};
    heddle_status status = prepare(self, desc);
    if (status != HEDDLE_OK) {
        release(self);
        return status;
    }
    self->desc.name = self->name;
    if (desc->stage != HEDDLE_PASS_BY_HAND) {
        self->scheduled = frame_add_pass(set->owner, &self->desc);
    }
    set->counter.readers += self->built_in[ROLE_FRAME] != NULL;
    self->older = set->newest;
    set->newest = *opened = self;
    return HEDDLE_OK;
}

void user_pass_close(user_pass *closed) {
    pass_set *set = closed->set;
    user_pass **link = &set->newest;
    while (*link != closed) {
        link = &(*link)->older;
    }
    *link = closed->older;
    set->counter.readers -= closed->built_in[ROLE_FRAME] != NULL;
    frame_remove_pass(set->owner, closed->scheduled);
    release(closed);
}

const pass_desc *user_pass_describe(const user_pass *self) {
    return &self->desc;
}

heddle_status user_pass_set_constants(user_pass *self, const heddle_constants_desc *constants) {
    TRY_AT(self->name, constants_set(self, constants, false));
    return HEDDLE_OK;
}

static bool uses(const user_pass *self, const tensor *wanted) {
    for (size_t index = 0; index < self->desc.read_count; index++) {
        if (self->desc.reads[index] == wanted) {
            return true;
        }
    }
    return self->covered.source == wanted;
}

const char *pass_set_find_user(const pass_set *set, const tensor *used) {
    for (const user_pass *next = set->newest; next; next = next->older) {
        if (uses(next, used)) {
            return next->name;
        }
    }
    return NULL;
}

heddle_status pass_set_report_misuse(pass_set *set) {
    for (user_pass *next = set->newest; next; next = next->older) {
        TRY(misuse_report(next->misuse, settings_of(next)->report, next->source.function,
                          next->source.path));
    }
    return HEDDLE_OK;
}

void pass_set_close(pass_set *set) {
    for (user_pass *next = set->newest, *older; next; next = older) {
        older = next->older;
        user_pass_close(next);
    }
}
