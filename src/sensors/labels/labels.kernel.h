/* The ids of what a ray hits. An object is a prim with semantic labels, and all beneath it. */
#ifndef SENSORS_LABELS_LABELS_KERNEL_H
#define SENSORS_LABELS_LABELS_KERNEL_H

#include "sensors/world/world.kernel.h"

/* Class ids and object ids both start so. */
enum { LABEL_BACKGROUND, LABEL_NONE, FIRST_LABEL };

/* The 128-bit FNV-1a hash of a path, least significant word first. */
typedef struct KERNEL_ALIGNED stable_id {
    uint32_t words[4];
} stable_id;

typedef struct labels {
    const uint32_t *classes;       /* by solid_kind.look */
    const uint32_t *objects;       /* [instance] the id of the innermost that holds it */
    const stable_id *instance_ids; /* [instance] */
    const stable_id *object_ids;   /* by object id */
} labels;

/* LABEL_NONE, or from FIRST_LABEL up. An alternative's own labels win over the instance's. */
KERNEL_FUNCTION uint32_t label_class(const labels *names, solid_kind solid) {
    uint32_t shown = names->classes[solid.look];
    return shown == LABEL_NONE ? names->classes[solid.instance] : shown;
}

/* LABEL_NONE, or from FIRST_LABEL up. */
KERNEL_FUNCTION uint32_t label_object(const labels *names, solid_kind solid) {
    return names->objects[solid.instance];
}

KERNEL_FUNCTION stable_id label_stable_id(const labels *names, solid_kind solid) {
    return kernel_load(&names->instance_ids[solid.instance]);
}

#endif
