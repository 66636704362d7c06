/* Arrays that a script makes, copied to the device by a launch whenever their bytes change.
 *
 * A graph that the caller captures may be replayed between any two steps, or never. So memory that
 * one has seen never gets other bytes, and a captured copy does not count as done. */
#include <stdlib.h>
#include <string.h>

#include "nodes/state/internal.h"

static bool holds(const upload *array, const script_extra *wanted, size_t bytes,
                  size_t pattern_bytes) {
    return array->bytes == bytes && array->pattern_bytes == pattern_bytes &&
           (pattern_bytes == 0 || (wanted->serial && wanted->serial == array->serial) ||
            memcmp(array->pattern, wanted->bytes, pattern_bytes) == 0);
}

static void keep_pattern(upload *array, const void *pattern, size_t pattern_bytes) {
    if (pattern_bytes > array->pattern_capacity) {
        size_t capacity = array->pattern ? 2 * pattern_bytes : pattern_bytes;
        void *larger = heap_allocate(capacity);
        free(array->pattern);
        array->pattern = larger;
        array->pattern_capacity = capacity;
    }
    if (pattern_bytes) {
        memcpy(array->pattern, pattern, pattern_bytes);
    }
    array->pattern_bytes = pattern_bytes;
}

static void log_upload(const frame *owner, const char *node_name, const script_extra *wanted,
                       size_t bytes) {
    diagnostics_log(frame_describe(owner)->report, HEDDLE_LOG_VERBOSE,
                    "%s uploads %zu bytes for %s", node_name, bytes, wanted->name);
}

static heddle_status measure(const frame *owner, const script_extra *wanted, size_t *bytes) {
    size_t copies = wanted->is_per_env ? (size_t)frame_describe(owner)->envs : 1;
    if (__builtin_mul_overflow(layout_bytes(&wanted->form), copies, bytes) ||
        *bytes > SIZE_MAX / 4) {
        return FAIL(HEDDLE_ERROR_OUT_OF_MEMORY, "%s is too large for any device; make it smaller",
                    wanted->name);
    }
    return HEDDLE_OK;
}

heddle_status upload_follow(buffer_pool *pool, upload *array, const char *node_name,
                            const script_extra *wanted) {
    frame *owner = pool->shared->owner;
    size_t bytes;
    TRY(measure(owner, wanted, &bytes));
    size_t pattern_bytes = wanted->is_per_env || bytes == 0 ? bytes : wanted->pattern_bytes;
    if (holds(array, wanted, bytes, pattern_bytes)) {
        array->serial = wanted->serial;
        return HEDDLE_OK;
    }
    bool is_planning = frame_is_planning(owner);
    array->version++;
    array->is_on_device = false;
    array->bytes = array->pattern_bytes = 0;
    if (array->memory.is_captured) {
        pool_retire(pool, &array->memory);
    }
    TRY_AT(wanted->name, pool_reserve(pool, &array->memory, bytes));
    keep_pattern(array, wanted->bytes, pattern_bytes);
    array->bytes = bytes;
    array->serial = wanted->serial;
    if (!is_planning && bytes > 0 && pattern_bytes == bytes) { /* so a file needs no staging */
        const frame_desc *settings = frame_describe(owner);
        TRY(device_copy(settings->device, array->memory.buffer->address, array->pattern, bytes,
                        COPY_TO_DEVICE, settings->stream));
        array->is_on_device = true;
        log_upload(owner, node_name, wanted, bytes);
    }
    return HEDDLE_OK;
}

heddle_status upload_emit(buffer_pool *pool, upload *array, const char *node_name,
                          const script_extra *wanted) {
    bool is_capturing = frame_is_captured(pool->shared->owner);
    array->memory.is_captured = array->memory.is_captured || (is_capturing && array->bytes > 0);
    bool copies = !array->is_on_device && array->bytes > 0;
    /* An array that changes keeps its launch when it rests, so that one recording serves. */
    if (!copies && array->version <= 1) {
        return HEDDLE_OK;
    }
    upload_parameters parameters = {0};
    if (copies) {
        parameters.item_count = divide_up(array->bytes, PIECE_BYTES);
        parameters.bytes = array->bytes;
        parameters.destination = array->memory.buffer->address;
        parameters.pattern_bytes = array->pattern_bytes;
        const void *staged = NULL;
        if (array->pattern_bytes > INLINE_BYTES) {
            TRY_AT(wanted->name, pool_stage(pool, array->pattern, array->pattern_bytes, &staged));
        } else {
            memcpy(parameters.carried, array->pattern, array->pattern_bytes);
        }
        parameters.staged = staged;
        array->is_emitted = !is_capturing;
        log_upload(pool->shared->owner, node_name, wanted, array->bytes);
    }
    return timeline_emit(pool->shared, KERNEL_UPLOAD, copies ? parameters.item_count : 1,
                         &parameters, sizeof parameters);
}

heddle_status upload_emit_fill(timeline *shared, void *address, size_t bytes,
                               const script_fill *fill) {
    upload_parameters parameters = {.item_count = divide_up(bytes, PIECE_BYTES),
                                    .destination = address,
                                    .bytes = bytes,
                                    .pattern_bytes = fill->pattern_bytes * PIECE_BYTES};
    /* Repeated to a whole number of pieces, which are copied faster than bytes. */
    for (size_t index = 0; index < PIECE_BYTES; index++) {
        memcpy((char *)parameters.carried + index * fill->pattern_bytes, fill->pattern,
               fill->pattern_bytes);
    }
    return timeline_emit(shared, KERNEL_UPLOAD, parameters.item_count, &parameters,
                         sizeof parameters);
}

void upload_settle(upload *array, bool is_queued) {
    array->is_on_device = array->is_on_device || (array->is_emitted && is_queued);
    array->is_emitted = false;
}

void upload_release(buffer_pool *pool, upload *array) {
    pool_retire(pool, &array->memory);
    free(array->pattern);
}
