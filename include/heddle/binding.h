/* Bindings: one kind of physics data, or an attribute, of a set of prims, as your own arrays.
 *
 * Rows are environment-major, and then in the order of the matches. Arrays are C-contiguous, have
 * exactly the binding's shape and type, and lie on the host or on the runtime's device. With device
 * arrays a call neither waits nor allocates, so it can be captured in a CUDA graph. */
#ifndef HEDDLE_BINDING_H
#define HEDDLE_BINDING_H

#include <heddle/dlpack.h>
#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct heddle_binding heddle_binding;

typedef struct heddle_binding_desc {
    size_t struct_size;
    const char *type;         /* such as "rigid_body_pose", in either case */
    const char *pattern;      /* such as "/World/box[0-9]"; or leave it NULL, and give `paths` */
    const char *const *paths; /* in the order of the rows; each must match */
    size_t path_count;
    bool allow_empty; /* a pattern may match nothing, and a list may be empty */
    /* For the contact_* types, whose rows are sensors. Each pattern makes a column, and matches one
     * body or collider, or one for each sensor. */
    const char *const *filters;
    size_t filter_count;
    int64_t capacity; /* the most contacts to list, over all environments */
    /* In place of `type`: a node's numeric value-input, such as "inputs:radius", or something that
     * sensors see, such as "focalLength", "xformOp:translate" or "visibility". */
    const char *attribute;
} heddle_binding_desc;

/* Finds the prims, and compiles the kernels that the type needs. */
HEDDLE_API heddle_status heddle_binding_create(heddle_runtime *runtime,
                                               const heddle_binding_desc *desc,
                                               heddle_binding **binding);

/* Destroying the runtime destroys the bindings that are left. Accepts NULL. */
HEDDLE_API void heddle_binding_destroy(heddle_binding *binding);

/* Pointers stay valid as long as the binding. */
typedef struct heddle_binding_info {
    size_t struct_size;
    const char *type; /* in lower case; or the attribute */
    int64_t count;    /* rows */
    bool readable, writable;
    /* The shape, type and device of each array, without data. Only lists of contacts have several.
     */
    const DLTensor *arrays;
    /* The tensor of each that a read without outputs fills; heddle_tensor_name omits them. */
    const char *const *tensor_names;
    size_t array_count;
    const char *const *paths; /* row r is paths[r % path_count] */
    size_t path_count;
    const char *const *filter_paths; /* [path_count, filter_count] */
    size_t filter_count;
    /* Of articulations: the order of the columns, as the first one names them. */
    const char *const *body_names;
    size_t body_count;
    const char *const *joint_names;
    size_t joint_count;
    const char *const *dof_names;
    size_t dof_count;
    size_t fixed_tendon_count, spatial_tendon_count;
    bool is_fixed_base;
} heddle_binding_info;

HEDDLE_API heddle_status heddle_binding_describe(heddle_binding *binding,
                                                 heddle_binding_info *info);

typedef struct heddle_read_desc {
    size_t struct_size;
    /* One for each array; NULL fills the binding's own tensors, which the first such read makes. */
    const DLTensor *outputs;
    size_t output_count;
    heddle_stream stream;
    void (*release)(void *owner); /* optional, as in heddle_source_desc */
    void *owner;
} heddle_read_desc;

/* Device arrays are filled in stream order, and host arrays before it returns. */
HEDDLE_API heddle_status heddle_binding_read(heddle_binding *binding, const heddle_read_desc *desc);

typedef struct heddle_write_desc {
    size_t struct_size;
    const DLTensor *values;  /* has every row, whichever are chosen */
    const DLTensor *indices; /* optional: the rows to write, as int32 or int64 */
    const DLTensor *mask;    /* or else: bool or uint8 [count] */
    heddle_stream stream;
    void (*release)(void *owner); /* optional, as in heddle_source_desc */
    void *owner;
} heddle_write_desc;

/* A write with a bad index or value changes nothing. Where those lie on a GPU, the failure comes
 * from a later read, write, step or sync, which then does nothing else. */
HEDDLE_API heddle_status heddle_binding_write(heddle_binding *binding,
                                              const heddle_write_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
