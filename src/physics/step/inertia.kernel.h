/* Arithmetic on inertias. */
#ifndef PHYSICS_STEP_INERTIA_KERNEL_H
#define PHYSICS_STEP_INERTIA_KERNEL_H

#include "physics/step/work.kernel.h"

KERNEL_FUNCTION vector3 yzx(vector3 a) {
    return vector(a.y, a.z, a.x);
}

KERNEL_FUNCTION vector3 zxy(vector3 a) {
    return vector(a.z, a.x, a.y);
}

KERNEL_FUNCTION symmetric symmetric_of(vector3 diagonal, vector3 off) {
    symmetric made = {diagonal, off};
    return made;
}

KERNEL_FUNCTION basis symmetric_columns(symmetric m) {
    basis columns = {{m.diagonal.x, m.off.z, m.off.y},
                     {m.off.z, m.diagonal.y, m.off.x},
                     {m.off.y, m.off.x, m.diagonal.z}};
    return columns;
}

KERNEL_FUNCTION vector3 symmetric_apply(symmetric m, vector3 a) {
    basis columns = symmetric_columns(m);
    return basis_apply(&columns, a);
}

KERNEL_FUNCTION symmetric symmetric_add(symmetric a, symmetric b) {
    return symmetric_of(add(a.diagonal, b.diagonal), add(a.off, b.off));
}

/* m + a b', where the sum of all such terms is known to be symmetric. */
KERNEL_FUNCTION symmetric add_outer(symmetric m, vector3 a, vector3 b) {
    return symmetric_of(multiply_add(a, b, m.diagonal), multiply_add(yzx(a), zxy(b), m.off));
}

/* An inertia that is given in a frame with this rotation. */
KERNEL_FUNCTION symmetric rotate_inertia(const basis *local, quaternion rotation) {
    basis axes = basis_of(rotation);
    symmetric turned = symmetric_of(splat(0), splat(0));
    turned = add_outer(turned, basis_apply(&axes, local->x), axes.x);
    turned = add_outer(turned, basis_apply(&axes, local->y), axes.y);
    return add_outer(turned, basis_apply(&axes, local->z), axes.z);
}

KERNEL_FUNCTION spatial inertia_apply(const articulated_inertia *inertia, spatial motion) {
    return spatial_of(add(symmetric_apply(inertia->linear, motion.linear),
                          basis_apply(&inertia->mixed, motion.angular)),
                      add(symmetric_apply(inertia->angular, motion.angular),
                          basis_apply_back(&inertia->mixed, motion.linear)));
}

KERNEL_FUNCTION void inertia_add(articulated_inertia *total, const articulated_inertia *added) {
    total->linear = symmetric_add(total->linear, added->linear);
    total->angular = symmetric_add(total->angular, added->angular);
    total->mixed.x = add(total->mixed.x, added->mixed.x);
    total->mixed.y = add(total->mixed.y, added->mixed.y);
    total->mixed.z = add(total->mixed.z, added->mixed.z);
}

/* Adds a b', which must be symmetric. */
KERNEL_FUNCTION void inertia_add_outer(articulated_inertia *inertia, spatial a, spatial b) {
    inertia->linear = add_outer(inertia->linear, a.linear, b.linear);
    inertia->angular = add_outer(inertia->angular, a.angular, b.angular);
    inertia->mixed.x = add_scaled(inertia->mixed.x, a.linear, b.angular.x);
    inertia->mixed.y = add_scaled(inertia->mixed.y, a.linear, b.angular.y);
    inertia->mixed.z = add_scaled(inertia->mixed.z, a.linear, b.angular.z);
}

/* Refers the inertia to the point from which `arm` leads to the present one. */
KERNEL_FUNCTION void inertia_from(articulated_inertia *inertia, vector3 arm) {
    basis old = inertia->mixed;
    basis mass = symmetric_columns(inertia->linear);
    basis *mixed = &inertia->mixed;
    mixed->x = add_scaled(add_scaled(old.x, mass.z, arm.y), mass.y, -arm.z);
    mixed->y = add_scaled(add_scaled(old.y, mass.x, arm.z), mass.z, -arm.x);
    mixed->z = add_scaled(add_scaled(old.z, mass.y, arm.x), mass.x, -arm.y);
    basis after = {cross(arm, mixed->x), cross(arm, mixed->y), cross(arm, mixed->z)};
    basis before = {cross(arm, old.x), cross(arm, old.y), cross(arm, old.z)};
    symmetric gained = {{after.x.x + before.x.x, after.y.y + before.y.y, after.z.z + before.z.z},
                        {after.z.y + before.y.z, after.x.z + before.z.x, after.y.x + before.x.y}};
    inertia->angular = symmetric_add(inertia->angular, gained);
}

#endif
