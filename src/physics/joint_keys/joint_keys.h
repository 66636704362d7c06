/* The joint.* and constraint.* keys: mirrors of the joints and tendons, in CRESSim-Neo's layouts.
 */
#ifndef PHYSICS_JOINT_KEYS_JOINT_KEYS_H
#define PHYSICS_JOINT_KEYS_JOINT_KEYS_H

#include "physics/joint_keys/parameters.kernel.h"
#include "physics/world.h"

/* Declares those that the scene has. */
void add_joint_keys(physics *world, arena *scratch);

/* ---- What the files of this folder share ---- */

void add_cable_keys(physics *world);

typedef struct joint_key_code {
    const char *file;
    const char *pack_name, *apply_name; /* the second is NULL for a read-only key */
    cpu_kernel pack, apply;
    size_t kept_words; /* of a slot's settings */
} joint_key_code;

extern const joint_key_code joint_code, length_code;

typedef struct joint_key_desc {
    const char *name, *structure;
    const joint_key_code *code;
    const char *const *labels;
    const void *rows;
    /* Optional. Completes the rows, once the key is bound. */
    void (*finish_rows)(const physics *world, void *rows, size_t count);
    size_t row_count, row_bytes;
    uint32_t kind, point_count;
    uint32_t words; /* of an element */
    bool shows_links, takes_arcs;
} joint_key_desc;

/* The arrays must live as long as the frame. */
void add_joint_key(physics *world, const joint_key_desc *desc);

#endif
