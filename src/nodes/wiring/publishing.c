/* The names of tensors, and the RenderVars through which users find them. */
#include "nodes/wiring/blueprint.h"

#include <string.h>

typedef struct naming {
    blueprint *plan;
    string_map users; /* the one outlet of a RenderVar, or this struct if it has several */
    string_map taken;
} naming;

const char *keep_name(node_set *set, const char *name) {
    char *kept = string_map_get(&set->names, name);
    if (!kept) {
        kept = string_copy(&set->memory, name);
        string_map_put(&set->memory, &set->names, kept, kept);
    }
    return kept;
}

static const char *take_name(naming *state, const char *name) {
    const char *kept = keep_name(state->plan->set, name);
    string_map_put(&state->plan->memory, &state->taken, kept, state);
    return kept;
}

static bool is_free(const naming *state, const char *name, const usd_prim *own) {
    const usd_prim *namesake = usd_stage_prim(state->plan->stage, name);
    return !string_map_get(&state->taken, name) && (!namesake || namesake == own);
}

/* A RenderVar's path; but each product that shares one gets its own, named under the product. */
static const char *name_for(naming *state, const outlet *self) {
    arena *memory = &state->plan->memory;
    const char *path = usd_prim_path(self->prim);
    if (string_map_get(&state->users, path) == self) {
        return take_name(state, path);
    }
    const char *product = usd_prim_path(self->product->prim);
    const char *name = string_format(memory, "%s/%s", product, usd_prim_name(self->prim));
    return take_name(state, is_free(state, name, self->prim)
                                ? name
                                : string_format(memory, "%s%s", product, path));
}

static heddle_status warn_of_replacing(const blueprint *plan, const outlet *replaced) {
    usd_place place = usd_prim_place(replaced->replacer->prim);
    return diagnostics_warn(
        blueprint_report(plan),
        USD_PLACE_FORMAT ": %s publishes a node's output as %s, so %s shows that in place of the "
                         "%s. To keep both, give the first another sourceName; if it is meant, "
                         "list and read only the first",
        USD_PLACE_ARGUMENTS(place), usd_prim_path(replaced->replacer->prim),
        replaced->replacer->source_name, usd_prim_path(replaced->prim),
        strchr(replaced->source_name, '.') ? "simulation's tensor" : "renderer's image");
}

static heddle_status warn_of_namesakes(blueprint *plan) {
    string_map publishers = {0};
    for (size_t index = 0; index < plan->outlets.count; index++) {
        outlet *next = plan->outlets.items[index];
        if (!next->is_connected || !next->is_listed) {
            continue;
        }
        const char *key = product_key(plan, next->product, next->source_name);
        const outlet *earlier = string_map_get(&publishers, key);
        if (earlier) {
            usd_place place = usd_prim_place(next->prim);
            TRY(diagnostics_warn(blueprint_report(plan),
                                 USD_PLACE_FORMAT ": %s and %s both publish %s, and that name "
                                                  "means the first; give one another sourceName",
                                 USD_PLACE_ARGUMENTS(place), usd_prim_path(earlier->prim),
                                 usd_prim_path(next->prim), next->source_name));
        } else {
            string_map_put(&plan->memory, &publishers, key, next);
        }
    }
    return HEDDLE_OK;
}

/* A sensor never writes a constant, so it could not take one back. */
static bool is_feedable(const wire *self) {
    return self->kind == WIRE_RENDERED && !(self->field && self->field->constant);
}

/* The sensor's output that feeding the RenderVar replaces, or NULL. */
static wire *fed_wire(const outlet *self) {
    wire *source = self->original ? self->original : self->shown;
    return source && source->kind == WIRE_RENDERED ? source : NULL;
}

static void add_listing(blueprint *plan, listing added) {
    if (!added.shown->desc.name && added.shown->kind != WIRE_STATE) {
        added.shown->desc = (tensor_desc){
            .name = added.entry.name, .published = true, .product = added.entry.product};
    }
    ARRAY_PUSH(&plan->memory, &plan->listings, added);
}

static void list_fields(blueprint *plan, const wire *whole, tensor_entry named) {
    for (size_t index = 0; index < wire_part_count(whole); index++) {
        wire *part = whole->fields[index];
        tensor_entry entry = named;
        entry.name = keep_name(plan->set, field_path(&plan->memory, named.name, part->field));
        entry.source_name =
            keep_name(plan->set, field_path(&plan->memory, named.source_name, part->field));
        add_listing(plan, (listing){entry, part, is_feedable(part) ? part : NULL});
    }
}

static heddle_status publish_outlet(naming *state, outlet *self) {
    if (self->replacer && (self->is_listed || self->is_read_replaced)) {
        TRY(warn_of_replacing(state->plan, self));
    } else if (self->original) {
        self->shown = self->original;
    }
    if (!self->shown || (!self->is_listed && !fed_wire(self))) {
        return HEDDLE_OK;
    }
    blueprint *plan = state->plan;
    tensor_entry entry = {.name = name_for(state, self),
                          .source_name = keep_name(plan->set, self->source_name),
                          .product = self->is_listed ? usd_prim_path(self->product->prim) : NULL};
    wire *fed = fed_wire(self);
    if (self->shown->composite) {
        list_fields(plan, self->shown, entry);
        return HEDDLE_OK;
    }
    add_listing(plan, (listing){entry, self->shown, fed && !fed->composite ? fed : NULL});
    if (fed && fed->composite) { /* that a node replaces: its fields are there to be fed */
        entry.product = NULL;
        list_fields(plan, fed, entry);
    }
    return HEDDLE_OK;
}

/* Of those that show one tensor, the RenderVar that ranks first names it. */
static int rank_of(const outlet *self) {
    if (self->is_connected) {
        return self->shown->product == self->product ? 0 : 1;
    }
    return self->is_listed ? 2 : 3;
}

static const char *private_name(naming *state, const wire *self) {
    arena *memory = &state->plan->memory;
    if (self->writer) {
        const string_list *ports = &self->writer->runner->definition.outputs;
        return string_format(memory, "%s." OUTPUT_PREFIX "%s", usd_prim_path(self->writer->prim),
                             ports->items[self - self->writer->outputs]);
    }
    return self->kind == WIRE_STATE
               ? self->source_name
               : field_path(memory,
                            string_format(memory, "%s[%s]", usd_prim_path(self->product->prim),
                                          self->source_name),
                            self->field);
}

/* Like names, they outlast the blueprint. They follow from the model, which no edit changes. */
static const char *const *keep_labels(blueprint *plan, const wire *self) {
    node_set *set = plan->set;
    const wire *sensed = self->live ? self->live : self;
    const char *key = product_key(plan, sensed->product, sensed->source_name);
    const char **kept = (const char **)string_map_get(&set->labels, key);
    if (!kept) {
        kept = ARENA_NEW(&set->memory, const char *, sensed->form.shape[0]);
        for (int64_t row = 0; row < sensed->form.shape[0]; row++) {
            kept[row] = keep_name(set, sensed->labels[row]);
        }
        string_map_put(&set->memory, &set->labels, keep_name(set, key), (void *)kept);
    }
    return kept;
}

/* A wire comes after the one whose earlier frame it is. */
static void describe_wire(naming *state, wire *self) {
    blueprint *plan = state->plan;
    self->key = self->desc.name;
    if (!self->desc.name) {
        self->desc.name = keep_name(plan->set, private_name(state, self));
        self->key = self->kind == WIRE_STATE ? self->desc.name
                                             : product_key(plan, self->product, self->desc.name);
    }
    if (self->live) {
        self->key = string_format(&plan->memory, "%s is %lld before %s", self->key,
                                  (long long)self->frames_ago, self->live->key);
    }
    self->desc.feedable = is_feedable(self);
    self->desc.labels = self->labels ? keep_labels(plan, self) : NULL;
    if (self->field) {
        const char *name = self->desc.name;
        self->desc.composite =
            keep_name(plan->set,
                      string_copy_length(&plan->memory, name, (size_t)(strrchr(name, '.') - name)));
        self->desc.initial = self->field->constant;
    }
    string_map_put(&plan->memory, &plan->wires_by_key, self->key, self);
}

heddle_status publish_wires(blueprint *plan) {
    enum { RANK_COUNT = 4 };
    naming state = {.plan = plan};
    for (size_t index = 0; index < plan->outlets.count; index++) {
        outlet *next = plan->outlets.items[index];
        const char *path = usd_prim_path(next->prim);
        string_map_put(&plan->memory, &state.users, path,
                       string_map_get(&state.users, path) ? (void *)&state : next);
    }
    for (int rank = 0; rank < RANK_COUNT; rank++) {
        for (size_t index = 0; index < plan->outlets.count; index++) {
            outlet *next = plan->outlets.items[index];
            TRY(rank_of(next) == rank ? publish_outlet(&state, next) : HEDDLE_OK);
        }
    }
    for (size_t index = 0; index < plan->wires.count; index++) {
        describe_wire(&state, plan->wires.items[index]);
    }
    key_composites(plan);
    return warn_of_namesakes(plan);
}
