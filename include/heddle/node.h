/* One node alone, run on arrays with no scene: for unit tests. It runs as it would in a runtime.
 * One thread at a time may use a node. */
#ifndef HEDDLE_NODE_H
#define HEDDLE_NODE_H

#include <heddle/dlpack.h>
#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct heddle_node heddle_node;

/* Members without a comment are as in heddle_runtime_desc. */
typedef struct heddle_node_desc {
    size_t struct_size;
    const char *path; /* a USD file that holds the Shader, or an id such as "heddle:Blur" */
    const char *prim; /* its path or name; by default the default prim, or the only Shader */
    const char *device;
    int64_t envs; /* if it is not zero, every array has a first axis of this length */
    uint64_t seed;
    bool strict;
    bool check_bounds;
    const char *const *schemas;
    size_t schema_count;
    heddle_log_callback log;
    heddle_resolver resolver;
    void *user;
} heddle_node_desc;

/* Reads the Shader. The first run loads its script and compiles its kernel. */
HEDDLE_API heddle_status heddle_node_create(const heddle_node_desc *desc, heddle_node **node);
/* Accepts NULL. */
HEDDLE_API void heddle_node_destroy(heddle_node *node);

/* Names have no prefix. Everything stays valid until the node is destroyed. */
typedef struct heddle_node_info {
    size_t struct_size;
    const char *device;        /* "cpu" or "cuda:N" */
    const char *const *inputs; /* the opaque ones */
    size_t input_count;
    const char *const *values;      /* the value-inputs */
    const char *const *value_types; /* USD's, such as "float3" */
    size_t value_count;
    const char *const *outputs;
    size_t output_count;
} heddle_node_info;

HEDDLE_API heddle_status heddle_node_describe(heddle_node *node, heddle_node_info *info);

/* An opaque input takes `data`, or nothing to stay unconnected. A value-input takes `value`, or
 * `data` as for heddle_set_per_env.
 *
 * A composite comes in parts, each named after its input and a dot. "Cloud.Coordinates" is a
 * channel, whose `data` is a buffer. "Cloud.params:maxPoints" is a param, whose `data` is dense and
 * on the host. "Cloud.status", "Cloud.name" and "Cloud.doc" are optional, and take text in `value`.
 */
typedef struct heddle_node_input {
    size_t struct_size;
    const char *name;
    /* On the host or the node's device, with any strides. [height, width] and [height, width, 1 to
     * 4] are images, and any other shape is a buffer of scalars. */
    const DLTensor *data;
    /* 1 to 4 makes it a buffer whatever its shape. Above 1, the last axis holds the lanes. */
    int buffer_lanes;
    const heddle_value *value; /* as for heddle_set */
    /* 1 to 3 makes it an image of that many axes. One axis more holds the lanes. */
    int image_rank;
} heddle_node_input;

/* Runs one frame and waits for it. Every opaque input must be named. A value-input that is not has
 * its authored value. State lasts, unless other inputs than before are unconnected or valueless. */
HEDDLE_API heddle_status heddle_node_run(heddle_node *node, const heddle_node_input *inputs,
                                         size_t count);

/* A dense copy on the host of what the latest run gave, valid until the next run. An image is
 * its axes and then its lanes; a buffer has a last axis for lanes if it has several. */
HEDDLE_API heddle_status heddle_node_output(heddle_node *node, const char *name, DLTensor *output);

/* Clears the node's state, as heddle_reset does. */
HEDDLE_API heddle_status heddle_node_reset(heddle_node *node);

/* The distinct warnings so far, oldest first; NULL past the last. */
HEDDLE_API const char *heddle_node_diagnostic(heddle_node *node, size_t index);

#ifdef __cplusplus
}
#endif
#endif
