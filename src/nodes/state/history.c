/* Earlier frames of a tensor. They lie in a ring, so a frame costs one copy into it, and one out of
 * it for each reader. A slot's stamp says which frame it holds, so a reset clears only those. */
#include <stdlib.h>

#include "nodes/state/internal.h"

typedef struct history_reader {
    struct history *kept;
    int64_t frames_ago;
    tensor *earlier;
    frame_pass *pass;
} history_reader;

typedef struct history {
    timeline *shared;
    tensor *source;
    int64_t depth;
    tensor *slots;  /* [envs] of `depth` shares of the source */
    tensor *stamps; /* uint64 [envs, depth] */
    arena memory;
    ARRAY(history_reader *) readers;
} history;

static share_place ring_of(const history *kept) {
    share_place ring = shares_of(kept->slots);
    ring.stamps = tensor_address(kept->stamps);
    ring.depth = (uint64_t)kept->stamps->desc.form.shape[0];
    return ring;
}

/* The source's layout with the slots folded into its first axis, so that any change shows. */
static layout slots_form(const history *kept, int64_t depth) {
    layout form = kept->source->desc.form;
    form.shape[0] = form.rank ? form.shape[0] * depth : depth;
    form.rank = form.rank ? form.rank : 1;
    return form;
}

/* New slots are zeros, so a stamp that outlives them does no harm. */
static heddle_status reshape_ring(history *kept) {
    frame *owner = kept->shared->owner;
    layout slots = slots_form(kept, kept->depth);
    TRY(frame_reshape(owner, kept->slots, &slots));
    TRY(frame_reshape(owner, kept->stamps,
                      &(layout){.element = {kDLUInt, 64, 1}, .rank = 1, .shape = {kept->depth}}));
    return HEDDLE_OK;
}

/* A deeper reader takes nothing from the others. The old ring lasts until the step is queued. */
static heddle_status follow_shape(history *kept) {
    share_place before = ring_of(kept);
    layout unchanged = slots_form(kept, (int64_t)before.depth);
    bool only_deepens =
        before.depth != (uint64_t)kept->depth && layout_equal(&unchanged, &kept->slots->desc.form);
    TRY(reshape_ring(kept));
    for (uint64_t frames_ago = 0; only_deepens && frames_ago <= before.depth; frames_ago++) {
        TRY(timeline_emit_move(kept->shared,
                               (move_parameters){.destination = ring_of(kept),
                                                 .source = before,
                                                 .bytes = layout_bytes(&kept->source->desc.form),
                                                 .frames = tensor_address(kept->shared->frames),
                                                 .frames_ago = frames_ago}));
    }
    return HEDDLE_OK;
}

static heddle_status plan_reading(void *state, frame *owner) {
    const history_reader *reader = state;
    history *kept = reader->kept;
    TRY(follow_shape(kept));
    TRY(frame_reshape(owner, reader->earlier, &kept->source->desc.form));
    reader->earlier->status = status_before(kept->shared, kept->source, reader->frames_ago);
    if (kept->shared->is_refresh) {
        return HEDDLE_OK;
    }
    share_place earlier = shares_of(reader->earlier);
    return timeline_emit_move(kept->shared,
                              (move_parameters){.destination = earlier,
                                                .source = ring_of(kept),
                                                .bytes = earlier.env_bytes,
                                                .frames = tensor_address(kept->shared->frames),
                                                .frames_ago = (uint64_t)reader->frames_ago});
}

heddle_status histories_emit_storing(timeline *shared) {
    for (size_t index = 0; index < shared->histories.count; index++) {
        history *kept = shared->histories.items[index];
        if (!kept->source->needed) {
            continue;
        }
        TRY(follow_shape(kept));
        share_place source = shares_of(kept->source);
        move_parameters parameters = {.destination = ring_of(kept),
                                      .source = source,
                                      .bytes = source.env_bytes,
                                      .frames = tensor_address(shared->frames)};
        parameters.source.env_bytes = kept->source->desc.is_shared ? 0 : source.env_bytes;
        TRY(timeline_emit_move(shared, parameters));
    }
    return HEDDLE_OK;
}

static history *find_history(timeline *shared, tensor *source, int64_t depth) {
    for (size_t index = 0; index < shared->histories.count; index++) {
        if (shared->histories.items[index]->source == source) {
            return shared->histories.items[index];
        }
    }
    frame *owner = shared->owner;
    layout count = {.element = {kDLUInt, 64, 1}};
    if (!shared->frames) {
        shared->frames = declare_state(owner, "the frames of each environment", &count);
        shared->frames->desc.is_cleared_by_reset = false;
    }
    history *kept = heap_allocate(sizeof *kept);
    *kept = (history){.shared = shared, .source = source, .depth = depth};
    source->has_history = true;
    statuses_open(shared, source);
    const char *name = source->desc.name;
    kept->slots = declare_state(owner, string_format(&kept->memory, "%s.history", name), &count);
    kept->slots->desc.is_cleared_by_reset = false;
    kept->stamps = declare_state(owner, string_format(&kept->memory, "%s.stamps", name), &count);
    ARRAY_PUSH(frame_memory(owner), &shared->histories, kept);
    return kept;
}

heddle_status history_open(frame *owner, tensor *source, int64_t frames_ago,
                           const tensor_desc *desc, tensor **earlier) {
    if (frames_ago < 1 || frames_ago > HISTORY_MAX_FRAMES) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "at most %d earlier frames are kept; read a later one", HISTORY_MAX_FRAMES);
    }
    timeline *shared;
    TRY(timeline_find(owner, &shared));
    history *kept = find_history(shared, source, frames_ago);
    kept->depth = frames_ago > kept->depth ? frames_ago : kept->depth;
    TRY(kept->slots->buffer ? HEDDLE_OK : reshape_ring(kept));
    tensor_desc wanted = *desc;
    wanted.form = source->desc.form;
    wanted.is_cleared_by_reset = wanted.is_saved = wanted.starts_as_zeros = true;
    history_reader *reader = ARENA_NEW(&kept->memory, history_reader, 1);
    *reader = (history_reader){kept, frames_ago, frame_add_tensor(owner, &wanted), NULL};
    reader->pass = frame_add_pass(owner, &(pass_desc){.name = wanted.name,
                                                      .stage = STAGE_NODES,
                                                      .reads = &source,
                                                      .read_count = 1,
                                                      .writes = &reader->earlier,
                                                      .write_count = 1,
                                                      .plan = plan_reading,
                                                      .state = reader});
    ARRAY_PUSH(&kept->memory, &kept->readers, reader);
    *earlier = reader->earlier;
    return HEDDLE_OK;
}

static void drop_history(timeline *shared, size_t index) {
    history *kept = shared->histories.items[index];
    shared->histories.items[index] = shared->histories.items[--shared->histories.count];
    statuses_close(shared, kept->source);
    frame_drop_tensor(shared->owner, kept->slots);
    frame_drop_tensor(shared->owner, kept->stamps);
    arena_free(&kept->memory);
    free(kept);
    if (shared->histories.count == 0) {
        frame_drop_tensor(shared->owner, shared->frames);
        shared->frames = NULL;
    }
}

void history_close(frame *owner, tensor *earlier) {
    timeline *shared = *frame_node_timeline(owner);
    for (size_t index = 0; index < shared->histories.count; index++) {
        history *kept = shared->histories.items[index];
        for (size_t position = 0; position < kept->readers.count; position++) {
            const history_reader *reader = kept->readers.items[position];
            if (reader->earlier != earlier) {
                continue;
            }
            frame_remove_pass(owner, reader->pass);
            frame_drop_tensor(owner, earlier);
            kept->readers.items[position] = kept->readers.items[--kept->readers.count];
            if (kept->readers.count == 0) {
                drop_history(shared, index);
            }
            return;
        }
    }
}
