/* Stepping a runtime, and waiting for it. */
#include "runtime/runtime.h"

#include <math.h>

heddle_status report_misuse(heddle_runtime *runtime) {
    for (size_t index = 0; index < runtime->graph_count; index++) {
        TRY(node_graph_report_misuse(&runtime->graphs[index]));
    }
    return HEDDLE_OK;
}

static heddle_status refuse_product(const scene *model, const char *name, size_t matches) {
    arena scratch = {0};
    string_list paths = {0};
    for (size_t index = 0; index < model->products.count; index++) {
        ARRAY_PUSH(&scratch, &paths, usd_prim_path(model->products.items[index].prim));
    }
    error_set("%s named '%s'; use one of: %s",
              matches ? "several RenderProducts are" : "there is no RenderProduct", name,
              string_join(&scratch, paths.items, paths.count));
    arena_free(&scratch);
    return matches ? HEDDLE_ERROR_ARGUMENT : HEDDLE_ERROR_NOT_FOUND;
}

static heddle_status find_product(const scene *model, const char *name, size_t *found) {
    TRY(check_pointer(name, "a product's name"));
    size_t matches = 0;
    for (size_t index = 0; index < model->products.count; index++) {
        const usd_prim *prim = model->products.items[index].prim;
        if (string_equal(name, name[0] == '/' ? usd_prim_path(prim) : usd_prim_name(prim))) {
            *found = index;
            matches++;
        }
    }
    return matches == 1 ? HEDDLE_OK : refuse_product(model, name, matches);
}

static heddle_status choose_tensors(heddle_runtime *runtime, const heddle_step_desc *desc) {
    if (desc->product_count) {
        TRY(check_pointer((const void *)desc->products, "products"));
    }
    runtime->wanted.count = 0;
    size_t count = desc->products ? desc->product_count : runtime->graph_count;
    for (size_t index = 0; index < count; index++) {
        size_t product = index;
        if (desc->products) {
            TRY(find_product(runtime->model, desc->products[index], &product));
        }
        const tensor_list *listed = &runtime->graphs[product].listed;
        for (size_t variable = 0; variable < listed->count; variable++) {
            ARRAY_PUSH(&runtime->memory, &runtime->wanted, listed->items[variable]);
        }
    }
    return HEDDLE_OK;
}

static heddle_status step(heddle_runtime *runtime, const heddle_step_desc *given) {
    TRY(check_runtime(runtime));
    heddle_step_desc desc = {0};
    if (given) {
        TRY(read_descriptor(given, &desc, sizeof desc, "heddle_step_desc"));
    }
    if (!isfinite(desc.dt) || desc.dt < 0) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "dt is %g; use a positive number of seconds", desc.dt);
    }
    TRY(choose_tensors(runtime, &desc));
    TRY(report_misuse(runtime));
    release_sources(runtime, false);
    device_stream stream;
    TRY(stream_enter(runtime, desc.stream, &stream));
    TRY(frame_step(runtime->frame, &runtime->wanted, stream));
    return stream_leave(runtime, stream);
}

heddle_status heddle_step(heddle_runtime *runtime, const heddle_step_desc *desc) {
    RETURN_GUARDED(runtime, step(runtime, desc));
}

static heddle_status synchronise(heddle_runtime *runtime) {
    TRY(check_runtime(runtime));
    TRY(device_wait(runtime->device, runtime->desc.stream));
    release_sources(runtime, false);
    return report_misuse(runtime);
}

heddle_status heddle_sync(heddle_runtime *runtime) {
    RETURN_GUARDED(runtime, synchronise(runtime));
}
