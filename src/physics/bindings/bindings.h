/* Bindings: the physics of chosen prims, as dense arrays on the device. */
#ifndef PHYSICS_BINDINGS_BINDINGS_H
#define PHYSICS_BINDINGS_BINDINGS_H

#include "frame/frame.h"
#include "physics/bindings/pattern.h"
#include "scene/scene.h"

enum { BINDING_MAX_ARRAYS = 6 };

struct physics;

/* What all bindings of a frame share. */
typedef struct binder binder;
typedef struct binding binding;

/* `world` is NULL if the scene has no body. The frame's tensors must be allocated. */
binder *binder_create(frame *owner, const usd_stage *stage, const struct physics *world);
/* Destroy its bindings first, and the frame afterwards. Accepts NULL. */
void binder_destroy(binder *shared);
/* Fails, once, for a write that a finished kernel refused, and warns of contacts that did not fit.
 * Never waits. Accepts NULL. */
MUST_CHECK heddle_status binder_report(binder *shared);

typedef struct binding_request {
    const char *type;
    const char *pattern; /* or, if NULL, the paths */
    const char *const *paths;
    size_t path_count;
    bool allow_empty;
    const char *const *filters;
    size_t filter_count;
    int64_t capacity;
} binding_request;

typedef struct binding_array {
    const char *name;
    layout form; /* of the whole array */
} binding_array;

typedef struct binding_facts {
    const char *type;
    const char *label; /* for messages */
    int64_t rows;
    string_list paths; /* of one environment's rows */
    binding_array arrays[BINDING_MAX_ARRAYS];
    size_t array_count;
    bool readable, writable;
    string_list filter_paths; /* [path, filter] */
    /* Of the first articulation; the tendons are the most that any has. */
    string_list body_names, joint_names, dof_names;
    uint32_t fixed_tendons, spatial_tendons;
    bool is_fixed_base;
} binding_facts;

/* Allocates and compiles all that reads and writes will need. */
MUST_CHECK heddle_status binding_create(binder *shared, const binding_request *request,
                                        binding **created);
/* Accepts NULL. */
void binding_destroy(binding *bound);
const binding_facts *binding_describe(const binding *bound);

/* Queues the work that fills `arrays`, which are dense and on the device. */
MUST_CHECK heddle_status binding_read(binding *bound, void *const *arrays, device_stream stream);

/* Dense, and on the device. With neither a mask nor indices, every row is written. */
typedef struct binding_input {
    const void *values;
    const uint8_t *mask;
    const void *indices;
    uint64_t index_count;
    bool has_wide_indices; /* int64, and not int32 */
    bool checks_state;     /* parameters are always checked, but state only where time allows */
} binding_input;

/* Queues checks, and then a write that does nothing if they fail; binder_report tells of that. */
MUST_CHECK heddle_status binding_write(binding *bound, const binding_input *input,
                                       device_stream stream);

#endif
