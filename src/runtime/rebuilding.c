/* Replacing nodes between steps: after structural edits, and when their files change. */
#include "runtime/stage.h"

static heddle_status check_not_capturing(const heddle_runtime *runtime) {
    if (device_is_capturing(runtime->device, runtime->desc.stream)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "nodes cannot be rebuilt while the stream is captured; end the capture first");
    }
    return HEDDLE_OK;
}

static void close_unused_revisions(heddle_runtime *runtime) {
    size_t kept = 0;
    for (size_t index = 0; index < runtime->revisions.count; index++) {
        usd_stage *revision = runtime->revisions.items[index];
        if (node_set_uses(&runtime->nodes, revision)) {
            runtime->revisions.items[kept++] = revision;
        } else {
            usd_stage_close(revision);
        }
    }
    runtime->revisions.count = kept;
}

static heddle_status start_rewiring(heddle_runtime *runtime) {
    usd_document_desc source = {.original = usd_editor_document(runtime->editor)};
    heddle_status status = usd_editor_open(&source, NULL, 0, &runtime->report, &runtime->rewiring);
    if (status != HEDDLE_OK) {
        usd_editor_close(runtime->rewiring);
        runtime->rewiring = NULL;
    }
    return status;
}

/* Nodes point into their stage, so it is composed from a copy that later edits leave alone. */
static heddle_status compose_revision(heddle_runtime *runtime, usd_stage **revision) {
    usd_document_desc source = {.original = usd_editor_document(runtime->rewiring)};
    usd_document *copy;
    heddle_status status = usd_document_open(&source, &copy);
    if (status == HEDDLE_OK) {
        status = usd_stage_compose(copy, NULL, &runtime->report, revision);
    }
    usd_document_release(copy);
    return status;
}

static heddle_status apply_edits(heddle_runtime *runtime, const stage_edit *edits, size_t count) {
    for (size_t index = 0; index < count; index++) {
        TRY(usd_editor_set(runtime->rewiring, edits[index].path, USD_DEFAULT_TIME,
                           &edits[index].value));
    }
    usd_stage *revision;
    TRY(compose_revision(runtime, &revision));
    ARRAY_PUSH(&runtime->memory, &runtime->revisions, revision);
    return node_set_rewire(&runtime->nodes, revision);
}

heddle_status runtime_rewire(heddle_runtime *runtime, const stage_edit *edits, size_t count) {
    TRY(check_not_capturing(runtime));
    TRY(runtime->rewiring ? HEDDLE_OK : start_rewiring(runtime));
    heddle_status status = apply_edits(runtime, edits, count);
    close_unused_revisions(runtime);
    return usd_editor_finish(runtime->rewiring, status);
}

const usd_stage *runtime_wired_stage(const heddle_runtime *runtime) {
    size_t count = runtime->revisions.count;
    return count ? runtime->revisions.items[count - 1] : runtime->stage;
}

void close_revisions(heddle_runtime *runtime) {
    for (size_t index = 0; index < runtime->revisions.count; index++) {
        usd_stage_close(runtime->revisions.items[index]);
    }
    usd_editor_close(runtime->rewiring);
}

static heddle_status reload(heddle_runtime *runtime, bool *changed) {
    bool ignored;
    changed = changed ? changed : &ignored;
    *changed = false;
    TRY(check_runtime(runtime));
    TRY(check_not_capturing(runtime));
    heddle_status status = node_set_reload(&runtime->nodes, changed);
    close_unused_revisions(runtime);
    return status;
}

heddle_status heddle_reload(heddle_runtime *runtime, bool *changed) {
    RETURN_GUARDED(runtime, reload(runtime, changed));
}
