// Vectors and arrays. They have no padding and only their scalar's alignment, so that a struct of
// them is laid out as in a structured buffer.
#pragma once

#include "compile/prelude/shader/operators.cuh"

namespace heddle::shader {

template <class T, int lanes> struct vector;
template <class T> struct vector<T, 1> {
    T x;
};
template <class T> struct vector<T, 2> {
    T x, y;
};
template <class T> struct vector<T, 3> {
    T x, y, z;
};
template <class T> struct vector<T, 4> {
    T x, y, z, w;
};
template <class T, int lanes> using Vector = vector<T, lanes>;

// A stray index takes the last element, and so reaches no other variable. The CPU's bounds
// checks have to see it to report it.
template <size_t count, class Index> HEDDLE_INLINE constexpr unsigned confined(Index index) {
#ifdef HEDDLE_CHECKS_BOUNDS
    return unsigned(index);
#else
    return unsigned(index) < unsigned(count) ? unsigned(index) : unsigned(count - 1);
#endif
}

template <class T, size_t count> struct FixedArray {
    // A GPU's thread can hold no more, and on the CPU it could overflow the stack.
    static_assert(sizeof(T) * count <= 512 * 1024,
                  "an array may hold 512 KiB at most; use a buffer");
    T m_data[count];
    template <class Index> HEDDLE_INLINE constexpr T &operator[](Index index) {
        return m_data[confined<count>(index)];
    }
    template <class Index> HEDDLE_INLINE constexpr const T &operator[](Index index) const {
        return m_data[confined<count>(index)];
    }
    // Slang takes a row's address as `matrix.rows + index`.
    HEDDLE_INLINE constexpr T *operator+(int64_t index) const {
        return const_cast<T *>(&(*this)[index]);
    }
};

// Choosing among values, not addresses, lets the vector stay in registers.
template <class T, int lanes>
HEDDLE_INLINE constexpr T _slang_vector_get_element(vector<T, lanes> v, int index) {
    if constexpr (lanes == 1) {
        return v.x;
    } else if constexpr (lanes == 2) {
        return index == 0 ? T(v.x) : T(v.y);
    } else if constexpr (lanes == 3) {
        return index == 0 ? T(v.x) : index == 1 ? T(v.y) : T(v.z);
    } else {
        return index == 0 ? T(v.x) : index == 1 ? T(v.y) : index == 2 ? T(v.z) : T(v.w);
    }
}

template <class T, int lanes>
HEDDLE_INLINE T *_slang_vector_get_element_ptr(const vector<T, lanes> *v, int index) {
    return (T *)v + confined<lanes>(index);
}

// Applies `function` to each lane.
template <class Function, int lanes, class... T>
HEDDLE_INLINE constexpr auto each_lane(Function function, vector<T, lanes>... v) {
    using result = vector<decltype(function(v.x...)), lanes>;
    if constexpr (lanes == 1) {
        return result{function(v.x...)};
    } else if constexpr (lanes == 2) {
        return result{function(v.x...), function(v.y...)};
    } else if constexpr (lanes == 3) {
        return result{function(v.x...), function(v.y...), function(v.z...)};
    } else {
        return result{function(v.x...), function(v.y...), function(v.z...), function(v.w...)};
    }
}

// One value fills every lane.
template <class T, int lanes, class First, class... Rest>
HEDDLE_INLINE constexpr vector<T, lanes> make_vector(First first, Rest... rest) {
    if constexpr (sizeof...(Rest) + 1 == lanes) {
        return {convert<T>(first), convert<T>(rest)...};
    } else {
        return make_vector<T, lanes>(first, first, rest...);
    }
}

// Lanes that the source lacks are zero.
template <class T, int lanes, class From, int from_lanes>
HEDDLE_INLINE constexpr vector<T, lanes> _slang_vector_reshape(vector<From, from_lanes> v) {
    const auto lane = [v](int index) {
        return index < from_lanes ? convert<T>(_slang_vector_get_element(v, index)) : T();
    };
    if constexpr (lanes == 1) {
        return {lane(0)};
    } else if constexpr (lanes == 2) {
        return {lane(0), lane(1)};
    } else if constexpr (lanes == 3) {
        return {lane(0), lane(1), lane(2)};
    } else {
        return {lane(0), lane(1), lane(2), lane(3)};
    }
}

#define HEDDLE_SHADER_VECTOR(name, T, lanes)                                                       \
    using name##lanes = vector<T, lanes>;                                                          \
    template <class... Lanes> HEDDLE_INLINE constexpr auto make_##name##lanes(Lanes... values) {   \
        return make_vector<T, lanes>(values...);                                                   \
    }
#define HEDDLE_SHADER_VECTORS(name, T)                                                             \
    HEDDLE_SHADER_VECTOR(name, T, 1)                                                               \
    HEDDLE_SHADER_VECTOR(name, T, 2)                                                               \
    HEDDLE_SHADER_VECTOR(name, T, 3)                                                               \
    HEDDLE_SHADER_VECTOR(name, T, 4)
HEDDLE_SHADER_VECTORS(bool, boolean)
HEDDLE_SHADER_VECTORS(char, int8_t)
HEDDLE_SHADER_VECTORS(uchar, uchar)
HEDDLE_SHADER_VECTORS(short, short)
HEDDLE_SHADER_VECTORS(ushort, ushort)
HEDDLE_SHADER_VECTORS(int, int)
HEDDLE_SHADER_VECTORS(uint, uint)
HEDDLE_SHADER_VECTORS(longlong, longlong)
HEDDLE_SHADER_VECTORS(ulonglong, ulonglong)
HEDDLE_SHADER_VECTORS(__half, half)
HEDDLE_SHADER_VECTORS(float, float)
HEDDLE_SHADER_VECTORS(double, double)
#undef HEDDLE_SHADER_VECTORS
#undef HEDDLE_SHADER_VECTOR

// `binary(symbol, result)` has the lanes a and b of type T, and `unary(symbol, result)` has a.
// clang-format off
#define HEDDLE_EACH_OPERATOR(binary, unary)                                                        \
    binary(+, T(a + b)) binary(-, T(a - b)) binary(*, T(a * b))                                    \
    binary(/, quotient<T>(a, b)) binary(%, modulus<T>(a, b))                                       \
    binary(<<, shifted_left(a, b)) binary(>>, shifted_right(a, b))                                 \
    binary(&, T(a & b)) binary(|, T(a | b)) binary(^, T(a ^ b))                                    \
    binary(&&, boolean(a && b)) binary(||, boolean(a || b))                                        \
    binary(==, boolean(a == b)) binary(!=, boolean(a != b))                                        \
    binary(<, boolean(a < b)) binary(<=, boolean(a <= b))                                          \
    binary(>, boolean(a > b)) binary(>=, boolean(a >= b))                                          \
    unary(-, T(-a)) unary(~, T(~a)) unary(!, boolean(!a))
// clang-format on

#define HEDDLE_BINARY_OPERATOR(symbol, result)                                                     \
    template <class T, class U, int lanes>                                                         \
    HEDDLE_INLINE constexpr auto operator symbol(vector<T, lanes> left, vector<U, lanes> right) {  \
        return each_lane([](T a, U b) { return result; }, left, right);                            \
    }
#define HEDDLE_UNARY_OPERATOR(symbol, result)                                                      \
    template <class T, int lanes>                                                                  \
    HEDDLE_INLINE constexpr auto operator symbol(vector<T, lanes> operand) {                       \
        return each_lane([](T a) { return result; }, operand);                                     \
    }
HEDDLE_EACH_OPERATOR(HEDDLE_BINARY_OPERATOR, HEDDLE_UNARY_OPERATOR)
#undef HEDDLE_BINARY_OPERATOR
#undef HEDDLE_UNARY_OPERATOR

// Slang spreads a scalar operand over the lanes itself, except in a table's initialiser.
#define HEDDLE_WITH_SCALAR(symbol, result)                                                         \
    template <class T, int lanes>                                                                  \
    HEDDLE_INLINE constexpr auto operator symbol(vector<T, lanes> a, same<T> b) {                  \
        return a symbol make_vector<T, lanes>(b);                                                  \
    }                                                                                              \
    template <class T, int lanes>                                                                  \
    HEDDLE_INLINE constexpr auto operator symbol(same<T> a, vector<T, lanes> b) {                  \
        return make_vector<T, lanes>(a) symbol b;                                                  \
    }
#define HEDDLE_NOTHING(symbol, result)
HEDDLE_EACH_OPERATOR(HEDDLE_WITH_SCALAR, HEDDLE_NOTHING)
#undef HEDDLE_WITH_SCALAR

template <class T, int lanes>
HEDDLE_INLINE vector<T, lanes> _slang_select(vector<boolean, lanes> condition, vector<T, lanes> a,
                                             vector<T, lanes> b) {
    return each_lane([](boolean is_first, T x, T y) { return is_first ? x : y; }, condition, a, b);
}

} // namespace heddle::shader
