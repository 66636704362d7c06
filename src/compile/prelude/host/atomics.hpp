// Atomics, fences and loads with cache hints. Blocks run on several threads at once.
#pragma once

#include "compile/prelude/host/waiting.hpp"

namespace heddle::host {

template <class T, class Change> inline T update(T *address, Change change) {
    T seen, wanted;
    __atomic_load(address, &seen, __ATOMIC_RELAXED);
    do {
        wanted = change(seen);
    } while (!__atomic_compare_exchange(address, &seen, &wanted, true, __ATOMIC_SEQ_CST,
                                        __ATOMIC_RELAXED));
    return seen;
}

// An atomic that changes nothing may be polling for a thread of the block that has yet to run.
template <class T> inline T polled(T seen, bool changed_nothing) {
    constexpr unsigned POLLS_PER_TURN = 1024;
    static thread_local unsigned polls;
    if (changed_nothing && ++polls % POLLS_PER_TURN == 0) {
        yield("an atomic", place());
    }
    return seen;
}

template <class T> inline T swap(T *address, T value) {
    T seen;
    __atomic_exchange(address, &value, &seen, __ATOMIC_SEQ_CST);
    return polled(seen, seen == value);
}

} // namespace heddle::host

// `result` is an expression of `address` and `value`.
#define HEDDLE_SCOPED_ATOMIC(name, T, result)                                                      \
    HEDDLE_BUILTIN T name(T *address, T value) {                                                   \
        return result;                                                                             \
    }
#define HEDDLE_ATOMIC(name, T, result)                                                             \
    HEDDLE_SCOPED_ATOMIC(name, T, result)                                                          \
    HEDDLE_SCOPED_ATOMIC(name##_block, T, result)                                                  \
    HEDDLE_SCOPED_ATOMIC(name##_system, T, result)
#define HEDDLE_FETCH(operation) __atomic_fetch_##operation(address, value, __ATOMIC_SEQ_CST)
#define HEDDLE_UPDATE(changed) heddle::host::update(address, [=](auto old) { return changed; })

#define HEDDLE_COMPARE_AND_SWAP(name, T)                                                           \
    HEDDLE_BUILTIN T name(T *address, T expected, T value) {                                       \
        const T seen = __sync_val_compare_and_swap(address, expected, value);                      \
        return heddle::host::polled(seen, seen != expected || seen == value);                      \
    }

#define HEDDLE_ORDERED_ATOMICS(T)                                                                  \
    HEDDLE_ATOMIC(atomicMin, T, HEDDLE_UPDATE(value < old ? value : old))                          \
    HEDDLE_ATOMIC(atomicMax, T, HEDDLE_UPDATE(value > old ? value : old))                          \
    HEDDLE_ATOMIC(atomicAnd, T, HEDDLE_FETCH(and))                                                 \
    HEDDLE_ATOMIC(atomicOr, T, heddle::host::polled(HEDDLE_FETCH(or), value == 0))                 \
    HEDDLE_ATOMIC(atomicXor, T, HEDDLE_FETCH(xor))

#define HEDDLE_INTEGER_ATOMICS(T)                                                                  \
    HEDDLE_ORDERED_ATOMICS(T)                                                                      \
    HEDDLE_ATOMIC(atomicAdd, T, heddle::host::polled(HEDDLE_FETCH(add), value == 0))               \
    HEDDLE_ATOMIC(atomicExch, T, heddle::host::swap(address, value))                               \
    HEDDLE_COMPARE_AND_SWAP(atomicCAS, T)                                                          \
    HEDDLE_COMPARE_AND_SWAP(atomicCAS_block, T)                                                    \
    HEDDLE_COMPARE_AND_SWAP(atomicCAS_system, T)

HEDDLE_INTEGER_ATOMICS(int);
HEDDLE_INTEGER_ATOMICS(unsigned);
HEDDLE_INTEGER_ATOMICS(unsigned long long);
HEDDLE_ORDERED_ATOMICS(long long);
HEDDLE_COMPARE_AND_SWAP(atomicCAS, unsigned short);
HEDDLE_ATOMIC(atomicSub, int, HEDDLE_FETCH(sub));
HEDDLE_ATOMIC(atomicSub, unsigned, HEDDLE_FETCH(sub));
HEDDLE_ATOMIC(atomicInc, unsigned, HEDDLE_UPDATE(old >= value ? 0 : old + 1));
HEDDLE_ATOMIC(atomicDec, unsigned, HEDDLE_UPDATE(old == 0 || old > value ? value : old - 1));
HEDDLE_ATOMIC(atomicExch, float, heddle::host::swap(address, value));
HEDDLE_ATOMIC(atomicAdd, float, HEDDLE_UPDATE(old + value));
HEDDLE_ATOMIC(atomicAdd, double, HEDDLE_UPDATE(old + value));
// A GPU too makes each lane atomic, not the whole vector.
HEDDLE_ATOMIC(atomicAdd, float2,
              (float2{atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)}));
HEDDLE_ATOMIC(atomicAdd, float4,
              (float4{atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y),
                      atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)}));

inline void __threadfence_block() {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

inline void __threadfence() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

inline void __threadfence_system() {
    __threadfence();
}

template <class T> inline T __ldg(const T *address) {
    return *address;
}

// Kernels use these to see other blocks' writes, so the compiler must not reuse an earlier read.
#define HEDDLE_HINTED_LOAD(name)                                                                   \
    template <class T> inline T name(const T *address) {                                           \
        __threadfence_block();                                                                     \
        return *address;                                                                           \
    }
HEDDLE_HINTED_LOAD(__ldca);
HEDDLE_HINTED_LOAD(__ldcg);
HEDDLE_HINTED_LOAD(__ldcs);
HEDDLE_HINTED_LOAD(__ldcv);
HEDDLE_HINTED_LOAD(__ldlu);

#define HEDDLE_HINTED_STORE(name)                                                                  \
    template <class T> inline void name(T *address, heddle::host::same<T> value) {                 \
        *address = value;                                                                          \
    }
HEDDLE_HINTED_STORE(__stcg);
HEDDLE_HINTED_STORE(__stcs);
HEDDLE_HINTED_STORE(__stwb);
HEDDLE_HINTED_STORE(__stwt);
