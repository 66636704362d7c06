/* Calling a node's script for a frame. */
#include "nodes/values/internal.h"

heddle_status node_values_plan(node_values *self, script **program, const layout *inputs,
                               bool has_plan, script_result *result) {
    for (size_t index = 0; index < self->count; index++) {
        has_plan = has_plan && self->inputs[index].version <= self->planned_edits;
    }
    self->planned_edits = self->live->edits;
    return has_plan ? HEDDLE_OK : script_call(*program, inputs, result);
}
