#include "sensors/images/boxes.kernel.h"

#include "sensors/entities/chain.kernel.h"

KERNEL_FUNCTION void note_slot(const shown_parameters *parameters, uint64_t item) {
    const solid_kind solid = parameters->placements[item].solid;
    parameters->shown[item - item % parameters->instance_count + solid.instance] =
        solid.shape == SHAPE_HIDDEN ? BVH_NONE : solid.look;
}

KERNEL(note_shown, shown_parameters, note_slot)

KERNEL_FUNCTION void bounds_join(pixel_bounds *bounds, const pixel_bounds *other) {
    for (uint32_t edge = 0; edge < 4; edge++) {
        if (other->edges[edge] > bounds->edges[edge]) {
            bounds->edges[edge] = other->edges[edge];
        }
    }
}

KERNEL_FUNCTION object_tally gather_tally(const object_tally *tallies, uint32_t row,
                                          uint32_t end_row) {
    object_tally whole = tallies[row];
    for (uint32_t inner = row + 1; inner < end_row; inner++) {
        bounds_join(&whole.tight, &tallies[inner].tight);
        bounds_join(&whole.loose, &tallies[inner].loose);
        whole.visible += tallies[inner].visible;
    }
    return whole;
}

/* An object of one instance takes the class of the alternative that it shows. */
KERNEL_FUNCTION uint32_t class_shown(const box_parameters *parameters, const object_entry *object,
                                     const uint32_t *shown) {
    uint32_t look = object->instance_count == 1 ? shown[object->first_instance] : BVH_NONE;
    bool is_alternative = look != BVH_NONE && look >= parameters->instance_count;
    return is_alternative && parameters->classes[look] != LABEL_NONE ? parameters->classes[look]
                                                                     : object->class_id;
}

KERNEL_FUNCTION void fill_flat_box(int32_t *row, uint32_t class_id, pixel_bounds bounds) {
    row[0] = bounds.edges[2] ? (int32_t)class_id : -1;
    row[1] = (int32_t)~bounds.edges[0];
    row[2] = (int32_t)~bounds.edges[1];
    row[3] = (int32_t)bounds.edges[2] - 1;
    row[4] = (int32_t)bounds.edges[3] - 1;
}

/* Applies `inner` first. */
KERNEL_FUNCTION affine affine_chain(const affine *outer, const affine *inner) {
    affine made;
    for (uint32_t row = 0; row < 3; row++) {
        vector3 linear = outer->rows[row].linear;
        made.rows[row].linear = affine_apply_transposed(inner, linear);
        made.rows[row].translation =
            dot(linear, affine_translation(inner)) + outer->rows[row].translation;
    }
    return made;
}

/* Of the linear part. */
KERNEL_FUNCTION affine affine_inverse(const affine *matrix) {
    affine made;
    for (uint32_t row = 0; row < 3; row++) {
        vector3 normal =
            cross(affine_column(matrix, (row + 1) % 3), affine_column(matrix, (row + 2) % 3));
        made.rows[row].linear = scale(normal, 1 / dot(normal, affine_column(matrix, row)));
        made.rows[row].translation = 0;
    }
    return made;
}

/* Grows `corners`, the least and the greatest in the object's frame, around an instance. */
KERNEL_FUNCTION void enclose(const affine *frame, const look_extent *extent, affine transform,
                             vector3 *corners) {
    const affine inverse = affine_inverse(frame);
    for (uint32_t row = 0; row < 3; row++) {
        transform.rows[row].translation -= frame->rows[row].translation;
    }
    const affine local = affine_chain(&inverse, &transform);
    float reaches[3];
    for (uint32_t row = 0; row < 3; row++) {
        vector3 linear = local.rows[row].linear;
        reaches[row] = dot(absolute(linear), extent->core.half) + extent->rounding * length(linear);
    }
    vector3 center = add(affine_apply(&local, extent->core.center), affine_translation(&local));
    vector3 half = vector(reaches[0], reaches[1], reaches[2]);
    corners[0] = minimum(corners[0], subtract(center, half));
    corners[1] = maximum(corners[1], add(center, half));
}

/* The object's frame, which goes along with whatever was written to the member's `transform`. */
KERNEL_FUNCTION affine frame_from(const box_parameters *parameters, const object_member *member,
                                  uint64_t env, const affine *transform) {
    if (member->object_entity == MOTION_NONE) {
        return affine_chain(transform, &member->from_object);
    }
    const entity_env at = entity_env_at(&parameters->chains, env);
    const stance object = world_of(&at, member->object_entity, CHAIN_ADJUSTED);
    if (member->own_entity == MOTION_NONE) {
        return affine_of_stance(object);
    }
    const stance own = world_of(&at, member->own_entity, CHAIN_ADJUSTED);
    const stance back = stance_invert(&own);
    const affine from_object = affine_of_stance(stance_multiply(&back, &object));
    return affine_chain(transform, &from_object);
}

/* All but the class. */
KERNEL_FUNCTION void fill_solid_box(const box_parameters *parameters, const object_entry *object,
                                    uint64_t env, float *row) {
    const affine *transforms = parameters->transforms + env * parameters->instance_count;
    const uint32_t *shown = parameters->shown + env * parameters->instance_count;
    vector3 corners[2] = {splat(INFINITY), splat(-INFINITY)};
    affine frame = {{{{0, 0, 0}, 0}, {{0, 0, 0}, 0}, {{0, 0, 0}, 0}}};
    bool is_shown = false;
    for (uint32_t index = 0; index < object->instance_count; index++) {
        const object_member member =
            kernel_load(&parameters->members[object->first_member + index]);
        if (shown[member.instance] != BVH_NONE) {
            const affine transform = kernel_load(&transforms[member.instance]);
            const look_extent extent = kernel_load(&parameters->extents[shown[member.instance]]);
            frame = is_shown ? frame : frame_from(parameters, &member, env, &transform);
            is_shown = true;
            enclose(&frame, &extent, transform, corners);
        }
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        row[1 + axis] = component(corners[0], axis);
        row[4 + axis] = component(corners[1], axis);
        for (uint32_t column = 0; column < 3; column++) {
            row[7 + 4 * axis + column] = component(frame.rows[column].linear, axis);
        }
        row[10 + 4 * axis] = 0;
        row[19 + axis] = frame.rows[axis].translation;
    }
    row[22] = 1;
    for (uint32_t index = 0; !is_shown && index < SOLID_BOX_WIDTH; index++) {
        row[index] = -1;
    }
}

KERNEL_FUNCTION void fill_box(const box_parameters *parameters, uint64_t item) {
    uint32_t tile = (uint32_t)(item % parameters->tile_count);
    uint32_t row = (uint32_t)(item / parameters->tile_count % parameters->object_count);
    uint64_t env = item / parameters->tile_count / parameters->object_count;
    if (parameters->mask && !parameters->mask[env]) {
        return;
    }
    const object_entry object = parameters->objects[row];
    const object_tally tally = gather_tally(
        parameters->tallies + (env * parameters->tile_count + tile) * parameters->object_count, row,
        object.end_row);
    uint32_t class_id =
        class_shown(parameters, &object, parameters->shown + env * parameters->instance_count);
    if (parameters->kind == OUTPUT_SOLID_BOXES) {
        float *numbers = (float *)parameters->filled + item * SOLID_BOX_WIDTH;
        numbers[0] = tally.covered ? (float)class_id : -1;
        fill_solid_box(parameters, &object, env, numbers);
    } else if (parameters->kind == OUTPUT_OCCLUSION) {
        float *numbers = (float *)parameters->filled + item * OCCLUSION_WIDTH;
        numbers[0] = tally.covered ? (float)(row + FIRST_LABEL) : -1;
        numbers[1] = tally.covered ? (float)class_id : -1;
        numbers[2] =
            tally.covered ? (float)(tally.covered - tally.visible) / (float)tally.covered : -1;
    } else {
        fill_flat_box((int32_t *)parameters->filled + item * FLAT_BOX_WIDTH, class_id,
                      parameters->kind == OUTPUT_TIGHT_BOXES ? tally.tight : tally.loose);
    }
}

KERNEL(fill_boxes, box_parameters, fill_box)
