/* Brings every environment's top level up to date with its transforms, in one launch.
 *
 * Each item places one instance and climbs towards the root. The first to reach a node stops
 * there, and the second carries both boxes on. So nobody waits, the order does not matter, and
 * `arrivals` ends at 0, ready for the next frame. */
#include "sensors/world/refit.kernel.h"

KERNEL_FUNCTION prototype shown_prototype(const refit_parameters *parameters, uint64_t env,
                                          uint64_t slot) {
    const prototype own = kernel_load(&parameters->prototypes[slot]);
    uint32_t alternative = chosen_alternative(&parameters->choices, env, own.solid.instance);
    if (alternative == SHOWING_NONE) {
        return own;
    }
    prototype shown = kernel_load(&parameters->alternatives[alternative]);
    shown.solid.instance = own.solid.instance;
    shown.parent = own.parent;
    return shown;
}

KERNEL_FUNCTION void refit_item(const refit_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->instance_count;
    uint64_t first = env * parameters->instance_count;
    const prototype model = shown_prototype(parameters, env, item - first);
    const affine transform = kernel_load(&parameters->transforms[first + model.solid.instance]);
    placement placed;
    box bounds = place(&model, &transform, &placed);
    if (!is_visible(&parameters->visibility, env, model.solid.instance)) {
        placed.solid.shape = SHAPE_HIDDEN;
        bounds = box_empty();
    }
    parameters->placements[item] = placed;
    if (!parameters->top_nodes) {
        return;
    }
    bvh_node *nodes = parameters->top_nodes + env * parameters->top_node_count;
    for (uint32_t parent = model.parent; parent != BVH_NONE;) {
        bvh_node *node = &nodes[parent / 2];
        node->boxes[parent % 2] = bounds;
        if (kernel_atomic_xor(&node->arrivals, 1) == 0) {
            return;
        }
        bounds = box_union(node->boxes[0], node->boxes[1]);
        parent = node->parent;
    }
}

KERNEL(world_refit, refit_parameters, refit_item)
