/* heddle run: steps a scene and saves its RenderVars. */
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "commands.h"
#include "files.h"
#include "outputs.h"
#include "settings.h"

enum { REPEAT_MILLISECONDS = 250 };

static atomic_int stop_signal;

/* The first signal lets the frame finish, and a later one ends the process at once. Wrappers such
 * as `timeout` send each signal twice, so an immediate repeat does not count. */
static void note_signal(int number) {
    static atomic_llong first_milliseconds;
    long long now = (long long)(console_seconds() * 1000), unset = 0;
    if (atomic_compare_exchange_strong(&first_milliseconds, &unset, now)) {
        stop_signal = number;
    } else if (now - first_milliseconds > REPEAT_MILLISECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void catch_signals(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A write past the file size limit then fails like any other, and is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
}

static void show_line(void *user, heddle_log_level level, const char *message) {
    (void)user;
    console_log(level, "%s", message);
}

static int show_activity(void *user, const char *activity) {
    (void)user;
    console_progress("%s", activity);
    return stop_signal;
}

/* Ctrl-C also reaches a compiler that is running, whose failure is then no news. */
static bool succeeded(heddle_status status) {
    return status == HEDDLE_OK || (!stop_signal && FAIL("%s", heddle_last_error()));
}

/* Returns how many frames were saved whole. */
static int64_t run_frames(output_set *set) {
    const heddle_step_desc step = {
        .struct_size = sizeof step, .dt = set->chosen->dt, .substeps = set->chosen->substeps};
    int64_t done = 0, total = set->chosen->frames;
    double start = console_seconds();
    console_progress("0/%" PRId64 " frames", total);
    while (done < total && !stop_signal && succeeded(heddle_step(set->runtime, &step)) &&
           succeeded(heddle_sync(set->runtime)) && outputs_write(set, done)) {
        done++;
        console_progress("%" PRId64 "/%" PRId64 " frames, %.1f a second", done, total,
                         (double)done / (console_seconds() - start));
    }
    return done;
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static bool summarize(const output_set *set, int64_t frames) {
    heddle_runtime_info info = {.struct_size = sizeof info};
    if (!succeeded(heddle_runtime_describe(set->runtime, &info))) {
        return false;
    }
    console_log(HEDDLE_LOG_INFO,
                "Ran %" PRId64 " frame%s of %" PRId64
                " environment%s on %s (%s), and wrote %" PRIu64 " file%s to %s:",
                frames, plural(frames), info.envs, plural(info.envs), info.device, info.device_name,
                set->files_written, plural(set->files_written), set->chosen->folder);
    outputs_list(set);
    return true;
}

int run_scene(const options *chosen) {
    console_set_level(chosen->level);
    if (!folder_check_writable(chosen->folder)) {
        return EXIT_FAILURE;
    }
    catch_signals();
    console_progress("loading %s", chosen->subject);
    edited_stage scene = {0};
    if (chosen->settings.count && !edited_stage_open(chosen, &scene)) {
        heddle_stage_close(scene.stage);
        return EXIT_FAILURE;
    }
    heddle_runtime_desc desc = edited_stage_describe_runtime(&scene, chosen);
    desc.log = show_line;
    desc.progress = show_activity;
    output_set set = {.chosen = chosen};
    bool is_loaded = succeeded(heddle_runtime_create(&desc, &set.runtime)) && outputs_find(&set);
    int64_t frames = is_loaded ? run_frames(&set) : 0;
    console_end_progress();

    int status = EXIT_FAILURE;
    if (frames == chosen->frames) {
        status =
            summarize(&set, frames) && outputs_show_something(&set) ? EXIT_SUCCESS : EXIT_FAILURE;
    } else if (stop_signal) {
        console_log(HEDDLE_LOG_WARNING, "interrupted after %" PRId64 " of %" PRId64 " frames",
                    frames, chosen->frames);
        if (frames > 0) {
            summarize(&set, frames);
        }
        status = EXIT_SIGNAL_BASE + stop_signal;
    }
    outputs_free(&set);
    heddle_runtime_destroy(set.runtime);
    heddle_stage_close(scene.stage);
    return status;
}

int command_run(char **arguments) {
    options chosen = options_default();
    if (!options_parse(arguments, &chosen)) {
        return EXIT_USAGE;
    }
    if (!chosen.subject) {
        console_error("no scene was named; write `heddle run SCENE.usda`, or try `heddle demo`");
        return EXIT_USAGE;
    }
    return run_scene(&chosen);
}
