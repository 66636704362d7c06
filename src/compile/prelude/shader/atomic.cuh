// Atomics on every type that Slang allows. Each returns the old value.
#pragma once

#include "compile/prelude/shader/maths.cuh"

namespace heddle::shader {

// The unsigned integer as wide as T.
template <size_t bytes> struct sized_word;
template <> struct sized_word<2> : identity<uint16_t> {};
template <> struct sized_word<4> : identity<uint32_t> {};
template <> struct sized_word<8> : identity<uint64_t> {};
template <class T> using word_of = typename sized_word<sizeof(T)>::type;

// Compares bits, as InterlockedCompareExchangeFloatBitwise says.
template <class T> HEDDLE_INLINE T atomicCAS(T *address, same<T> expected, same<T> value) {
    using bits = word_of<T>;
    return from_bytes<T>(
        ::atomicCAS((bits *)address, from_bytes<bits>(expected), from_bytes<bits>(value)));
}

// For what has no instruction.
template <class T, class Change> HEDDLE_INLINE T update_atomically(T *address, Change change) {
    using bits = word_of<T>;
    bits seen = *(volatile bits *)address, expected;
    do {
        expected = seen;
        seen =
            ::atomicCAS((bits *)address, expected, from_bytes<bits>(change(from_bytes<T>(seen))));
    } while (seen != expected);
    return from_bytes<T>(seen);
}

// `direct` is the call for the types that `has_instruction`, and `changed` the new value.
#define HEDDLE_SHADER_ATOMIC(name, has_instruction, direct, changed)                               \
    template <class T> HEDDLE_INLINE T name(T *address, same<T> value) {                           \
        if constexpr (sizeof(T) >= 4 && (has_instruction)) {                                       \
            return direct;                                                                         \
        } else {                                                                                   \
            return update_atomically(address, [=](T old) { return T(changed); });                  \
        }                                                                                          \
    }
#define HEDDLE_ON_BITS(name)                                                                       \
    from_bytes<T>(::name((word_of<T> *)address, from_bytes<word_of<T>>(value)))
template <class T> HEDDLE_INLINE T add_atomically(T *address, T value) {
    if constexpr (is_real<T>) {
        return ::atomicAdd(address, value);
    } else {
        return HEDDLE_ON_BITS(atomicAdd);
    }
}
HEDDLE_SHADER_ATOMIC(atomicAdd, true, add_atomically(address, value), old + value)
HEDDLE_SHADER_ATOMIC(atomicSub, true, add_atomically(address, T(-value)), old - value)
HEDDLE_SHADER_ATOMIC(atomicMin, !is_real<T>, ::atomicMin(address, value), least(old, value))
HEDDLE_SHADER_ATOMIC(atomicMax, !is_real<T>, ::atomicMax(address, value), greatest(old, value))
HEDDLE_SHADER_ATOMIC(atomicAnd, true, HEDDLE_ON_BITS(atomicAnd), old &value)
HEDDLE_SHADER_ATOMIC(atomicOr, true, HEDDLE_ON_BITS(atomicOr), old | value)
HEDDLE_SHADER_ATOMIC(atomicXor, true, HEDDLE_ON_BITS(atomicXor), old ^ value)
HEDDLE_SHADER_ATOMIC(atomicExch, true, HEDDLE_ON_BITS(atomicExch), value)
#undef HEDDLE_ON_BITS
#undef HEDDLE_SHADER_ATOMIC

// Each lane is atomic, not the whole.
template <class T, int lanes>
HEDDLE_INLINE vector<T, lanes> atomicAdd(vector<T, lanes> *address, same<vector<T, lanes>> value) {
    T *next = &address->x;
    return each_lane([&](T x) { return shader::atomicAdd(next++, x); }, value);
}

// Atomic<T>.reduceAdd and its kin. Any memory order but the relaxed one, 0, takes fences.
#define HEDDLE_SHADER_REDUCTION(name, call, ...)                                                   \
    template <class T>                                                                             \
    HEDDLE_INLINE void __slang_atomic_reduce_##name(T *address, ##__VA_ARGS__, int order) {        \
        order ? __threadfence() : void();                                                          \
        shader::call;                                                                              \
        order ? __threadfence() : void();                                                          \
    }
HEDDLE_SHADER_REDUCTION(add, atomicAdd(address, value), same<T> value)
HEDDLE_SHADER_REDUCTION(min, atomicMin(address, value), same<T> value)
HEDDLE_SHADER_REDUCTION(max, atomicMax(address, value), same<T> value)
HEDDLE_SHADER_REDUCTION(and, atomicAnd(address, value), same<T> value)
HEDDLE_SHADER_REDUCTION(or, atomicOr(address, value), same<T> value)
HEDDLE_SHADER_REDUCTION(xor, atomicXor(address, value), same<T> value)
HEDDLE_SHADER_REDUCTION(inc, atomicAdd(address, 1))
HEDDLE_SHADER_REDUCTION(dec, atomicSub(address, 1))
#undef HEDDLE_SHADER_REDUCTION

} // namespace heddle::shader
