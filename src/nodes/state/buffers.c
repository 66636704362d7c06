/* Memory that grows with a node's needs, and staging that the GPU has finished with. */
#include <string.h>

#include "nodes/state/internal.h"

/* A host that runs this far ahead of the GPU waits for it, rather than pin all its memory. */
enum { MOST_STAGING_BYTES = 1U << 28U, LEAST_STAGING_BLOCKS = 4 };

static device *device_of(const buffer_pool *pool) {
    return frame_describe(pool->shared->owner)->device;
}

void pool_retire(buffer_pool *pool, growing_buffer *retired) {
    if (retired->is_captured) {
        ARRAY_PUSH(&pool->memory, &pool->captured, retired->buffer);
    } else {
        device_buffer_release(retired->buffer);
    }
    *retired = (growing_buffer){0};
}

heddle_status pool_reserve(buffer_pool *pool, growing_buffer *grown, size_t bytes) {
    size_t held = grown->buffer ? grown->buffer->bytes : 0;
    if (bytes <= held) {
        return HEDDLE_OK;
    }
    device_buffer *larger;
    size_t capacity = round_up(bytes > 2 * held ? bytes : 2 * held, DEVICE_ALIGNMENT);
    TRY(device_allocate(device_of(pool), capacity, &larger));
    pool_retire(pool, grown);
    grown->buffer = larger;
    return HEDDLE_OK;
}

/* Also says whether so many blocks are only waiting for the GPU that no more should be made. */
static staging_block *find_idle(const buffer_pool *pool, size_t bytes, bool *is_full) {
    size_t waiting = 0;
    for (size_t index = 0; index < pool->staging.count; index++) {
        staging_block *block = &pool->staging.items[index];
        if (block->bytes != bytes || block->is_taken || block->is_captured) {
            continue;
        }
        if (device_event_is_done(device_of(pool), block->read)) {
            return block;
        }
        waiting++;
    }
    *is_full = waiting >= LEAST_STAGING_BLOCKS && waiting * bytes >= MOST_STAGING_BYTES;
    return NULL;
}

static heddle_status take_block(buffer_pool *pool, size_t size, staging_block **taken) {
    size_t bytes = LAUNCH_PARAMETER_CAPACITY;
    while (bytes < size) {
        bytes *= 2;
    }
    bool is_full = false;
    *taken = find_idle(pool, bytes, &is_full);
    if (is_full && !frame_is_captured(pool->shared->owner)) {
        TRY(device_wait(device_of(pool), frame_stream(pool->shared->owner)));
        *taken = find_idle(pool, bytes, &is_full);
    }
    if (!*taken) {
        staging_block added = {.bytes = bytes};
        TRY(device_allocate_staging(device_of(pool), bytes, &added.address));
        ARRAY_PUSH(&pool->memory, &pool->staging, added);
        *taken = &pool->staging.items[pool->staging.count - 1];
    }
    return HEDDLE_OK;
}

heddle_status pool_stage(buffer_pool *pool, const void *bytes, size_t size, const void **staged) {
    staging_block *block;
    TRY(take_block(pool, size, &block));
    device_event_destroy(device_of(pool), block->read);
    block->read = NULL;
    block->is_taken = true;
    block->is_captured = frame_is_captured(pool->shared->owner);
    *staged = memcpy(block->address, bytes, size);
    return HEDDLE_OK;
}

void pool_settle(buffer_pool *pool, bool is_queued) {
    for (size_t index = 0; index < pool->staging.count; index++) {
        staging_block *block = &pool->staging.items[index];
        if (block->is_taken && !is_queued) {
            block->is_captured = false;
        } else if (block->is_taken && !block->is_captured) {
            /* Without an event it can never be known to be idle. */
            block->is_captured =
                device_event_record(device_of(pool), frame_stream(pool->shared->owner),
                                    &block->read) != HEDDLE_OK;
        }
        block->is_taken = false;
    }
}

void pool_release(buffer_pool *pool) {
    for (size_t index = 0; index < pool->staging.count; index++) {
        const staging_block *block = &pool->staging.items[index];
        device_event_destroy(device_of(pool), block->read);
        device_release_staging(device_of(pool), block->address, block->bytes);
    }
    for (size_t index = 0; index < pool->captured.count; index++) {
        device_buffer_release(pool->captured.items[index]);
    }
    arena_free(&pool->memory);
}
