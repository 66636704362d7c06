/* LZ4 blocks, and the integers that are packed inside them. */
#include <lz4.h>

#include "usd/crate/reader.h"

/* LZ4 cannot do better, so a size that needs more is false. */
enum { BEST_RATIO = 255 };

static size_t smaller(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

/* Returns the number of bytes made. */
static size_t expand(cursor chunk, uint8_t *output, size_t capacity) {
    size_t bytes = (size_t)(chunk.end - chunk.at);
    int made = -1;
    if (crate_ok(chunk.reader) && bytes <= INT32_MAX) {
        made = LZ4_decompress_safe((const char *)chunk.at, (char *)output, (int)bytes,
                                   (int)smaller(capacity, LZ4_MAX_INPUT_SIZE));
    }
    if (made < 0) {
        crate_damaged(chunk.reader, "compressed data does not expand");
        return 0;
    }
    return (size_t)made;
}

cursor take_block(cursor *input, uint64_t capacity) {
    crate_reader *reader = input->reader;
    cursor block = take_part(input, take_count(input, 1));
    capacity = smaller(capacity, (uint64_t)(block.end - block.at) * BEST_RATIO);
    if (!reader->unpacked.items || capacity > reader->unpacked.capacity) {
        size_t larger = capacity + capacity / 2;
        reader->unpacked.items = crate_allocate(reader, reader->scratch, larger, 1);
        reader->unpacked.capacity = larger;
    }
    /* Up to 2 GB there is one chunk, which has no size of its own and is counted as none. */
    size_t chunks = take_unsigned(&block, 1);
    if (!crate_ok(reader)) {
        return block;
    }
    uint8_t *output = reader->unpacked.items;
    size_t made = chunks ? 0 : expand(block, output, capacity);
    for (; chunks; chunks--) {
        made += expand(take_part(&block, take_unsigned(&block, 4)), output + made, capacity - made);
    }
    crate_spend(reader, made, 1);
    return (cursor){reader, output, output + made};
}

/* Each integer is a difference from the one before. The commonest difference comes first, then two
 * bits for each integer, then the other differences at the widths that those bits choose. */
integer_stream take_integers(cursor *input, uint64_t count, size_t width) {
    if (count > (uint64_t)(input->end - input->at) * BEST_RATIO * 4) {
        crate_damaged(input->reader, "a count is too large for its data");
    }
    integer_stream stream = {.width = width};
    size_t code_bytes = divide_up(count, 4);
    stream.differences = take_block(input, width + code_bytes + count * width);
    stream.common = count ? take_unsigned(&stream.differences, width) : 0;
    stream.codes = take_bytes(&stream.differences, code_bytes, 1);
    stream.count = stream.codes ? count : 0;
    return stream;
}

uint64_t integer_stream_next(integer_stream *stream) {
    unsigned code = ((unsigned)stream->codes[stream->next / 4] >> (stream->next % 4 * 2)) & 3U;
    stream->next++;
    stream->previous +=
        code ? (uint64_t)take_signed(&stream->differences, stream->width >> (3 - code))
             : stream->common;
    return stream->previous;
}

uint32_t *take_integer_array(cursor *input, uint64_t count) {
    crate_reader *reader = input->reader;
    integer_stream stream = take_integers(input, count, 4);
    uint32_t *integers = crate_allocate(reader, reader->scratch, count, sizeof *integers);
    for (size_t index = 0; integers && index < stream.count; index++) {
        integers[index] = (uint32_t)integer_stream_next(&stream);
    }
    return crate_ok(reader) ? integers : NULL;
}
