#include "compile/user/variant.h"

#include "compile/user/bounds.h"
#include "compile/user/misuse.h"

size_t variant_find(const variant_list *list, uint64_t source_hash) {
    size_t index = 0;
    while (index < list->count && list->items[index].source_hash != source_hash) {
        index++;
    }
    return index;
}

void variants_unload(variant_list *list, device *target) {
    for (; list->count > 0; list->count--) {
        device_module_unload(target, list->items[list->count - 1].module);
        bounds_close(list->items[list->count - 1].checker);
    }
}

static heddle_status connect_module(variant *loaded, device *target,
                                    const volatile uint32_t *misuse, device_stream stream) {
    TRY(device_module_kernel(target, loaded->module, ENTRY_NAME, &loaded->plain));
    if (loaded->envs_per_thread > 1) {
        TRY(device_module_kernel(target, loaded->module, COARSE_ENTRY_NAME, &loaded->coarse));
    }
    return misuse_connect(target, loaded->module, misuse, stream);
}

heddle_status variant_load(variant *loaded, device *target, blob code,
                           const volatile uint32_t *misuse, device_stream stream) {
    TRY(device_module_load(target, code, &loaded->module));
    heddle_status status = connect_module(loaded, target, misuse, stream);
    if (status != HEDDLE_OK) {
        device_module_unload(target, loaded->module);
    }
    return status;
}

void variant_emit(const variant *chosen, const entry_request *entry, int64_t envs, launch_sink sink,
                  void *context) {
    if (chosen->checker) {
        bounds_emit_plan(chosen->checker, chosen->plain, entry, envs, sink, context);
        return;
    }
    uint64_t words[ENTRY_MAX_WORDS];
    device_launch launch = {.shape = entry->plan->shape,
                            .parameters = words,
                            .parameter_bytes = entry_pack(entry, words) * sizeof words[0]};
    /* Environments lie along the grid's z axis, as many to a launch as it has room for. */
    int64_t depth = entry->plan->shape.grid[2];
    int64_t most_batches = chosen->is_serial ? 1 : PLAN_MAX_GRID_HEIGHT / depth;
    for (int64_t first = entry->first_env; first < envs;) {
        int64_t remaining = envs - first;
        int64_t batch_envs = remaining >= chosen->envs_per_thread ? chosen->envs_per_thread : 1;
        int64_t batches = remaining / batch_envs;
        batches = batches < most_batches ? batches : most_batches;
        words[0] = (uint64_t)first;
        launch.kernel = batch_envs > 1 ? chosen->coarse : chosen->plain;
        launch.shape.grid[2] = (uint32_t)(batches * depth);
        sink(context, &launch);
        first += batches * batch_envs;
    }
}
