/* Going on past errors, so that a check of the scene finds them all. What is broken is set aside
 * with all that reads it, and the rest is a blueprint like any other. */
#include "nodes/wiring/blueprint.h"

heddle_status excuse_link(blueprint *plan, heddle_status status) {
    plan->set->has_lost_links = plan->set->has_lost_links || status != HEDDLE_OK;
    return diagnostics_excuse(blueprint_report(plan), status);
}

heddle_status excuse_vertex(blueprint *plan, vertex *unread, heddle_status status) {
    TRY(diagnostics_excuse(blueprint_report(plan), status));
    unread->is_broken = true;
    for (size_t index = 0; index < usd_prim_property_count(unread->prim); index++) {
        const usd_property *property = usd_prim_property_at(unread->prim, index);
        const char *name = usd_property_name(property);
        if (string_starts_with(name, INPUT_PREFIX) && usd_property_targets(property)->count &&
            string_equal(usd_property_type(property), "opaque")) {
            ARRAY_PUSH(&plan->memory, &unread->loose_inputs, name);
        }
    }
    return HEDDLE_OK;
}

void suspect(blueprint *plan, const char *key) {
    if (blueprint_report(plan)->gathers_errors) {
        plan->set->suspect = string_copy(&plan->set->memory, key);
    }
}

static bool is_excluded(const blueprint *plan, const char *key) {
    return string_map_get(&plan->set->excluded, key) != NULL;
}

static bool is_dead(const blueprint *plan, const wire *self) {
    for (size_t index = 0; self && self->composite && index < wire_part_count(self); index++) {
        if (is_dead(plan, self->fields[index])) {
            return true;
        }
    }
    return !self || (self->writer && self->writer->is_broken) ||
           (self->variable && is_excluded(plan, usd_prim_path(self->variable))) ||
           (self->live && is_dead(plan, self->live));
}

/* Gives whether any more had to be marked. */
static bool spread_breakage(const blueprint *plan) {
    bool has_spread = false;
    for (size_t index = 0; index < plan->vertices.count; index++) {
        vertex *reader = plan->vertices.items[index];
        bool is_broken = reader->is_broken || is_excluded(plan, reader->key);
        for (size_t port = 0; !is_broken && port < reader->input_count; port++) {
            const edge *input = &reader->inputs[port];
            is_broken = is_dead(plan, input->through ? input->through->shown : input->source);
        }
        has_spread = has_spread || is_broken != reader->is_broken;
        reader->is_broken = is_broken;
    }
    return has_spread;
}

static void drop_broken(blueprint *plan) {
    size_t kept = 0;
    for (size_t index = 0; index < plan->vertices.count; index++) {
        vertex *next = plan->vertices.items[index];
        if (next->is_broken) {
            ARRAY_PUSH(&plan->memory, &plan->set_aside, next->prim);
            destroy_runner(next->runner);
        } else {
            plan->vertices.items[kept++] = next;
        }
    }
    plan->vertices.count = kept;
    kept = 0;
    for (size_t index = 0; index < plan->outlets.count; index++) {
        plan->outlets.items[kept] = plan->outlets.items[index];
        kept += !is_dead(plan, plan->outlets.items[index]->shown);
    }
    plan->outlets.count = kept;
    kept = 0;
    for (size_t index = 0; index < plan->wires.count; index++) {
        plan->wires.items[kept] = plan->wires.items[index];
        kept += !is_dead(plan, plan->wires.items[index]);
    }
    plan->wires.count = kept;
}

heddle_status salvage(blueprint *plan) {
    const scene *model = plan->set->desc.model;
    /* A node's own file has no use for it, and a link that is lost leaves nodes idle. */
    if ((model->products.count || model->cameras.count) && !plan->set->has_lost_links) {
        TRY(warn_of_unused_prims(plan));
    }
    while (spread_breakage(plan)) {
    }
    drop_broken(plan);
    return HEDDLE_OK;
}

heddle_status assemble_what_works(node_set *set) {
    diagnostics *report = frame_describe(set->desc.owner)->report;
    set->has_lost_links = report->errors.count > 0;
    for (;;) {
        set->suspect = NULL;
        heddle_status status = assemble(set, set->desc.stage);
        if (status == HEDDLE_OK || !set->suspect || string_map_get(&set->excluded, set->suspect)) {
            return status;
        }
        TRY(diagnostics_excuse(report, status));
        string_map_put(&set->memory, &set->excluded, set->suspect, set);
    }
}
