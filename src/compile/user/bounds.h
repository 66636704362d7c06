/* Running a user's kernel on the CPU with each of its accesses checked.
 *
 * A checked launch runs one environment at a time, on one thread, so the fault that it reports is
 * always the same. The environment's share of each argument is copied to a mapping far from all the
 * others, so that even a wild address tells which argument it came from. */
#ifndef COMPILE_USER_BOUNDS_H
#define COMPILE_USER_BOUNDS_H

#include "compile/user/variant.h"

typedef struct bounds_checker bounds_checker;

enum { BOUNDS_NAME_CAPACITY = 128 };

/* The memory that one argument points to. */
typedef struct bounds_region {
    char *address; /* of environment 0, as it stands among the launch's words */
    size_t stride; /* from one environment to the next; 0 if they share it */
    layout form;
    size_t bytes;
    int argument; /* from 0 */
    bool is_writable;
    char name[BOUNDS_NAME_CAPACITY];
} bounds_region;

/* For a module that was built from `source`; NULL unless that checks bounds. It borrows `source`
 * and `probe`. Close it after the module. */
bounds_checker *bounds_open(device *target, device_module *module, blob code,
                            const user_source *source, const kernel_probe *probe);
/* Accepts NULL. */
void bounds_close(bounds_checker *checker);

/* Gives one launch that does, checked, what `launch` would for each of `envs` environments. */
void bounds_emit(bounds_checker *checker, const device_launch *launch, int64_t envs,
                 const bounds_region *regions, size_t region_count, launch_sink sink,
                 void *context);
/* The same for a node's plan. */
void bounds_emit_plan(bounds_checker *checker, device_kernel kernel, const entry_request *entry,
                      int64_t envs, launch_sink sink, void *context);

#endif
