/* What the files of this folder share. */
#ifndef PHYSICS_EPISODE_STATE_H
#define PHYSICS_EPISODE_STATE_H

#include "physics/episode/copy.kernel.h"
#include "physics/episode/episode.h"
#include "physics/physics.h"

/* A physics tensor, and what a reset gives it. */
typedef struct episode_field {
    tensor *live;         /* NULL if the scene has no use for it */
    const void *authored; /* one environment's, on the device; NULL for zeros */
    tensor *stored;       /* every environment's own; NULL until the user sets a reset state */
} episode_field;

struct episodes {
    frame *owner;
    physics *world;
    episode_field fields[PHYSICS_FIELD_COUNT];
    tensor_list placing; /* the links' places follow from these */
    tensor *requests;
    bool may_have_requests; /* made since the last physics step, perhaps by a pass that is gone */
    device_kernel copy;
};

/* Gathers copies into as few launches as hold them, in the step being planned. */
typedef struct copier {
    episodes *shared;
    copy_parameters parameters;
} copier;

/* Compiles the kernel in the background. Without this it is compiled when it is first needed. */
MUST_CHECK heddle_status copier_prepare(episodes *shared);
/* `form` gives the size of one environment's share. */
MUST_CHECK heddle_status copier_add(copier *batch, void *destination, const tensor *form,
                                    share_source source);
MUST_CHECK heddle_status copier_finish(copier *batch);

/* [envs] shares like those of `form`, at this address. */
static inline share_source shares_at(const void *address, const tensor *form) {
    return (share_source){address, layout_bytes(&form->desc.form)};
}

static inline share_source cleared_share(const tensor *cleared) {
    return (share_source){.address = cleared->desc.cleared_value};
}

#endif
