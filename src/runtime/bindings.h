/* What the files behind heddle/binding.h share, and what the rest of the runtime asks of them. */
#ifndef RUNTIME_BINDINGS_H
#define RUNTIME_BINDINGS_H

#include "runtime/runtime.h"

struct heddle_binding {
    heddle_runtime *runtime;
    heddle_binding *older;
    binding *engine;              /* of physics data, or else NULL */
    struct value_binding *values; /* of a value-input, likewise */
    knob_binding *knobs;          /* of what the sensors follow, which a value-input may too */
    const binding_facts *facts;
    arena memory;
    DLTensor arrays[BINDING_MAX_ARRAYS];
    const char *tensor_names[BINDING_MAX_ARRAYS];
    /* Made by the first read that needs them: without outputs, and into the host from a GPU. */
    tensor *own[BINDING_MAX_ARRAYS], *staging[BINDING_MAX_ARRAYS];
    bool is_captured; /* the caller's graph may replay its work until the runtime ends */
};

typedef struct binding_set {
    binder *shared;
    heddle_binding *newest;
    uint64_t created;
} binding_set;

/* A binding's own tensor, or NULL. */
tensor *find_binding_tensor(const heddle_runtime *runtime, const char *name);
/* Call it before the frame is destroyed. */
void destroy_bindings(heddle_runtime *runtime);

/* ---- value_bindings.c ---- */

/* Sets the binding's `values` and `facts`. */
MUST_CHECK heddle_status value_binding_create(heddle_binding *bound, const binding_request *request,
                                              const char *attribute);
MUST_CHECK heddle_status value_binding_read(const heddle_binding *bound, void *array,
                                            device_stream stream);
MUST_CHECK heddle_status value_binding_write(const heddle_binding *bound,
                                             const binding_input *input, bool is_from_host,
                                             device_stream stream);

/* ---- scene_bindings.c ---- */

/* For any attribute: sets the binding's `facts`, and its `knobs` or `values` or both. */
MUST_CHECK heddle_status attribute_binding_create(heddle_binding *bound,
                                                  const binding_request *request,
                                                  const char *attribute);
MUST_CHECK heddle_status scene_binding_write(const heddle_binding *bound,
                                             const binding_input *input, const DLTensor *values,
                                             device_stream stream);
layout layout_of_knobs(const char *attribute, const knob_form *value, int64_t rows);

/* ---- scene_values.c. A `prim` may be of any of the runtime's stages. ---- */

knob_target knob_target_of(const heddle_runtime *runtime, const usd_prim *prim, const char *name);
MUST_CHECK heddle_status probe_sensors(heddle_runtime *runtime, const knob_target *target,
                                       knob_form *form);
/* Returns the status of a binding or a setting, and adds what the sensors can say of a failure. */
heddle_status explain_unfollowed(heddle_runtime *runtime, const usd_prim *prim, const char *name,
                                 heddle_status status);
MUST_CHECK heddle_status warn_of_captures(heddle_runtime *runtime, const usd_prim *prim,
                                          const char *name);
MUST_CHECK heddle_status set_scene_attribute(heddle_runtime *runtime, const usd_prim *prim,
                                             const char *name, const knob_form *form,
                                             const heddle_value *value);
MUST_CHECK heddle_status set_scene_rows(heddle_runtime *runtime, const char *path,
                                        const knob_target *target, const knob_form *form,
                                        const DLTensor *data, device_stream stream);

static inline heddle_status report_bindings(const heddle_runtime *runtime) {
    TRY(knobs_report(runtime->sensors));
    TRY(live_scene_report(runtime->nodes.shared.live));
    return binder_report(runtime->bindings ? runtime->bindings->shared : NULL);
}

#endif
