/* What is done to every node of a wired graph. */
#include "nodes/node.h"
#include "nodes/nodes.h"

heddle_status node_graphs_compile(node_graph *graphs, size_t count) {
    for (int round = 0; round < NODE_COMPILE_ROUNDS; round++) {
        for (node_graph *graph = graphs; graph < graphs + count; graph++) {
            for (size_t index = 0; index < graph->nodes.count; index++) {
                TRY(node_compile(graph->nodes.items[index], round));
            }
        }
    }
    return HEDDLE_OK;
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
