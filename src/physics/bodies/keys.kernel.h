/* The words of the rigid.* and collider.* keys that follow parameters. An item is a slot. */
#ifndef PHYSICS_BODIES_KEYS_KERNEL_H
#define PHYSICS_BODIES_KEYS_KERNEL_H

#include "physics/state.kernel.h"

typedef struct broad_phase_record {
    uint32_t owner_body, shape_type, environment, layer, mask, is_enabled;
    uint32_t reserved[2];
} broad_phase_record;

typedef struct geometry_record {
    padded_vector sizes;
    padded_vector position; /* from the centre of mass, in the body's axes */
    aligned_rotation orientation;
} geometry_record;

/* What a row is made from. Any index may be NO_INDEX. */
typedef struct key_source {
    uint32_t link, root, collider;
    vector3 position; /* in the frame of the body's prim */
} key_source;

typedef struct key_parameters {
    uint64_t item_count;
    void *shown;               /* [env, rows] */
    const key_source *sources; /* [rows] */
    const pose *mass_frames;   /* [env, links], like the next two */
    const basis *inertias;
    const uint8_t *is_disabled;
    const contact_material *materials; /* [env, colliders] */
    uint64_t rows, links, colliders;
} key_parameters;

KERNEL_DECLARE(show_inverse_inertias);
KERNEL_DECLARE(show_body_materials);
KERNEL_DECLARE(show_geometry);
KERNEL_DECLARE(show_enabled_flags);
KERNEL_DECLARE(show_broad_phase);

#endif
