/* What is done to every node of a set. */
#include "nodes/node.h"

static heddle_status for_each_round(node_set *set, int rounds,
                                    heddle_status (*work)(node *started, int round)) {
    for (int round = 0; round < rounds; round++) {
        for (size_t index = 0; index < set->nodes.count; index++) {
            TRY(work(set->nodes.items[index], round));
        }
    }
    return HEDDLE_OK;
}

heddle_status node_set_compile(node_set *set) {
    return for_each_round(set, NODE_COMPILE_ROUNDS, node_compile);
}

heddle_status node_set_check(node_set *set) {
    return for_each_round(set, NODE_CHECK_ROUNDS, node_check);
}

heddle_status node_set_report_misuse(node_set *set) {
    for (size_t index = 0; index < set->nodes.count; index++) {
        TRY(user_kernel_report_misuse(set->nodes.items[index]->kernel));
        TRY(checks_report(set->nodes.items[index]));
    }
    return HEDDLE_OK;
}

void node_set_destroy(node_set *set) {
    for (size_t index = 0; index < set->nodes.count; index++) {
        node *finished = set->nodes.items[index];
        frame_remove_pass(finished->owner, finished->pass);
        node_release(finished);
        arena_free(&finished->memory);
    }
}
