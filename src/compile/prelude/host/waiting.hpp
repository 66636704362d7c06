// Barriers and warp calls: everything that makes a thread wait for others.
#pragma once

#include "compile/prelude/host/launch.hpp"

namespace heddle::host {

// Other threads run during `service`, and overwrite threadIdx.
template <class Service, class... Arguments>
inline auto wait(Service service, const char *name, place where, Arguments... arguments) {
    struct restorer {
        uint3 index;
        ~restorer() {
            threadIdx = index;
            HEDDLE_SHOW_THREAD();
        }
    } restore = {threadIdx};
    const cpu_call call = {name, where.file, where.line, thread_number()};
    row_end = 0;
    return service(worker, &call, arguments...);
}

inline unsigned lane() {
    return thread_number() % CPU_WARP_LANES;
}

inline cpu_tally barrier(const char *name, place where, int predicate) {
    return wait(worker->barrier, name, where, predicate);
}

template <class T> inline unsigned long long to_word(T value) {
    static_assert(sizeof(T) <= 8, "a warp call takes a value of at most 8 bytes");
    unsigned long long word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    return word;
}

template <class T>
inline cpu_exchange exchange(const char *name, place where, unsigned mask, T value) {
    return wait(worker->exchange, name, where, mask, to_word(value));
}

// `offset` counts from the start of the caller's segment of `width` lanes.
template <class T>
inline T shuffle(const char *name, place where, unsigned mask, T value, int width, int offset) {
    const cpu_exchange met = exchange(name, where, mask, value);
    const int source = int(lane() & -width) + offset;
    if (offset < width && source >= 0 && source < CPU_WARP_LANES && (met.lanes >> source & 1)) {
        __builtin_memcpy(&value, &met.values[source], sizeof value);
    }
    return value;
}

inline int segment_lane(int width) {
    return lane() & (width - 1);
}

struct poll {
    unsigned lanes, agreeing;
};

// The lanes that offer `wanted`.
template <class T>
inline poll match(const char *name, place where, unsigned mask, T value, T wanted) {
    const cpu_exchange met = exchange(name, where, mask, value);
    unsigned agreeing = 0;
    for (unsigned index = 0; index < CPU_WARP_LANES; index++) {
        agreeing |= unsigned(met.values[index] == to_word(wanted)) << index;
    }
    return {met.lanes, agreeing & met.lanes};
}

template <class T, class Combine>
inline T reduce(const char *name, place where, unsigned mask, T value, Combine combine) {
    const cpu_exchange met = exchange(name, where, mask, value);
    for (unsigned rest = met.lanes & ~(1u << lane()); rest; rest &= rest - 1) {
        value = combine(value, T(met.values[__builtin_ctz(rest)]));
    }
    return value;
}

inline void yield(const char *name, place where) {
    wait(worker->yield, name, where);
}

} // namespace heddle::host

HEDDLE_BUILTIN void __syncthreads(HEDDLE_CALLER) {
    heddle::host::barrier(__func__, caller, 0);
}

HEDDLE_BUILTIN int __syncthreads_count(int predicate, HEDDLE_CALLER) {
    return heddle::host::barrier(__func__, caller, predicate).agreed;
}

HEDDLE_BUILTIN int __syncthreads_and(int predicate, HEDDLE_CALLER) {
    return heddle::host::barrier(__func__, caller, !predicate).agreed == 0;
}

HEDDLE_BUILTIN int __syncthreads_or(int predicate, HEDDLE_CALLER) {
    return heddle::host::barrier(__func__, caller, predicate).agreed != 0;
}

HEDDLE_BUILTIN void __syncwarp(unsigned mask = ~0u, HEDDLE_CALLER) {
    heddle::host::exchange(__func__, caller, mask, 0);
}

HEDDLE_BUILTIN unsigned __activemask(HEDDLE_CALLER) {
    return heddle::host::wait(heddle::host::worker->converge, __func__, caller);
}

HEDDLE_BUILTIN void __nanosleep(unsigned, HEDDLE_CALLER) {
    heddle::host::yield(__func__, caller);
}

// The hardware reads five bits of a lane or a distance.
template <class T>
inline T __shfl_sync(unsigned mask, T value, int lane, int width = 32, HEDDLE_CALLER) {
    return heddle::host::shuffle(__func__, caller, mask, value, width, lane & (width - 1));
}

template <class T>
inline T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32, HEDDLE_CALLER) {
    const int own = heddle::host::segment_lane(width), wanted = own - int(delta & 31);
    return heddle::host::shuffle(__func__, caller, mask, value, width, wanted < 0 ? own : wanted);
}

template <class T>
inline T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32, HEDDLE_CALLER) {
    const int wanted = heddle::host::segment_lane(width) + int(delta & 31);
    return heddle::host::shuffle(__func__, caller, mask, value, width, wanted);
}

// Unlike the others, this one may read an earlier segment.
template <class T>
inline T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = 32, HEDDLE_CALLER) {
    const int lane = heddle::host::lane(), wanted = (lane ^ (flipped & 31)) - (lane & -width);
    return heddle::host::shuffle(__func__, caller, mask, value, width, wanted);
}

HEDDLE_BUILTIN unsigned __ballot_sync(unsigned mask, int predicate, HEDDLE_CALLER) {
    return heddle::host::match(__func__, caller, mask, predicate != 0, true).agreeing;
}

HEDDLE_BUILTIN int __any_sync(unsigned mask, int predicate, HEDDLE_CALLER) {
    return heddle::host::match(__func__, caller, mask, predicate != 0, true).agreeing != 0;
}

HEDDLE_BUILTIN int __all_sync(unsigned mask, int predicate, HEDDLE_CALLER) {
    return heddle::host::match(__func__, caller, mask, predicate != 0, false).agreeing == 0;
}

HEDDLE_BUILTIN int __uni_sync(unsigned mask, int predicate, HEDDLE_CALLER) {
    const auto found = heddle::host::match(__func__, caller, mask, predicate != 0, predicate != 0);
    return found.agreeing == found.lanes;
}

template <class T> inline unsigned __match_any_sync(unsigned mask, T value, HEDDLE_CALLER) {
    return heddle::host::match(__func__, caller, mask, value, value).agreeing;
}

template <class T>
inline unsigned __match_all_sync(unsigned mask, T value, int *are_equal, HEDDLE_CALLER) {
    const auto found = heddle::host::match(__func__, caller, mask, value, value);
    *are_equal = found.agreeing == found.lanes;
    return *are_equal ? found.lanes : 0;
}

#define HEDDLE_REDUCE(name, T, combined)                                                           \
    HEDDLE_BUILTIN T __reduce_##name##_sync(unsigned mask, T value, HEDDLE_CALLER) {               \
        return heddle::host::reduce(__func__, caller, mask, value,                                 \
                                    [](T a, T b) { return combined; });                            \
    }
HEDDLE_REDUCE(add, int, a + b);
HEDDLE_REDUCE(min, int, a < b ? a : b);
HEDDLE_REDUCE(max, int, a > b ? a : b);
HEDDLE_REDUCE(add, unsigned, a + b);
HEDDLE_REDUCE(min, unsigned, a < b ? a : b);
HEDDLE_REDUCE(max, unsigned, a > b ? a : b);
HEDDLE_REDUCE(and, unsigned, (a & b));
HEDDLE_REDUCE(or, unsigned, a | b);
HEDDLE_REDUCE(xor, unsigned, a ^ b);
