/* What the files of the bindings share. */
#ifndef PHYSICS_BINDINGS_SHARED_H
#define PHYSICS_BINDINGS_SHARED_H

#include "physics/bindings/parameters.kernel.h"
#include "physics/world.h"

_Static_assert((int)MOST_ARRAYS == (int)BINDING_MAX_ARRAYS, "kernels take every array");

/* ---- types.c ---- */

/* What a row stands for. */
typedef enum subject_kind {
    SUBJECT_BODY,
    SUBJECT_ARTICULATION,
    SUBJECT_ACTUATOR,
    SUBJECT_PARTY
} subject_kind;

/* What a column stands for. */
typedef enum column_axis {
    ALONG_NOTHING, /* the one column is the body or the root */
    ALONG_LINKS,
    ALONG_DOFS,
    ALONG_COLLIDERS,
    ALONG_FIXED_TENDONS,
    ALONG_SPATIAL_TENDONS,
    ALONG_UNKNOWNS,
    ALONG_FILTERS
} column_axis;

typedef enum binding_access {
    READ_ONLY,
    WRITE_ONLY,
    READ_WRITE,
    READ_WRITE_PLACE /* after a write, the links must be placed */
} binding_access;

typedef struct binding_type {
    const char *name;
    subject_kind subject;
    column_axis axis;
    uint32_t width; /* numbers in a column */
    binding_format format;
    binding_access access;
    value_rule rule;
    physics_field field; /* that a plain format copies, from `offset` bytes into each row */
    size_t offset;
} binding_type;

MUST_CHECK heddle_status find_binding_type(const char *name, const binding_type **found);

/* Whether it lists contacts one by one. */
static inline bool format_is_list(binding_format format) {
    return format == FORMAT_CONTACT_DATA || format == FORMAT_FRICTION_DATA;
}

/* ---- binder.c ---- */

typedef enum kernel_name {
#define NUMBER_KERNEL(name, file) RUN_##name,
    BINDING_KERNELS(NUMBER_KERNEL)
#undef NUMBER_KERNEL
        KERNEL_COUNT
} kernel_name;

/* Outlives its binding, whose last write may still be queued; bindings that are alike share one. */
typedef struct binding_watch {
    const char *label;
    int64_t rows, capacity;
    value_rule rule;
    binding_flags flags;
    uint32_t reported_need;
} binding_watch;

struct binder {
    frame *owner;
    device *target;
    const usd_stage *stage;
    const physics *world; /* NULL if the scene has no body */
    const scene_physics *model;
    arena memory;

    string_map subjects_by_path[SUBJECT_PARTY + 1]; /* of each kind; select.c fills them */
    grouping body_colliders, tree_colliders, tree_fixed_tendons, tree_spatial_tendons;

    grouping party_shapes, tree_ties; /* on the device, like the buffers */
    device_buffer *sorted_contacts[2];

    device_kernel kernels[KERNEL_COUNT];
    ARRAY(binding_watch *) watches;
    string_map watches_by_key;
};

MUST_CHECK heddle_status binder_load_kernel(binder *shared, kernel_name name);
/* Makes the tables and buffers that walking over contacts and ties needs. */
MUST_CHECK heddle_status binder_prepare_contacts(binder *shared);
MUST_CHECK heddle_status binder_sort_contacts(binder *shared, binding_parameters *parameters,
                                              device_stream stream);
/* Runs a loaded kernel. */
MUST_CHECK heddle_status binder_run(const binder *shared, kernel_name name,
                                    binding_parameters *parameters, uint64_t item_count,
                                    device_stream stream);

/* ---- reports.c ---- */

/* `wanted` has all but the flags. */
MUST_CHECK heddle_status binder_watch(binder *shared, const binding_watch *wanted,
                                      binding_flags *flags);

/* ---- select.c ---- */

typedef ARRAY(uint32_t) subject_list;

/* Finds the request's prims, in order and without repeats. */
MUST_CHECK heddle_status select_subjects(binder *shared, arena *memory, subject_kind kind,
                                         const binding_request *request, subject_list *found);
const char *subject_path(const binder *shared, subject_kind kind, uint32_t subject);

/* ---- binding.c ---- */

struct binding {
    binder *shared;
    const binding_type *type;
    arena memory;
    binding_facts facts;
    subject_list subjects;
    binding_parameters parameters; /* all that is the same in every call */
    ARRAY(device_buffer *) buffers;
    bool has_jointed_links; /* whose dofs must follow what is written */
};

/* Device memory that lives as long as the binding, filled from `data` unless that is NULL. */
MUST_CHECK heddle_status binding_allocate(binding *bound, const void *data, size_t bytes,
                                          void **address);

/* ---- articulation.c ---- */

/* Checks that the articulations are alike, and lists their names. */
MUST_CHECK heddle_status describe_articulations(binding *bound);

/* ---- columns.c ---- */

uint32_t largest_group(const grouping *groups, const subject_list *subjects);
/* Sets the columns, their entries and the arrays' shapes. */
MUST_CHECK heddle_status lay_out_columns(binding *bound, const binding_request *request);

/* ---- read.c and write.c: loading kernels, and allocating scratch memory ---- */

MUST_CHECK heddle_status prepare_reading(binding *bound);
MUST_CHECK heddle_status prepare_writing(binding *bound);

#endif
