/* Front header of the nodes layer: a RenderProduct's variables, the users' kernels among them, and
 * the passes that users add. */
#ifndef NODES_NODES_H
#define NODES_NODES_H

#include "frame/frame.h"
#include "nodes/pass/pass.h"
#include "scene/scene.h"

/* An image that the graph expects the renderer to fill. */
typedef struct rendered_image {
    const char *source_name;
    tensor *image;
} rendered_image;

typedef struct node_graph {
    tensor_list listed; /* one per RenderVar of the product */
    ARRAY(rendered_image) rendered;
    ARRAY(struct node *) nodes; /* each after those that it reads */
} node_graph;

typedef struct node_graph_desc {
    frame *owner;
    const usd_stage *stage;
    const scene *model;
    const scene_product *product;
    /* The layout of one of the renderer's images, or an error if it has no such image. */
    heddle_status (*rendered_layout)(const scene_product *product, const char *source_name,
                                     layout *form);
} node_graph_desc;

/* Follows the connections back from the product's RenderVars, runs each launch script for the
 * first frame, and declares the tensors and passes. Destroy the graph even if this fails. */
MUST_CHECK heddle_status node_graph_build(const node_graph_desc *desc, node_graph *graph);
/* Compiles the kernels for their first frame, side by side. */
MUST_CHECK heddle_status node_graphs_compile(node_graph *graphs, size_t count);
/* In place of that: checks that the kernels compile and fit their scripts' plans, and loads none.
 * The tensors need no memory. */
MUST_CHECK heddle_status node_graphs_check(node_graph *graphs, size_t count);
/* Warns of misuse that finished kernels have flagged. Never waits for the device. */
MUST_CHECK heddle_status node_graph_report_misuse(node_graph *graph);
void node_graph_destroy(node_graph *graph);

#endif
