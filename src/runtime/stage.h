/* What the files behind heddle_stage share. */
#ifndef RUNTIME_STAGE_H
#define RUNTIME_STAGE_H

#include "runtime/runtime.h"
#include "usd/edit/edit.h"

/* Each function's answer has memory of its own, so that it survives calls to the others. */
typedef enum answer_slot {
    ANSWER_STAGE,
    ANSWER_PRIMS,
    ANSWER_PRIM,
    ANSWER_VALUE,
    ANSWER_TARGETS,
    ANSWER_TEXT,
    ANSWER_ADDED,
    ANSWER_TYPE, /* of the attribute being set */
    ANSWER_SLOT_COUNT
} answer_slot;

struct heddle_stage {
    diagnostics report;
    usd_editor *editor;
    arena answers[ANSWER_SLOT_COUNT];
    arena outdated; /* the answer being replaced, into which a call's arguments may point */
    bool is_broken; /* memory ran out in the middle of a call */
};

/* Makes the body of a public function: runs `call` under a memory guard, and undoes its edits
 * unless it succeeds. */
#define RETURN_FROM_STAGE(stage, call)                                                             \
    TRY(check_stage(stage));                                                                       \
    jmp_buf guard;                                                                                 \
    jmp_buf *const outer_guard = memory_guard_exchange(&guard);                                    \
    if (setjmp(guard) != 0) {                                                                      \
        (stage)->is_broken = true;                                                                 \
        return call_abandon(NULL, outer_guard);                                                    \
    }                                                                                              \
    return call_finish(NULL, outer_guard, usd_editor_finish((stage)->editor, (call)))

MUST_CHECK heddle_status check_stage(const heddle_stage *stage);
MUST_CHECK heddle_status check_strings(const char *const *strings, size_t count, const char *name);
/* Empty memory for the slot's next answer. */
arena *fresh_answer(heddle_stage *stage, answer_slot slot);

/* ---- stage_parts.c: writing ready-made parts ---- */

/* Writes to one prim at a time. After a failure, which `status` keeps, it does nothing. */
typedef struct part_writer {
    usd_editor *editor;
    arena *memory;
    heddle_stage_info facts;
    const char *path;
    heddle_status status;
} part_writer;

MUST_CHECK heddle_status part_start(heddle_stage *stage, part_writer *writer);
void part_define(part_writer *writer, const char *path, const char *type, const char *schema);
void part_set(part_writer *writer, const char *name, const heddle_value *value);
void part_numbers(part_writer *writer, const char *name, const double *numbers, size_t count);
void part_texts(part_writer *writer, const char *name, const char *const *texts, size_t count);
/* Sets the orientation that turns -Z along `forward`, and +Y as near to `up` as can be. */
void part_aim(part_writer *writer, const double forward[3], const double up[3]);
void part_orient(part_writer *writer, const double turn[4]);
/* `stem`, or "stem_2" and so on: the next that names a child of neither parent. "" is the root. */
MUST_CHECK heddle_status part_name(part_writer *writer, const char *const parents[2],
                                   const char *stem, const char **name);
/* Returns the length that it had. */
double make_unit(double *vector, int count);
/* A vector given for Z up, as it is for the stage's up axis. */
void part_upright(const part_writer *writer, double vector[3]);
/* Accepts NULL. */
MUST_CHECK heddle_status check_part_numbers(const double *numbers, size_t count, const char *name);

/* ---- stage_camera.c and stage_sensors.c: what all sensors share ---- */

typedef struct sensor_paths {
    const char *sensor, *product;
} sensor_paths;

/* Replaces the path by that of the prim that it means, which has to exist. */
MUST_CHECK heddle_status part_find_mount(part_writer *writer, const char **path);
/* By the name that is `wanted`, or if that is NULL, by the first free one with this stem. */
MUST_CHECK heddle_status part_name_sensor(part_writer *writer, const char *mount,
                                          const char *wanted, const char *stem,
                                          sensor_paths *paths);
/* Each but `example`, a name to suggest, may be NULL. */
MUST_CHECK heddle_status check_placing(const char *name, const char *example,
                                       const double *position, const double *orientation);
/* Without a position, at the origin. Only without an orientation is it aimed, as by part_aim. */
void part_place(part_writer *writer, const double *position, const double *orientation,
                const double *forward, const double *up);
/* With a RenderVar for each source name. It leaves the writer at the product. */
void part_product(part_writer *writer, const char *path, const char *sensor,
                  const char *const *outputs, size_t count);

/* ---- stage_bounds.c ---- */

typedef struct stage_bounds {
    double low[3], high[3]; /* `low` is above `high` while it is empty */
} stage_bounds;

/* Of the shapes that are drawn at and beneath the prim, in its coordinates, without planes. Below
 * any prim but the pseudo-root, it takes only those that move with that prim. For the pseudo-root
 * it leaves out floors that would dwarf the rest. */
MUST_CHECK heddle_status measure_shapes(const usd_prim *prim, char up_axis, stage_bounds *bounds);

#endif
