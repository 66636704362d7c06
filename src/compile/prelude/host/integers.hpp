// Integer functions and intrinsics.
#pragma once

#include "compile/prelude/host/math.hpp"
#include "compile/prelude/host/vectors.hpp"

#define HEDDLE_MIN_MAX(prefix, Result, X, Y)                                                       \
    HEDDLE_FUNCTION(Result prefix##min(X x, Y y), x < y ? x : y)                                   \
    HEDDLE_FUNCTION(Result prefix##max(X x, Y y), x > y ? x : y)

// Mixed signs compare as unsigned.
#define HEDDLE_INTEGER_OVERLOADS(T)                                                                \
    HEDDLE_MIN_MAX(, T, T, T)                                                                      \
    HEDDLE_MIN_MAX(, unsigned T, unsigned T, unsigned T)                                           \
    HEDDLE_MIN_MAX(, unsigned T, T, unsigned T)                                                    \
    HEDDLE_MIN_MAX(, unsigned T, unsigned T, T)                                                    \
    HEDDLE_FUNCTION(T abs(T x), x < 0 ? -x : x)
HEDDLE_INTEGER_OVERLOADS(int);
HEDDLE_INTEGER_OVERLOADS(long);
HEDDLE_INTEGER_OVERLOADS(long long);
HEDDLE_MIN_MAX(u, unsigned, unsigned, unsigned);
HEDDLE_MIN_MAX(ll, long long, long long, long long);
HEDDLE_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long);
HEDDLE_FUNCTION(long labs(long x), abs(x));
HEDDLE_FUNCTION(long long llabs(long long x), abs(x));

HEDDLE_FUNCTION(int __popc(unsigned x), __builtin_popcount(x));
HEDDLE_FUNCTION(int __popcll(unsigned long long x), __builtin_popcountll(x));
HEDDLE_FUNCTION(int __clz(int x), x ? __builtin_clz(x) : 32);
HEDDLE_FUNCTION(int __clzll(long long x), x ? __builtin_clzll(x) : 64);
HEDDLE_FUNCTION(int __ffs(int x), __builtin_ffs(x));
HEDDLE_FUNCTION(int __ffsll(long long x), __builtin_ffsll(x));

HEDDLE_BUILTIN unsigned long long __brevll(unsigned long long x) {
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(x);
}
HEDDLE_FUNCTION(unsigned __brev(unsigned x), __brevll(x) >> 32);

// The position of the set bit that is `offset` such bits from `base`, counting `base` itself.
HEDDLE_BUILTIN unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) {
        return mask >> base & 1 ? base : ~0u;
    }
    int left = abs(offset);
    for (unsigned position = base; position < 32; position += offset > 0 ? 1 : -1) {
        if ((mask >> position & 1) && --left == 0) {
            return position;
        }
    }
    return ~0u;
}

HEDDLE_FUNCTION(int __mul24(int x, int y), (x << 8 >> 8) * (y << 8 >> 8));
HEDDLE_FUNCTION(unsigned __umul24(unsigned x, unsigned y), (x & 0xffffff) * (y & 0xffffff));
HEDDLE_FUNCTION(int __mulhi(int x, int y), (long long)x *y >> 32);
HEDDLE_FUNCTION(unsigned __umulhi(unsigned x, unsigned y), (unsigned long long)x *y >> 32);
HEDDLE_FUNCTION(long long __mul64hi(long long x, long long y), (__int128)x *y >> 64);
HEDDLE_FUNCTION(unsigned long long __umul64hi(unsigned long long x, unsigned long long y),
                (unsigned __int128)x *y >> 64);
HEDDLE_FUNCTION(int __hadd(int x, int y), ((long long)x + y) >> 1);
HEDDLE_FUNCTION(int __rhadd(int x, int y), ((long long)x + y + 1) >> 1);
HEDDLE_FUNCTION(unsigned __uhadd(unsigned x, unsigned y), ((long long)x + y) >> 1);
HEDDLE_FUNCTION(unsigned __urhadd(unsigned x, unsigned y), ((long long)x + y + 1) >> 1);
HEDDLE_FUNCTION(unsigned __sad(int x, int y, unsigned z), abs((long long)x - y) + z);
HEDDLE_FUNCTION(unsigned __usad(unsigned x, unsigned y, unsigned z), abs((long long)x - y) + z);

namespace heddle::host {

inline unsigned long long join(unsigned low, unsigned high) {
    return (unsigned long long)high << 32 | low;
}

// Part `index` of a word that packs several of type Part.
template <class Part> inline int part(unsigned word, unsigned index) {
    return Part(word >> 8 * sizeof(Part) * index);
}

template <class Part> inline int saturated(int value) {
    constexpr int count = 1 << 8 * sizeof(Part), lowest = Part(-1) < 0 ? -count / 2 : 0;
    return min(max(value, lowest), lowest + count - 1);
}

template <class Part, class Operation>
inline unsigned each_part(unsigned x, unsigned y, Operation operation) {
    constexpr unsigned bits = 8 * sizeof(Part);
    unsigned word = 0;
    for (unsigned index = 0; index < 32 / bits; index++) {
        const unsigned result = operation(part<Part>(x, index), part<Part>(y, index));
        word |= (result & ((1u << bits) - 1)) << bits * index;
    }
    return word;
}

template <class Part> inline unsigned dot_product(unsigned x, unsigned y) {
    int sum = 0;
    for (unsigned index = 0; index < 4; index++) {
        sum += part<Part>(x, index) * part<Part>(y, index);
    }
    return sum;
}

} // namespace heddle::host

HEDDLE_BUILTIN unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    unsigned word = 0;
    for (unsigned index = 0; index < 4; index++) {
        const unsigned chosen = selector >> 4 * index & 7;
        word |= unsigned(heddle::host::join(x, y) >> 8 * chosen & 0xff) << 8 * index;
    }
    return word;
}

#define HEDDLE_FUNNEL(name, result)                                                                \
    HEDDLE_FUNCTION(unsigned name(unsigned low, unsigned high, unsigned shift),                    \
                    heddle::host::join(low, high) result)
HEDDLE_FUNNEL(__funnelshift_l, << (shift & 31) >> 32);
HEDDLE_FUNNEL(__funnelshift_lc, << min(shift, 32u) >> 32);
HEDDLE_FUNNEL(__funnelshift_r, >> (shift & 31));
HEDDLE_FUNNEL(__funnelshift_rc, >> min(shift, 32u));

#define HEDDLE_DOT_PRODUCT(Sum, Packed, Part)                                                      \
    HEDDLE_FUNCTION(Sum __dp4a(Sum x, Sum y, Sum z), heddle::host::dot_product<Part>(x, y) + z)    \
    HEDDLE_FUNCTION(Sum __dp4a(Packed x, Packed y, Sum z),                                         \
                    __dp4a(heddle::host::bit_cast<Sum>(x), heddle::host::bit_cast<Sum>(y), z))
HEDDLE_DOT_PRODUCT(int, char4, signed char);
HEDDLE_DOT_PRODUCT(unsigned, uchar4, unsigned char);

// Operations on two halfwords or four bytes at once.
#define HEDDLE_PACKED_AS(name, Type, result)                                                       \
    template <class Part = Type> inline unsigned name(unsigned x, unsigned y) {                    \
        return heddle::host::each_part<Part>(x, y, [](int a, int b) { return result; });           \
    }
#define HEDDLE_PACKED(name, sign, result)                                                          \
    HEDDLE_PACKED_AS(name##2, sign short, result) HEDDLE_PACKED_AS(name##4, sign char, result)
#define HEDDLE_PACKED_SIGNS(name, result)                                                          \
    HEDDLE_PACKED(name##s, signed, result) HEDDLE_PACKED(name##u, unsigned, result)
HEDDLE_PACKED(__vadd, unsigned, a + b);
HEDDLE_PACKED(__vsub, unsigned, a - b);
HEDDLE_PACKED(__vaddss, signed, heddle::host::saturated<Part>(a + b));
HEDDLE_PACKED(__vaddus, unsigned, heddle::host::saturated<Part>(a + b));
HEDDLE_PACKED(__vsubss, signed, heddle::host::saturated<Part>(a - b));
HEDDLE_PACKED(__vsubus, unsigned, heddle::host::saturated<Part>(a - b));
HEDDLE_PACKED(__vavgu, unsigned, (a + b + 1) >> 1);
HEDDLE_PACKED(__vhaddu, unsigned, (a + b) >> 1);
HEDDLE_PACKED(__vcmpeq, unsigned, -(a == b));
HEDDLE_PACKED(__vcmpne, unsigned, -(a != b));
HEDDLE_PACKED_SIGNS(__vcmplt, -(a < b));
HEDDLE_PACKED_SIGNS(__vcmple, -(a <= b));
HEDDLE_PACKED_SIGNS(__vcmpgt, -(a > b));
HEDDLE_PACKED_SIGNS(__vcmpge, -(a >= b));
HEDDLE_PACKED_SIGNS(__vmin, min(a, b));
HEDDLE_PACKED_SIGNS(__vmax, max(a, b));
HEDDLE_PACKED_SIGNS(__vabsdiff, abs(a - b));
HEDDLE_FUNCTION(unsigned __vsadu4(unsigned x, unsigned y),
                __dp4a(__vabsdiffu4(x, y), 0x01010101u, 0u));
