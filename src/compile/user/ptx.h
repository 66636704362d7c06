/* What a kernel's PTX says about how it may be launched. */
#ifndef COMPILE_USER_PTX_H
#define COMPILE_USER_PTX_H

#include "base/base.h"

typedef struct ptx_facts {
    size_t instructions;
    bool cooperates;        /* shared memory, barriers, warp operations or an explicit exit */
    bool reads_grid_depth;  /* the hardware's z index or extent */
    bool writes_globals;    /* may change a __device__ variable of the user's */
    bool uses_real_handles; /* texture or surface instructions */
    bool syncs_grid;        /* waits for other blocks, through cooperative groups */
    bool uses_clusters;
} ptx_facts;

/* PTX does not say which variables are const, so `constants` names those known to be. */
ptx_facts ptx_examine(arena *memory, const char *ptx, const string_list *constants);

/* The initial bytes of a global byte array; empty if there is none. */
blob ptx_variable_bytes(arena *memory, const char *ptx, const char *name);

#endif
