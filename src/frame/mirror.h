/* Mirrors: tensors that show the engine's state in another layout. frame.h includes this.
 *
 * A mirror's keys are listed like any tensor, but have no memory and cost nothing until something
 * binds one: frame_find_tensor, a view, a read or a write. The engine's own tensors stay the only
 * truth, so a mirror is in no snapshot and no reset. Its owner gives up to three functions, and the
 * frame decides when they run:
 *
 *   pack   before each reader (a pass, a node, a read, a write), and as each call ends if there is
 *          a view; but not twice in a call while nothing has changed
 *   apply  after each writer, and as each call begins if there is a view
 *
 * So a key equals its shadow except between a write and `apply`, and the difference is the write.
 * State that the engine lacks goes in tensors that `open` adds; for snapshots to stay right, make
 * them `is_saved` and `starts_as_zeros`, with zeros meaning "as authored", or with a
 * `cleared_value`. */
#ifndef FRAME_MIRROR_H
#define FRAME_MIRROR_H

#include "frame/frame.h"

enum { MIRROR_MAX_KEYS = 3 };

typedef struct mirror mirror;

typedef struct mirror_desc {
    /* Those with a name. They are bound together, and have the same number of rows. Give `name`,
     * `form` (see mirror_layout), `labels`, `writable` and `structure`; `initial` is optional. */
    tensor_desc keys[MIRROR_MAX_KEYS];
    /* Optional. Runs once, when the keys, their shadows and the engine's tensors have memory, and
     * never while a step is planned. Build tables, call frame_load_kernel and fill in what is
     * constant here. If it fails, the next binding calls it again. */
    heddle_status (*open)(mirror *self);
    /* Emits launches that write the engine's state to the keys, and to the shadows if there are
     * any, undoing whatever was refused. NULL for constant keys. */
    heddle_status (*pack)(mirror *self);
    /* Emits launches that give the engine each field whose bits differ from the shadow's, and then
     * make that field of the shadow equal to the key's. NULL for keys that change nothing. */
    heddle_status (*apply)(mirror *self);
    void *state;
    /* Why a write can fail, each with its cure, for mirror_refuse of device/refusal.h. The
     * warning is "KEY: a write for PRIM in environment N had no effect: REASON". A reason that
     * starts with "on " says on what, and needs no colon. */
    const char *const *reasons;
    uint32_t reason_count; /* at most DEVICE_MAX_FLAGS */
    bool shows_links;      /* `pack` reads poses or velocities of links, which are placed first */
    bool moves_links; /* `apply` changes what links follow from, so they are placed afterwards */
} mirror_desc;

struct mirror {
    mirror_desc desc;
    frame *owner;
    tensor *keys[MIRROR_MAX_KEYS];
    tensor *shadows[MIRROR_MAX_KEYS]; /* like the keys; made before `open` if there is `apply` */
    volatile uint32_t *alarm;         /* [reason_count], for mirror_refuse; made before `open` */

    /* The frame's own. */
    uint32_t warned; /* a bit for each reason */
    bool is_bound, is_viewed;
    bool is_current; /* at this point of the step being planned */
};

/* Declares a mirror while the runtime is being made. It lives in the frame's memory. Keys without
 * rows are absent, and then the result is NULL. */
mirror *frame_add_mirror(frame *owner, const mirror_desc *desc);

/* [rows] of 32-bit numbers, or [rows, words]. `code` is kDLFloat, or kDLUInt as for a struct. */
layout mirror_layout(uint8_t code, size_t rows, size_t words);

/* For `open`: fills a tensor of 32-bit words, without a kernel. Both arrays are one environment's
 * worth. Word i of environment e becomes first[i] + e * steps[i], so a step of the number of
 * bodies makes a body's index global. `steps` may be NULL. */
MUST_CHECK heddle_status mirror_fill(mirror *self, tensor *filled, const void *first,
                                     const void *steps);

/* ---- For physics ---- */

/* `place` emits a launch that places the links, which follow from the tensors that `moves_links`.
 */
void frame_set_placer(frame *owner, void (*place)(void *state), void *state);
/* After emitting a launch that changes the engine's state, and ends with the links in place. */
void frame_note_physics(frame *owner);

/* Physics has to see the rigid.* rows before and after a write, to tell what was written. */
typedef enum write_moment {
    WRITE_EXPECTED,     /* outside any step, so memory can be allocated */
    WRITE_FOLLOWS_USER, /* who may have written through a view since the links were placed */
    WRITE_BEGINS,
    WRITE_ENDS
} write_moment;

typedef enum writer_kind { WRITER_PASS, WRITER_SHADER, WRITER_COPY, WRITER_MIRROR } writer_kind;

typedef struct write_list {
    tensor *const *items;
    size_t count;
    writer_kind writer;
} write_list;

static inline write_list writes_of_pass(const pass_desc *desc) {
    write_list writes = {desc->writes, desc->write_count,
                         desc->is_shader ? WRITER_SHADER : WRITER_PASS};
    return writes;
}

/* At each moment but the first it may emit launches. */
typedef heddle_status (*write_guard)(void *state, write_moment moment, const write_list *writes);
void frame_set_write_guard(frame *owner, write_guard guard, void *state);
/* The frame does this around passes and copies. A mirror that writes those rows does it itself. */
MUST_CHECK heddle_status frame_guard_writes(frame *owner, write_moment moment,
                                            const write_list *writes);

/* ---- For the runtime. Those named tensor_ accept any. ---- */

static inline bool tensor_is_dormant(const tensor *key) {
    return key->mirrored && !key->mirrored->is_bound;
}

/* Gives a mirror its memory and opens it, or leaves that to frame_start_mirrors. */
MUST_CHECK heddle_status tensor_bind(const tensor *key);
/* Binds it and brings it up to date, outside a step. */
MUST_CHECK heddle_status tensor_prepare_reading(const tensor *key, device_stream stream);
/* Binds it. From the end of this call on, every call keeps it up to date. */
MUST_CHECK heddle_status tensor_prepare_view(const tensor *key);

/* Opens those that were bound before the tensors were allocated and physics had started. */
MUST_CHECK heddle_status frame_start_mirrors(frame *owner);

/* What begins and ends each call: taking what was written through views, and updating those. */
MUST_CHECK heddle_status frame_emit_view_writes(frame *owner);
MUST_CHECK heddle_status frame_emit_view_updates(frame *owner);
/* The same outside a step. */
MUST_CHECK heddle_status frame_take_view_writes(frame *owner, device_stream stream);
MUST_CHECK heddle_status frame_update_views(frame *owner, device_stream stream);

/* Warns of the writes that finished launches have refused. Never waits. */
MUST_CHECK heddle_status frame_report_mirrors(frame *owner);

#endif
