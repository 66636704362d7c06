// The operators that C++ leaves undefined for some operands. As in Direct3D, dividing an integer by
// zero gives all ones, and a shift uses only the low bits of its count.
#pragma once

#include "compile/prelude/shader/scalar.cuh"

namespace heddle::shader {

template <class T> HEDDLE_INLINE constexpr T quotient(T a, T b) {
    if constexpr (is_real<T> || is_truth<T>) {
        return T(a / b);
    } else {
        return b == 0 ? T(-1) : lowest<T> && b == T(-1) ? T(0ull - a) : T(a / b);
    }
}

template <class T> HEDDLE_INLINE constexpr T modulus(T a, T b) {
    if constexpr (is_real<T>) {
        return T(::fmod(+a, +b));
    } else {
        return b == 0 ? T(-1) : lowest<T> && b == T(-1) ? T(0) : T(a % b);
    }
}

template <class T, class Count> HEDDLE_INLINE constexpr T shifted_left(T a, Count count) {
    return T(decltype(a + 0u)(a) << (unsigned(count) & (8 * unsigned(sizeof(T)) - 1)));
}

template <class T, class Count> HEDDLE_INLINE constexpr T shifted_right(T a, Count count) {
    return T(a >> (unsigned(count) & (8 * unsigned(sizeof(T)) - 1)));
}

template <class T> HEDDLE_INLINE T _slang_fmod(T a, T b) {
    return modulus(a, b);
}

// C++ cannot overload an operator on two integers. So the rewriter turns `a / b` into
// `a / as_in_hlsl() / b`, which binds in the same way.
struct as_in_hlsl {};
template <class T> struct left_operand {
    T value;
};

template <class T> constexpr bool is_integer = !__is_class(T) && !is_real<T> && !is_truth<T>;

#define HEDDLE_GUARDED_OPERATOR(symbol, of_integers)                                               \
    template <class T> HEDDLE_INLINE constexpr left_operand<T> operator symbol(T a, as_in_hlsl) {  \
        return {a};                                                                                \
    }                                                                                              \
    template <class T, class U>                                                                    \
    HEDDLE_INLINE constexpr auto operator symbol(left_operand<T> left, U b) {                      \
        const T a = left.value;                                                                    \
        if constexpr (is_integer<T>) {                                                             \
            return of_integers;                                                                    \
        } else {                                                                                   \
            return a symbol b;                                                                     \
        }                                                                                          \
    }
HEDDLE_GUARDED_OPERATOR(/, quotient<decltype(a / b)>(a, b))
HEDDLE_GUARDED_OPERATOR(%, modulus<decltype(a % b)>(a, b))
HEDDLE_GUARDED_OPERATOR(<<, shifted_left(a, b))
HEDDLE_GUARDED_OPERATOR(>>, shifted_right(a, b))
#undef HEDDLE_GUARDED_OPERATOR

} // namespace heddle::shader
