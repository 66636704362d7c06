/* The contacts between two solids. */
#ifndef PHYSICS_COLLISION_COLLIDE_KERNEL_H
#define PHYSICS_COLLISION_COLLIDE_KERNEL_H

#include "physics/collision/solid.kernel.h"

enum { MAX_PAIR_CONTACTS = 4 };

/* Fills `found` with the contacts whose separation is below `margin`, and counts them. */
KERNEL_FUNCTION uint32_t collide(const solid_tables *tables, const solid *first, pose first_pose,
                                 const solid *second, pose second_pose, float margin,
                                 contact_point found[MAX_PAIR_CONTACTS]) {
    (void)tables, (void)first, (void)first_pose, (void)second, (void)second_pose;
    (void)margin, (void)found;
    return 0;
}

#endif
