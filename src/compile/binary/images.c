#include "compile/binary/images.h"

#include "compile/binary/exchange.kernel.h"
#include "compile/engine.h"

static heddle_status load_exchange(image_set *set, const user_kernel_desc *desc) {
    if (!set->module) {
        engine_kernel kernel = {.file = "compile/binary/exchange.cuh",
                                .files = compile_embedded_files};
        build_request request =
            engine_request(&set->memory, &kernel, device_describe(desc->device)->architecture);
        build_output output;
        TRY(build(&set->memory, desc->compilers, &request, &output));
        TRY(device_module_load(desc->device, output.code, &set->module));
    }
    return device_module_kernel(desc->device, set->module, "exchange_image", &set->exchange);
}

/* CUDA has no arrays of three lanes. */
static element_type texel_type(element_type pixel) {
    pixel.lanes = pixel.lanes == 3 ? 4 : pixel.lanes;
    return pixel;
}

static held_image *find_held(const image_set *set, int resource, const layout *form) {
    for (size_t index = 0; index < set->held.count; index++) {
        held_image *held = &set->held.items[index];
        if (held->resource == resource && (!form || layout_equal(&held->form, form))) {
            return held;
        }
    }
    return NULL;
}

const device_image *images_find(const image_set *set, int resource) {
    return &find_held(set, resource, NULL)->image;
}

/* Gives the first argument that is left without an array, or NULL. */
static const plan_argument *claim_arrays(image_set *set, const launch_plan *plan,
                                         const plan_resource *resources) {
    const plan_argument *lacking = NULL;
    for (size_t index = 0; index < set->held.count; index++) {
        set->held.items[index].resource = -1;
        set->held.items[index].is_written = false;
    }
    for (int index = 0; index < plan->argument_count; index++) {
        const plan_argument *argument = &plan->arguments[index];
        if (!argument_is_handle(argument)) {
            continue;
        }
        held_image *held = find_held(set, argument->resource, NULL);
        held = held ? held : find_held(set, -1, &resources[argument->resource].form);
        if (held) {
            held->resource = argument->resource;
            held->is_written = held->is_written || argument->kind == ARGUMENT_SURFACE;
        }
        lacking = lacking || held ? lacking : argument;
    }
    return lacking;
}

static void drop_unclaimed(image_set *set, device *target) {
    size_t kept = 0;
    for (size_t index = 0; index < set->held.count; index++) {
        if (set->held.items[index].resource < 0) {
            device_image_destroy(target, &set->held.items[index].image);
        } else {
            set->held.items[kept++] = set->held.items[index];
        }
    }
    set->held.count = kept;
}

heddle_status images_prepare(image_set *set, const user_kernel_desc *desc, const launch_plan *plan,
                             const plan_resource *resources) {
    for (const plan_argument *lacking; (lacking = claim_arrays(set, plan, resources));) {
        const plan_resource *resource = &resources[lacking->resource];
        held_image added = {.form = resource->form};
        layout texels = resource->form;
        texels.element = texel_type(texels.element);
        TRY_AT(resource->name, device_refuse_capture(desc->device, "a new texture"));
        TRY(load_exchange(set, desc));
        drop_unclaimed(set, desc->device);
        TRY_AT(resource->name, device_image_create(desc->device, &texels, &added.image));
        ARRAY_PUSH(&set->memory, &set->held, added);
    }
    return HEDDLE_OK;
}

void images_emit(const image_set *set, const plan_resource *resources, int64_t env, bool is_before,
                 launch_sink sink, void *context) {
    for (size_t index = 0; index < set->held.count; index++) {
        const held_image *held = &set->held.items[index];
        if (held->resource < 0 || !(is_before || held->is_written)) {
            continue;
        }
        exchange_parameters work = {
            .item_count = (uint64_t)held->form.shape[0] * (uint64_t)held->form.shape[1],
            .pixels = (uint8_t *)resource_share(&resources[held->resource], env),
            .surface = held->image.surface,
            .width = (uint32_t)held->form.shape[1],
            .pixel_bytes = (uint32_t)element_bytes(held->form.element),
            .texel_bytes = (uint32_t)element_bytes(texel_type(held->form.element)),
            .is_to_surface = is_before};
        uint32_t blocks = (uint32_t)divide_up(work.item_count, KERNEL_BLOCK_THREADS);
        sink(context, &(device_launch){.kernel = set->exchange,
                                       .shape = {{blocks, 1, 1}, {KERNEL_BLOCK_THREADS, 1, 1}, 0},
                                       .parameters = &work,
                                       .parameter_bytes = sizeof work});
    }
}

void images_release(image_set *set, device *target) {
    for (size_t index = 0; index < set->held.count; index++) {
        device_image_destroy(target, &set->held.items[index].image);
    }
    device_module_unload(target, set->module);
    arena_free(&set->memory);
}
