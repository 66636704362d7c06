/* Calling a node's script for a frame. */
#include <string.h>

#include "nodes/values/internal.h"

heddle_status call_for_env(node_values *self, script *program, const layout *inputs, int64_t env,
                           script_result *result) {
    self->env = env;
    self->calls++;
    TRY(inputs_follow_time(self));
    return script_call(program, inputs, result);
}

static bool is_plan_current(const node_values *self) {
    bool is_current = self->has_good_plan && !self->has_read_scene && !self->may_vary;
    for (size_t index = 0; index < self->count + self->field_count; index++) {
        is_current = is_current && self->inputs[index].version <= self->planned_versions;
    }
    return is_current;
}

/* Calls before the first step are taken back, so that a script that counts its calls stays in step.
 */
static heddle_status start_again(node_values *self, script **program) {
    script *fresh;
    TRY(script_load_copy(*program, self->inputs, inputs_host(self), false, &fresh));
    script_destroy(*program);
    *program = fresh;
    return HEDDLE_OK;
}

static void mark_steady_numbers(const node_values *self, launch_plan *plan) {
    plan->grid_may_change = plan->grid_may_change && !self->grid_is_steady;
    for (int index = 0; index < plan->argument_count; index++) {
        plan_argument *argument = &plan->arguments[index];
        argument->may_change =
            argument->may_change && (!self->is_steady[index] || argument->type.code > kDLUInt);
    }
}

heddle_status node_values_plan(node_values *self, script **program, const layout *inputs,
                               bool has_plan, script_result *result) {
    bool has_stepped = self->has_stepped;
    self->has_stepped =
        self->has_stepped || (self->live->step.is_open && !self->live->step.is_refresh);
    TRY(fields_follow(self));
    if (has_plan && is_plan_current(self)) {
        return HEDDLE_OK;
    }
    bool is_first = self->planned_versions == 0;
    self->has_good_plan = self->may_vary = false;
    self->varying = NULL;
    self->env = 0;
    self->live->may_be_read =
        self->live->may_be_read || (is_first && strstr(script_text(*program), "rtx"));
    TRY(has_plan && !has_stepped ? start_again(self, program) : HEDDLE_OK);
    TRY(call_for_env(self, *program, inputs, 0, result));
    if (is_first) {
        find_steady_numbers(self, *program, inputs, &result->plan);
    }
    mark_steady_numbers(self, &result->plan);
    if (frame_describe(self->live->owner)->envs > 1 &&
        (self->varying || (self->may_vary && self->has_merged))) {
        TRY(merge_environments(self, *program, inputs, result));
    }
    self->has_good_plan = true;
    self->planned_versions = ++self->live->versions;
    return HEDDLE_OK;
}
