/* What fixed and spatial tendons share. */
#ifndef SCENE_PHYSICS_TENDONS_H
#define SCENE_PHYSICS_TENDONS_H

#include "scene/physics/section.h"

#define TENDON_PREFIX "physxTendon:*:"

static inline scene_spring read_tendon_spring(const section *root) {
    return (scene_spring){.stiffness = section_gain(root, "stiffness", 1),
                          .damping = section_gain(root, "damping", 1),
                          .limit_stiffness = section_gain(root, "limitStiffness", 1),
                          .offset = (float)section_number(root, "offset", ANY_NUMBER, 0)};
}

#endif
