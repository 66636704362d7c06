/* Failure, the limit on what a file may expand to, and reading within bounds. */
#include "usd/crate/reader.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are stored");

enum { ALLOWANCE_BASE_MIB = 512, ALLOWANCE_RATIO = 1000, ALLOWANCE_MOST_GIB = 16 };

void crate_fail(crate_reader *reader, heddle_status status, const char *format, ...) {
    if (crate_ok(reader)) {
        va_list arguments;
        va_start(arguments, format);
        const char *problem = string_format_list(reader->scratch, format, arguments);
        va_end(arguments);
        reader->status = FAIL_AT(status, reader->place, "%s", problem);
    }
}

void crate_damaged(crate_reader *reader, const char *problem) {
    crate_fail(reader, HEDDLE_ERROR_SCENE,
               "the binary USD file is cut short or damaged (%s); copy or export it again",
               problem);
}

uint64_t crate_allowance(size_t file_bytes) {
    uint64_t allowance = ((uint64_t)ALLOWANCE_BASE_MIB << 20U) + file_bytes * ALLOWANCE_RATIO;
    uint64_t most = (uint64_t)ALLOWANCE_MOST_GIB << 30U;
    return allowance < most ? allowance : most;
}

bool crate_spend(crate_reader *reader, uint64_t count, size_t size) {
    uint64_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > reader->allowance) {
        crate_fail(reader, HEDDLE_ERROR_UNSUPPORTED,
                   "the file expands beyond the limit for a binary layer, which is %d MiB plus %d "
                   "times its size, and at most %d GiB; split it into several",
                   ALLOWANCE_BASE_MIB, ALLOWANCE_RATIO, ALLOWANCE_MOST_GIB);
    } else {
        reader->allowance -= bytes;
    }
    return crate_ok(reader);
}

void *crate_allocate(crate_reader *reader, arena *memory, uint64_t count, size_t size) {
    return crate_spend(reader, count, size) ? arena_allocate(memory, count, size) : NULL;
}

void crate_count_walk(crate_reader *reader, uint64_t cost) {
    reader->walk_cost += crate_spend(reader, cost, 1) ? cost : 0;
}

cursor cursor_at(crate_reader *reader, uint64_t position) {
    const uint8_t *start = (const uint8_t *)reader->contents.data;
    cursor input = {reader, start, start + reader->contents.size};
    take_bytes(&input, position, 1);
    return input;
}

const uint8_t *take_bytes(cursor *input, uint64_t count, size_t size) {
    uint64_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > (uint64_t)(input->end - input->at)) {
        crate_damaged(input->reader, "some data runs past its end");
    }
    if (!crate_ok(input->reader)) {
        return NULL;
    }
    input->at += bytes;
    return input->at - bytes;
}

cursor take_part(cursor *input, uint64_t bytes) {
    const uint8_t *start = input->at;
    take_bytes(input, bytes, 1);
    return (cursor){input->reader, start, input->at};
}

uint64_t take_unsigned(cursor *input, size_t bytes) {
    const uint8_t *stored = take_bytes(input, 1, bytes);
    uint64_t number = 0;
    for (size_t index = 0; stored && index < bytes; index++) {
        number |= (uint64_t)stored[index] << (8 * index);
    }
    return number;
}

int64_t take_signed(cursor *input, size_t bytes) {
    uint64_t sign = 1ULL << (8 * bytes - 1);
    return (int64_t)((take_unsigned(input, bytes) ^ sign) - sign);
}

static double half_from_bits(uint64_t bits) {
    int exponent = (int)((bits >> 10U) & 0x1FU);
    double fraction = (double)(bits & 0x3FFU);
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 0x1F) {
        size = fraction != 0 ? NAN : INFINITY;
    }
    return bits & 0x8000U ? -size : size;
}

double take_real(cursor *input, size_t bytes) {
    union {
        uint64_t bits;
        float single;
        double real;
    } number = {take_unsigned(input, bytes)};
    if (bytes == 2) {
        return half_from_bits(number.bits);
    }
    return bytes == 4 ? number.single : number.real;
}

size_t take_count(cursor *input, size_t size) {
    uint64_t count = take_unsigned(input, 8);
    cursor ahead = *input;
    /* Many handles can name the same bytes, so reading them counts too. */
    return take_bytes(&ahead, count, size) && crate_spend(input->reader, count, size) ? count : 0;
}

void take_jump(cursor *input) {
    /* The distance counts its own bytes. One that does not go forward wraps, and so is refused. */
    take_bytes(input, take_unsigned(input, 8) - 8, 1);
}

static crate_token *no_token(crate_reader *reader) {
    /* It has its anchored form, so nothing writes to it. */
    static crate_token empty = {.text = "", .anchored = ""};
    crate_damaged(reader, "a name's number is out of range");
    return &empty;
}

crate_token *crate_token_at(crate_reader *reader, uint64_t index) {
    return crate_ok(reader) && index < reader->tokens.count ? reader->tokens.items[index]
                                                            : no_token(reader);
}

crate_token *crate_string_at(crate_reader *reader, uint64_t index) {
    return crate_ok(reader) && index < reader->strings.count ? reader->strings.items[index]
                                                             : no_token(reader);
}

crate_token *take_token(cursor *input) {
    return crate_token_at(input->reader, take_unsigned(input, 4));
}

crate_token *take_string(cursor *input) {
    return crate_string_at(input->reader, take_unsigned(input, 4));
}

const char *crate_name(crate_reader *reader, const crate_token *token) {
    return crate_spend(reader, token->length, 1) ? token->text : "";
}

crate_handle crate_inner(crate_reader *reader, crate_handle handle) {
    cursor input = crate_open(reader, handle, handle_type(handle));
    take_jump(&input);
    return take_unsigned(&input, 8);
}

crate_handle crate_unwrap(crate_reader *reader, crate_handle handle) {
    enum { MOST_WRAPPERS = 8 };
    for (int wrappers = 0; handle_type(handle) == CRATE_WRAPPED; wrappers++) {
        if (wrappers == MOST_WRAPPERS) {
            crate_damaged(reader, "a value contains itself");
        }
        handle = crate_inner(reader, handle);
    }
    return handle;
}

cursor crate_open(crate_reader *reader, crate_handle handle, crate_type type) {
    /* What is inlined here is empty, and reads as a count of zero. */
    static const uint8_t nothing[16];
    if (handle_type(handle) != type || (handle & (HANDLE_IS_ARRAY | HANDLE_IS_ARRAY_EDIT))) {
        crate_damaged(reader, "a field has the wrong type");
    }
    if (handle & HANDLE_IS_INLINED) {
        return (cursor){reader, nothing, nothing + sizeof nothing};
    }
    return cursor_at(reader, handle_content(handle));
}
