/* Putting each node after those that it reads, in whatever product they are. */
#include "nodes/wiring/blueprint.h"

enum { MAX_CHAIN_LENGTH = 256 };

/* Whether `from` is open, or needs this frame's output of a node that is. */
static bool needs_open(vertex *from, uint64_t search, int depth) {
    if (from->is_open) {
        return true;
    }
    if (from->is_ordered || from->search == search || depth > MAX_CHAIN_LENGTH) {
        return false;
    }
    from->search = search;
    for (size_t index = 0; index < from->input_count; index++) {
        const wire *source = from->inputs[index].source;
        if (source && source->writer && needs_open(source->writer, search, depth + 1)) {
            return true;
        }
    }
    return false;
}

/* The nodes that lead to a replacement read the original, so replacing never closes a loop. */
static heddle_status choose_sources(blueprint *plan, vertex *reader) {
    for (size_t index = 0; index < reader->input_count; index++) {
        edge *input = &reader->inputs[index];
        if (input->source) {
            continue;
        }
        outlet *replaced = input->through;
        reader->is_open = true;
        bool is_upstream = needs_open(replaced->shown->writer, ++plan->searches, 0);
        reader->is_open = false;
        TRY(is_upstream ? find_original(plan, replaced) : HEDDLE_OK);
        replaced->is_read_replaced = replaced->is_read_replaced || !is_upstream;
        input->source = is_upstream ? replaced->original : replaced->shown;
    }
    return HEDDLE_OK;
}

static heddle_status visit(blueprint *plan, vertex *reader, vertex_list *ordered, int depth) {
    reader->is_open = true;
    for (size_t index = 0; index < reader->input_count; index++) {
        const edge *input = &reader->inputs[index];
        const wire *live = input->source->live;
        vertex *writer = live ? live->writer : input->source->writer;
        if (!writer || writer->is_ordered || (live && needs_open(writer, ++plan->searches, 0))) {
            continue;
        }
        suspect(plan, reader->key);
        if (writer->is_open) {
            return USD_FAIL(reader->prim, input->attribute,
                            "%s closes a loop through %s; a node cannot read what it helps to "
                            "compute, so read the frame before, with a sourceName that ends in :-1",
                            input->attribute, usd_prim_path(writer->prim));
        }
        if (depth == MAX_CHAIN_LENGTH) {
            return USD_FAIL(reader->prim, input->attribute,
                            "a chain may have %d nodes at most; merge some", MAX_CHAIN_LENGTH);
        }
        TRY(visit(plan, writer, ordered, depth + 1));
    }
    reader->is_open = false;
    reader->is_ordered = true;
    ARRAY_PUSH(&plan->memory, ordered, reader);
    return HEDDLE_OK;
}

heddle_status order_vertices(blueprint *plan) {
    for (size_t index = 0; index < plan->vertices.count; index++) {
        TRY(choose_sources(plan, plan->vertices.items[index]));
    }
    vertex_list ordered = {0};
    for (size_t index = 0; index < plan->vertices.count; index++) {
        vertex *next = plan->vertices.items[index];
        TRY(next->is_ordered ? HEDDLE_OK : visit(plan, next, &ordered, 1));
    }
    plan->vertices = ordered;
    return HEDDLE_OK;
}

static void want(blueprint *plan, wire *self, tensor_list *wanted) {
    for (size_t index = 0; index < wire_part_count(self); index++) {
        ARRAY_PUSH(&plan->memory, wanted, wire_part(self, index)->data);
    }
}

/* An earlier frame is there only if it was computed, by a node that may come after its reader. */
static void add_sources_of_history(blueprint *plan, wire_list *reached, tensor_list *wanted) {
    uint64_t search = ++plan->searches;
    while (reached->count) {
        const wire *next = reached->items[--reached->count];
        if (next->live) {
            want(plan, next->live, wanted);
            ARRAY_PUSH(&plan->memory, reached, next->live);
        } else if (next->writer && next->writer->search != search) {
            next->writer->search = search;
            for (size_t index = 0; index < next->writer->input_count; index++) {
                ARRAY_PUSH(&plan->memory, reached, next->writer->inputs[index].source);
            }
        }
    }
}

void list_wanted(blueprint *plan) {
    const scene *model = plan->set->desc.model;
    wire_list *listed = ARENA_NEW(&plan->memory, wire_list, model->products.count);
    for (size_t index = 0; index < plan->outlets.count; index++) {
        const outlet *next = plan->outlets.items[index];
        ptrdiff_t product = next->product - model->products.items;
        if (next->is_listed && next->shown) {
            ARRAY_PUSH(&plan->memory, &listed[product], next->shown);
            want(plan, next->shown, &plan->products[product].wanted);
        }
    }
    for (size_t index = 0; index < model->products.count; index++) {
        add_sources_of_history(plan, &listed[index], &plan->products[index].wanted);
    }
}
