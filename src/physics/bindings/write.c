/* The launches of a write. */
#include "physics/bindings/shared.h"

heddle_status prepare_writing(binding *bound) {
    binder *shared = bound->shared;
    row_choice *choice = &bound->parameters.choice;
    TRY(binder_load_kernel(shared, RUN_mark_rows));
    TRY(binder_load_kernel(shared, RUN_check_columns));
    TRY(binder_load_kernel(shared, RUN_scatter_columns));
    TRY(bound->has_jointed_links ? binder_load_kernel(shared, RUN_adopt_columns) : HEDDLE_OK);
    /* Side by side, so that they are zeroed together. */
    TRY(binding_allocate(bound, NULL, sizeof *choice->is_refused + bound->parameters.rows,
                         (void **)&choice->is_refused));
    choice->marks = (uint8_t *)(choice->is_refused + 1);
    return HEDDLE_OK;
}

static heddle_status run_checks(const binding *bound, const binding_input *input,
                                binding_parameters *parameters, device_stream stream) {
    const binder *shared = bound->shared;
    row_choice *choice = &parameters->choice;
    value_rule rule = bound->type->rule;
    bool checks_values = rule != RULE_NONE && (rule != RULE_POSE || input->checks_state);
    choice->mask = input->indices ? choice->marks : input->mask;
    choice->indices = input->indices;
    choice->has_wide_indices = input->has_wide_indices;
    if (!input->indices && !checks_values) {
        choice->is_refused = NULL;
        return HEDDLE_OK;
    }
    TRY(device_zero(shared->target, choice->is_refused,
                    sizeof *choice->is_refused + (input->indices ? parameters->rows : 0), stream));
    TRY(binder_run(shared, RUN_mark_rows, parameters, input->index_count, stream));
    return binder_run(shared, RUN_check_columns, parameters,
                      checks_values ? (uint64_t)parameters->rows * parameters->columns : 0, stream);
}

heddle_status binding_write(binding *bound, const binding_input *input, device_stream stream) {
    const binder *shared = bound->shared;
    if (bound->facts.rows == 0) {
        return input->index_count
                   ? FAIL(HEDDLE_ERROR_ARGUMENT, "it has no rows to index; pass no indices")
                   : HEDDLE_OK;
    }
    binding_parameters parameters = bound->parameters;
    uint64_t cells = (uint64_t)parameters.rows * parameters.columns;
    parameters.arrays[0] = (void *)input->values;
    TRY(bound->type->access == READ_WRITE_PLACE ? edits_take(shared->world, stream) : HEDDLE_OK);
    TRY(run_checks(bound, input, &parameters, stream));
    TRY(binder_run(shared, RUN_scatter_columns, &parameters, cells, stream));
    TRY(binder_run(shared, RUN_adopt_columns, &parameters, bound->has_jointed_links ? cells : 0,
                   stream));
    return bound->type->access == READ_WRITE_PLACE ? physics_place_links(shared->world, stream)
                                                   : HEDDLE_OK;
}
