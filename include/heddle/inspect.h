/* What a runtime would hold and do, found without making one. */
#ifndef HEDDLE_INSPECT_H
#define HEDDLE_INSPECT_H

#include <heddle/dlpack.h>
#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct heddle_outline_tensor {
    const char *name;
    DLDataType dtype;
    const int64_t *shape;
    size_t rank;
    uint64_t bytes;   /* 0 for a key made on demand that the scene does not bind */
    bool is_internal; /* the engine's own: a runtime does not list it, and its name may repeat */
    bool writable;
    const char *composite; /* of which it is a field, and with which its name starts; or NULL */
} heddle_outline_tensor;

typedef struct heddle_outline_pass {
    const char *name;
    const char *stage;   /* such as "physics", "sensors" or "nodes" */
    const size_t *reads; /* indices of tensors, like `writes` */
    size_t read_count;
    const size_t *writes;
    size_t write_count;
    const char *note; /* how a node is launched, and why no faster; or NULL */
} heddle_outline_pass;

/* The lists hold pointers, so that their structs can grow. */
typedef struct heddle_outline {
    size_t struct_size;
    const heddle_outline_tensor *const *tensors;
    size_t tensor_count;
    const heddle_outline_pass *const *passes; /* in running order */
    size_t pass_count;
    uint64_t memory_bytes; /* on the device: the tensors, and the data that environments share */
} heddle_outline;

/* The outline is valid only during the call. */
typedef void (*heddle_outline_callback)(void *user, const heddle_outline *outline);

/* Loads the scene, runs its launch scripts once and compiles its kernels, so it finds most of what
 * heddle_runtime_create would refuse. It allocates no tensor, and neither loads nor runs a kernel.
 * `report` is called once, if all is well. */
HEDDLE_API heddle_status heddle_inspect(const heddle_runtime_desc *desc,
                                        heddle_outline_callback report, void *user);

#ifdef __cplusplus
}
#endif
#endif
