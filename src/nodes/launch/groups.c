/* Finding the runs of nodes that can be one launch. */
#include <string.h>

#include "nodes/launch/internal.h"

typedef struct search {
    launcher *self;
    bool loads;
    const char **reasons; /* [planned] why a node is not fused with the one before it */
} search;

static node *node_at(const launcher *self, size_t index) {
    return self->planned.items[index];
}

static void add_call(launcher *self, const node *added) {
    user_kernel_facts facts = user_kernel_describe(added->kernel);
    fused_plan_add(&self->fused, &facts, &added->result.plan, added->resources);
}

static void gather(launcher *self, size_t first, size_t end) {
    fused_plan_clear(&self->fused);
    for (size_t index = first; index < end; index++) {
        add_call(self, node_at(self, index));
    }
}

void group_gather(launcher *self, const launch_group *group) {
    gather(self, group->first, group->first + group->count);
    memcpy(self->fused.routes, group->routes, sizeof group->routes);
}

static size_t count_reads(const launcher *self, size_t first, size_t end, const void *read) {
    size_t count = 0;
    for (size_t index = first; index < end; index++) {
        const node *reader = node_at(self, index);
        for (size_t port = 0; port < reader->definition.inputs.count; port++) {
            count += reader->ports[port] == read;
        }
    }
    return count;
}

/* Whether a node in [cut, end) reads one in [first, cut). */
static bool is_crossed(const launcher *self, size_t first, size_t cut, size_t end) {
    for (size_t index = first; index < cut; index++) {
        const node *writer = node_at(self, index);
        for (size_t port = writer->definition.inputs.count; port < node_port_count(writer);
             port++) {
            if (count_reads(self, cut, end, writer->ports[port])) {
                return true;
            }
        }
    }
    return false;
}

static void spare_memory(launcher *self, size_t end) {
    fused_plan *fused = &self->fused;
    for (int index = 0; index < fused->resource_count; index++) {
        const tensor *image = fused->resources[index].identity;
        if (fused->routes[index] == ROUTE_BOTH && image->is_lent &&
            !count_reads(self, end, self->planned.count, image)) {
            fused->routes[index] = ROUTE_REGISTERS;
        }
    }
}

static const char *join_paths(launcher *self, size_t first, size_t end) {
    text joined = {.memory = &self->names_memory};
    for (size_t index = first; index < end; index++) {
        text_append(&joined, "%s%s", index > first ? " + " : "", node_path(node_at(self, index)));
    }
    return joined.data;
}

static heddle_status accept(search *state, size_t first, size_t end, size_t code) {
    launcher *self = state->self;
    launch_group group = {.first = first, .count = end - first, .code = code};
    if (group.count > 1) {
        group.name = join_paths(self, first, end);
        memcpy(group.routes, self->fused.routes, sizeof group.routes);
        TRY(state->loads ? fuser_load(self->fusions, &self->fused, code, group.name) : HEDDLE_OK);
    }
    ARRAY_PUSH(&self->memory, &self->groups, group);
    return HEDDLE_OK;
}

/* Nodes in [first, end) have no obstacle that their plans show. */
static heddle_status divide(search *state, size_t first, size_t end) {
    launcher *self = state->self;
    size_t cut = first + 1;
    while (cut < end && is_crossed(self, first, cut, end)) {
        cut++;
    }
    size_t code = 0;
    if (cut == end && end - first > 1) {
        gather(self, first, end);
        spare_memory(self, end);
        fusion_proof proof;
        TRY(fuser_prove(self->fusions, &self->fused, &proof, &code));
        cut = first + (size_t)proof.cut;
        if (cut < end) {
            state->reasons[cut] = proof.reason;
        }
    }
    if (cut == end) {
        return accept(state, first, end, code);
    }
    TRY(divide(state, first, cut));
    return divide(state, cut, end);
}

static const char *find_own_obstacle(const launcher *self, const node *judged) {
    forced_tier forced = forced_tier_read();
    if (forced != FORCED_NONE && forced != FORCED_FUSED) {
        return "HEDDLE_NODE_TIER says so";
    }
    if (frame_describe(self->owner)->checks_bounds) {
        return "bounds are checked";
    }
    if (judged->waits_for_history) {
        return "it reads an earlier frame of a composite";
    }
    for (size_t output = 0; output < judged->definition.outputs.count; output++) {
        if (judged->result.fills[output].pattern_bytes > 0) {
            return "its script fills an output";
        }
    }
    user_kernel_facts facts = user_kernel_describe(judged->kernel);
    return fusion_obstacle(&facts, &judged->result.plan);
}

/* `self->fused` has the run that the node might join, and is empty if that can have no more. */
static const char *find_obstacle(const search *state, size_t index) {
    launcher *self = state->self;
    const node *next = node_at(self, index);
    if (index == 0) {
        return "it runs first";
    }
    if (self->fused.call_count == 0) {
        return string_format(&self->names_memory, "%s runs just before it, and cannot fuse (%s)",
                             node_path(node_at(self, index - 1)), state->reasons[index - 1]);
    }
    return fused_plan_obstacle(&self->fused, &next->result.plan, next->resources);
}

static heddle_status find_runs(search *state) {
    launcher *self = state->self;
    size_t first = 0;
    fused_plan_clear(&self->fused);
    for (size_t index = 0; index < self->planned.count; index++) {
        const char *own = find_own_obstacle(self, node_at(self, index));
        state->reasons[index] = own ? own : find_obstacle(state, index);
        if (state->reasons[index] && index > 0) {
            TRY(divide(state, first, index));
            first = index;
            fused_plan_clear(&self->fused);
        }
        if (!own) {
            add_call(self, node_at(self, index));
        }
    }
    return self->planned.count ? divide(state, first, self->planned.count) : HEDDLE_OK;
}

static void write_note(const search *state, const launch_group *group, size_t index) {
    launcher *self = state->self;
    arena *memory = &self->names_memory;
    node *noted = node_at(self, index);
    const char *note = group->count > 1
                           ? string_format(memory, "fused: %s", group->name)
                           : user_kernel_explain(memory, noted->kernel, &noted->result.plan);
    if (index == group->first && is_crossed(self, 0, index, index + 1)) {
        const char *reason = state->reasons[index];
        note = string_format(memory, "%s; not fused with the nodes that it reads, because %s", note,
                             reason ? reason : "another launch comes between");
    }
    if (!noted->note || !string_equal(noted->note, note)) {
        /* Steps of different products may take turns, so the memory is used again. */
        noted->note_text.memory = &noted->memory;
        noted->note_text.length = 0;
        text_append(&noted->note_text, "%s", note);
        noted->note = noted->note_text.data;
        diagnostics_log(frame_describe(self->owner)->report, HEDDLE_LOG_VERBOSE, "%s is %s",
                        node_path(noted), note);
    }
}

heddle_status groups_find(launcher *self, bool loads) {
    arena_free(&self->names_memory);
    self->groups.count = 0;
    search state = {self, loads, ARENA_NEW(&self->names_memory, const char *, self->planned.count)};
    TRY(find_runs(&state));
    for (size_t index = 0; index < self->groups.count; index++) {
        const launch_group *group = &self->groups.items[index];
        for (size_t member = 0; member < group->count; member++) {
            write_note(&state, group, group->first + member);
        }
    }
    return HEDDLE_OK;
}
