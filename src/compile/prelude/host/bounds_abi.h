/* What a kernel that is compiled to check its bounds asks of the host.
 *
 * The host prelude includes this file too, so it includes nothing and uses built-in types only. */
#ifndef COMPILE_PRELUDE_HOST_BOUNDS_ABI_H
#define COMPILE_PRELUDE_HOST_BOUNDS_ABI_H

enum { BOUNDS_MAX_CALLERS = 16 };

struct bounds_access {
    const char *address;
    unsigned long bytes;
    int is_write;
    const char *dynamic_shared; /* where the block's extern __shared__ memory starts */
};

/* Each text is good until the next call. */
struct bounds_watcher {
    /* What is wrong with the access, or NULL. */
    const char *(*judge)(struct bounds_watcher *watcher, const struct bounds_access *access);
    /* `x` is in bytes. The argument counts from 1, and may be none of the kernel's. */
    const char *(*explain_surface)(struct bounds_watcher *watcher, unsigned argument, int x, int y,
                                   unsigned bytes);
    const char *(*explain_index)(struct bounds_watcher *watcher, long long index, const char *type);
    /* Words the whole fault. `callers` are return addresses as offsets in the module, innermost
     * first. It leaves `file` and `line` alone if the user's line is not known. */
    const char *(*place)(struct bounds_watcher *watcher, const char *reason,
                         const unsigned long *callers, int caller_count, const char **file,
                         int *line);
};

#endif
