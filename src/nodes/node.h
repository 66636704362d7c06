/* One node: a pass whose launch script plans its user's kernel on every frame. */
#ifndef NODES_NODE_H
#define NODES_NODE_H

#include "frame/frame.h"
#include "nodes/definition.h"

typedef struct node {
    node_definition definition;
    frame *owner;
    tensor **ports; /* the inputs, then the outputs; NULL until the node is wired */

    script *script;
    user_kernel *kernel;
    layout *forms;            /* [ports] as the script last saw or set them */
    plan_resource *resources; /* [ports] */
    launch_plan plan;
    /* The script ran when the node started, so that its outputs exist before any step. That plan
     * serves the first frame, and a script that counts its calls stays in step. */
    bool has_unused_plan;
} node;

/* Loads the script, lets it shape the outputs, and adds the pass. */
MUST_CHECK heddle_status node_start(node *wired);
/* Call it for each round in turn. A compiler runs between one and the next. */
enum { NODE_COMPILE_ROUNDS = 3 };
MUST_CHECK heddle_status node_compile(node *started, int round);
/* The same, but it stops short of loading the kernel, which on the CPU could run its code. */
enum { NODE_CHECK_ROUNDS = 2 };
MUST_CHECK heddle_status node_check(node *started, int round);
void node_release(node *finished);

#endif
