// Wave operations. A wave is a warp of 32 lanes, and Slang works out each call's mask of active
// lanes. Both devices combine values in the same order, and so give the same bits.
#pragma once

#include "compile/prelude/shader/maths.cuh"
#include "compile/prelude/shader/matrix.cuh"

namespace heddle::shader {

using WarpMask = uint;

template <int = 0> HEDDLE_INLINE uint _getLaneId() {
#ifdef HEDDLE_HOST
    return host::lane();
#else
    uint lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
#endif
}

template <int = 0> HEDDLE_INLINE uint _getLaneLtMask() {
    return (1u << _getLaneId()) - 1;
}

template <int = 0> HEDDLE_INLINE uint _getActiveMask() {
    return __activemask();
}

template <int = 0> HEDDLE_INLINE uint _popc(uint bits) {
    return __popc(bits);
}

// Applies `function` to a scalar, or to each one in a vector or a matrix.
template <class Function, class T> HEDDLE_INLINE T each_scalar(Function function, T value) {
    return function(value);
}

template <class Function, class T, int lanes>
HEDDLE_INLINE auto each_scalar(Function function, vector<T, lanes> value) {
    return each_lane([&](T x) { return T(function(x)); }, value);
}

template <class Function, class T, int height, int width>
HEDDLE_INLINE auto each_scalar(Function function, Matrix<T, height, width> value) {
    for (int row = 0; row < height; row++) {
        value[row] = each_scalar(function, value[row]);
    }
    return value;
}

// A scalar in a type that warp calls take.
template <class T> HEDDLE_INLINE auto to_register(T x) {
    if constexpr (sizeof(T) == 8) {
        return from_bytes<uint64_t>(x);
    } else if constexpr (is_same<T, half>) {
        return uint(x.bits);
    } else if constexpr (is_same<T, float>) {
        return from_bytes<uint>(x);
    } else {
        return uint(x);
    }
}

template <class T> HEDDLE_INLINE T __shfl_sync(uint mask, T value, int lane) {
    const auto read = [=](auto x) {
        return from_bytes<decltype(x)>(::__shfl_sync(mask, to_register(x), lane));
    };
    return each_scalar(read, value);
}

template <class T> HEDDLE_INLINE T _waveShuffleMultiple(uint mask, T value, int lane) {
    return shader::__shfl_sync(mask, value, lane);
}

// With `is_total`, the combination of every active lane's `x`. Otherwise that of the lanes below
// this one, or `none` in the first. Neighbours combine in pairs, counting from the last.
#ifdef HEDDLE_HOST
// One exchange is enough here, and each costs a switch of fibers.
template <bool is_total, class T, class Combine>
inline T combine_lanes(uint mask, T x, T none, Combine combine) {
    const host::cpu_exchange met = host::exchange("a wave operation", host::place(), mask, x);
    T values[32];
    int count = 0;
    for (uint rest = met.lanes & (is_total ? ~0u : _getLaneLtMask()); rest; rest &= rest - 1) {
        values[count++] = from_bytes<T>(met.values[lowest_bit(rest)]);
    }
    for (int step = 1; step < count; step *= 2) {
        for (int index = count - 1; index >= step; index -= 2 * step) {
            values[index] = combine(values[index - step], values[index]);
        }
    }
    return count ? values[count - 1] : none;
}
#else
template <bool is_total, class T, class Combine>
HEDDLE_INLINE T combine_lanes(uint mask, T x, T none, Combine combine) {
    const int lane = _getLaneId();
    if (is_total && mask == ~0u) {
        for (int step = 1; step < 32; step *= 2) {
            x = combine(x, shader::__shfl_sync(~0u, x, lane ^ step));
        }
        return x;
    }
    // Each round doubles the number of active lanes between this one and `source`.
    const int previous = highest_bit(mask & _getLaneLtMask());
    int source = previous;
    for (int step = 1; step < 32; step *= 2) {
        const int read = source < 0 ? lane : source;
        const T below = shader::__shfl_sync(mask, x, read);
        x = source < 0 ? x : combine(below, x);
        source = mask == ~0u ? lane - 2 * step : ::__shfl_sync(mask, source, read);
    }
    const int last = is_total ? int(highest_bit(mask)) : previous;
    x = shader::__shfl_sync(mask, x, last < 0 ? lane : last);
    return last < 0 ? none : x;
}
#endif

// One of the ways to combine scalars. `instruction` does it for 32-bit integers in one step.
#if __CUDA_ARCH__ >= 800
#define HEDDLE_REDUCE_AT_ONCE(instruction, Operand)                                                \
    if constexpr (is_same<T, int> || is_same<T, uint>) {                                           \
        return T(::__reduce_##instruction##_sync(mask, Operand(x)));                               \
    }
#else
#define HEDDLE_REDUCE_AT_ONCE(instruction, Operand)
#endif
#define HEDDLE_WAVE_OPERATION(name, combined, neutral, shortcut)                                   \
    struct wave_##name {                                                                           \
        template <class T> HEDDLE_INLINE T operator()(T a, T b) const {                            \
            return T(combined);                                                                    \
        }                                                                                          \
        template <class T> static HEDDLE_INLINE T total(uint mask, T x) {                          \
            shortcut return combine_lanes<true>(mask, x, x, wave_##name());                        \
        }                                                                                          \
        template <class T> static HEDDLE_INLINE T exclusive(uint mask, T x) {                      \
            return combine_lanes<false>(mask, x, T(neutral), wave_##name());                       \
        }                                                                                          \
        template <class T> static HEDDLE_INLINE T inclusive(uint mask, T x) {                      \
            return wave_##name()(exclusive(mask, x), x);                                           \
        }                                                                                          \
    };

template <class T> HEDDLE_INLINE T extreme(bool is_highest) {
    if constexpr (is_real<T>) {
        return T(is_highest ? SLANG_INFINITY : -SLANG_INFINITY);
    } else {
        return is_highest ? highest<T> : lowest<T>;
    }
}

HEDDLE_WAVE_OPERATION(sum, a + b, 0, HEDDLE_REDUCE_AT_ONCE(add, T))
HEDDLE_WAVE_OPERATION(product, a *b, 1, )
HEDDLE_WAVE_OPERATION(min, least(a, b), extreme<T>(true), HEDDLE_REDUCE_AT_ONCE(min, T))
HEDDLE_WAVE_OPERATION(max, greatest(a, b), extreme<T>(false), HEDDLE_REDUCE_AT_ONCE(max, T))
HEDDLE_WAVE_OPERATION(and, a &b, -1, HEDDLE_REDUCE_AT_ONCE(and, uint))
HEDDLE_WAVE_OPERATION(or, a | b, 0, HEDDLE_REDUCE_AT_ONCE(or, uint))
HEDDLE_WAVE_OPERATION(xor, a ^ b, 0, HEDDLE_REDUCE_AT_ONCE(xor, uint))
#undef HEDDLE_WAVE_OPERATION
#undef HEDDLE_REDUCE_AT_ONCE

// Slang adds "Multiple" to the name for a vector or a matrix.
#define HEDDLE_WAVE_FUNCTION(name, of_scalar)                                                      \
    template <class T> HEDDLE_INLINE T _wave##name(uint mask, T value) {                           \
        return each_scalar([=](auto x) { return of_scalar; }, value);                              \
    }                                                                                              \
    template <class T> HEDDLE_INLINE T _wave##name##Multiple(uint mask, T value) {                 \
        return _wave##name(mask, value);                                                           \
    }
#define HEDDLE_WAVE_FUNCTIONS(name, operation)                                                     \
    HEDDLE_WAVE_FUNCTION(name, operation::total(mask, x))                                          \
    HEDDLE_WAVE_FUNCTION(Prefix##name, operation::exclusive(mask, x))
HEDDLE_WAVE_FUNCTIONS(Sum, wave_sum)
HEDDLE_WAVE_FUNCTIONS(Product, wave_product)
HEDDLE_WAVE_FUNCTIONS(Min, wave_min)
HEDDLE_WAVE_FUNCTIONS(Max, wave_max)
HEDDLE_WAVE_FUNCTIONS(And, wave_and)
HEDDLE_WAVE_FUNCTIONS(Or, wave_or)
HEDDLE_WAVE_FUNCTIONS(Xor, wave_xor)
HEDDLE_WAVE_FUNCTION(PrefixExclusiveMin, wave_min::exclusive(mask, x))
HEDDLE_WAVE_FUNCTION(PrefixExclusiveMax, wave_max::exclusive(mask, x))
HEDDLE_WAVE_FUNCTION(PrefixInclusiveMin, wave_min::inclusive(mask, x))
HEDDLE_WAVE_FUNCTION(PrefixInclusiveMax, wave_max::inclusive(mask, x))
HEDDLE_WAVE_FUNCTION(ReadFirst, shader::__shfl_sync(mask, x, lowest_bit(mask)))
#undef HEDDLE_WAVE_FUNCTIONS
#undef HEDDLE_WAVE_FUNCTION

template <class T> HEDDLE_INLINE uint4 _waveMatchScalar(uint mask, T value) {
    uint lanes = mask;
    each_scalar([&](auto x) { return lanes &= ::__match_any_sync(mask, to_register(x)), x; },
                value);
    return {lanes, 0, 0, 0};
}

template <class T> HEDDLE_INLINE uint4 _waveMatchMultiple(uint mask, T value) {
    return _waveMatchScalar(mask, value);
}

// By value, unlike a match: 0 equals -0.
template <class T> HEDDLE_INLINE boolean _waveAllEqual(uint mask, T value) {
    bool is_equal = true;
    each_scalar([&](auto x) { return is_equal &= x == _waveReadFirst(mask, x), x; }, value);
    return ::__all_sync(mask, is_equal) != 0;
}

template <class T> HEDDLE_INLINE boolean _waveAllEqualMultiple(uint mask, T value) {
    return _waveAllEqual(mask, value);
}

// Slang gives no mask to the operations on clusters of lanes, of which a quad is one.
template <int = 0> HEDDLE_INLINE uint cluster_mask(uint size) {
    return ~0u >> (32 - size) << (_getLaneId() & -size);
}

template <class T> HEDDLE_INLINE T _slang_waveClusteredRotate(T value, uint delta, uint size) {
    const uint lane = _getLaneId();
    return shader::__shfl_sync(cluster_mask(size), value,
                               (lane & -size) | ((lane + delta) & (size - 1)));
}

template <class T> HEDDLE_INLINE T _slang_waveRotate(T value, uint delta) {
    return _slang_waveClusteredRotate(value, delta, 32);
}

// The rewriter puts this in place of the full mask that Slang gives to a quad's reads.
struct own_quad {};
template <class T> HEDDLE_INLINE T _waveShuffleMultiple(own_quad, T value, int lane) {
    return shader::__shfl_sync(cluster_mask(4), value, lane);
}

// For a matrix, Slang leaves these to the target.
template <class T> HEDDLE_INLINE T QuadReadLaneAt(T value, uint lane) {
    return _waveShuffleMultiple(own_quad(), value, (_getLaneId() & ~3u) | (lane & 3));
}
#define HEDDLE_READ_ACROSS(name, flipped)                                                          \
    template <class T> HEDDLE_INLINE T QuadReadAcross##name(T value) {                             \
        return QuadReadLaneAt(value, _getLaneId() ^ flipped);                                      \
    }
HEDDLE_READ_ACROSS(X, 1)
HEDDLE_READ_ACROSS(Y, 2)
HEDDLE_READ_ACROSS(Diagonal, 3)
#undef HEDDLE_READ_ACROSS

template <int = 0> HEDDLE_INLINE boolean _slang_quadAny(bool condition) {
    return ::__any_sync(cluster_mask(4), condition) != 0;
}

template <int = 0> HEDDLE_INLINE boolean _slang_quadAll(bool condition) {
    return ::__all_sync(cluster_mask(4), condition) != 0;
}

} // namespace heddle::shader
