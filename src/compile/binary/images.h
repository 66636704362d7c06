/* The CUDA arrays behind a precompiled kernel's textures and surfaces. Environments take turns in
 * them, and the tensors keep the contents. */
#ifndef COMPILE_BINARY_IMAGES_H
#define COMPILE_BINARY_IMAGES_H

#include "compile/binary/file.h"
#include "compile/user/kernel.h"

typedef struct held_image {
    device_image image;
    layout form;
    int resource;    /* that the prepared plan passes through it, or -1 */
    bool is_written; /* that is as a surface */
} held_image;

/* Zeroed is empty. */
typedef struct image_set {
    device_module *module;
    device_kernel exchange;
    ARRAY(held_image) held;
    arena memory;
} image_set;

/* Finds an array for each image of the plan. It allocates and waits only if it has none to fit. */
MUST_CHECK heddle_status images_prepare(image_set *set, const user_kernel_desc *desc,
                                        const launch_plan *plan, const plan_resource *resources);
const device_image *images_find(const image_set *set, int resource);
/* The launches that go before one environment's kernel, or after it. */
void images_emit(const image_set *set, const plan_resource *resources, int64_t env, bool is_before,
                 launch_sink sink, void *context);
void images_release(image_set *set, device *target);

static inline char *resource_share(const plan_resource *resource, int64_t env) {
    size_t offset = resource->is_shared ? 0 : (size_t)env * layout_bytes(&resource->form);
    return offset ? (char *)resource->address + offset : resource->address;
}

#endif
