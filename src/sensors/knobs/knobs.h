/* Attributes of the scene that may change while it runs, and may differ between environments. */
#ifndef SENSORS_KNOBS_KNOBS_H
#define SENSORS_KNOBS_KNOBS_H

#include "frame/frame.h"
#include "scene/scene.h"

struct sensors;

/* What has been set of an attribute since the scene was loaded, or NULL. */
typedef const usd_value *(*set_value_source)(const void *context, const usd_prim *prim,
                                             const char *name);

/* Of a prim of the model's stage. */
typedef struct knob_target {
    const usd_prim *prim;
    const char *attribute;
    set_value_source find_set;
    const void *context;
} knob_target;

typedef struct knob_form {
    uint32_t count;            /* of numbers; 0 if the sensors do not follow the attribute */
    bool is_choice;            /* one int32, and not floats */
    const char *const *tokens; /* the choices by name, and then NULL; or NULL */
} knob_form;

MUST_CHECK heddle_status knobs_probe(struct sensors *shared, const knob_target *target,
                                     knob_form *form);
/* Why the sensors do not follow it, or which of the prim's attributes they do; else NULL. */
const char *knobs_explain(struct sensors *shared, const knob_target *target, arena *memory);
/* Grows whenever a frame that was recorded earlier would miss a change. */
uint64_t knobs_revision(const struct sensors *shared);

/* Queues one value, of the probed form, for all environments. A bad one changes nothing. */
MUST_CHECK heddle_status knobs_set(struct sensors *shared, const knob_target *target,
                                   const double *numbers, device_stream stream);

/* Before and after a transform is set, since it may meet one that is bound. Both accept NULL. */
MUST_CHECK heddle_status knobs_check_transform(const struct sensors *shared,
                                               const knob_target *target);
MUST_CHECK heddle_status knobs_follow_transform(struct sensors *shared, const knob_target *target,
                                                device_stream stream);

/* Accepts NULL. */
uint64_t knobs_count_bound(const struct sensors *shared);

struct heddle_snapshot;

typedef struct knob_snapshot {
    const struct heddle_snapshot *saved;
    bool (*holds)(const struct heddle_snapshot *saved, const tensor *original);
    uint64_t bound_count; /* when it was taken */
} knob_snapshot;

/* After a snapshot has been restored: what was not bound then takes its one value. */
MUST_CHECK heddle_status knobs_follow_restore(struct sensors *shared, const knob_snapshot *restored,
                                              const uint8_t *mask, device_stream stream);

/* ---- Bindings: dense arrays of [env, target, count] ---- */

typedef struct knob_binding knob_binding;

/* The targets share an attribute and a form. It allocates and compiles all that reads and writes
 * need. Close `*created` even if this fails. */
MUST_CHECK heddle_status knobs_bind(struct sensors *shared, const knob_target *targets,
                                    size_t count, knob_binding **created);
/* Accepts NULL. The environments keep their values. */
void knobs_close(knob_binding *bound);

/* Where one target's values are kept, for as long as the frame lives. */
typedef struct knob_store {
    const tensor *rows;
    size_t offset; /* bytes, within an environment */
    knob_form form;
    const bool *has_gpu_values; /* some of the tensor's did not come from the host */
} knob_store;

knob_store knobs_locate(const knob_binding *bound, size_t target);

/* On the device. With neither a mask nor indices, every row is written. */
typedef struct knob_input {
    const void *values;
    const uint8_t *mask;
    const void *indices;
    uint64_t index_count;
    uint32_t value_bytes, index_bytes; /* of one number: a choice may have 1, 4 or 8 */
    /* Then one bad row or index stops the whole write. Otherwise it is passed over, which saves
     * a launch. */
    bool is_from_host;
} knob_input;

MUST_CHECK heddle_status knobs_read(const knob_binding *bound, void *array, device_stream stream);
MUST_CHECK heddle_status knobs_write(const knob_binding *bound, const knob_input *input,
                                     device_stream stream);
/* Fails, once, for what a finished write refused. Never waits. Accepts NULL. */
MUST_CHECK heddle_status knobs_report(struct sensors *shared);

#endif
