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
// `a / as_in_hlsl() / b`, which binds in the same way. Other operands pass straight through.
struct as_in_hlsl {};
template <class T> struct left_operand {
    T value;
};

template <class T>
constexpr bool is_integer =
    is_same<T, int8_t> || is_same<T, uint8_t> || is_same<T, int16_t> || is_same<T, uint16_t> ||
    is_same<T, int> || is_same<T, uint> || is_same<T, int64_t> || is_same<T, uint64_t>;
template <class T> constexpr bool is_integer<T &> = is_integer<T>;
template <class T> constexpr bool is_integer<const T> = is_integer<T>;

template <class T> HEDDLE_INLINE constexpr left_operand<T> as_left_operand(T value) {
    return {value};
}

// C++ widens 8- and 16-bit integers, and HLSL does not. Slang gives both operands one type, but
// writes an unsigned constant of any width as `3U`.
template <class T, class U> HEDDLE_INLINE constexpr auto in_narrower(T a, U b) {
    if constexpr (sizeof(T) < 4) {
        return a;
    } else if constexpr (sizeof(U) < 4) {
        return b;
    } else {
        return a + b;
    }
}

#define HEDDLE_GUARDED_OPERATOR(symbol, result)                                                    \
    template <class T> HEDDLE_INLINE constexpr decltype(auto) operator symbol(T &&a, as_in_hlsl) { \
        if constexpr (is_integer<T>) {                                                             \
            return as_left_operand(a);                                                             \
        } else {                                                                                   \
            return static_cast<T &&>(a);                                                           \
        }                                                                                          \
    }                                                                                              \
    template <class T, class U>                                                                    \
    HEDDLE_INLINE constexpr auto operator symbol(left_operand<T> left, U b) {                      \
        const T a = left.value;                                                                    \
        if constexpr (is_integer<U>) {                                                             \
            using Common = decltype(in_narrower(a, b));                                            \
            return result;                                                                         \
        } else {                                                                                   \
            return a symbol b;                                                                     \
        }                                                                                          \
    }
HEDDLE_GUARDED_OPERATOR(+, Common(uint64_t(a) + b))
HEDDLE_GUARDED_OPERATOR(-, Common(uint64_t(a) - b))
HEDDLE_GUARDED_OPERATOR(*, Common(uint64_t(a) * b))
HEDDLE_GUARDED_OPERATOR(&, Common(a &b))
HEDDLE_GUARDED_OPERATOR(|, Common(a | b))
HEDDLE_GUARDED_OPERATOR(^, Common(a ^ b))
HEDDLE_GUARDED_OPERATOR(/, quotient<Common>(a, b))
HEDDLE_GUARDED_OPERATOR(%, modulus<Common>(a, b))
HEDDLE_GUARDED_OPERATOR(<<, shifted_left(a, b))
HEDDLE_GUARDED_OPERATOR(>>, shifted_right(a, b))
#undef HEDDLE_GUARDED_OPERATOR

// `~a` becomes `complement()->*a`, which binds more tightly than any binary operator.
#define HEDDLE_GUARDED_PREFIX(name, symbol)                                                        \
    struct name {                                                                                  \
        template <class T> HEDDLE_INLINE constexpr T operator->*(T a) const {                      \
            return T(symbol a);                                                                    \
        }                                                                                          \
    };
HEDDLE_GUARDED_PREFIX(complement, ~)
HEDDLE_GUARDED_PREFIX(negation, -)
#undef HEDDLE_GUARDED_PREFIX

// `a->*bit_field()->*b` is `(a | b)`.
struct bit_field {};
template <class T> HEDDLE_INLINE constexpr left_operand<T> operator->*(T a, bit_field) {
    return {a};
}
template <class T, class U> HEDDLE_INLINE constexpr auto operator->*(left_operand<T> a, U b) {
    return a.value | b;
}

} // namespace heddle::shader
