// Matrices as arrays of rows. Slang itself transposes those that are stored by column, and writes
// out mul, transpose and determinant.
#pragma once

#include "compile/prelude/shader/vector.cuh"

// Left alone, NVRTC keeps a loop in a product of 4x4 matrices, and so puts them in memory.
#ifdef HEDDLE_HOST
#define HEDDLE_UNROLLED
#else
#define HEDDLE_UNROLLED _Pragma("unroll")
#endif

namespace heddle::shader {

template <class T, int height, int width> struct Matrix {
    FixedArray<vector<T, width>, height> rows;
    template <class Index> HEDDLE_INLINE constexpr vector<T, width> &operator[](Index row) {
        return rows[row];
    }
    template <class Index>
    HEDDLE_INLINE constexpr const vector<T, width> &operator[](Index row) const {
        return rows[row];
    }
};

template <class T, int width, class... Rest>
HEDDLE_INLINE constexpr Matrix<T, 1 + sizeof...(Rest), width> stack_rows(vector<T, width> first,
                                                                         Rest... rest) {
    return {{{first, rest...}}};
}

// The matrix whose rows are `row(0)`, `row(1)` and so on.
template <int height, class Row> HEDDLE_INLINE constexpr auto from_rows(Row row) {
    if constexpr (height == 1) {
        return stack_rows(row(0));
    } else if constexpr (height == 2) {
        return stack_rows(row(0), row(1));
    } else if constexpr (height == 3) {
        return stack_rows(row(0), row(1), row(2));
    } else {
        return stack_rows(row(0), row(1), row(2), row(3));
    }
}

// From every element, row by row, or from one that fills the matrix.
template <class T, int height, int width, class... Elements>
HEDDLE_INLINE constexpr Matrix<T, height, width> makeMatrix(Elements... elements) {
    if constexpr (sizeof...(Elements) == 1) {
        return from_rows<height>([=](int) { return make_vector<T, width>(elements...); });
    } else {
        return {convert<T>(elements)...};
    }
}

template <class T, int height, int width, class... Rows>
HEDDLE_INLINE constexpr Matrix<T, height, width> makeMatrix(vector<T, width> first, Rows... rest) {
    return {{{first, rest...}}};
}

template <class T, int height, int width, class From, int from_height, int from_width>
HEDDLE_INLINE constexpr Matrix<T, height, width>
makeMatrix(Matrix<From, from_height, from_width> from) {
    return from_rows<height>([&](int row) {
        return row < from_height ? _slang_vector_reshape<T, width>(from[row]) : vector<T, width>();
    });
}

#define HEDDLE_BINARY_OPERATOR(symbol, result)                                                     \
    template <class T, class U, int height, int width>                                             \
    HEDDLE_INLINE constexpr auto operator symbol(Matrix<T, height, width> a,                       \
                                                 Matrix<U, height, width> b) {                     \
        return from_rows<height>([&](int row) { return a[row] symbol b[row]; });                   \
    }
#define HEDDLE_UNARY_OPERATOR(symbol, result)                                                      \
    template <class T, int height, int width>                                                      \
    HEDDLE_INLINE constexpr auto operator symbol(Matrix<T, height, width> a) {                     \
        return from_rows<height>([&](int row) { return symbol a[row]; });                          \
    }
HEDDLE_EACH_OPERATOR(HEDDLE_BINARY_OPERATOR, HEDDLE_UNARY_OPERATOR)
#undef HEDDLE_BINARY_OPERATOR
#undef HEDDLE_UNARY_OPERATOR

#define HEDDLE_WITH_SCALAR(symbol, result)                                                         \
    template <class T, int height, int width>                                                      \
    HEDDLE_INLINE constexpr auto operator symbol(Matrix<T, height, width> a, same<T> b) {          \
        return a symbol makeMatrix<T, height, width>(b);                                           \
    }                                                                                              \
    template <class T, int height, int width>                                                      \
    HEDDLE_INLINE constexpr auto operator symbol(same<T> a, Matrix<T, height, width> b) {          \
        return makeMatrix<T, height, width>(a) symbol b;                                           \
    }
HEDDLE_EACH_OPERATOR(HEDDLE_WITH_SCALAR, HEDDLE_NOTHING)
#undef HEDDLE_WITH_SCALAR

} // namespace heddle::shader
