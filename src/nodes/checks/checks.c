/* Deciding when a node's launch is checked, and how. */
#include "nodes/checks/internal.h"

static heddle_status mark_sparse(node *wired, const char *name) {
    const string_list *outputs = &wired->definition.outputs;
    for (size_t index = 0; index < outputs->count; index++) {
        if (string_equal(outputs->items[index], name)) {
            wired->checks->sparse_outputs |= UINT64_C(1) << index;
            return HEDDLE_OK;
        }
    }
    return USD_FAIL(wired->definition.prim, SPARSE_ATTRIBUTE,
                    SPARSE_ATTRIBUTE " names '%s', which is not an output; use one of: %s", name,
                    string_join(&wired->memory, outputs->items, outputs->count));
}

heddle_status checks_open(node *wired) {
    wired->checks = ARENA_NEW(&wired->memory, node_checks, 1);
    const usd_prim *prim = wired->definition.prim;
    const usd_value *names = usd_property_value(usd_prim_property(prim, SPARSE_ATTRIBUTE));
    if (names && names->scalar != USD_SCALAR_TEXT) {
        return USD_FAIL(prim, SPARSE_ATTRIBUTE,
                        SPARSE_ATTRIBUTE " lists outputs by name; declare it as a token[]");
    }
    for (size_t index = 0; names && index < names->count; index++) {
        TRY(mark_sparse(wired, ((const char *const *)names->data)[index]));
    }
    return HEDDLE_OK;
}

heddle_status checks_prepare(node *started) {
    engine_kernel wanted = {"rehearse", rehearse, "nodes/checks/rehearsal.kernel.c",
                            nodes_embedded_files, ""};
    /* The frame fills it in later, when a failed edit may have freed the node. */
    started->checks->helper = ARENA_NEW(frame_memory(started->owner), device_kernel, 1);
    TRY(frame_request_kernel(started->owner, &wanted, started->checks->helper));
    bool may_clear = started->checks->sparse_outputs;
    for (size_t port = started->definition.inputs.count; port < node_port_count(started); port++) {
        may_clear = may_clear || started->ports[port]->is_lent;
    }
    return may_clear ? frame_prepare_clearing(started->owner) : HEDDLE_OK;
}

static bool is_sparse(const node *started, size_t output) {
    return started->checks->sparse_outputs >> output & 1U;
}

launch_outline outline_launch(const node *planned, arena *memory) {
    const launch_plan *plan = &planned->result.plan;
    launch_outline launch = {.shape = plan->shape,
                             .threads = 1,
                             .line = plan->line,
                             .table = planned->definition.shader ? "slang" : "cuda",
                             .forms = ARENA_NEW(memory, layout, node_port_count(planned)),
                             .inputs = planned->definition.inputs.count,
                             .ports = node_port_count(planned)};
    for (int axis = 0; axis < 3; axis++) {
        launch.extent[axis] = (uint64_t)plan->shape.grid[axis] * plan->shape.block[axis];
        launch.threads *= (double)launch.extent[axis];
    }
    for (size_t port = 0; port < launch.ports; port++) {
        launch.forms[port] = planned->resources[port].form;
    }
    return launch;
}

bool must_be_filled(const node *planned, size_t resource) {
    size_t inputs = planned->definition.inputs.count;
    return resource >= inputs && resource < node_port_count(planned) &&
           !node_output_is_set(planned, resource) && !is_sparse(planned, resource - inputs) &&
           planned->ports[resource]->needed;
}

int count_arguments(const launch_plan *plan, size_t resource, argument_kind kind) {
    int count = 0;
    for (int index = 0; index < plan->argument_count; index++) {
        const plan_argument *argument = &plan->arguments[index];
        count += argument->kind == kind && (size_t)argument->resource == resource;
    }
    return count;
}

/* Quick enough for every frame. */
static uint64_t hash_launch(const node *planned) {
    const launch_shape *shape = &planned->result.plan.shape;
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash = hash_mix(hash_mix(hash, shape->grid[axis]), shape->block[axis]);
    }
    for (size_t port = 0; port < node_port_count(planned); port++) {
        const layout *form = &planned->resources[port].form;
        for (int axis = 0; axis < form->rank; axis++) {
            hash = hash_mix(hash, (uint64_t)form->shape[axis]);
        }
        hash = hash_mix(hash, element_bytes(form->element) * 2 + planned->ports[port]->needed);
    }
    return hash;
}

static bool is_due(const seen_launches *seen, uint64_t hash) {
    for (size_t index = 0; index < seen->count; index++) {
        if (seen->hashes[index] == hash) {
            return false;
        }
    }
    return seen->count < MOST_CHECKED_LAUNCHES;
}

static void remember(seen_launches *seen, uint64_t hash) {
    seen->hashes[seen->count++] = hash;
}

static heddle_status judge(node *planned, uint64_t hash, bool is_rehearsed) {
    seen_launches *judged = &planned->checks->judged;
    if (is_due(judged, hash)) {
        TRY(grid_rule_apply(planned, is_rehearsed));
        remember(judged, hash);
    }
    return HEDDLE_OK;
}

heddle_status checks_judge_grid(node *planned) {
    return judge(planned, hash_launch(planned), false);
}

/* A caller's graph would replay a rehearsal, and a profile would count it. */
static bool is_observed(const node *planned) {
    return frame_is_timed(planned->owner) || frame_is_captured(planned->owner);
}

bool checks_will_rehearse(const node *planned) {
    return is_due(&planned->checks->rehearsed, hash_launch(planned)) &&
           !planned->checks->is_pending && !frame_sensor_mask(planned->owner) &&
           !is_observed(planned);
}

bool checks_wants_zeros(const node *planned, size_t port) {
    const node_checks *checks = planned->checks;
    size_t output = port - planned->definition.inputs.count;
    /* Memory of its own starts as zeros, but a loan holds what another node left. */
    return is_sparse(planned, output) ||
           (planned->ports[port]->is_lent && planned->resources[port].form.is_image &&
            (checks->bordered_outputs >> output & 1U || checks->is_pending ||
             (is_due(&checks->rehearsed, hash_launch(planned)) &&
              !frame_is_timed(planned->owner))));
}

heddle_status checks_rehearse(node *planned) {
    node_checks *checks = planned->checks;
    uint64_t hash = hash_launch(planned);
    if (!is_due(&checks->rehearsed, hash) || checks->is_pending ||
        frame_sensor_mask(planned->owner)) {
        return HEDDLE_OK;
    }
    if (is_observed(planned)) {
        return judge(planned, hash, false);
    }
    if (rehearsal_is_harmless(planned)) {
        TRY(rehearsal_emit(planned));
    }
    checks->pending_hash = hash;
    TRY(judge(planned, hash, checks->is_pending));
    if (!checks->is_pending) {
        remember(&checks->rehearsed, hash);
    }
    return HEDDLE_OK;
}

void checks_settle(node *planned, bool is_queued) {
    node_checks *checks = planned->checks;
    if (!checks->is_pending || checks->is_queued) {
        return;
    }
    if (!is_queued) {
        rehearsal_end(checks);
        return;
    }
    checks->is_queued = true;
    remember(&checks->rehearsed, checks->pending_hash);
    if (device_describe(frame_describe(planned->owner)->device)->kind == DEVICE_CPU) {
        device_buffer_release(checks->scratch); /* the work is already done */
        checks->scratch = NULL;
    }
}

heddle_status checks_report(node *started) {
    node_checks *checks = started->checks;
    if (!checks->is_queued || !*checks->is_done) {
        return HEDDLE_OK;
    }
    heddle_status status = HEDDLE_OK;
    for (size_t index = 0; status == HEDDLE_OK && index < checks->watched_count; index++) {
        status = findings_report(started, &checks->watched.items[index]);
    }
    rehearsal_end(checks);
    return status;
}

void checks_close(node *finished) {
    if (finished->checks) {
        rehearsal_end(finished->checks);
    }
}
