/* Placing an instance by its transform. An item of the refit kernel is one slot of one env. */
#ifndef SENSORS_REFIT_KERNEL_H
#define SENSORS_REFIT_KERNEL_H

#include "sensors/knobs/showing.kernel.h"
#include "sensors/world/world.kernel.h"

/* What no environment changes about an instance. Lengths are in the prim's own space. */
typedef struct KERNEL_ALIGNED prototype {
    solid_kind solid;
    box core; /* grown by `rounding` in every direction, it holds the shape */
    float rounding;
    vector3 inverse_size; /* scales the prim's axes to shape space */
    uint32_t axis;        /* the prim's axis that becomes z */
    uint32_t parent;      /* in the top level: 2 * node + side, or BVH_NONE */
} prototype;

typedef struct refit_parameters {
    uint64_t item_count;
    const prototype *prototypes; /* [instance_count] by slot */
    const prototype *alternatives;
    choice_rows choices;
    visibility_rows visibility;
    const affine *transforms; /* [env, instance_count] by instance */
    placement *placements;
    bvh_node *top_nodes; /* or NULL */
    uint32_t instance_count, top_node_count;
} refit_parameters;

/* Half the size, along one world axis, of the transformed shape. */
KERNEL_FUNCTION float reach_along(const prototype *model, vector3 row) {
    return dot(absolute(row), model->core.half) + model->rounding * length(row);
}

/* Row `axis` of the adjugate, scaled to shape space. */
KERNEL_FUNCTION vector3 adjugate_row(const prototype *model, const affine *transform,
                                     uint32_t axis) {
    vector3 row =
        cross(affine_column(transform, (axis + 1) % 3), affine_column(transform, (axis + 2) % 3));
    return scale(row, component(model->inverse_size, axis));
}

/* 0 if it is lost in the rounding of its own terms, or NaN. */
KERNEL_FUNCTION float reliable_determinant(const affine *transform) {
    vector3 a = transform->rows[0].linear;
    vector3 b = transform->rows[1].linear;
    vector3 c = transform->rows[2].linear;
    float determinant = dot(a, cross(b, c));
    vector3 minors = add(absolute(multiply(vector(b.y, b.z, b.x), vector(c.z, c.x, c.y))),
                         absolute(multiply(vector(b.z, b.x, b.y), vector(c.y, c.z, c.x))));
    return fabsf(determinant) > 1e-6F * dot(absolute(a), minors) ? determinant : 0;
}

/* Returns the instance's world box. A singular or unbounded transform hides it. */
KERNEL_FUNCTION box place(const prototype *model, const affine *transform, placement *placed) {
    float inverse_determinant = 1 / reliable_determinant(transform);
    vector3 center =
        add(affine_apply(transform, model->core.center), affine_translation(transform));
    vector3 half = vector(reach_along(model, transform->rows[0].linear),
                          reach_along(model, transform->rows[1].linear),
                          reach_along(model, transform->rows[2].linear));
    bool is_sound = is_bounded(center) && is_bounded(half);
    for (uint32_t row = 0; row < 3; row++) {
        vector3 linear =
            scale(adjugate_row(model, transform, (model->axis + 1 + row) % 3), inverse_determinant);
        placed->to_shape.rows[row].linear = linear;
        placed->to_shape.rows[row].translation = transform->rows[row].translation;
        is_sound = is_sound && is_bounded(linear);
    }
    placed->solid = model->solid;
    if (!is_sound) {
        placed->solid.shape = SHAPE_HIDDEN;
        return box_empty();
    }
    return box_padded(center, half);
}

KERNEL_DECLARE(world_refit);

#endif
