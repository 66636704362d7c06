/* Replacing the blueprint in force. The new nodes are started and compiled beside the old, on the
 * same tensors, and only then does either kind go. */
#include "nodes/wiring/blueprint.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LESSONS = 16 }; /* of the layouts of earlier frames, in one assembly */

static heddle_status draw(blueprint *plan) {
    const node_set_desc *desc = &plan->set->desc;
    plan->state_keys = desc->engine.list_state(desc->engine.context, &plan->memory);
    index_products(plan);
    TRY(follow_connections(plan));
    bool is_salvaged = blueprint_report(plan)->gathers_errors && !desc->no_nodes;
    TRY(is_salvaged ? salvage(plan) : HEDDLE_OK);
    TRY(order_vertices(plan));
    TRY(publish_wires(plan));
    /* An edit that leaves a node idle is how one is switched off. */
    TRY(plan->former || desc->no_nodes || is_salvaged ? HEDDLE_OK : warn_of_unused_prims(plan));
    return renew_vertices(plan);
}

static void describe_products(blueprint *plan) {
    const scene *model = plan->set->desc.model;
    plan->products = ARENA_NEW(&plan->memory, wired_product, model->products.count);
    list_wanted(plan);
    for (size_t index = 0; index < plan->wires.count; index++) {
        const wire *next = plan->wires.items[index];
        if (next->kind == WIRE_RENDERED) {
            ARRAY_PUSH(
                &plan->memory, &plan->products[next->product - model->products.items].rendered,
                (rendered_image){keep_name(plan->set, next->source_name), next->data,
                                 next->field ? keep_name(plan->set, next->field->name) : NULL});
        }
    }
}

static bool renders_the_same(const wired_product *left, const wired_product *right) {
    bool is_same = left->rendered.count == right->rendered.count;
    for (size_t index = 0; is_same && index < left->rendered.count; index++) {
        const rendered_image *image = &left->rendered.items[index];
        const rendered_image *other = &right->rendered.items[index];
        is_same =
            image->image == other->image && string_equal(image->source_name, other->source_name);
    }
    return is_same;
}

/* `from` is NULL if no camera renders yet. */
static heddle_status aim_cameras(const node_set *set, const wired_product *from,
                                 const wired_product *to) {
    const node_engine *engine = &set->desc.engine;
    for (size_t index = 0; index < set->desc.model->products.count; index++) {
        if (!from || !renders_the_same(&from[index], &to[index])) {
            TRY(engine->render(engine->context, &set->desc.model->products.items[index],
                               to[index].rendered.items, to[index].rendered.count));
        }
    }
    return HEDDLE_OK;
}

static bool goes_on(const blueprint *plan, const wire *former) {
    return former->kind == WIRE_STATE || string_map_get(&plan->wires_by_key, former->key);
}

static heddle_status check_dropped_tensors(const blueprint *plan) {
    const node_engine *engine = &plan->set->desc.engine;
    for (size_t index = 0; index < plan->former->wires.count; index++) {
        const wire *former = plan->former->wires.items[index];
        const char *user =
            goes_on(plan, former) ? NULL : engine->find_user(engine->context, former->data);
        if (user) {
            return FAIL(HEDDLE_ERROR_BINDING,
                        "that would remove %s, which the pass %s uses; close that pass first",
                        former->desc.name, user);
        }
    }
    return HEDDLE_OK;
}

static heddle_status compile_fresh_nodes(blueprint *plan) {
    TRY(frame_allocate(plan->set->desc.owner));
    for (int round = 0; round < NODE_COMPILE_ROUNDS; round++) {
        for (size_t index = 0; index < plan->vertices.count; index++) {
            const vertex *next = plan->vertices.items[index];
            TRY(vertex_is_fresh(next) ? node_compile(next->runner, round) : HEDDLE_OK);
        }
    }
    return HEDDLE_OK;
}

static heddle_status prepare(blueprint *plan) {
    TRY(draw(plan));
    TRY(start_blueprint(plan));
    describe_products(plan);
    if (!plan->former) {
        return aim_cameras(plan->set, NULL, plan->products);
    }
    TRY(check_dropped_tensors(plan));
    TRY(compile_fresh_nodes(plan));
    plan->has_aimed_cameras = true;
    TRY(aim_cameras(plan->set, plan->former->products, plan->products));
    frame *owner = plan->set->desc.owner;
    TRY(frame_finish_compiling(owner));
    /* Queued frames still use the kernels and the memory that are about to go. */
    return device_wait(frame_describe(owner)->device, frame_describe(owner)->stream);
}

static void drop_tensor(frame *owner, const wire *dropped) {
    if (dropped->kind == WIRE_EARLIER) {
        history_close(owner, dropped->data);
    } else {
        frame_drop_tensor(owner, dropped->data);
    }
}

static void settle_tensors(const blueprint *plan, bool keep) {
    frame_settle_tensors(plan->set->desc.owner, keep);
    for (size_t index = 0; index < plan->vertices.count; index++) {
        const vertex *next = plan->vertices.items[index];
        if (next->is_replanned) {
            node_state_settle(next->runner, false); /* the next step declares it all again */
        }
    }
}

/* It keeps the message of the failure. */
static void roll_back(blueprint *plan) {
    frame *owner = plan->set->desc.owner;
    const char *message = string_copy(&plan->memory, error_message());
    /* The former cameras were made before, and what was requested is the engine's own. */
    heddle_status status = plan->has_aimed_cameras
                               ? aim_cameras(plan->set, plan->products, plan->former->products)
                               : HEDDLE_OK;
    status = status == HEDDLE_OK && plan->former ? frame_finish_compiling(owner) : status;
    settle_tensors(plan, false);
    for (size_t index = 0; index < plan->vertices.count; index++) {
        const vertex *next = plan->vertices.items[index];
        if (next->runner && vertex_is_fresh(next)) {
            destroy_runner(next->runner);
        }
    }
    for (size_t index = plan->wires.count; index > 0; index--) {
        const wire *next = plan->wires.items[index - 1];
        if (next->former) {
            frame_restore_tensor(owner, next->data, &next->former_desc, next->was_lent);
        } else if (next->data && next->kind != WIRE_STATE) {
            drop_tensor(owner, next);
        }
    }
    if (status == HEDDLE_OK) {
        error_set("%s", message);
    }
}

static void retire_former(const blueprint *plan) {
    const blueprint *former = plan->former;
    for (size_t index = 0; index < former->vertices.count; index++) {
        const vertex *old = former->vertices.items[index];
        const vertex *successor = string_map_get(&plan->vertices_by_key, old->key);
        if (!successor || successor->runner != old->runner) {
            destroy_runner(old->runner);
            launcher_forget(plan->set->shared.launches);
        }
    }
    for (size_t index = former->wires.count; index > 0; index--) {
        const wire *old = former->wires.items[index - 1];
        if (!goes_on(plan, old)) {
            drop_tensor(plan->set->desc.owner, old);
        }
    }
    for (size_t index = 0; index < plan->sequence.count; index++) {
        frame_defer_writer(plan->set->desc.owner, plan->sequence.items[index]);
    }
}

/* A tensor that goes on may have another source. */
static void update_tensor(const wire *kept) {
    tensor *data = kept->data;
    data->desc.product = kept->desc.product;
    data->desc.feedable = kept->desc.feedable;
    data->desc.labels = kept->desc.labels;
    data->desc.initial = NULL; /* it has its memory, and the former blueprint is about to go */
    data->fed = data->fed && kept->kind == WIRE_RENDERED &&
                string_equal(kept->source_name, kept->former->source_name);
    if (kept->kind == WIRE_RENDERED) {
        data->desc.is_cleared_by_reset = data->desc.is_saved = data->desc.starts_as_zeros = false;
    }
}

static void commit(blueprint *plan) {
    node_set *set = plan->set;
    settle_tensors(plan, true);
    tensor_entry *entries = ARENA_NEW(&plan->memory, tensor_entry, plan->listings.count);
    for (size_t index = 0; index < plan->listings.count; index++) {
        const listing *next = &plan->listings.items[index];
        entries[index] = next->entry;
        entries[index].shown = next->shown->data;
        entries[index].fed = next->fed ? next->fed->data : NULL;
    }
    frame_set_entries(set->desc.owner, entries, plan->listings.count);
    for (size_t index = 0; index < plan->wires.count; index++) {
        if (plan->wires.items[index]->former) {
            update_tensor(plan->wires.items[index]);
        }
    }
    if (plan->former) {
        retire_former(plan);
    }
    set->nodes.count = 0;
    for (size_t index = 0; index < plan->vertices.count; index++) {
        ARRAY_PUSH(&set->memory, &set->nodes, plan->vertices.items[index]->runner);
    }
    set->products = plan->products;
    blueprint_free(set->in_force);
    set->in_force = plan;
    plan->former = NULL;
}

static heddle_status attempt(node_set *set, const usd_stage *stage, form_search *search) {
    blueprint *plan = heap_allocate(sizeof *plan);
    *plan = (blueprint){
        .set = set, .stage = stage, .former = set->in_force, .search_for_forms = search};
    search->open_guesses = 0;
    search->has_learnt = false;
    search->has_more_guesses = true;
    heddle_status status = prepare(plan);
    if (status == HEDDLE_OK) {
        commit(plan);
    } else {
        roll_back(plan);
        blueprint_free(plan);
    }
    return status;
}

static heddle_status attempt_guesses(node_set *set, const usd_stage *stage, form_search *search) {
    const char *first_failure = NULL;
    for (int lessons = 0;;) {
        heddle_status status = attempt(set, stage, search);
        if (search->has_learnt && ++lessons < MAX_LESSONS) {
            search->guess = 0;
            first_failure = NULL;
            continue;
        }
        if (status != HEDDLE_ERROR_SCRIPT || !search->open_guesses) {
            return status;
        }
        first_failure =
            first_failure ? first_failure : string_copy(&search->memory, error_message());
        if (!search->has_more_guesses) {
            return FAIL(status,
                        "%s. It reads an earlier frame whose shape only it can tell, so it has to "
                        "describe its outputs whatever that input's shape and dtype are",
                        first_failure);
        }
        search->guess++;
    }
}

heddle_status assemble(node_set *set, const usd_stage *stage) {
    form_search search = {0};
    heddle_status status = attempt_guesses(set, stage, &search);
    arena_free(&search.memory);
    return status;
}

void blueprint_free(blueprint *plan) {
    if (plan) {
        arena_free(&plan->memory);
        free(plan);
    }
}
