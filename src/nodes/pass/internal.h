/* What the files of a user's pass share. */
#ifndef NODES_PASS_INTERNAL_H
#define NODES_PASS_INTERNAL_H

#include "nodes/pass/pass.h"

enum { PASS_MAX_WORDS = LAUNCH_PARAMETER_CAPACITY / sizeof(uint64_t) };

/* Where a parameter's value comes from. The rest are built in, and known by their names. */
typedef enum parameter_role {
    ROLE_POINTER,
    ROLE_CONSTANT,
    ROLE_COUNT,
    ROLE_ENVS,
    ROLE_FIRST_ENV,
    ROLE_SEED,
    ROLE_FRAME,
    ROLE_SUBSTEP,
    ROLE_DT,
    ROLE_SUBSTEP_DT,
    ROLE_LIMIT
} parameter_role;

/* A launch script may move a tensor later in the step that a pass was planned for, so the pass
 * holds the memory that it launches with. */
typedef struct held_tensor {
    tensor *source;
    device_buffer *buffer;
} held_tensor;

typedef struct pass_parameter {
    const char *name;
    const char *declared; /* as written: "const float *weights" */
    kernel_parameter type;
    parameter_role role;
    uint64_t *words; /* its place in the launch's */
    held_tensor bound;
} pass_parameter;

struct user_pass {
    pass_set *set;
    user_pass *older;
    arena memory;
    const char *name;
    user_source source;
    kernel_probe probe;

    ARRAY(pass_parameter) parameters;
    const pass_parameter *built_in[ROLE_LIMIT]; /* NULL for those that the kernel does not take */
    uint64_t words[PASS_MAX_WORDS];
    held_tensor covered; /* by the grid; or none */
    device_launch launch;

    device_module *module;
    bounds_checker *checker; /* NULL unless the runtime checks bounds */
    volatile uint32_t *misuse;
    pass_desc desc;
    frame_pass *scheduled; /* NULL if it runs only by hand */
};

/* ---- buffer.c ---- */

/* ---- parameters.c ---- */

/* Names the probed kernel's parameters, and gives each its role and its words. */
MUST_CHECK heddle_status parameters_list(user_pass *self);
/* Fails unless the parameter exists and has this role, which is a pointer's or a constant's. */
MUST_CHECK heddle_status parameters_find(user_pass *self, const char *name, parameter_role role,
                                         pass_parameter **found);
/* Fails unless each parameter of this role is marked in `is_given`, which is [parameter]. */
MUST_CHECK heddle_status parameters_check_given(user_pass *self, parameter_role role,
                                                const bool *is_given);
/* Sets a built-in parameter, if the kernel takes it. */
MUST_CHECK heddle_status parameters_fill(user_pass *self, parameter_role role, long double number);

/* ---- bindings.c ---- */

/* Binds every pointer, and lists what the pass reads and writes. */
MUST_CHECK heddle_status bindings_set(user_pass *self, const heddle_pass_desc *desc);
/* Checks and follows any tensor that has moved. Quick enough for every frame. */
MUST_CHECK heddle_status bindings_follow(user_pass *self);
/* Emits the launch, through the checker if there is one. */
void bindings_emit(user_pass *self, frame *owner);
/* Holds the memory that its tensor has now, in place of any other. */
void hold_buffer(held_tensor *held);

/* ---- constants.c ---- */

/* Fails unless it is one lane of an integer, a float or a bool. */
MUST_CHECK heddle_status check_number_type(element_type type);
/* Converts a number to one lane of the parameter's type. A long double holds every double, int64
 * and uint64 exactly. */
MUST_CHECK heddle_status constants_store(const pass_parameter *parameter, long double number,
                                         void *lane);
/* A failure changes nothing. */
MUST_CHECK heddle_status constants_set(user_pass *self, const heddle_constants_desc *given,
                                       bool needs_all);

/* ---- grid.c ---- */

MUST_CHECK heddle_status grid_set(user_pass *self, const heddle_pass_desc *desc);
/* Covers the tensor anew if it has moved. Quick enough for every frame. */
MUST_CHECK heddle_status grid_follow(user_pass *self);

/* ---- counter.c ---- */

/* Makes sure that the counter exists. It advances only while it has readers. */
MUST_CHECK heddle_status counter_start(frame_counter *counter, frame *owner);

#endif
