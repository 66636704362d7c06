/* What kernels tell the host, which never waits to hear it. */
#include "physics/bindings/shared.h"

static const char *const demands[] = {
    [RULE_POSE] = "a quaternion that is not zero; (0, 0, 0, 1) is no rotation",
    [RULE_FINITE] = "finite numbers",
    [RULE_POSITIVE] = "finite numbers above 0",
    [RULE_GAIN] = "finite numbers that are not negative",
    [RULE_BOUND] = "numbers that are not negative, or infinity for no bound",
    [RULE_RANGE] = "a lower limit that is not above the upper one",
    [RULE_MASS_FRAME] = "a finite position, and a finite quaternion that is not zero",
    [RULE_INERTIA] = "finite, symmetric, positive definite matrices",
    [RULE_MATERIAL] = "finite frictions that are not negative, and a restitution from 0 to 1",
};

static heddle_status add_watch(binder *shared, const binding_watch *wanted, const char *key,
                               binding_watch **added) {
    binding_watch *watch = arena_copy(&shared->memory, wanted, sizeof *wanted);
    watch->label = string_copy(&shared->memory, wanted->label);
    TRY(device_allocate_flag(shared->target, &watch->flags.bad_index));
    TRY(device_allocate_flag(shared->target, &watch->flags.bad_row));
    TRY(device_allocate_flag(shared->target, &watch->flags.needed));
    string_map_put(&shared->memory, &shared->watches_by_key, string_copy(&shared->memory, key),
                   watch);
    ARRAY_PUSH(&shared->memory, &shared->watches, watch);
    *added = watch;
    return HEDDLE_OK;
}

heddle_status binder_watch(binder *shared, const binding_watch *wanted, binding_flags *flags) {
    arena scratch = {0};
    const char *key = string_format(&scratch, "%lld %lld %s", (long long)wanted->rows,
                                    (long long)wanted->capacity, wanted->label);
    binding_watch *watch = string_map_get(&shared->watches_by_key, key);
    heddle_status status = watch ? HEDDLE_OK : add_watch(shared, wanted, key, &watch);
    arena_free(&scratch);
    TRY(status);
    *flags = watch->flags;
    return HEDDLE_OK;
}

static uint32_t take(volatile uint32_t *flag) {
    uint32_t value = *flag;
    if (value) {
        *flag = 0;
    }
    return value;
}

static heddle_status report(binder *shared, binding_watch *watch) {
    int32_t index = (int32_t)take(watch->flags.bad_index);
    uint32_t row = take(watch->flags.bad_row);
    if (index) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s: a write had the index %d%s, so it changed nothing; use indices from 0 to "
                    "%lld",
                    watch->label, index,
                    index == INT32_MAX || index == -INT32_MAX ? " or beyond" : "",
                    (long long)watch->rows - 1);
    }
    if (row) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s: a write had a bad value in row %u, so it changed nothing; give %s",
                    watch->label, row - 1, demands[watch->rule]);
    }
    uint32_t needed = take(watch->flags.needed);
    diagnostics *warnings = frame_describe(shared->owner)->report;
    if (needed == 0 || (needed <= watch->reported_need && !warnings->strict)) {
        return HEDDLE_OK;
    }
    watch->reported_need = needed;
    return diagnostics_warn(warnings,
                            "%s: a read found %u contacts, and left out those beyond its capacity "
                            "of %lld; bind it with a capacity of at least %u",
                            watch->label, needed, (long long)watch->capacity, needed);
}

heddle_status binder_report(binder *shared) {
    for (size_t index = 0; shared && index < shared->watches.count; index++) {
        TRY(report(shared, shared->watches.items[index]));
    }
    return HEDDLE_OK;
}
