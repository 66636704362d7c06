/* Judging a grid against the outputs without running the kernel. */
#include "nodes/checks/internal.h"

/* A kernel that works from an input, such as a transpose or a scatter, is launched over that. */
static bool fits_another_port(const launch_outline *launch, size_t output) {
    for (size_t port = 0; port < launch->ports; port++) {
        const layout *form = &launch->forms[port];
        if (port != output &&
            (form->rank >= 2 ? grid_fits(launch, form->shape[1], form->shape[0])
                             : grid_fits(launch, (int64_t)element_count(form), 1))) {
            return true;
        }
    }
    return false;
}

/* With twice the threads' reach or more, each may well write several pixels. */
static bool is_rounded_down(const launch_outline *launch, int axis, int64_t size) {
    uint64_t extent = launch->extent[axis];
    return extent < (uint64_t)size && extent + launch->shape.block[axis] > (uint64_t)size &&
           2 * extent > (uint64_t)size;
}

static bool covers(const launch_outline *launch, int axis, int64_t size) {
    return launch->extent[axis] >= (uint64_t)size;
}

/* The two slips that give themselves away by their numbers. */
static bool has_telltale_grid(const launch_outline *launch, size_t output) {
    int64_t width = launch->forms[output].shape[1];
    int64_t height = launch->forms[output].shape[0];
    if ((covers(launch, 0, width) && covers(launch, 1, height)) || launch->extent[1] == 1 ||
        launch->extent[2] > 1 || fits_another_port(launch, output)) {
        return false;
    }
    return grid_fits(launch, height, width) ||
           ((covers(launch, 0, width) || is_rounded_down(launch, 0, width)) &&
            (covers(launch, 1, height) || is_rounded_down(launch, 1, height)));
}

/* NULL for a shader, whose kernel only calls it, and so says nothing about its stores. */
static const kernel_probe *probe_of_own_text(const node *planned) {
    return planned->definition.shader ? NULL : user_kernel_probe(planned->kernel);
}

/* The most bytes of the output that one thread stores, or 0 if that is unknown. */
static size_t measure_stores(const node *planned, size_t output) {
    const kernel_probe *probe = probe_of_own_text(planned);
    const launch_plan *plan = &planned->result.plan;
    size_t total = 0;
    for (int index = 0; probe && index < plan->argument_count; index++) {
        const plan_argument *argument = &plan->arguments[index];
        if ((argument->kind == ARGUMENT_ARRAY || argument->kind == ARGUMENT_SURFACE) &&
            (size_t)argument->resource == output) {
            size_t bytes = bytes_stored_per_thread(probe, index, argument);
            if (bytes == 0) {
                return 0;
            }
            total += bytes;
        }
    }
    return total;
}

static bool is_short(const node *planned, const launch_outline *launch, size_t output) {
    const layout *form = &launch->forms[output];
    size_t stored = measure_stores(planned, output);
    if (stored && launch->threads * (double)stored < (double)layout_bytes(form)) {
        return layout_is_picture(form) || (launch->threads > 1 && !may_have_count(launch, form) &&
                                           !user_kernel_accumulates(planned->kernel));
    }
    const kernel_probe *probe = user_kernel_probe(planned->kernel);
    bool may_stride = probe && probe->declared.names_grid_extent;
    return layout_is_picture(form) && !may_stride && has_telltale_grid(launch, output);
}

static bool is_turned(const layout *image, const layout *other) {
    return image->shape[0] != image->shape[1] && image->shape[0] == other->shape[1] &&
           image->shape[1] == other->shape[0];
}

/* A script that takes shape as {width, height} fills all of an output that is turned on its side.
 * Only the kernel's text tells that from a rotation. */
static heddle_status judge_orientation(const node *planned, int surface) {
    const kernel_probe *probe = probe_of_own_text(planned);
    const launch_plan *plan = &planned->result.plan;
    const plan_resource *output = &planned->resources[plan->arguments[surface].resource];
    for (int texture = 0; probe && texture < plan->argument_count; texture++) {
        if (plan->arguments[texture].kind != ARGUMENT_TEXTURE) {
            continue;
        }
        const plan_resource *input = &planned->resources[plan->arguments[texture].resource];
        if (is_turned(&output->form, &input->form) && copies_in_place(probe, texture, surface)) {
            return diagnostics_warn(
                frame_describe(planned->owner)->report,
                "%s: %s:%d: the output %s has the width and height of %s swapped, though the "
                "kernel reads and writes at the same x and y; shape is {height, width}, but "
                "%s.image takes the width first",
                node_path(planned), planned->definition.script, plan->line, output->name,
                input->name, planned->definition.shader ? "slang" : "cuda");
        }
    }
    return HEDDLE_OK;
}

static heddle_status judge_output(const node *planned, const launch_outline *launch, size_t output,
                                  bool is_rehearsed) {
    const launch_plan *plan = &planned->result.plan;
    const char *name = planned->resources[output].name;
    bool has_pointer = count_arguments(plan, output, ARGUMENT_ARRAY) > 0;
    if (!has_pointer && count_arguments(plan, output, ARGUMENT_SURFACE) == 0) {
        return diagnostics_warn(
            frame_describe(planned->owner)->report, "%s: %s:%d: the output %s %s",
            node_path(planned), planned->definition.script, plan->line, name,
            planned->definition.shader
                ? "is bound to nothing that the shader uses, so nothing writes it; bind it with a "
                  "slang.RWTexture2D or the like, and write to that"
                : "is not in args, so nothing writes it; pass it as a cuda.SurfaceObject or a "
                  "cuda.array");
    }
    for (int index = 0; index < plan->argument_count; index++) {
        const plan_argument *argument = &plan->arguments[index];
        if (argument->kind == ARGUMENT_SURFACE && (size_t)argument->resource == output) {
            TRY(judge_orientation(planned, index));
        }
    }
    bool is_searched = is_rehearsed && !(has_pointer && user_kernel_accumulates(planned->kernel));
    if (is_searched || !is_short(planned, launch, output)) {
        return HEDDLE_OK;
    }
    return warn_of_partial_output(planned, launch, name, &launch->forms[output],
                                  "is left partly unwritten, as the grid does not cover it");
}

heddle_status grid_rule_apply(const node *planned, bool is_rehearsed) {
    arena scratch = {0};
    launch_outline launch = outline_launch(planned, &scratch);
    heddle_status status = HEDDLE_OK;
    for (size_t port = launch.inputs; status == HEDDLE_OK && port < launch.ports; port++) {
        if (must_be_filled(planned, port)) {
            status = judge_output(planned, &launch, port, is_rehearsed);
        }
    }
    arena_free(&scratch);
    return status;
}
