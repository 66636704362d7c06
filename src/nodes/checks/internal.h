/* What the files of the checks share. */
#ifndef NODES_CHECKS_INTERNAL_H
#define NODES_CHECKS_INTERNAL_H

#include "nodes/checks/rehearsal.kernel.h"
#include "nodes/node.h"

#define SPARSE_ATTRIBUTE "heddle:sparseOutputs"

/* A script that keeps changing its launch would otherwise pay in every frame. */
enum { MOST_CHECKED_LAUNCHES = 8 };

/* Hashes of the launches that one kind of check has seen. */
typedef struct seen_launches {
    uint64_t hashes[MOST_CHECKED_LAUNCHES];
    size_t count;
} seen_launches;

/* A resource that a rehearsal searches. The script may have moved on by the time it is done. */
typedef struct watched_resource {
    const char *name;
    size_t resource;
    layout form;
    bool is_output;
    volatile uint32_t *tally[TALLY_WORDS];
} watched_resource;

/* What is known of a launch, apart from what it writes. */
typedef struct launch_outline {
    launch_shape shape;
    uint64_t extent[3]; /* threads along each axis */
    double threads;
    int line;          /* of the script */
    const char *table; /* that the script uses: "cuda" or "slang" */
    layout *forms;     /* [ports] */
    size_t inputs, ports;
} launch_outline;

struct node_checks {
    uint64_t sparse_outputs, bordered_outputs; /* a bit for each */
    seen_launches rehearsed, judged;
    device_kernel *helper; /* rehearsal.kernel.c */

    /* The rehearsal under way. Flags last as long as the device, so they are used again. */
    bool is_pending, is_queued;
    uint64_t pending_hash;
    device_buffer *scratch;
    volatile uint32_t *is_done;
    ARRAY(watched_resource) watched;
    size_t watched_count;
    arena pending_memory;
    launch_outline outline;
};

/* ---- checks.c ---- */

launch_outline outline_launch(const node *planned, arena *memory);
/* Whether the resource is an output that this step wants, and that the kernel has to fill. */
bool must_be_filled(const node *planned, size_t resource);
/* How many arguments of this kind pass the resource. */
int count_arguments(const launch_plan *plan, size_t resource, argument_kind kind);

/* ---- rehearsal.c ---- */

bool rehearsal_is_harmless(const node *planned);
/* Emits nothing, and leaves `is_pending` false, if the scratch memory cannot be had. */
MUST_CHECK heddle_status rehearsal_emit(node *planned);
void rehearsal_end(node_checks *checks);

/* ---- findings.c ---- */

MUST_CHECK heddle_status findings_report(const node *started, const watched_resource *watched);
/* `finding` says what is wrong with the output. This adds the place, the launch and the cure. */
MUST_CHECK heddle_status warn_of_partial_output(const node *planned, const launch_outline *launch,
                                                const char *output, const layout *form,
                                                const char *finding);
/* Whether a buffer may come with a count of the elements that are in use. */
bool may_have_count(const launch_outline *launch, const layout *form);
/* Whether the grid is the least that covers this many columns and rows. */
bool grid_fits(const launch_outline *launch, int64_t columns, int64_t rows);

/* ---- grid_rule.c ---- */

/* Warns only of what is all but certain. With `is_rehearsed`, leaves out what that will find. */
MUST_CHECK heddle_status grid_rule_apply(const node *planned, bool is_rehearsed);

/* ---- dry_run.c ---- */

typedef struct dry_run dry_run;

/* A node that an audit checks. */
typedef struct audit_subject {
    const node_definition *definition;
    node *wired;  /* NULL if it could not be, */
    dry_run *dry; /* and then this runs its script */
    user_kernel *kernel;
    bool has_failed;
} audit_subject;

/* End it even if this fails. */
MUST_CHECK heddle_status dry_run_start(arena *memory, const audit_desc *desc,
                                       audit_subject *subject);
/* For a subject whose kernel has been examined. */
MUST_CHECK heddle_status dry_run_check_arguments(const audit_subject *subject, diagnostics *report);
void dry_run_end(audit_subject *subject);

/* ---- stores.c ---- */

/* The most bytes that one thread stores through the argument, or 0 if the text does not show. */
size_t bytes_stored_per_thread(const kernel_probe *probe, int index, const plan_argument *argument);

/* Whether the text reads the one parameter, a texture, at the very x and y that it writes the
 * other, a surface. */
bool copies_in_place(const kernel_probe *probe, int texture, int surface);

static inline uint64_t element_count(const layout *form) {
    return layout_bytes(form) / element_bytes(form->element);
}

#endif
