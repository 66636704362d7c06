/* A launch plan: how a user's kernel is called for one environment. */
#ifndef COMPILE_PLAN_H
#define COMPILE_PLAN_H

#include "device/device.h"

enum {
    PLAN_MAX_ARGUMENTS = 96,
    PLAN_MAX_RESOURCES = 64,
    PLAN_MAX_VALUE_BYTES = 32, /* a double4 */
    /* CUDA's limits, which hold on the CPU too so that a node runs on both. */
    PLAN_MAX_BLOCK_THREADS = 1024,
    PLAN_MAX_BLOCK_DEPTH = 64,
    PLAN_MAX_GRID_HEIGHT = 65535, /* y and z; x may reach INT32_MAX */
    PLAN_MAX_IMAGE_EXTENT = 65536
};

typedef enum argument_kind {
    ARGUMENT_VALUE,
    ARGUMENT_ARRAY,
    ARGUMENT_TEXTURE,
    ARGUMENT_SURFACE
} argument_kind;

typedef struct plan_argument {
    argument_kind kind;
    element_type type; /* of the value, or of the resource's elements as the script names them */
    int resource;      /* unless a value: an index into the node's inputs, then its outputs */
    uint64_t value[PLAN_MAX_VALUE_BYTES / 8]; /* lanes packed from byte 0; the rest is zero */
} plan_argument;

typedef struct launch_plan {
    launch_shape shape;
    int argument_count;
    plan_argument arguments[PLAN_MAX_ARGUMENTS];
    int line; /* of the script, where it describes the launch */
} launch_plan;

/* The tensor behind one of a node's ports. */
typedef struct plan_resource {
    const char *name;
    layout form;   /* of one environment */
    void *address; /* of environment 0 */
    bool is_output;
} plan_resource;

#endif
