/* Several users' kernels as one launch, in which each thread runs them all for one pixel. */
#ifndef COMPILE_FUSION_FUSION_H
#define COMPILE_FUSION_FUSION_H

#include "compile/user/kernel.h"

enum { FUSION_MAX_CALLS = 12 };

typedef struct fused_call {
    user_kernel_facts facts;
    launch_shape shape;
    int first_argument, argument_count;
} fused_call;

typedef enum image_route {
    ROUTE_MEMORY,   /* no later call reads it */
    ROUTE_BOTH,     /* later calls get it in registers, and it is stored too */
    ROUTE_REGISTERS /* it needs no memory */
} image_route;

/* One plan that has the arguments of each call in turn, and each resource once. */
typedef struct fused_plan {
    int call_count, resource_count;
    int64_t width, height; /* of the images that pass between the calls; 0 while there is none */
    fused_call calls[FUSION_MAX_CALLS];
    launch_plan plan;
    plan_resource resources[PLAN_MAX_ARGUMENTS];
    image_route routes[PLAN_MAX_ARGUMENTS]; /* [resources]; the owner may choose ROUTE_REGISTERS */
    int writers[PLAN_MAX_ARGUMENTS];        /* [resources] of an output, its call */
} fused_plan;

/* Why a prepared or checked kernel cannot be fused with any other, or NULL. */
const char *fusion_obstacle(const user_kernel_facts *facts, const launch_plan *plan);

void fused_plan_clear(fused_plan *fused);
/* Why the launch cannot follow those in `fused`, or NULL. */
const char *fused_plan_obstacle(const fused_plan *fused, const launch_plan *plan,
                                const plan_resource *resources);
/* For a launch that has neither kind of obstacle. */
void fused_plan_add(fused_plan *fused, const user_kernel_facts *facts, const launch_plan *plan,
                    const plan_resource *resources);

typedef struct fusion_proof {
    /* The calls before this are to be split from the rest, and both parts tried again. It is
     * their count if the fusion is safe. */
    int cut;
    const char *reason;  /* about the call at `cut` */
    size_t instructions; /* in its PTX; 0 on the host */
} fusion_proof;

/* Needs the compiler for `architecture`, but no GPU. */
MUST_CHECK heddle_status fusion_prove(arena *memory, builder *compilers, const fused_plan *fused,
                                      int architecture, fusion_proof *proof);

/* What is known of the fused plans of one runtime, and their code. */
typedef struct fuser fuser;

typedef struct fuser_desc {
    device *device;
    int64_t envs;
    device_stream stream;
    diagnostics *report;
    builder *compilers;
    bool only_cached; /* refuses a fusion that it would have to compile */
} fuser_desc;

fuser *fuser_create(const fuser_desc *desc);
void fuser_destroy(fuser *self);
/* Sets `only_cached`. */
void fuser_stop_compiling(fuser *self);
/* Unloads all its code. */
void fuser_forget(fuser *self);

/* Compiles, unless the answer is known, and loads nothing. `code` names the fused code. */
MUST_CHECK heddle_status fuser_prove(fuser *self, const fused_plan *fused, fusion_proof *proof,
                                     size_t *code);
/* `name` stands for the calls in warnings. */
MUST_CHECK heddle_status fuser_load(fuser *self, const fused_plan *fused, size_t code,
                                    const char *name);
/* Loaded code, for a plan that differs from the proved one in values and addresses at most. */
void fuser_emit(const fuser *self, const fused_plan *fused, size_t code, int64_t first_env,
                launch_sink sink, void *context);
/* Warns if finished launches misused a texture or surface. Never waits for the device. */
MUST_CHECK heddle_status fuser_report_misuse(fuser *self);

#endif
