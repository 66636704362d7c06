#include "watch/watch.h"

#include <stdlib.h>

#include "session.h"
#include "signals.h"
#include "watch/watched.h"

enum { POLL_MILLISECONDS = 40 };

/* Each includes the ones before it. */
typedef enum chore { CHORE_NONE, CHORE_REPORT, CHORE_WRITE, CHORE_LOAD } chore;

typedef struct watcher {
    session current;        /* the last that loaded; it has no runtime if none has */
    heddle_snapshot *start; /* of that runtime, before its first frame */
    watched_files files;
    chore due;
    double due_since, polled_at; /* seconds */
    bool is_broken;              /* the latest load or run failed, so any edit may be the cure */
} watcher;

static void note_chore(watcher *state, chore needed, double since) {
    state->due_since = state->due == CHORE_NONE ? since : state->due_since;
    state->due = needed > state->due ? needed : state->due;
}

static void look_for_edits(watcher *state) {
    double start = console_seconds();
    file_changes changes = watched_poll(&state->files);
    if (changes.scene || (changes.nearby && state->is_broken)) {
        note_chore(state, CHORE_LOAD, start);
    } else if (state->current.runtime) {
        bool has_changed = false;
        if (!succeeded(heddle_reload(state->current.runtime, &has_changed)) || has_changed) {
            note_chore(state, has_changed ? CHORE_WRITE : CHORE_REPORT, start);
        }
    }
    state->polled_at = console_seconds();
}

/* An edited node takes over from the next frame, and the earlier ones are written again later. */
static bool goes_on(void *user) {
    watcher *state = user;
    if (console_seconds() - state->polled_at >= POLL_MILLISECONDS / 1000.0) {
        look_for_edits(state);
    }
    return state->due != CHORE_LOAD;
}

static void close_current(watcher *state) {
    heddle_snapshot_destroy(state->start);
    state->start = NULL;
    session_close(&state->current);
}

/* Returns whether there is a new runtime. */
static bool load(watcher *state, struct timespec start) {
    session next = {.chosen = state->current.chosen};
    bool is_open = session_open(&next);
    if (is_open) {
        watched_free(&state->files);
    }
    watched_add(&state->files, next.chosen, next.stage, is_open ? NULL : console_last_error(),
                start);
    if (is_open) {
        close_current(state);
        state->current = next;
    } else {
        session_close(&next);
    }
    state->is_broken = !is_open;
    return is_open;
}

/* A reset would not do: random numbers would go on, and the frames differ from a new run's. */
static run_outcome write_frames(watcher *state) {
    heddle_runtime *runtime = state->current.runtime;
    heddle_status status = state->start ? heddle_snapshot_restore(runtime, state->start, NULL)
                                        : heddle_snapshot_create(runtime, NULL, &state->start);
    return succeeded(status) ? session_run(&state->current, goes_on, state) : RUN_FAILED;
}

static run_outcome do_chore(watcher *state, chore taken) {
    struct timespec start = {0};
    clock_gettime(CLOCK_REALTIME, &start);
    bool can_write = taken == CHORE_WRITE || (taken == CHORE_LOAD && load(state, start));
    run_outcome outcome = can_write ? write_frames(state) : RUN_FAILED;
    state->is_broken = state->is_broken || (can_write && outcome == RUN_FAILED);
    /* A kernel's fault is fatal to the runtime, which would report it at every poll. */
    if (outcome == RUN_FAILED && state->current.runtime &&
        heddle_sync(state->current.runtime) != HEDDLE_OK) {
        watched_add(&state->files, state->current.chosen, NULL, console_last_error(), start);
        close_current(state);
        state->is_broken = true;
    }
    console_end_progress();
    return outcome;
}

int watch_scene(const options *chosen) {
    watcher state = {.current = {.chosen = chosen}};
    run_outcome outcome = RUN_FINISHED;
    note_chore(&state, CHORE_LOAD, console_seconds());
    while (!signals_stop_request()) {
        chore taken = state.due;
        double since = state.due_since;
        state.due = CHORE_NONE;
        if (taken == CHORE_NONE) {
            pause_for(POLL_MILLISECONDS);
            look_for_edits(&state);
            continue;
        }
        outcome = do_chore(&state, taken);
        if (state.due > CHORE_REPORT || signals_stop_request()) {
            continue;
        }
        state.due = CHORE_NONE;
        if (outcome == RUN_FINISHED) {
            console_log(HEDDLE_LOG_INFO, "That took %.2f s. Waiting for an edit; Ctrl-C stops.",
                        console_seconds() - since);
        } else {
            console_log(HEDDLE_LOG_INFO, "Waiting for a fix; Ctrl-C stops.");
        }
    }
    console_end_progress();
    close_current(&state);
    watched_free(&state.files);
    return outcome == RUN_CUT_SHORT ? EXIT_SIGNAL_BASE + signals_stop_request() : EXIT_SUCCESS;
}
