#include "physics/bodies/keys.kernel.h"

KERNEL_FUNCTION key_source source_of(const key_parameters *parameters, uint64_t slot) {
    return parameters->sources[slot % parameters->rows];
}

/* Where the slot's environment begins in a tensor of links. */
KERNEL_FUNCTION uint64_t first_link(const key_parameters *parameters, uint64_t slot) {
    return slot / parameters->rows * parameters->links;
}

/* The diagonal of the inverse, in the body's axes. */
KERNEL_FUNCTION vector3 inverse_diagonal(basis inertia, quaternion frame) {
    /* At its own scale, the determinant of a tiny or a huge body would leave single precision. */
    float unit = 1 / (inertia.x.x + inertia.y.y + inertia.z.z);
    vector3 x = scale(inertia.x, unit);
    vector3 y = scale(inertia.y, unit);
    vector3 z = scale(inertia.z, unit);
    basis adjugate = {cross(y, z), cross(z, x), cross(x, y)};
    basis axes = basis_of(conjugate(quaternion_normalize(frame)));
    vector3 diagonal = vector(dot(axes.x, basis_apply(&adjugate, axes.x)),
                              dot(axes.y, basis_apply(&adjugate, axes.y)),
                              dot(axes.z, basis_apply(&adjugate, axes.z)));
    return scale(diagonal, unit / dot(x, adjugate.x));
}

KERNEL_FUNCTION void show_inverse_inertia(const key_parameters *parameters, uint64_t slot) {
    if (source_of(parameters, slot).link != NO_INDEX) {
        ((padded_vector *)parameters->shown)[slot].xyz =
            inverse_diagonal(parameters->inertias[slot], parameters->mass_frames[slot].rotation);
    }
}

KERNEL_FUNCTION void show_body_material(const key_parameters *parameters, uint64_t slot) {
    uint32_t collider = source_of(parameters, slot).collider;
    if (collider != NO_INDEX) {
        ((contact_material *)parameters->shown)[slot] =
            parameters->materials[slot / parameters->rows * parameters->colliders + collider];
    }
}

KERNEL_FUNCTION void show_position(const key_parameters *parameters, uint64_t slot) {
    key_source source = source_of(parameters, slot);
    vector3 center =
        source.link == NO_INDEX
            ? splat(0)
            : parameters->mass_frames[first_link(parameters, slot) + source.link].position;
    ((geometry_record *)parameters->shown)[slot].position.xyz = subtract(source.position, center);
}

KERNEL_FUNCTION uint32_t is_enabled(const key_parameters *parameters, uint64_t slot) {
    key_source source = source_of(parameters, slot);
    const uint8_t *is_disabled = parameters->is_disabled + first_link(parameters, slot);
    return source.link == NO_INDEX || !(is_disabled[source.link] || is_disabled[source.root]);
}

KERNEL_FUNCTION void show_enabled_flag(const key_parameters *parameters, uint64_t slot) {
    ((uint32_t *)parameters->shown)[slot] = is_enabled(parameters, slot);
}

KERNEL_FUNCTION void show_record(const key_parameters *parameters, uint64_t slot) {
    ((broad_phase_record *)parameters->shown)[slot].is_enabled = is_enabled(parameters, slot);
}

KERNEL(show_inverse_inertias, key_parameters, show_inverse_inertia)
KERNEL(show_body_materials, key_parameters, show_body_material)
KERNEL(show_geometry, key_parameters, show_position)
KERNEL(show_enabled_flags, key_parameters, show_enabled_flag)
KERNEL(show_broad_phase, key_parameters, show_record)
