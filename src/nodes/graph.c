/* What is done to every node of a wired graph. */
#include "nodes/node.h"
#include "nodes/nodes.h"

static heddle_status for_each_round(node_graph *graphs, size_t count, int rounds,
                                    heddle_status (*work)(node *started, int round)) {
    for (int round = 0; round < rounds; round++) {
        for (node_graph *graph = graphs; graph < graphs + count; graph++) {
            for (size_t index = 0; index < graph->nodes.count; index++) {
                TRY(work(graph->nodes.items[index], round));
            }
        }
    }
    return HEDDLE_OK;
}

heddle_status node_graphs_compile(node_graph *graphs, size_t count) {
    return for_each_round(graphs, count, NODE_COMPILE_ROUNDS, node_compile);
}

heddle_status node_graphs_check(node_graph *graphs, size_t count) {
    return for_each_round(graphs, count, NODE_CHECK_ROUNDS, node_check);
}

heddle_status node_graph_report_misuse(node_graph *graph) {
    for (size_t index = 0; index < graph->nodes.count; index++) {
        TRY(user_kernel_report_misuse(graph->nodes.items[index]->kernel));
    }
    return HEDDLE_OK;
}

void node_graph_destroy(node_graph *graph) {
    for (size_t index = 0; index < graph->nodes.count; index++) {
        node_release(graph->nodes.items[index]);
    }
}
