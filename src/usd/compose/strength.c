/* The order of a node's children. */
#include "usd/compose/index.h"

/* Each comparison is negative if the first node is the stronger. */
static int compare_numbers(int first, int second) {
    return (first > second) - (first < second);
}

static const index_node *root_of(const index_node *node) {
    while (node->via.parent) {
        node = node->via.parent;
    }
    return node;
}

int compare_in_tree(composer *state, const index_node *first, const index_node *second) {
    for (const index_node *node = root_of(first); first != second && node;
         node = node_next(node, NULL)) {
        state->opinions++;
        if (node == first || node == second) {
            return node == first ? -1 : 1;
        }
    }
    return 0;
}

static bool is_written(const index_node *node) {
    return node->via.origin == node->via.parent;
}

bool is_lifted(const index_node *node) {
    return node->via.kind == ARC_SPECIALIZE && !node->via.parent->via.parent &&
           same_site(node->via.origin, node->at.stack, node->at.path);
}

index_node *heir_of(index_node *class_node, index_node **first_class) {
    index_node *heir = is_lifted(class_node) ? class_node->via.origin : class_node;
    int descent = node_descent(heir);
    *first_class = heir;
    while (is_class_arc(heir->via.kind) && node_descent(heir) == descent) {
        *first_class = heir;
        heir = heir->via.parent;
        heir = is_lifted(heir) ? heir->via.origin : heir;
    }
    return heir;
}

/* The written arc that a node stems from, and the number of steps to it. */
static const index_node *written_source(const index_node *node, int *steps) {
    for (*steps = 0; !is_written(node); ++*steps) {
        node = node->via.origin;
    }
    return node;
}

static bool is_beneath(const index_node *node, const index_node *above) {
    while (node && node != above) {
        node = is_lifted(node) ? node->via.origin : node->via.parent;
    }
    return node != NULL;
}

static int depth_of_heir(const index_node *node) {
    if (is_written(node)) {
        return 0;
    }
    index_node *first_class;
    const index_node *heir = heir_of(node->via.origin, &first_class);
    while (heir->via.kind == ARC_RELOCATE) {
        heir = heir->via.parent;
    }
    return heir->via.depth;
}

/* A class implied in a stronger stack comes before the lifted copy of the class that implies it. */
static int compare_implied_and_lifted(const index_node *first, const index_node *second) {
    if (is_written(first) || is_written(second)) {
        return 0;
    }
    return compare_numbers(same_site(first->via.origin, first->at.stack, first->at.path),
                           same_site(second->via.origin, second->at.stack, second->at.path));
}

static int compare_specializes(composer *state, const index_node *first, const index_node *second) {
    int first_steps;
    int second_steps;
    const index_node *first_source = written_source(first, &first_steps);
    const index_node *second_source = written_source(second, &second_steps);
    if (first->via.depth != second->via.depth && !is_beneath(first_source, second_source) &&
        !is_beneath(second_source, first_source)) {
        return compare_numbers(second->via.depth, first->via.depth);
    }
    if (first->via.origin == second->via.origin) {
        return compare_implied_and_lifted(first, second);
    }
    if (first_source != second_source) {
        return compare_in_tree(state, first_source, second_source);
    }
    int order = compare_numbers(depth_of_heir(first), depth_of_heir(second));
    order = order ? order : compare_numbers(second_steps, first_steps);
    const layer_stack *top = root_of(first->via.parent)->at.stack;
    if (!order && first->at.stack == top && second->at.stack == top) {
        order = compare_implied_and_lifted(first, second);
    }
    return order ? order : compare_in_tree(state, first->via.origin, second->via.origin);
}

/* By kind; then arcs written nearer the prim; then by what implies them; then as they are listed.
 */
static int compare_siblings(composer *state, const index_node *first, const index_node *second) {
    int order = compare_numbers((int)first->via.kind, (int)second->via.kind);
    if (!order && first->via.kind == ARC_SPECIALIZE) {
        order = compare_specializes(state, first, second);
    } else if (!order) {
        order = compare_numbers(second->via.depth, first->via.depth);
        order = order ? order : compare_in_tree(state, first->via.origin, second->via.origin);
    }
    return order ? order : compare_numbers(first->via.order, second->via.order);
}

void node_attach(composer *state, index_node *node) {
    index_node **link = &node->via.parent->first_child;
    const index_node *last = *link;
    while (last && last->next_sibling) {
        last = last->next_sibling;
    }
    /* Nested specializes have no total order, so which pair is compared first can matter. */
    bool is_weakest = last && compare_siblings(state, node, *link) >= 0 &&
                      compare_siblings(state, node, last) >= 0;
    while (*link && (is_weakest || compare_siblings(state, node, *link) >= 0)) {
        link = &(*link)->next_sibling;
        state->opinions++;
    }
    node->next_sibling = *link;
    *link = node;
}
