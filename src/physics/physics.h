/* Front header of the physics layer: rigid bodies and articulations. */
#ifndef PHYSICS_PHYSICS_H
#define PHYSICS_PHYSICS_H

#include "frame/frame.h"
#include "physics/bindings/bindings.h"
#include "physics/edits/edits.h"
#include "physics/episode/episode.h"
#include "physics/state.kernel.h"
#include "scene/scene.h"

/* Lives in the frame's memory. The scene must outlive the frame. */
typedef struct physics physics;

/* Zero takes the default. */
typedef struct physics_settings {
    uint32_t max_contacts; /* in one environment */
    uint32_t solver_iterations;
} physics_settings;

/* Declares the tensors and requests the kernel. `*created` is NULL if the scene has no body. An
 * animated scene gets its clock, "animation.time", either way. */
MUST_CHECK heddle_status physics_create(frame *owner, const scene *model,
                                        const physics_settings *settings, physics **created);

/* Call it once the tensors are allocated and the kernels compiled. */
MUST_CHECK heddle_status physics_start(physics *world);

typedef enum physics_field {
#define NUMBER_FIELD(member, ...) PHYSICS_##member,
    PHYSICS_FIELDS(NUMBER_FIELD)
#undef NUMBER_FIELD
        PHYSICS_FIELD_COUNT
} physics_field;

/* NULL if the scene has no use for it. */
tensor *physics_tensor(const physics *world, physics_field field);
field_role physics_field_role(physics_field field);
size_t physics_field_row_bytes(physics_field field);

/* Into how many substeps a step of this many seconds is cut by default. */
uint32_t physics_default_substeps(const physics *world, double seconds);

/* Substeps [first, first + count) of a step that has `total`. */
typedef struct physics_span {
    double step_seconds;
    uint32_t first, count, total;
} physics_span;

/* Emits one launch, which ends by placing every jointed link. However a step is split into spans,
 * it gives the same bits. A zeroed span only places the links, and changes no bit of an environment
 * whose state and masses are as the last launch left them. */
void physics_emit(const physics *world, const physics_span *span);
/* Runs a zeroed span at once, outside any frame. */
MUST_CHECK heddle_status physics_place_links(const physics *world, device_stream stream);

/* Warns of overflow and divergence that finished launches have flagged. Never waits. */
MUST_CHECK heddle_status physics_report(physics *world);

extern const embedded_file physics_embedded_files[];

#endif
