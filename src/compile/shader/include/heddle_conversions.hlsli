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
