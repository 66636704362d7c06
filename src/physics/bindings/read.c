/* The launches of a read. */
#include "physics/bindings/shared.h"

/* The steps of a read, in their order. */
typedef struct read_plan {
    bool zeroes_arrays, sorts_contacts;
    kernel_name for_rows, for_columns; /* KERNEL_COUNT for none */
    bool lists_contacts;
} read_plan;

static read_plan plan_for(binding_format format) {
    read_plan plan = {.for_rows = KERNEL_COUNT, .for_columns = KERNEL_COUNT};
    switch (format) {
    case FORMAT_WORLD_CENTER:
    case FORMAT_LOCAL_CENTER:
        plan.for_rows = RUN_find_centers;
        break;
    case FORMAT_JACOBIAN:
        plan.for_columns = RUN_fill_jacobians;
        break;
    case FORMAT_MASS_MATRIX:
        plan.zeroes_arrays = true;
        plan.for_columns = RUN_fill_mass_matrices;
        break;
    case FORMAT_CENTROIDAL:
        plan.for_rows = RUN_find_bias_forces;
        plan.for_columns = RUN_fill_momenta;
        break;
    case FORMAT_CORIOLIS:
    case FORMAT_GRAVITY:
        plan.for_rows = RUN_find_bias_forces;
        break;
    case FORMAT_JOINT_WRENCH:
    case FORMAT_JOINT_EFFORT:
        plan.sorts_contacts = true;
        plan.for_rows = RUN_find_joint_forces;
        break;
    case FORMAT_NET_FORCE:
    case FORMAT_FORCE_MATRIX:
    case FORMAT_CONTACT_DATA:
    case FORMAT_FRICTION_DATA:
        plan.sorts_contacts = true;
        plan.for_columns = RUN_total_contacts;
        plan.zeroes_arrays = plan.lists_contacts = format_is_list(format);
        break;
    default:
        plan.for_columns = RUN_gather_columns;
    }
    return plan;
}

static uint64_t count_cells(const binding *bound) {
    return (uint64_t)bound->parameters.rows * bound->parameters.columns;
}

static uint64_t count_sums(uint64_t counts) {
    return counts > COUNTS_PER_SUM ? divide_up(counts, COUNTS_PER_SUM) : 0;
}

static size_t scratch_bytes(const binding *bound, const read_plan *plan) {
    if (plan->for_rows == RUN_find_bias_forces || plan->for_rows == RUN_find_joint_forces) {
        return bound->parameters.rows * bound->facts.body_names.count * sizeof(spatial);
    }
    size_t sums = 0;
    for (uint64_t level = count_cells(bound); plan->lists_contacts && level;) {
        level = count_sums(level);
        sums += level;
    }
    return sums * sizeof(uint32_t);
}

heddle_status prepare_reading(binding *bound) {
    binder *shared = bound->shared;
    read_plan plan = plan_for(bound->type->format);
    TRY(plan.sorts_contacts ? binder_prepare_contacts(shared) : HEDDLE_OK);
    TRY(plan.for_rows < KERNEL_COUNT ? binder_load_kernel(shared, plan.for_rows) : HEDDLE_OK);
    TRY(plan.for_columns < KERNEL_COUNT ? binder_load_kernel(shared, plan.for_columns) : HEDDLE_OK);
    if (plan.lists_contacts) {
        TRY(binder_load_kernel(shared, RUN_sum_counts));
        TRY(binder_load_kernel(shared, RUN_list_contacts));
    }
    return binding_allocate(bound, NULL, scratch_bytes(bound, &plan), &bound->parameters.scratch);
}

static heddle_status place_in_list(const binding *bound, binding_parameters *parameters,
                                   device_stream stream) {
    merge_pass *pass = &parameters->merge;
    *pass = (merge_pass){.source = parameters->arrays[bound->facts.array_count - 2],
                         .destination = parameters->scratch,
                         .source_count = count_cells(bound)};
    for (uint64_t sums = count_sums(pass->source_count); sums; sums = count_sums(sums)) {
        TRY(binder_run(bound->shared, RUN_sum_counts, parameters, sums, stream));
        *pass = (merge_pass){.source = pass->destination,
                             .destination = (uint32_t *)pass->destination + sums,
                             .source_count = sums};
    }
    return binder_run(bound->shared, RUN_list_contacts, parameters, count_cells(bound), stream);
}

heddle_status binding_read(binding *bound, void *const *arrays, device_stream stream) {
    binder *shared = bound->shared;
    const binding_facts *facts = &bound->facts;
    read_plan plan = plan_for(bound->type->format);
    binding_parameters parameters = bound->parameters;
    for (size_t index = 0; index < facts->array_count; index++) {
        parameters.arrays[index] = arrays[index];
        /* A list's counts and starts are written in full. */
        if (plan.zeroes_arrays && facts->arrays[index].form.element.code == kDLFloat) {
            TRY(device_zero(shared->target, arrays[index], layout_bytes(&facts->arrays[index].form),
                            stream));
        }
    }
    if (count_cells(bound) == 0) {
        return HEDDLE_OK;
    }
    TRY(plan.sorts_contacts ? binder_sort_contacts(shared, &parameters, stream) : HEDDLE_OK);
    if (plan.for_rows < KERNEL_COUNT) {
        TRY(binder_run(shared, plan.for_rows, &parameters, parameters.rows, stream));
    }
    if (plan.for_columns < KERNEL_COUNT) {
        TRY(binder_run(shared, plan.for_columns, &parameters, count_cells(bound), stream));
    }
    return plan.lists_contacts ? place_in_list(bound, &parameters, stream) : HEDDLE_OK;
}
