// The handlers that the compiler's instrumentation calls, when a runtime checks bounds.
// compile/user/bounds.c knows the arguments, so it judges each access and words the faults.
#pragma once

#include "compile/prelude/host/launch.hpp"

namespace heddle::host {
#include "compile/prelude/host/bounds_abi.h"
}

#define HEDDLE_UNCHECKED __attribute__((no_sanitize("kernel-address", "address", "undefined")))
#define HEDDLE_HANDLER extern "C" __attribute__((used, noinline)) HEDDLE_UNCHECKED

HEDDLE_EXPORT heddle::host::bounds_watcher *heddle_watcher = nullptr;

// The linker marks where the module's code starts and ends.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _etext[];

namespace heddle::host {

// The module keeps frame pointers, so its frames form a list.
[[noreturn]] __attribute__((cold, noinline)) HEDDLE_UNCHECKED inline void
stop_at(const char *file, int line, const char *reason) {
    unsigned long callers[BOUNDS_MAX_CALLERS];
    int count = 0;
    auto frame = static_cast<void *const *>(__builtin_frame_address(0));
    for (; count < BOUNDS_MAX_CALLERS; frame = static_cast<void *const *>(frame[0])) {
        const auto offset = (unsigned long)frame[1] - (unsigned long)__ehdr_start;
        if (offset >= (unsigned long)_etext - (unsigned long)__ehdr_start) {
            break;
        }
        callers[count++] = offset;
    }
    reason = heddle_watcher->place(heddle_watcher, reason, callers, count, &file, &line);
    fault({file, line}, reason);
}

__attribute__((noinline)) HEDDLE_UNCHECKED inline void check(const void *address,
                                                             unsigned long bytes, bool is_write) {
    // Constructors may run while the module loads, before it has a watcher.
    if (heddle_watcher && bytes) {
        const bounds_access access = {static_cast<const char *>(address), bytes, is_write,
                                      heddle_dynamic_shared};
        if (const char *reason = heddle_watcher->judge(heddle_watcher, &access)) {
            stop_at(nullptr, 0, reason);
        }
    }
}

[[noreturn]] inline void stop_surface(unsigned argument, int x, int y, unsigned bytes) {
    stop_at(nullptr, 0, heddle_watcher->explain_surface(heddle_watcher, argument, x, y, bytes));
}

// The records of UndefinedBehaviorSanitizer, which GCC and Clang lay out alike.
struct source_place {
    const char *file;
    int line, column;
};
struct type_record {
    unsigned short kind, info; // for an integer: twice the log of its bits, plus one if signed
    char name[1];
};
struct index_record {
    source_place where;
    const type_record *array, *index;
};
struct mismatch_record {
    source_place where;
    const type_record *type;
    unsigned char alignment_log;
};

void *copy_bytes(void *, const void *, size_t) __asm__("__real_memcpy");
void *move_bytes(void *, const void *, size_t) __asm__("__real_memmove");
void *set_bytes(void *, int, size_t) __asm__("__real_memset");

} // namespace heddle::host

#define HEDDLE_ACCESS_HANDLERS(suffix, bytes, ...)                                                 \
    HEDDLE_HANDLER void __asan_load##suffix##_noabort(__VA_ARGS__) {                               \
        heddle::host::check(address, bytes, false);                                                \
    }                                                                                              \
    HEDDLE_HANDLER void __asan_store##suffix##_noabort(__VA_ARGS__) {                              \
        heddle::host::check(address, bytes, true);                                                 \
    }
HEDDLE_ACCESS_HANDLERS(1, 1, void *address)
HEDDLE_ACCESS_HANDLERS(2, 2, void *address)
HEDDLE_ACCESS_HANDLERS(4, 4, void *address)
HEDDLE_ACCESS_HANDLERS(8, 8, void *address)
HEDDLE_ACCESS_HANDLERS(16, 16, void *address)
HEDDLE_ACCESS_HANDLERS(N, bytes, void *address, long bytes)

HEDDLE_HANDLER void __asan_handle_no_return() {}
HEDDLE_HANDLER void __asan_before_dynamic_init(const void *) {}
HEDDLE_HANDLER void __asan_after_dynamic_init() {}

// The compiler leaves these three to a library, so the linker sends them here.
HEDDLE_HANDLER void *__wrap_memcpy(void *target, const void *source, size_t bytes) {
    heddle::host::check(source, bytes, false);
    heddle::host::check(target, bytes, true);
    return heddle::host::copy_bytes(target, source, bytes);
}

HEDDLE_HANDLER void *__wrap_memmove(void *target, const void *source, size_t bytes) {
    heddle::host::check(source, bytes, false);
    heddle::host::check(target, bytes, true);
    return heddle::host::move_bytes(target, source, bytes);
}

HEDDLE_HANDLER void *__wrap_memset(void *target, int byte, size_t bytes) {
    heddle::host::check(target, bytes, true);
    return heddle::host::set_bytes(target, byte, bytes);
}

HEDDLE_HANDLER void __ubsan_handle_out_of_bounds_abort(void *data, void *given) {
    using namespace heddle::host;
    const auto *record = static_cast<const index_record *>(data);
    const unsigned unused_bits = 64 - (1U << record->index->info / 2);
    long long index = (long long)given;
    index = record->index->info % 2 ? index << unused_bits >> unused_bits : index;
    stop_at(record->where.file, record->where.line,
            heddle_watcher->explain_index(heddle_watcher, index, record->array->name));
}

HEDDLE_HANDLER void __ubsan_handle_type_mismatch_v1_abort(void *data, void *address) {
    using namespace heddle::host;
    const auto *record = static_cast<const mismatch_record *>(data);
    const bool is_aligned = (unsigned long)address % (1UL << record->alignment_log) == 0;
    stop_at(record->where.file, record->where.line,
            is_aligned ? "goes out of the bounds of the variable or array that a pointer came from"
                       : "makes an access that is misaligned for its type, which faults on a GPU");
}
