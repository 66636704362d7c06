/* The source of a fused launch. */
#ifndef COMPILE_FUSION_SOURCE_H
#define COMPILE_FUSION_SOURCE_H

#include "compile/fusion/fusion.h"

/* An entry_request, with what it points to. */
typedef struct fused_entry {
    entry_request request;
    kernel_signature signature;
    kernel_parameter parameters[PLAN_MAX_ARGUMENTS];
    bool baked[PLAN_MAX_ARGUMENTS];
} fused_entry;

void fused_entry_describe(const fused_plan *fused, int architecture, int envs_per_thread,
                          fused_entry *entry);
build_request fused_source_generate(arena *memory, const fused_plan *fused,
                                    const entry_request *entry);

#endif
