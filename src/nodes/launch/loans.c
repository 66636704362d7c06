/* An intermediate has memory from the launch that writes it to the last that reads it.
 *
 * Only those of one size take turns, so what a kernel leaves unwritten is still its own
 * environment's data. */
#include "nodes/launch/internal.h"

static size_t bytes_of(const launcher *self, const tensor *lent) {
    size_t bytes;
    size_t envs = (size_t)frame_describe(self->owner)->envs;
    return __builtin_mul_overflow(layout_bytes(&lent->desc.form), envs, &bytes) ? SIZE_MAX : bytes;
}

static bool is_in_registers(const launcher *self, const launch_group *group, const tensor *image) {
    for (int index = 0; group->count > 1 && index < self->fused.resource_count; index++) {
        if (self->fused.resources[index].identity == image) {
            return group->routes[index] == ROUTE_REGISTERS;
        }
    }
    return false;
}

/* One past the last planned node that reads the tensor, or else `end`. */
static size_t find_end_of_use(const launcher *self, size_t end, const tensor *read) {
    for (size_t index = self->planned.count; index > end; index--) {
        const node *reader = self->planned.items[index - 1];
        for (size_t port = 0; port < reader->definition.inputs.count; port++) {
            if (reader->ports[port] == read) {
                return index;
            }
        }
    }
    return end;
}

static loan *take_loan(launcher *self, const launch_group *group, const tensor *lent) {
    size_t bytes = bytes_of(self, lent);
    size_t index = 0;
    while (index < self->loans.count && (self->loans.items[index].bytes != bytes ||
                                         self->loans.items[index].end_of_use > group->first)) {
        index++;
    }
    if (index == self->loans.count) {
        ARRAY_PUSH(&self->memory, &self->loans, (loan){.bytes = bytes});
    }
    self->loans.items[index].end_of_use = find_end_of_use(self, group->first + group->count, lent);
    return &self->loans.items[index];
}

static heddle_status lend(launcher *self, const launch_group *group, tensor *output,
                          bool allocates) {
    device_buffer *buffer = NULL;
    if (!is_in_registers(self, group, output)) {
        loan *taken = take_loan(self, group, output);
        TRY(allocates && !taken->buffer ? frame_allocate_loan(self->owner, output, &taken->buffer)
                                        : HEDDLE_OK);
        buffer = taken->buffer;
    }
    if (buffer) {
        device_buffer_retain(buffer);
    }
    device_buffer_release(output->buffer);
    output->buffer = buffer;
    return HEDDLE_OK;
}

static bool has_use_for(const launcher *self, size_t bytes) {
    for (size_t index = 0; index < frame_tensor_count(self->owner); index++) {
        const tensor *next = frame_tensor_at(self->owner, index);
        if (next->is_lent && bytes_of(self, next) == bytes) {
            return true;
        }
    }
    return false;
}

/* A step of other products may need what this one does not. */
static void drop_outgrown(launcher *self) {
    size_t kept = 0;
    for (size_t index = 0; index < self->loans.count; index++) {
        loan *next = &self->loans.items[index];
        next->end_of_use = 0;
        if (has_use_for(self, next->bytes)) {
            self->loans.items[kept++] = *next;
        } else {
            device_buffer_release(next->buffer);
        }
    }
    self->loans.count = kept;
}

heddle_status loans_arrange(launcher *self, bool allocates) {
    drop_outgrown(self);
    for (size_t index = 0; index < self->groups.count; index++) {
        const launch_group *group = &self->groups.items[index];
        if (group->count > 1) {
            group_gather(self, group);
        }
        for (size_t member = group->first; member < group->first + group->count; member++) {
            const node *writer = self->planned.items[member];
            for (size_t port = writer->definition.inputs.count; port < node_port_count(writer);
                 port++) {
                tensor *output = writer->ports[port];
                TRY(output->is_lent ? lend(self, group, output, allocates) : HEDDLE_OK);
            }
        }
    }
    return HEDDLE_OK;
}

void loans_release(launcher *self) {
    for (size_t index = 0; index < self->loans.count; index++) {
        device_buffer_release(self->loans.items[index].buffer);
    }
}

uint64_t launcher_memory_bytes(const launcher *self) {
    uint64_t total = 0;
    for (size_t index = 0; index < self->loans.count; index++) {
        if (__builtin_add_overflow(total, self->loans.items[index].bytes, &total)) {
            return UINT64_MAX;
        }
    }
    return total;
}
