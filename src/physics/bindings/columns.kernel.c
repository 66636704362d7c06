/* Types whose every column belongs to one link, dof, collider or tendon. */
#include "physics/bindings/parameters.kernel.h"

KERNEL_FUNCTION float *floats_at(const binding_parameters *parameters, uint64_t item) {
    return (float *)parameters->arrays[0] + item * parameters->width;
}

KERNEL_FUNCTION uint64_t part_offset(const tensor_part *part, cell at, uint32_t entry) {
    return at.env * part->env_stride + (uint64_t)entry * part->row_stride;
}

KERNEL_FUNCTION void copy_floats(float *destination, const float *source, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        destination[index] = source[index];
    }
}

/* Of a matrix scaled to a trace of 1, so that its determinant neither overflows nor vanishes. */
KERNEL_FUNCTION basis unit_trace(basis matrix, float *factor) {
    *factor = 1 / (matrix.x.x + matrix.y.y + matrix.z.z);
    basis scaled = {scale(matrix.x, *factor), scale(matrix.y, *factor), scale(matrix.z, *factor)};
    return scaled;
}

KERNEL_FUNCTION basis invert_symmetric(basis matrix) {
    float factor;
    basis unit = unit_trace(matrix, &factor);
    factor /= dot(unit.x, cross(unit.y, unit.z));
    basis inverse = {scale(cross(unit.y, unit.z), factor), scale(cross(unit.z, unit.x), factor),
                     scale(cross(unit.x, unit.y), factor)};
    return inverse;
}

/* ---- Reading ---- */

KERNEL_FUNCTION void gather_floats(const binding_parameters *parameters, cell at, uint32_t entry,
                                   float *out) {
    physics_state own = state_at(parameters, at);
    const tensor_part *part = &parameters->part;
    switch (parameters->format) {
    case FORMAT_POSE:
        *(pose *)out = body_pose(&own, entry);
        break;
    case FORMAT_VELOCITY:
        ((spatial *)out)->linear = own.linear_velocities[entry].xyz;
        ((spatial *)out)->angular = own.angular_velocities[entry].xyz;
        break;
    case FORMAT_INVERSE_MASS:
        *out = 1 / own.masses[entry];
        break;
    case FORMAT_INVERSE_INERTIA:
        *(basis *)out = invert_symmetric(own.inertias[entry]);
        break;
    case FORMAT_MATERIAL:
        out[0] = own.materials[entry].static_friction;
        out[1] = own.materials[entry].dynamic_friction;
        out[2] = own.materials[entry].restitution;
        break;
    default:
        copy_floats(out, (float *)part->first + part_offset(part, at, entry), parameters->width);
    }
}

KERNEL_FUNCTION uint8_t drive_type(const binding_parameters *parameters, cell at, uint32_t dof) {
    physics_state own = state_at(parameters, at);
    uint32_t authored = parameters->tables.dofs[dof].drive;
    return authored ? authored : own.stiffnesses[dof] > 0 || own.dampings[dof] > 0;
}

KERNEL_FUNCTION void gather_item(const binding_parameters *parameters, uint64_t item) {
    cell at = cell_of(parameters, item, parameters->columns);
    uint32_t entry = entry_at(parameters, at);
    uint8_t *bytes = (uint8_t *)parameters->arrays[0];
    const tensor_part *part = &parameters->part;
    if (parameters->format == FORMAT_FLAG) {
        bytes[item] = ((uint8_t *)part->first)[part_offset(part, at, entry)];
    } else if (parameters->format == FORMAT_DRIVE_TYPE) {
        bytes[item] = drive_type(parameters, at, entry);
    } else if (entry != NO_INDEX) {
        gather_floats(parameters, at, entry, floats_at(parameters, item));
    } else {
        for (uint32_t index = 0; index < parameters->width; index++) {
            floats_at(parameters, item)[index] = 0;
        }
    }
}

KERNEL(gather_columns, binding_parameters, gather_item)

/* ---- Checking ---- */

KERNEL_FUNCTION void mark_item(const binding_parameters *parameters, uint64_t item) {
    const row_choice *choice = &parameters->choice;
    const int64_t most = 0x7fffffff;
    int64_t index = choice->has_wide_indices ? ((const int64_t *)choice->indices)[item]
                                             : ((const int32_t *)choice->indices)[item];
    if (index >= 0 && index < parameters->rows) {
        choice->marks[index] = 1;
        return;
    }
    *choice->is_refused = 1;
    *parameters->flags.bad_index = (uint32_t)(index > most ? most : index < -most ? -most : index);
}

KERNEL(mark_rows, binding_parameters, mark_item)

KERNEL_FUNCTION bool all_within(const float *values, uint32_t count, float low, float high) {
    bool is_within = true;
    for (uint32_t index = 0; index < count; index++) {
        is_within = is_within && values[index] >= low && values[index] <= high;
    }
    return is_within;
}

KERNEL_FUNCTION bool has_no_direction(quaternion rotation) {
    return dot(rotation.imaginary, rotation.imaginary) + rotation.real * rotation.real < 1e-30F;
}

/* Sylvester's criterion, on a matrix that is symmetric but for rounding. */
KERNEL_FUNCTION bool is_inertia(basis matrix) {
    float factor;
    basis unit = unit_trace(matrix, &factor);
    vector3 skew = vector(unit.y.z - unit.z.y, unit.z.x - unit.x.z, unit.x.y - unit.y.x);
    return factor > 0 && sum(absolute(skew)) < 1e-4F && unit.x.x > 0 &&
           cross(unit.x, unit.y).z > 0 && dot(unit.x, cross(unit.y, unit.z)) > 0;
}

KERNEL_FUNCTION bool obeys(uint32_t rule, const float *values, uint32_t count) {
    const float huge = 3.4028234e38F;
    switch (rule) {
    case RULE_POSE:
        return !has_no_direction(((const pose *)values)->rotation);
    case RULE_FINITE:
        return all_within(values, count, -huge, huge);
    case RULE_POSITIVE:
        return all_within(values, count, 1 / huge, huge);
    case RULE_GAIN:
        return all_within(values, count, 0, huge);
    case RULE_BOUND:
        return all_within(values, count, 0, INFINITY);
    case RULE_RANGE:
        return values[0] <= values[1] && values[0] <= huge && values[1] >= -huge;
    case RULE_MASS_FRAME:
        return all_within(values, count, -HUGE_LENGTH, HUGE_LENGTH) &&
               !has_no_direction(((const pose *)values)->rotation);
    case RULE_INERTIA:
        return is_inertia(*(const basis *)values);
    default:
        return all_within(values, count, 0, huge) && values[2] <= 1;
    }
}

KERNEL_FUNCTION void check_item(const binding_parameters *parameters, uint64_t item) {
    cell at = cell_of(parameters, item, parameters->columns);
    const row_choice *choice = &parameters->choice;
    if ((!choice->mask || choice->mask[at.row]) && entry_at(parameters, at) != NO_INDEX &&
        !obeys(parameters->rule, floats_at(parameters, item), parameters->width)) {
        *choice->is_refused = 1;
        *parameters->flags.bad_row = at.row + 1;
    }
}

KERNEL(check_columns, binding_parameters, check_item)

/* ---- Writing ---- */

KERNEL_FUNCTION void set_pose(const physics_state *own, uint32_t link, pose placed) {
    placed.rotation = quaternion_normalize(placed.rotation);
    own->orientations[link].rotation = placed.rotation;
    own->positions[link].xyz = pose_apply(placed, own->mass_frames[link].position);
}

/* The body stays where it is, so its centre moves. */
KERNEL_FUNCTION void set_mass_frame(const physics_state *own, uint32_t link, pose wanted) {
    vector3 shift = subtract(wanted.position, own->mass_frames[link].position);
    quaternion rotation = quaternion_normalize(own->orientations[link].rotation);
    own->positions[link].xyz = add(own->positions[link].xyz, rotate(rotation, shift));
    own->mass_frames[link] = pose_of(wanted.position, quaternion_normalize(wanted.rotation));
}

KERNEL_FUNCTION void scatter_floats(const binding_parameters *parameters, cell at, uint32_t entry,
                                    const float *values) {
    physics_state own = state_at(parameters, at);
    const tensor_part *part = &parameters->part;
    const vector3 *vectors = (const vector3 *)values;
    switch (parameters->format) {
    case FORMAT_POSE:
        set_pose(&own, entry, *(const pose *)values);
        break;
    case FORMAT_VELOCITY:
        if (parameters->tables.links[entry].kind != LINK_FIXED) {
            own.linear_velocities[entry].xyz = vectors[0];
            own.angular_velocities[entry].xyz = vectors[1];
        }
        break;
    case FORMAT_MASS_FRAME:
        set_mass_frame(&own, entry, *(const pose *)values);
        break;
    case FORMAT_FORCE:
        own.wrenches[entry].linear = vectors[0];
        own.wrenches[entry].angular = splat(0);
        break;
    case FORMAT_WRENCH:
        own.wrenches[entry].linear = vectors[0];
        own.wrenches[entry].angular =
            add(vectors[1], cross(subtract(vectors[2], own.positions[entry].xyz), vectors[0]));
        break;
    case FORMAT_MATERIAL:
        own.materials[entry].static_friction = values[0];
        own.materials[entry].dynamic_friction = values[1];
        own.materials[entry].restitution = values[2];
        break;
    default:
        copy_floats((float *)part->first + part_offset(part, at, entry), values, parameters->width);
    }
}

KERNEL_FUNCTION void scatter_item(const binding_parameters *parameters, uint64_t item) {
    cell at = cell_of(parameters, item, parameters->columns);
    uint32_t entry = entry_at(parameters, at);
    if (entry == NO_INDEX || !is_written(parameters, at)) {
        return;
    }
    if (parameters->format == FORMAT_FLAG) {
        ((uint8_t *)parameters->part.first)[part_offset(&parameters->part, at, entry)] =
            ((const uint8_t *)parameters->arrays[0])[item] != 0;
    } else {
        scatter_floats(parameters, at, entry, floats_at(parameters, item));
    }
}

KERNEL(scatter_columns, binding_parameters, scatter_item)
