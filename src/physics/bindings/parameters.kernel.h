/* What the kernels of a binding are given. Its rows are [environment, match]. */
#ifndef PHYSICS_BINDINGS_PARAMETERS_KERNEL_H
#define PHYSICS_BINDINGS_PARAMETERS_KERNEL_H

#include "physics/state.kernel.h"

enum {
    MOST_ARRAYS = 6,
    COUNTS_PER_SUM = 32 /* in the pyramid of sums that places each pair's contacts */
};

/* How a type's numbers follow from the state. */
typedef enum binding_format {
    FORMAT_FLOATS, /* a part of a row of one tensor */
    FORMAT_FLAG,   /* a byte of one tensor */
    FORMAT_POSE,
    FORMAT_VELOCITY,
    FORMAT_MASS_FRAME,
    FORMAT_INVERSE_MASS,
    FORMAT_INVERSE_INERTIA,
    FORMAT_FORCE,
    FORMAT_WRENCH,
    FORMAT_MATERIAL,
    FORMAT_DRIVE_TYPE,
    /* Of a whole articulation. */
    FORMAT_WORLD_CENTER,
    FORMAT_LOCAL_CENTER,
    FORMAT_JACOBIAN,
    FORMAT_MASS_MATRIX,
    FORMAT_CENTROIDAL,
    FORMAT_CORIOLIS,
    FORMAT_GRAVITY,
    FORMAT_JOINT_WRENCH,
    FORMAT_JOINT_EFFORT,
    /* Of contacts. */
    FORMAT_NET_FORCE,
    FORMAT_FORCE_MATRIX,
    FORMAT_CONTACT_DATA,
    FORMAT_FRICTION_DATA
} binding_format;

/* What written numbers must be. */
typedef enum value_rule {
    RULE_NONE,
    RULE_POSE, /* the one rule for state */
    RULE_FINITE,
    RULE_POSITIVE,
    RULE_GAIN,
    RULE_BOUND,
    RULE_RANGE,
    RULE_MASS_FRAME,
    RULE_INERTIA,
    RULE_MATERIAL
} value_rule;

/* Group g has members [starts[g], starts[g + 1]). */
typedef struct grouping {
    const uint32_t *starts, *members;
} grouping;

/* The floats or bytes that a plain type copies; all sizes count those. */
typedef struct tensor_part {
    void *first;
    uint64_t env_stride;
    uint32_t row_stride;
} tensor_part;

/* Words that the host polls. Each is 0 until a kernel has something to tell. */
typedef struct binding_flags {
    volatile uint32_t *bad_index; /* clamped to an int32; 0 is never a bad one */
    volatile uint32_t *bad_row;   /* plus 1 */
    volatile uint32_t *needed;    /* the capacity that contacts overflowed */
} binding_flags;

typedef struct row_choice {
    const uint8_t *mask; /* NULL for all rows */
    const void *indices; /* which become a mask, so that repeats cannot race */
    uint32_t has_wide_indices;
    uint8_t *marks;       /* that mask */
    uint32_t *is_refused; /* NULL if nothing was checked */
} row_choice;

/* One pass of sorting or summing: each `ways` runs of `run_length` become one. */
typedef struct merge_pass {
    const void *source;
    void *destination;
    uint64_t run_length, ways, source_count;
} merge_pass;

/* A party to a contact is a link, or for counts.links + c the prim of collider c alone. */
typedef struct binding_parameters {
    uint64_t item_count;
    physics_state state;
    model_tables tables;
    model_counts counts;

    uint32_t format, rule;
    uint32_t rows, matches;
    uint32_t columns, width;  /* of a row, and the numbers in each column */
    const uint32_t *subjects; /* [match] a link, a tree or a party */
    /* [match, column] a link, dof, collider, tendon or filtering party; NO_INDEX is padding. */
    const uint32_t *entries;
    tensor_part part;
    void *arrays[MOST_ARRAYS]; /* the caller's */
    row_choice choice;
    binding_flags flags;

    grouping party_shapes, tree_ties;
    /* [env, contacts] each record's low shape << 32 | its index, sorted. */
    const uint64_t *contacts_by_low;
    merge_pass merge;
    uint32_t capacity;
    void *scratch;
} binding_parameters;

#define BINDING_KERNELS(ENTRY)                                                                     \
    ENTRY(gather_columns, "columns")                                                               \
    ENTRY(scatter_columns, "columns")                                                              \
    ENTRY(mark_rows, "columns")                                                                    \
    ENTRY(check_columns, "columns")                                                                \
    ENTRY(adopt_columns, "adopt")                                                                  \
    ENTRY(find_centers, "matrices")                                                                \
    ENTRY(fill_jacobians, "matrices")                                                              \
    ENTRY(fill_mass_matrices, "matrices")                                                          \
    ENTRY(fill_momenta, "matrices")                                                                \
    ENTRY(find_bias_forces, "forces")                                                              \
    ENTRY(find_joint_forces, "forces")                                                             \
    ENTRY(sort_contacts, "contacts")                                                               \
    ENTRY(total_contacts, "contacts")                                                              \
    ENTRY(sum_counts, "contacts")                                                                  \
    ENTRY(list_contacts, "contacts")

#define DECLARE_BINDING_KERNEL(name, file) KERNEL_DECLARE(name);
BINDING_KERNELS(DECLARE_BINDING_KERNEL)
#undef DECLARE_BINDING_KERNEL

/* Where item [row, column] lies. */
typedef struct cell {
    uint32_t row, column, env, match;
} cell;

KERNEL_FUNCTION cell cell_of(const binding_parameters *parameters, uint64_t item,
                             uint32_t columns) {
    uint32_t row = (uint32_t)(item / columns);
    cell found = {row, (uint32_t)(item - (uint64_t)row * columns), row / parameters->matches,
                  row % parameters->matches};
    return found;
}

KERNEL_FUNCTION uint32_t entry_at(const binding_parameters *parameters, cell at) {
    return parameters->entries[(uint64_t)at.match * parameters->columns + at.column];
}

KERNEL_FUNCTION physics_state state_at(const binding_parameters *parameters, cell at) {
    return state_of_env(&parameters->state, &parameters->counts, at.env);
}

KERNEL_FUNCTION bool is_written(const binding_parameters *parameters, cell at) {
    const row_choice *choice = &parameters->choice;
    return (!choice->mask || choice->mask[at.row]) && (!choice->is_refused || !*choice->is_refused);
}

#endif
