/* Copying other frameworks' tensors in. */
#include "frame/state.h"

#include <stdlib.h>

#include "frame/gather.kernel.h"

_Static_assert((int)GATHER_MAX_RANK == (int)TENSOR_MAX_RANK, "gather takes any tensor");

/* Longer runs would leave a GPU's threads with too much each. */
enum { LONGEST_RUN_BYTES = 16 };

static const char *describe_type(arena *memory, const DLTensor *view) {
    text description = {.memory = memory};
    text_append(&description, "%s", element_array_name(view->dtype).text);
    text_append(&description, view->dtype.lanes == 1 ? " [" : "x%d [", view->dtype.lanes);
    for (int axis = 0; axis < view->ndim; axis++) {
        text_append(&description, "%s%lld", axis ? ", " : "", (long long)view->shape[axis]);
    }
    text_append(&description, "]");
    return description.data;
}

static heddle_status check_type(const DLTensor *wanted, const DLTensor *source) {
    if (source->ndim > 0 && !source->shape) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the data's shape is NULL; fill in its DLTensor");
    }
    bool matches = element_equal(wanted->dtype, source->dtype) && wanted->ndim == source->ndim;
    for (int axis = 0; matches && axis < wanted->ndim; axis++) {
        matches = wanted->shape[axis] == source->shape[axis];
    }
    if (!matches) {
        arena scratch = {0};
        error_set("it takes %s, but the data is %s; convert or reshape the data",
                  describe_type(&scratch, wanted), describe_type(&scratch, source));
        arena_free(&scratch);
    }
    return matches ? HEDDLE_OK : HEDDLE_ERROR_ARGUMENT;
}

static bool is_on_host(const DLTensor *view) {
    return view->device.device_type == kDLCPU || view->device.device_type == kDLCUDAHost;
}

static heddle_status check_device(const frame *owner, const DLTensor *source) {
    const device_facts *facts = device_describe(owner->desc.device);
    DLDeviceType type = source->device.device_type;
    if (is_on_host(source)) {
        return HEDDLE_OK;
    }
    if (type != kDLCUDA && type != kDLCUDAManaged) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the data is on a device of DLPack type %d; move it to the host", (int)type);
    }
    if (facts->kind != DEVICE_CUDA || facts->ordinal != source->device.device_id) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the data is on cuda:%d, but the runtime is on %s; move it there first",
                    source->device.device_id, facts->label);
    }
    return HEDDLE_OK;
}

static bool is_dense(const DLTensor *source, const tensor *destination) {
    for (int axis = 0; source->strides && axis < source->ndim; axis++) {
        if (source->shape[axis] > 1 && source->strides[axis] != destination->strides[axis]) {
            return false;
        }
    }
    return true;
}

static gather_parameters plan_gather(const DLTensor *source, void *destination, size_t bytes) {
    int64_t lane_bytes = (int64_t)element_bytes(source->dtype);
    gather_parameters plan = {.destination = destination,
                              .source = (const uint8_t *)source->data + source->byte_offset,
                              .run_bytes = (uint64_t)lane_bytes,
                              .rank = source->ndim};
    for (int axis = 0; axis < source->ndim; axis++) {
        plan.shape[axis] = source->shape[axis];
        plan.strides[axis] = source->strides[axis] * lane_bytes;
    }
    while (plan.rank > 0 && plan.strides[plan.rank - 1] == (int64_t)plan.run_bytes &&
           plan.run_bytes * (uint64_t)plan.shape[plan.rank - 1] <= LONGEST_RUN_BYTES) {
        plan.run_bytes *= (uint64_t)plan.shape[--plan.rank];
    }
    plan.item_count = bytes / plan.run_bytes;
    return plan;
}

static heddle_status gather_on_device(frame *owner, const tensor *destination,
                                      const DLTensor *source, device_stream stream) {
    if (!owner->gather.host && !owner->gather.cuda) {
        engine_kernel wanted = {"gather", gather, "frame/gather.kernel.c", frame_embedded_files,
                                ""};
        TRY(frame_load_kernel(owner, &wanted, &owner->gather));
    }
    gather_parameters plan =
        plan_gather(source, tensor_address(destination), destination->buffer->bytes);
    device_launch launch = {.kernel = owner->gather,
                            .parameters = &plan,
                            .parameter_bytes = sizeof plan,
                            .label = "a strided copy"};
    TRY(shape_for_items(plan.item_count, &launch.shape));
    return device_run(owner->desc.device, &launch, stream);
}

static heddle_status gather_through_host(frame *owner, const tensor *destination,
                                         const DLTensor *source, device_stream stream) {
    size_t bytes = destination->buffer->bytes;
    void *dense = heap_allocate(bytes);
    gather_parameters plan = plan_gather(source, dense, bytes);
    gather(&plan, &(cpu_blocks){.last = plan.item_count / KERNEL_BLOCK_THREADS + 1});
    heddle_status status = device_copy(owner->desc.device, tensor_address(destination), dense,
                                       bytes, COPY_TO_DEVICE, stream);
    free(dense);
    return status;
}

/* Whether any byte that the source spans belongs to the destination. */
static bool overlaps(const DLTensor *source, const tensor *destination) {
    int64_t lane_bytes = (int64_t)element_bytes(source->dtype);
    intptr_t lowest = (intptr_t)source->data + (intptr_t)source->byte_offset;
    intptr_t highest = lowest + lane_bytes;
    for (int axis = 0; axis < source->ndim; axis++) {
        int64_t stride = source->strides ? source->strides[axis] : destination->strides[axis];
        *(stride < 0 ? &lowest : &highest) += (source->shape[axis] - 1) * stride * lane_bytes;
    }
    intptr_t start = (intptr_t)tensor_address(destination);
    return lowest < start + (intptr_t)destination->buffer->bytes && highest > start;
}

heddle_status frame_copy_in(frame *owner, tensor *destination, const DLTensor *source,
                            device_stream stream) {
    DLTensor wanted = tensor_view(destination);
    TRY(check_type(&wanted, source));
    TRY(check_device(owner, source));
    if (destination->buffer->bytes == 0) {
        return HEDDLE_OK;
    }
    if (!source->data) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the data's address is NULL; fill in its DLTensor");
    }
    const char *start = (const char *)source->data + source->byte_offset;
    bool dense = is_dense(source, destination);
    if (dense && start == wanted.data) {
        return HEDDLE_OK; /* a view of the tensor itself */
    }
    if (overlaps(source, destination)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the data is a rearranged view of this same tensor; pass a copy of it");
    }
    if (dense) {
        return device_copy(owner->desc.device, wanted.data, start, destination->buffer->bytes,
                           is_on_host(source) ? COPY_TO_DEVICE : COPY_ON_DEVICE, stream);
    }
    return is_on_host(source) && !is_on_host(&wanted)
               ? gather_through_host(owner, destination, source, stream)
               : gather_on_device(owner, destination, source, stream);
}
