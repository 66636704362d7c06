/* A first compilation of a user's kernel, to learn its signature and how it can be batched. */
#ifndef COMPILE_USER_PROBE_H
#define COMPILE_USER_PROBE_H

#include "compile/build.h"
#include "compile/user/signature.h"
#include "compile/user/source.h"

typedef enum batch_tier {
    TIER_COARSENED, /* one launch, and each thread runs the kernel for several environments */
    TIER_BATCHED,   /* one launch for all environments */
    TIER_SERIAL     /* one launch per environment */
} batch_tier;

typedef struct kernel_probe {
    kernel_signature signature;
    batch_tier tier;     /* the best that is safe */
    const char *reason;  /* why it is no better; NULL for the best */
    bool writes_globals; /* known here only for a GPU */
    bool syncs_grid;     /* and so needs a cooperative launch */
    bool may_keep_state; /* in variables, which compiling it again would reset */
    declarations declared;
    size_t instructions; /* in its PTX; 0 on the host */
} kernel_probe;

/* Needs the compiler for `architecture`, but no GPU. */
MUST_CHECK heddle_status probe_kernel(arena *memory, const user_source *source, int architecture,
                                      builder *compilers, kernel_probe *probe);
/* Starts the compilation that probe_kernel waits for. */
MUST_CHECK heddle_status probe_ahead(arena *memory, const user_source *source, int architecture,
                                     builder *compilers);

/* A request to compile: `before`, the prelude, the user's text, then `after`. */
build_request wrap_user_source(arena *memory, const user_source *source, int architecture,
                               const char *before, const char *after);

#endif
