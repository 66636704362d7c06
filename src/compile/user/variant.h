/* Users' code, compiled for one specialisation and loaded. */
#ifndef COMPILE_USER_VARIANT_H
#define COMPILE_USER_VARIANT_H

#include "compile/user/entry.h"

typedef struct variant {
    uint64_t source_hash;
    device_module *module;
    device_kernel plain, coarse;
    int envs_per_thread;
    bool is_serial;
    uint32_t reserved_shared_bytes;
    struct bounds_checker *checker; /* NULL unless it was compiled to check bounds */
} variant;

/* They are never unloaded early, since recorded graphs point into them. */
typedef ARRAY(variant) variant_list;

/* Its index, or the list's count. */
size_t variant_find(const variant_list *list, uint64_t source_hash);
void variants_unload(variant_list *list, device *target);

/* Loads `code` into a variant whose `envs_per_thread` is set. */
MUST_CHECK heddle_status variant_load(variant *loaded, device *target, blob code,
                                      const volatile uint32_t *misuse, device_stream stream);

typedef void (*launch_sink)(void *context, const device_launch *launch);

/* Gives the launches that run `entry` in every environment. */
void variant_emit(const variant *chosen, const entry_request *entry, int64_t envs, launch_sink sink,
                  void *context);

#endif
