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
/* Empty memory for the slot's next answer. */
arena *fresh_answer(heddle_stage *stage, answer_slot slot);

#endif
