/* What a sensor gives for one RenderVar: a tensor, or a composite of several. */
#ifndef FRAME_OUTPUTS_H
#define FRAME_OUTPUTS_H

#include "base/base.h"

/* Fields are published as <RenderVar>.<channel> and <RenderVar>.params:<param>. */
#define PARAM_PREFIX "params:"

/* A channel or a param of a composite. Each becomes a tensor of its own. */
typedef struct output_field {
    const char *name;
    layout form; /* of one environment */
    bool is_param;
    /* Of a param that is the same in all environments and at all times: its bytes, with which the
     * tensor starts. The sensor writes the others. */
    const void *constant;
} output_field;

/* What a field is called within `whole`. For NULL, that is `whole`. */
static inline const char *field_path(arena *memory, const char *whole, const output_field *field) {
    return field ? string_format(memory, "%s.%s%s", whole, field->is_param ? PARAM_PREFIX : "",
                                 field->name)
                 : whole;
}

typedef struct output_form {
    layout form;                /* of one environment; unused by a composite */
    const char *const *labels;  /* [form.shape[0]], or NULL */
    const output_field *fields; /* NULL unless it is a composite; channels come first */
    size_t field_count;
    const char *name, *doc; /* of a composite */
} output_form;

/* How much of a composite the step being planned delivers, as far as the host can know. Where
 * environments may differ it is COMPOSITE_COMPLETE, and a channel says how much each has. */
typedef enum composite_status {
    COMPOSITE_EMPTY,
    COMPOSITE_PARTIAL,
    COMPOSITE_COMPLETE
} composite_status;

static inline const char *composite_status_name(composite_status status) {
    static const char *const names[] = {"empty", "partial", "complete"};
    return names[status];
}

#endif
