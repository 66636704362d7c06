// The conversions that HLSL makes and Slang does not. They could change which overload a call
// means, so only a source that fails without them gets them.

// A vector loses its last components. Only a cast makes it a scalar: or else Slang would multiply
// two vectors of different types by taking one for a scalar.
#define HEDDLE_SHORTEN(To, From, cost)                                                             \
    extension vector<To, 3> {                                                                      \
        __implicit_conversion(cost##0)                                                             \
        __init(vector<From, 4> v) { this = vector<To, 3>(To(v.x), To(v.y), To(v.z)); }             \
    }                                                                                              \
    extension vector<To, 2> {                                                                      \
        __implicit_conversion(cost##0)                                                             \
        __init(vector<From, 3> v) { this = vector<To, 2>(To(v.x), To(v.y)); }                      \
        __implicit_conversion(cost##1)                                                             \
        __init(vector<From, 4> v) { this = vector<To, 2>(To(v.x), To(v.y)); }                      \
    }                                                                                              \
    extension To {                                                                                 \
        __init(vector<From, 2> v) { this = To(v.x); }                                              \
        __init(vector<From, 3> v) { this = To(v.x); }                                              \
        __init(vector<From, 4> v) { this = To(v.x); }                                              \
    }
HEDDLE_SHORTEN(float, float, 84)
HEDDLE_SHORTEN(float, int, 86)
HEDDLE_SHORTEN(float, uint, 86)
HEDDLE_SHORTEN(int, float, 87)
HEDDLE_SHORTEN(int, int, 84)
HEDDLE_SHORTEN(int, uint, 85)
HEDDLE_SHORTEN(uint, float, 87)
HEDDLE_SHORTEN(uint, int, 85)
HEDDLE_SHORTEN(uint, uint, 84)

// Of two operands, the longer is shortened.
#define HEDDLE_OPERATOR(sign, assignment, Few, Many, kept)                                         \
    __generic<T : __BuiltinArithmeticType>                                                         \
    vector<T, Few> operator sign(vector<T, Few> a, vector<T, Many> b) { return a sign b.kept; }    \
    __generic<T : __BuiltinArithmeticType>                                                         \
    vector<T, Few> operator sign(vector<T, Many> a, vector<T, Few> b) { return a.kept sign b; }    \
    __generic<T : __BuiltinArithmeticType>                                                         \
    void operator assignment(inout vector<T, Few> a, vector<T, Many> b) { a = a sign b.kept; }
#define HEDDLE_OPERATORS(Few, Many, kept)                                                          \
    HEDDLE_OPERATOR(+, +=, Few, Many, kept)                                                        \
    HEDDLE_OPERATOR(-, -=, Few, Many, kept)                                                        \
    HEDDLE_OPERATOR(*, *=, Few, Many, kept)                                                        \
    HEDDLE_OPERATOR(/, /=, Few, Many, kept)
HEDDLE_OPERATORS(3, 4, xyz)
HEDDLE_OPERATORS(2, 4, xy)
HEDDLE_OPERATORS(2, 3, xy)

// A scalar on the left takes the first component, and a bool counts as 0 or 1.
#define HEDDLE_ASSIGNMENT(sign, assignment)                                                        \
    __generic<T : __BuiltinArithmeticType, let N : int>                                            \
    void operator assignment(inout T a, vector<T, N> b) { a = a sign b[0]; }                       \
    void operator assignment(inout bool a, float b) { a = (float(a) sign b) != 0; }
HEDDLE_ASSIGNMENT(+, +=)
HEDDLE_ASSIGNMENT(-, -=)
HEDDLE_ASSIGNMENT(*, *=)
HEDDLE_ASSIGNMENT(/, /=)

// A product leaves out the row, column or component that the other side lacks.
#define HEDDLE_PRODUCT(Rows, Left, Right, product)                                                 \
    __generic<T : __BuiltinFloatingPointType>                                                      \
    vector<T, Rows> mul(Left a, Right b) { return product; }
#define HEDDLE_VECTOR(N) vector<T, N>
#define HEDDLE_MATRIX(R, C) matrix<T, R, C>
HEDDLE_PRODUCT(4, HEDDLE_MATRIX(4, 4), HEDDLE_VECTOR(3), mul(HEDDLE_MATRIX(4, 3)(a), b))
HEDDLE_PRODUCT(4, HEDDLE_VECTOR(3), HEDDLE_MATRIX(4, 4), mul(a, HEDDLE_MATRIX(3, 4)(b)))
HEDDLE_PRODUCT(3, HEDDLE_MATRIX(3, 3), HEDDLE_VECTOR(4), mul(a, b.xyz))
HEDDLE_PRODUCT(3, HEDDLE_VECTOR(4), HEDDLE_MATRIX(3, 3), mul(a.xyz, b))

// For a matrix whose arguments are not whole rows.
struct HeddleFilling<let R : int, let C : int> {
    matrix<float, R, C> whole;
    int count;
};
HeddleFilling<R, C> heddle_fill<let R : int, let C : int>() {
    HeddleFilling<R, C> empty;
    empty.whole = 0;
    empty.count = 0;
    return empty;
}
HeddleFilling<R, C> heddle_put<let R : int, let C : int>(HeddleFilling<R, C> so_far, float next) {
    so_far.whole[so_far.count / C][so_far.count % C] = next;
    so_far.count++;
    return so_far;
}
__generic<let R : int, let C : int, let N : int>
HeddleFilling<R, C> heddle_put(HeddleFilling<R, C> so_far, vector<float, N> next) {
    [ForceUnroll] for (int lane = 0; lane < N; lane++) {
        so_far = heddle_put(so_far, next[lane]);
    }
    return so_far;
}

// Uneven arguments that Slang would take for rows, by widening one and shortening another.
extension float2x2 {
    __init(float a, float3 b) { this = float2x2(a, b.x, b.y, b.z); }
    __init(float3 a, float b) { this = float2x2(a.x, a.y, a.z, b); }
}
extension float3x3 {
    __init(float4 a, float4 b, float c) {
        this = float3x3(a.xyz, float3(a.w, b.xy), float3(b.zw, c));
    }
}

// The right side of `count *= 0.5`, wrapped so that Slang cannot make it an integer first.
struct HeddleReal<T> {
    T value;
};
HeddleReal<T> heddle_real<T>(T value) { return {value}; }
#define HEDDLE_WITH_REAL(sign, assignment)                                                         \
    __generic<I : __BuiltinIntegerType, F : __BuiltinFloatingPointType>                            \
    void operator assignment(inout I a, HeddleReal<F> b) {                                         \
        a = __intCast<I>(__realCast<F>(a) sign b.value);                                           \
    }                                                                                              \
    __generic<I : __BuiltinIntegerType, F : __BuiltinFloatingPointType, let N : int>               \
    void operator assignment(inout vector<I, N> a, HeddleReal<vector<F, N> > b) {                  \
        [ForceUnroll] for (int lane = 0; lane < N; lane++) {                                       \
            a[lane] = __intCast<I>(__realCast<F>(a[lane]) sign b.value[lane]);                     \
        }                                                                                          \
    }                                                                                              \
    __generic<I : __BuiltinIntegerType, F : __BuiltinFloatingPointType, let N : int>               \
    void operator assignment(inout vector<I, N> a, HeddleReal<F> b) {                              \
        a assignment heddle_real(vector<F, N>(b.value));                                           \
    }
HEDDLE_WITH_REAL(+, +=)
HEDDLE_WITH_REAL(-, -=)
HEDDLE_WITH_REAL(*, *=)
HEDDLE_WITH_REAL(/, /=)
