/* Whitened Jacobians. With them the solver needs one vector for each row, and no matrix: a row's
 * velocity is its product with `held`, and its impulse adds a multiple of it to `held`. */
#ifndef PHYSICS_STEP_JACOBIAN_KERNEL_H
#define PHYSICS_STEP_JACOBIAN_KERNEL_H

#include "physics/step/work.kernel.h"

/* A constraint is dropped if its trees give way less than this, relative to their whole mass: it
 * would turn rounding errors into huge impulses. */
#define LEAST_MOBILITY 1e-10F

KERNEL_FUNCTION uint32_t moving_tree(const model_tables *tables, uint32_t link) {
    return link == NO_INDEX || tables->links[link].weld == NO_INDEX ? NO_INDEX
                                                                    : tables->links[link].tree;
}

KERNEL_FUNCTION tree_pair trees_of(uint32_t one, uint32_t other) {
    tree_pair ordered = {one < other ? one : other, one < other ? other : one};
    ordered.second = one == other ? NO_INDEX : ordered.second;
    return ordered;
}

KERNEL_FUNCTION quad_span span_of(const stepping *step, tree_pair trees) {
    quad_span span = {0, step->sizes->row_quads, 0, step->sizes->row_quads};
    if (step->sizes->moving_trees > 1) {
        const tree_model *first = &step->tables->trees[trees.first];
        span.first = first->first_quad;
        span.split = span.count = first->quad_count;
        if (trees.second != NO_INDEX) {
            span.second = step->tables->trees[trees.second].first_quad;
            span.count += step->tables->trees[trees.second].quad_count;
        }
    }
    return span;
}

KERNEL_FUNCTION void clear_jacobians(const stepping *step, quad *jacobians, uint32_t count) {
    const quad zero = {{0, 0, 0, 0}};
    for (uint32_t index = 0; index < count * step->sizes->row_quads; index++) {
        jacobians[index] = zero;
    }
}

/* Adds `count` wrenches on a link to as many Jacobians. The first also takes an effort on one of
 * the link's slots, or on none. The wrenches are used up. */
KERNEL_FUNCTION void whiten(const stepping *step, tree_pair trees, uint32_t link, spatial *wrenches,
                            uint32_t count, uint32_t pushed_slot, float effort, quad *jacobians) {
    uint32_t tree = moving_tree(step->tables, link);
    if (tree == NO_INDEX) {
        return;
    }
    quad_span span = span_of(step, trees);
    uint32_t shift = QUAD * (tree == trees.first ? 0 - span.first : span.split - span.second);
    MODEL_LOOP
    for (; link != NO_INDEX; link = step->tables->links[link].parent) {
        const link_model *model = &step->tables->links[link];
        MODEL_LOOP
        for (uint32_t left = model->slot_count; left > 0; left--) {
            uint32_t slot = model->first_slot + left - 1;
            spatial motion = step->work.joints[slot].motion;
            spatial response = step->work.slots[slot].response;
            float whitening = step->work.slots[slot].whitening;
            KERNEL_UNROLLED
            for (uint32_t row = 0; row < count; row++) {
                float pushed = spatial_dot(motion, wrenches[row]);
                pushed += row == 0 && slot == pushed_slot ? effort : 0;
                ((float *)(jacobians + row * step->sizes->row_quads))[slot + shift] +=
                    pushed * whitening;
                wrenches[row] = spatial_add_scaled(wrenches[row], response, -pushed);
            }
        }
        vector3 offset = step->work.links[link].offset;
        KERNEL_UNROLLED
        for (uint32_t row = 0; row < count; row++) {
            wrenches[row] = wrench_from(wrenches[row], offset);
        }
    }
}

KERNEL_FUNCTION quad quad_multiply_add(quad a, quad b, quad addend) {
    KERNEL_UNROLLED
    for (uint32_t index = 0; index < QUAD; index++) {
        addend.at[index] = kernel_multiply_add(a.at[index], b.at[index], addend.at[index]);
    }
    return addend;
}

KERNEL_FUNCTION quad quad_of(float value) {
    quad made = {{value, value, value, value}};
    return made;
}

KERNEL_FUNCTION float quad_sum(quad a) {
    return (a.at[0] + a.at[2]) + (a.at[1] + a.at[3]);
}

/* How the inverse mass of the trees shows in a wrench: a scale for its mobility. */
KERNEL_FUNCTION float mobility_scale(const stepping *step, tree_pair trees, spatial wrench) {
    const tree_model *first = &step->tables->trees[trees.first];
    const tree_model *second =
        trees.second == NO_INDEX ? first : &step->tables->trees[trees.second];
    return dot(wrench.linear, wrench.linear) *
               kernel_min(first->inverse_mass, second->inverse_mass) +
           dot(wrench.angular, wrench.angular) *
               kernel_min(first->inverse_inertia, second->inverse_inertia);
}

/* The velocity of a link's centre at the end of the substep, were nothing constrained. */
KERNEL_FUNCTION spatial free_velocity(const stepping *step, uint32_t link) {
    return link == NO_INDEX
               ? spatial_zero()
               : spatial_add(step->work.links[link].velocity, step->work.links[link].change);
}

#endif
