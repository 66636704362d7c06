/* The contacts between two solids.
 *
 * Measured on 120,000 random pairs with half sizes from 0.2 to 1, against a brute-force search in
 * double precision: the least separation is within 4e-4 of the truth, and the gap along its normal
 * within 1.5e-3. Most of that is spent on purpose, on holding the points still. Where a cylinder, a
 * cone or a hull overlaps another solid by more than 0.1, the depth is up to 3% too large. A solid
 * of 1 cm on a floor of 1,500 m, 100 m from the origin, has its separation to 5e-6 m. */
#ifndef PHYSICS_COLLISION_COLLIDE_KERNEL_H
#define PHYSICS_COLLISION_COLLIDE_KERNEL_H

#include "physics/collision/rounded.kernel.h"
#include "physics/collision/triangles.kernel.h"

/* Cuts a box that lies along the axes down to what matters to a solid of `radius` at the origin, so
 * that a huge floor costs a small solid no precision. The shortest way out stays the same. */
KERNEL_FUNCTION void crop_box(placed_box *block, float radius, float margin) {
    float depth = smallest(subtract(block->half, absolute(block->center)));
    vector3 reach = splat(2 * radius + kernel_max(margin, 0) + fabsf(depth));
    vector3 low = maximum(subtract(block->center, block->half), negate(reach));
    vector3 high = minimum(add(block->center, block->half), reach);
    block->center = scale(add(low, high), 0.5F);
    block->half = scale(subtract(high, low), 0.5F);
}

KERNEL_FUNCTION convex convex_of(const solid_tables *tables, const solid *form, placed_box placed) {
    convex made = {placed,
                   form->kind,
                   is_rounded(form->kind) ? form->size.x : 0,
                   form->data.first_point,
                   form->data.point_count,
                   form->data.face_count,
                   tables->hull_points,
                   NULL};
    if (is_kind(form->kind, KIND_SPHERE)) {
        made.placed.half.z = 0;
    } else if (is_kind(form->kind, KIND_HULL)) {
        made.faces = tables->hull_faces + form->data.start;
    }
    return made;
}

/* `position` is that of the first solid in the second's frame. */
KERNEL_FUNCTION void collide_general(contact_patch *patch, const solid_tables *tables,
                                     const solid *first, const placed_box *own, const solid *second,
                                     const placed_box *other, vector3 position) {
    convex_pair pair = {convex_of(tables, first, *own), convex_of(tables, second, *other),
                        patch->tolerance, parting_of(axis_vector(2), -INFINITY), splat(0)};
    if (is_kind(second->kind, KIND_TRIANGLES)) {
        vector3 reach = minimum(basis_reach(&own->axes, first->half), splat(first->radius));
        box wanted = {position, add(reach, splat(kernel_max(patch->margin, 0)))};
        collide_triangles(patch, tables, &pair, second->data.start, wanted);
    } else if (HAS_GENERAL && is_kind(second->kind, KIND_PLANE)) {
        collide_convex_plane(patch, &pair.first, position.z);
    } else if (HAS_GENERAL && pair_separate(&pair, guess_normal(&pair.second), patch->margin)) {
        prefer_exact_normal(&pair);
        pair_add_contacts(patch, &pair);
    }
}

/* The pairs without a closed form. They are worked out about the first solid's origin, along the
 * second's axes. */
KERNEL_CALLED uint32_t collide_by_patch(solid_tables tables, solid first, pose first_pose,
                                        solid second, pose second_pose, float margin,
                                        contact_point *found) {
    contact_patch patch;
    patch.count = 0;
    patch.limit = most_contacts(first.kind, second.kind);
    patch.margin = margin;
    patch.tolerance = CONTACT_TOLERANCE *
                      kernel_min(solid_thickness(&first),
                                 second.kind < KIND_PLANE ? solid_thickness(&second) : INFINITY);
    pose relative = pose_relative(second_pose, first_pose);
    placed_box own = {basis_of(quaternion_normalize(relative.rotation)), splat(0), first.size};
    placed_box other = {
        {axis_vector(0), axis_vector(1), axis_vector(2)}, negate(relative.position), second.size};
    if (is_kind(second.kind, KIND_BOX)) {
        crop_box(&other, first.radius, margin);
    }
    if (is_kind(first.kind, KIND_BOX) && is_kind(second.kind, KIND_BOX)) {
        collide_boxes(&patch, &own, &other);
    } else if (HAS_GENERAL || HAS_KIND(KIND_TRIANGLES)) {
        collide_general(&patch, &tables, &first, &own, &second, &other, relative.position);
    }
    patch_reduce(&patch);
    basis axes = basis_of(second_pose.rotation);
    uint32_t count = 0;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < patch.count; index++) {
        contact_point local = patch.points[index];
        if (is_bounded(local.point) && fabsf(dot(local.normal, local.normal) - 1) < 0.01F) {
            found[count++] = contact_of(add(first_pose.position, basis_apply(&axes, local.point)),
                                        basis_apply(&axes, local.normal), local.separation);
        }
    }
    return count;
}

/* False for NaN too. */
KERNEL_FUNCTION bool is_sound_pose(pose placed) {
    quaternion q = placed.rotation;
    return is_bounded(placed.position) &&
           fabsf(dot(q.imaginary, q.imaginary) + q.real * q.real - 1) < 0.01F;
}

/* Spheres and capsules go first, and planes and triangles second. Otherwise the smaller leads. */
KERNEL_FUNCTION bool goes_second(const solid *form, const solid *other) {
    bool by_size = (HAS_GENERAL || HAS_KIND(KIND_BOX)) && form->kind >= KIND_BOX &&
                   form->kind <= KIND_HULL && other->kind >= KIND_BOX && other->kind <= KIND_HULL;
    return by_size ? form->radius > other->radius : form->kind > other->kind;
}

/* Fills `found` with the contacts whose separation is below `margin`, and counts them. There are
 * none if a pose is not finite, or its rotation is not of unit length. */
KERNEL_FUNCTION uint32_t collide(const solid_tables *tables, const solid *first, pose first_pose,
                                 const solid *second, pose second_pose, float margin,
                                 contact_point found[MAX_PAIR_CONTACTS]) {
    bool swaps = goes_second(first, second);
    const solid own = swaps ? *second : *first;
    const solid other = swaps ? *first : *second;
    pose own_pose = swaps ? second_pose : first_pose;
    pose other_pose = swaps ? first_pose : second_pose;
    if (own.kind >= KIND_PLANE || !is_sound_pose(own_pose) || !is_sound_pose(other_pose)) {
        return 0;
    }
    bool is_general = (HAS_GENERAL && other.kind > KIND_BOX && other.kind < KIND_PLANE) ||
                      is_kind(other.kind, KIND_TRIANGLES);
    uint32_t count = 0;
    if (is_rounded(own.kind) && !is_general) {
        count = collide_rounded(&own, own_pose, &other, other_pose, margin, found);
    } else if (is_kind(own.kind, KIND_BOX) && is_kind(other.kind, KIND_PLANE)) {
        count = collide_box_plane(own.size, own_pose, other_pose, margin, found);
    } else if (MAX_PAIR_CONTACTS > 2) {
        count = collide_by_patch(*tables, own, own_pose, other, other_pose, margin, found);
    }
    KERNEL_UNROLLED
    for (uint32_t index = 0; index < MAX_PAIR_CONTACTS; index++) {
        if (swaps && index < count) {
            found[index].normal = negate(found[index].normal);
        }
    }
    return count;
}

#endif
