/* Which launches can be joined, as far as their plans show, and joining them. */
#include "compile/fusion/fusion.h"

enum { FUSED_BLOCK_THREADS = 256, FUSED_BLOCK_WIDTH = 32, MAX_COLUMNS = 1U << 20U };

const char *fusion_obstacle(const user_kernel_facts *facts, const launch_plan *plan) {
    if (facts->obstacle) {
        return facts->obstacle;
    }
    const launch_shape *shape = &plan->shape;
    if (shape->block[2] > 1 || shape->grid[2] > 1) {
        return "its launch has three axes";
    }
    if (!facts->made_for->grid_is_baked) {
        return "its grid may change";
    }
    if ((uint64_t)shape->grid[0] * shape->block[0] > MAX_COLUMNS ||
        (uint64_t)shape->grid[1] * shape->block[1] > PLAN_MAX_GRID_HEIGHT) {
        return "its grid is too large";
    }
    for (int index = 0; index < plan->argument_count; index++) {
        const plan_argument *argument = &plan->arguments[index];
        bool is_value = argument->kind == ARGUMENT_VALUE || argument->kind == ARGUMENT_GATHERED;
        if (is_value && argument->type.bits == 64 && argument->type.code != kDLFloat) {
            return "it takes a 64-bit integer, which may be an address";
        }
    }
    return NULL;
}

void fused_plan_clear(fused_plan *fused) {
    fused->call_count = fused->resource_count = fused->plan.argument_count = 0;
    fused->width = fused->height = 0;
}

/* The count of resources if it is not among them. */
static int find_resource(const fused_plan *fused, const plan_resource *wanted) {
    int index = 0;
    while (index < fused->resource_count &&
           (!wanted->identity || fused->resources[index].identity != wanted->identity)) {
        index++;
    }
    return index;
}

static bool covers(const launch_shape *shape, const layout *image) {
    return (int64_t)shape->grid[0] * shape->block[0] >= image->shape[1] &&
           (int64_t)shape->grid[1] * shape->block[1] >= image->shape[0];
}

static bool is_passed_as_pointer(const fused_plan *fused, int resource) {
    for (int index = 0; index < fused->plan.argument_count; index++) {
        const plan_argument *argument = &fused->plan.arguments[index];
        if (argument->kind == ARGUMENT_ARRAY && argument->resource == resource) {
            return true;
        }
    }
    return false;
}

const char *fused_plan_obstacle(const fused_plan *fused, const launch_plan *plan,
                                const plan_resource *resources) {
    if (fused->call_count == FUSION_MAX_CALLS ||
        fused->plan.argument_count + plan->argument_count > PLAN_MAX_ARGUMENTS) {
        return "one launch can hold no more nodes or arguments";
    }
    int64_t width = fused->width, height = fused->height;
    for (int index = 0; index < plan->argument_count; index++) {
        const plan_argument *argument = &plan->arguments[index];
        int found = argument_has_resource(argument)
                        ? find_resource(fused, &resources[argument->resource])
                        : fused->resource_count;
        if (found == fused->resource_count || !fused->resources[found].is_output) {
            continue;
        }
        const layout *form = &fused->resources[found].form;
        if (argument->kind != ARGUMENT_TEXTURE || is_passed_as_pointer(fused, found)) {
            return "an input reaches it through a pointer, not a surface and a texture";
        }
        if (!layout_is_picture(form)) {
            return "it reads a typed buffer, or an image of rank 1 or 3";
        }
        if (fused->resources[found].keeps_state) {
            return "it reads a stateful output";
        }
        if ((width && (form->shape[1] != width || form->shape[0] != height)) ||
            !covers(&plan->shape, form) ||
            !covers(&fused->calls[fused->writers[found]].shape, form)) {
            return "the sizes of the images and launches differ";
        }
        width = form->shape[1];
        height = form->shape[0];
    }
    return NULL;
}

/* The calls' own blocks and grids are computed from this one's, which covers them all. */
static void choose_shape(fused_plan *fused) {
    uint32_t extent[2] = {1, 1};
    for (int call = 0; call < fused->call_count; call++) {
        for (int axis = 0; axis < 2; axis++) {
            const launch_shape *shape = &fused->calls[call].shape;
            uint32_t threads = shape->grid[axis] * shape->block[axis];
            extent[axis] = threads > extent[axis] ? threads : extent[axis];
        }
    }
    uint32_t height = FUSED_BLOCK_THREADS / FUSED_BLOCK_WIDTH;
    while (height / 2 >= extent[1]) {
        height /= 2;
    }
    uint32_t width = FUSED_BLOCK_THREADS / height;
    fused->plan.shape = (launch_shape){
        {(uint32_t)divide_up(extent[0], width), (uint32_t)divide_up(extent[1], height), 1},
        {width, height, 1},
        0};
}

static int add_resource(fused_plan *fused, const plan_resource *resource) {
    int found = find_resource(fused, resource);
    if (found == fused->resource_count) {
        fused->resources[found] = *resource;
        fused->routes[found] = ROUTE_MEMORY;
        fused->writers[found] = fused->call_count;
        fused->resource_count++;
    } else if (fused->resources[found].is_output && fused->writers[found] != fused->call_count) {
        fused->routes[found] = ROUTE_BOTH;
        fused->width = resource->form.shape[1];
        fused->height = resource->form.shape[0];
    }
    return found;
}

void fused_plan_add(fused_plan *fused, const user_kernel_facts *facts, const launch_plan *plan,
                    const plan_resource *resources) {
    int first = fused->plan.argument_count;
    int places[PLAN_MAX_RESOURCES] = {0}; /* 1 + the index in `fused` */
    for (int index = 0; index < plan->argument_count; index++) {
        plan_argument *added = &fused->plan.arguments[fused->plan.argument_count++];
        *added = plan->arguments[index];
        if (argument_has_resource(added)) {
            int *place = &places[added->resource];
            *place = *place ? *place : 1 + add_resource(fused, &resources[added->resource]);
            added->resource = *place - 1;
        }
    }
    fused->calls[fused->call_count++] =
        (fused_call){*facts, plan->shape, first, plan->argument_count};
    choose_shape(fused);
}
