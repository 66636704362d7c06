/* The blocks and threads of a pass's launch. */
#include <string.h>

#include "nodes/pass/internal.h"

enum { DEFAULT_THREADS = 128 };

static const uint32_t block_limits[] = {PLAN_MAX_BLOCK_THREADS, PLAN_MAX_BLOCK_THREADS,
                                        PLAN_MAX_BLOCK_DEPTH};

static bool is_given(const uint32_t extent[3]) {
    return extent[0] || extent[1] || extent[2];
}

static heddle_status read_extent(const char *name, const uint32_t given[3],
                                 const uint32_t limits[3], uint32_t extent[3]) {
    for (int axis = 0; axis < 3; axis++) {
        extent[axis] = given[axis] ? given[axis] : 1;
        if (extent[axis] > limits[axis]) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "%s has %u along %c; use at most %u", name,
                        extent[axis], "xyz"[axis], limits[axis]);
        }
    }
    return HEDDLE_OK;
}

static heddle_status set_block(user_pass *self, const heddle_pass_desc *desc) {
    uint32_t *block = self->launch.shape.block;
    uint32_t bound = self->probe.signature.most_threads;
    const uint32_t standard[3] = {bound ? bound : DEFAULT_THREADS};
    TRY(read_extent("threads", is_given(desc->threads) ? desc->threads : standard, block_limits,
                    block));
    uint32_t threads = block[0] * block[1] * block[2];
    bool is_bounded = bound && bound < PLAN_MAX_BLOCK_THREADS;
    uint32_t most = is_bounded ? bound : PLAN_MAX_BLOCK_THREADS;
    if (threads > most) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "a block has %u threads; use at most %u%s", threads,
                    most, is_bounded ? ", as the kernel's __launch_bounds__ says" : "");
    }
    if (desc->over && threads != block[0]) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "over covers a tensor along x alone; give threads one number, or use groups");
    }
    return HEDDLE_OK;
}

static heddle_status set_group(user_pass *self, const heddle_pass_desc *desc) {
    uint32_t *group = self->launch.shape.block;
    uint32_t given[3];
    TRY(read_extent("[numthreads]", self->takes->threads, block_limits, group));
    TRY(read_extent("threads", desc->threads, block_limits, given));
    if (group[0] * group[1] * group[2] > PLAN_MAX_BLOCK_THREADS) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "[numthreads] makes %u threads; use at most %d",
                    group[0] * group[1] * group[2], PLAN_MAX_BLOCK_THREADS);
    }
    if (is_given(desc->threads) && memcmp(given, group, sizeof given) != 0) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "threads is (%u, %u, %u), but the shader has [numthreads(%u, %u, %u)]; leave "
                    "threads out",
                    given[0], given[1], given[2], group[0], group[1], group[2]);
    }
    if (desc->shared_bytes) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "shared_bytes is for CUDA; leave it out, and declare a groupshared array");
    }
    return HEDDLE_OK;
}

static heddle_status set_shared(user_pass *self, uint32_t bytes) {
    const device_facts *facts = device_describe(frame_describe(self->set->owner)->device);
    if (bytes > facts->max_shared_bytes) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "shared_bytes is %u; %s has room for at most %u", bytes,
                    facts->label, facts->max_shared_bytes);
    }
    if (bytes == 0 && self->probe.declared.needs_dynamic_shared) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the kernel has an extern __shared__ array; give its size as shared_bytes");
    }
    self->launch.shape.shared_bytes = bytes;
    return HEDDLE_OK;
}

/* A user's buffer has the vectors, structs or texels that the shader takes it for. */
static uint64_t count_elements(const user_pass *self) {
    const tensor *counted = self->covered.source;
    for (size_t index = 0; counted->desc.is_users_own && index < self->parameters.count; index++) {
        const pass_parameter *next = &self->parameters.items[index];
        const shader_resource *resource = next->bound.source == counted ? next->resource : NULL;
        if (!resource || resource->kind == RESOURCE_BYTE_ADDRESS_BUFFER ||
            (resource->kind != RESOURCE_TEXTURE && resource->element.lanes == 1)) {
            continue;
        }
        size_t texel_bytes = element_bytes(next->window.image.element);
        return texel_bytes ? next->window.bytes / texel_bytes : next->window.count;
    }
    return tensor_element_count(counted);
}

heddle_status grid_follow(user_pass *self) {
    held_tensor *covered = &self->covered;
    if (!covered->source || (covered->buffer && covered->buffer == covered->source->buffer)) {
        return HEDDLE_OK;
    }
    launch_shape shape = self->launch.shape;
    uint64_t count = count_elements(self);
    uint64_t blocks = divide_up(count, shape.block[0]);
    if (blocks > INT32_MAX) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the %llu elements of %s are more than one launch can hold; use more threads",
                    (unsigned long long)count, covered->source->desc.name);
    }
    shape.grid[0] = (uint32_t)blocks;
    TRY(device_kernel_check_grid(frame_describe(self->set->owner)->device, self->launch.kernel,
                                 &shape));
    TRY(parameters_fill(self, ROLE_COUNT, count));
    self->launch.shape = shape;
    if (covered->source->buffer) { /* counting a mirror does not bind it */
        hold_buffer(covered);
    }
    return HEDDLE_OK;
}

heddle_status grid_set(user_pass *self, const heddle_pass_desc *desc) {
    static const uint32_t limits[] = {INT32_MAX, PLAN_MAX_GRID_HEIGHT, PLAN_MAX_GRID_HEIGHT};
    if (desc->over && is_given(desc->groups)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "groups and over both size the grid; keep one");
    }
    if (!desc->over && self->built_in[ROLE_COUNT]) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "heddle_count counts the elements of a tensor; name that with over");
    }
    TRY(read_extent("groups", desc->groups, limits, self->launch.shape.grid));
    TRY(self->takes ? set_group(self, desc) : set_block(self, desc));
    TRY(set_shared(self, desc->shared_bytes));
    if (desc->over) {
        tensor_entry found;
        TRY_AT("over", frame_find_entry(self->set->owner, desc->over, &found));
        self->covered.source = found.shown;
    }
    return grid_follow(self);
}
