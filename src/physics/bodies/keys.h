/* The rigid.* and collider.* keys that are not the engine's own tensors: see docs/resources.md. */
#ifndef PHYSICS_BODIES_KEYS_H
#define PHYSICS_BODIES_KEYS_H

#include "physics/bodies/keys.kernel.h"
#include "physics/world.h"

/* Both come after add_state. */
void add_rigid_keys(physics *world);
void add_collider_keys(physics *world);

/* A read-only key. */
typedef struct key_recipe {
    const char *name;
    const char *structure; /* or NULL */
    uint8_t code;          /* kDLFloat or kDLUInt */
    uint32_t words;
    /* Optional: the constant words of all rows, zeroed beforehand, as mirror_fill takes them. */
    void (*describe)(const physics *world, void *first, void *steps);
    /* Optional: the kernel for the words that change, and its table for all rows. */
    const char *kernel_name;
    cpu_kernel kernel;
    void (*find_sources)(const physics *world, key_source *sources);
} key_recipe;

/* The recipe is borrowed, and so are the labels. */
void add_key(physics *world, const key_recipe *recipe, size_t rows, const char *const *labels);

#endif
