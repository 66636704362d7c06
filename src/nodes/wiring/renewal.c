/* Which nodes of the former blueprint go on, and which are made anew. */
#include "nodes/wiring/blueprint.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DIGESTED_CONNECTIONS = 257 }; /* a longer chain is refused */

static uint64_t digest_text(uint64_t digest, const char *string) {
    const uint64_t both[] = {digest, hash_text(string)};
    return hash_bytes(both, sizeof both);
}

/* Up to a port, or to the attribute that gives a value-input its value. */
static uint64_t digest_connections(const usd_stage *stage, const usd_property *property,
                                   uint64_t digest) {
    for (int depth = 0; property && depth < MAX_DIGESTED_CONNECTIONS; depth++) {
        const string_list *targets = usd_property_targets(property);
        digest = digest_text(digest, usd_property_value(property) ? "a value" : "none");
        for (size_t index = 0; index < targets->count; index++) {
            digest = digest_text(digest, targets->items[index]);
        }
        const char *name;
        bool goes_on = targets->count && !string_equal(usd_property_type(property), "opaque");
        const usd_prim *prim = goes_on ? usd_stage_target(stage, targets->items[0], &name) : NULL;
        property = prim ? usd_prim_property(prim, name) : NULL;
    }
    return digest;
}

/* Covers all that a structural edit can change, and no value of an input. */
static uint64_t digest_prim(const usd_stage *stage, const usd_prim *prim) {
    uint64_t digest = 0;
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const usd_property *property = usd_prim_property_at(prim, index);
        const usd_value *value = usd_property_value(property);
        const char *name = usd_property_name(property);
        digest = digest_connections(stage, property, digest_text(digest, name));
        if (string_starts_with(name, "info:") && value && value->count &&
            !usd_value_is_numeric(value)) {
            digest = digest_text(digest, *(const char *const *)value->data);
        }
    }
    return digest;
}

static heddle_status renew(blueprint *plan, vertex *self) {
    watched_node *made = heap_allocate(sizeof *made);
    node *runner = self->runner = &made->runner;
    runner->owner = plan->set->desc.owner;
    runner->shared = &plan->set->shared;
    runner->product = self->product;
    TRY(node_definition_read(&runner->memory, plan->stage, self->prim, blueprint_report(plan),
                             &runner->definition));
    watch_code(made);
    return HEDDLE_OK;
}

void destroy_runner(node *runner) {
    if (runner->pass) {
        frame_remove_pass(runner->owner, runner->pass);
    }
    node_release(runner);
    watch_clear(&watched(runner)->code);
    watch_clear(&watched(runner)->assets);
    arena_free(&runner->memory);
    free(watched(runner));
}

heddle_status choose_runner(blueprint *plan, vertex *added) {
    added->prim_digest = digest_prim(plan->stage, added->prim);
    added->former =
        plan->former ? string_map_get(&plan->former->vertices_by_key, added->key) : NULL;
    if (!added->former || added->former->prim_digest != added->prim_digest) {
        return renew(plan, added);
    }
    added->runner = added->former->runner;
    return HEDDLE_OK;
}

/* The sourceName of a RenderVar counts for the node that publishes it, or else for its readers. */
static void digest_wiring(blueprint *plan) {
    for (size_t index = 0; index < plan->vertices.count; index++) {
        vertex *self = plan->vertices.items[index];
        uint64_t digest = self->prim_digest;
        for (size_t port = 0; port < self->input_count; port++) {
            const edge *input = &self->inputs[port];
            bool is_named = input->through && !input->through->is_connected;
            digest = digest_text(digest, input->source->key);
            digest = digest_text(digest, is_named ? input->through->source_name : "");
        }
        for (size_t port = 0; port < self->output_count; port++) {
            digest = digest_text(digest, self->outputs[port].key);
        }
        self->wiring_digest = digest;
    }
    for (size_t index = 0; index < plan->outlets.count; index++) {
        const outlet *next = plan->outlets.items[index];
        if (next->is_connected) {
            next->shown->writer->wiring_digest += digest_text(0, next->source_name);
        }
    }
}

/* A graph is the nodes that direct connections join. Gives whether any more had to be marked. */
static bool spread_changes(const blueprint *plan) {
    bool has_spread = false;
    for (size_t index = 0; index < plan->vertices.count; index++) {
        vertex *reader = plan->vertices.items[index];
        for (size_t port = 0; port < reader->input_count; port++) {
            vertex *writer = reader->inputs[port].source->writer;
            if (!reader->inputs[port].through && writer->has_changed != reader->has_changed) {
                writer->has_changed = reader->has_changed = has_spread = true;
            }
        }
    }
    return has_spread;
}

heddle_status renew_vertices(blueprint *plan) {
    digest_wiring(plan);
    for (size_t index = 0; index < plan->vertices.count; index++) {
        vertex *self = plan->vertices.items[index];
        self->has_changed = !self->former || self->former->wiring_digest != self->wiring_digest;
    }
    while (spread_changes(plan)) {
    }
    for (size_t index = 0; index < plan->vertices.count; index++) {
        vertex *self = plan->vertices.items[index];
        if (!vertex_is_fresh(self) && (self->has_changed || watched(self->runner)->is_chosen)) {
            TRY(renew(plan, self));
        }
    }
    return HEDDLE_OK;
}
