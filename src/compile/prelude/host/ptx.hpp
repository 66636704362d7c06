// PTX's instructions, for kernels that compile/binary/ptx_translate.c has turned into C++.
//
// Every register is a word, of which an instruction reads as many bits as its type has. The
// instruction "mul.lo.ftz.s32" calls ptx_mul_lo<ptx::ftz, 1, ptx::s32>, where 1 counts its lanes.
// The translator accepts the names that this file spells with "ptx_", and no others.
#pragma once

#include <cuda_fp16.h>

namespace ptx {

using heddle::from_bytes;
using heddle::word;
using heddle::host::rounding;

using pred = bool;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = word;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using f16 = __half;
using f32 = float;
using f64 = double;

enum modifier : unsigned {
    rz = 1,
    rm = 2,
    rp = 4,
    whole = 8,
    rni = whole,
    rzi = whole | rz,
    rmi = whole | rm,
    rpi = whole | rp,
    ftz = 16,
    sat = 32,
    shared = 64,
    zero = 128,
    clamp = 256
};

template <unsigned flags>
constexpr rounding mode = flags & rz   ? rounding::rz
                          : flags & rm ? rounding::rd
                          : flags & rp ? rounding::ru
                                       : rounding::rn;
template <class T> constexpr bool is_real = heddle::traits<T>::code == heddle::float_code;
template <class T> constexpr bool is_signed = heddle::traits<T>::code == heddle::int_code;
template <class T> constexpr unsigned width = 8 * sizeof(T);

template <unsigned size> struct alignas(size & -size & 7 ? size & -size : 8) bytes {
    u8 at[size];
};

struct lanes {
    word at[4];

    operator word() const {
        return at[0];
    }
};

template <unsigned flags, class T> inline T flushed(T value) {
    if constexpr ((flags & ftz) && is_real<T> && sizeof(T) > 2) {
        const T least = sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022;
        return value > -least && value < least ? value * 0 : value;
    }
    return value;
}

template <class T, unsigned flags = 0> inline T read(word bits) {
    if constexpr (is_real<T>) {
        return flushed<flags>(from_bytes<T>(bits));
    } else {
        return T(bits);
    }
}

// Signed integers are extended, as a register may be wider than its instruction.
template <unsigned flags = 0, class T> inline word write(T value) {
    if constexpr (is_real<T>) {
        if constexpr (flags & sat) {
            value = value > 0 ? value < 1 ? value : 1 : 0;
        }
        value = flushed<flags>(value);
        word bits = 0;
        memcpy(&bits, &value, sizeof value);
        return bits;
    } else {
        return word(value);
    }
}

// Holds any product of two of them.
template <class T> inline auto widened(T value) {
    if constexpr (is_signed<T>) {
        return static_cast<__int128>(value);
    } else {
        return static_cast<unsigned __int128>(value);
    }
}

// Addresses of shared memory count from the start of the translation's one array.
template <unsigned flags, class T> inline T *place(word address) {
    return reinterpret_cast<T *>(flags & shared ? word(heddle_shared) + unsigned(address)
                                                : address);
}

template <unsigned flags>
constexpr auto boundary = flags & zero    ? cudaBoundaryModeZero
                          : flags & clamp ? cudaBoundaryModeClamp
                                          : cudaBoundaryModeTrap;

template <class T> inline T extract_field(T value, unsigned first, unsigned length) {
    const unsigned kept = first < width<T> ? min(length, width<T> - first) : 0;
    const word mask = kept < 64 ? (1ULL << kept) - 1 : ~0ULL;
    const bool is_negative =
        is_signed<T> && length && (value >> min(first + length - 1, width<T> - 1) & 1);
    return T((kept ? word(value) >> first & mask : 0) | (is_negative ? ~mask : 0));
}

inline word insert_field(word field, word base, unsigned first, unsigned length) {
    const word mask = length < 64 ? (1ULL << length) - 1 : ~0ULL;
    return first < 64 ? (base & ~(mask << first)) | (field & mask) << first : base;
}

inline unsigned permute(word source, unsigned selector) {
    unsigned result = 0;
    for (unsigned lane = 0; lane < 4; lane++, selector >>= 4) {
        const s8 byte = s8(source >> 8 * (selector & 7));
        result |= unsigned(u8(selector & 8 ? byte >> 7 : byte)) << 8 * lane;
    }
    return result;
}

template <unsigned flags, class To, class From> inline To convert(From value) {
    if constexpr (is_real<From> && !is_real<To>) {
        return heddle::host::to_integer<To, mode<flags>>(value);
    } else if constexpr (flags & whole) {
        return flags & rz   ? trunc(value)
               : flags & rm ? floor(value)
               : flags & rp ? ceil(value)
                            : rint(value);
    } else if constexpr (is_real<To>) {
        return heddle::host::rounded<mode<flags>>([](From exact) { return To(exact); }, value);
    } else {
        const __int128 top = __int128(1) << (width<To> - is_signed<To>), exact = value;
        const __int128 lowest = is_signed<To> ? -top : 0;
        return To(flags & sat ? exact < lowest ? lowest : exact < top ? exact : top - 1 : exact);
    }
}

// `result` may use the operands as words (x, y, z, w), and the first three as T (a, b, c).
#define HEDDLE_INSTRUCTION(name, ...)                                                              \
    template <unsigned flags, int count, class T = word>                                           \
    inline word name(word x = 0, word y = 0, word z = 0, word w = 0) {                             \
        const auto result = heddle::host::rounded<mode<flags>>(                                    \
            [=](auto a, auto b, auto c) { return __VA_ARGS__; }, read<T, flags>(x),                \
            read<T, flags>(y), read<T, flags>(z));                                                 \
        return write<flags>(result);                                                               \
    }

// clang-format off
HEDDLE_INSTRUCTION(ptx_mov, a)
HEDDLE_INSTRUCTION(ptx_selp, z ? a : b)
HEDDLE_INSTRUCTION(ptx_cvta, word(place<flags, char>(x)))
HEDDLE_INSTRUCTION(ptx_cvta_to, x - word(place<flags, char>(0)))

HEDDLE_INSTRUCTION(ptx_add, T(a + b))
HEDDLE_INSTRUCTION(ptx_sub, T(a - b))
HEDDLE_INSTRUCTION(ptx_mul, T(a * b))
HEDDLE_INSTRUCTION(ptx_mul_lo, x * y)
HEDDLE_INSTRUCTION(ptx_mul_hi, T(widened(a) * b >> width<T>))
HEDDLE_INSTRUCTION(ptx_mul_wide, word(a) * word(b))
HEDDLE_INSTRUCTION(ptx_mad_lo, x * y + z)
HEDDLE_INSTRUCTION(ptx_mad_hi, word(widened(a) * b >> width<T>) + z)
HEDDLE_INSTRUCTION(ptx_mad_wide, word(a) * word(b) + z)
HEDDLE_INSTRUCTION(ptx_fma, T(fma(a, b, c)))
// Dividing the lowest integer by -1 would kill the process.
HEDDLE_INSTRUCTION(ptx_div, T(is_signed<T> && b == T(-1) ? -a : a / b))
HEDDLE_INSTRUCTION(ptx_rem, T(is_signed<T> && b == T(-1) ? 0 : a % b))
HEDDLE_INSTRUCTION(ptx_neg, T(-a))
HEDDLE_INSTRUCTION(ptx_abs, is_real<T> ? T(fabs(double(a))) : T(a < 0 ? -a : a))
// These prefer a number to NaN, and take -0 to be below +0.
HEDDLE_INSTRUCTION(ptx_min, a == b ? read<T>(write(a) | write(b)) : a < b || b != b ? a : b)
HEDDLE_INSTRUCTION(ptx_max, a == b ? read<T>(write(a) & write(b)) : a > b || b != b ? a : b)
HEDDLE_INSTRUCTION(ptx_copysign, T(copysign(b, a)))
HEDDLE_INSTRUCTION(ptx_rcp, T(1 / a))
HEDDLE_INSTRUCTION(ptx_sqrt, T(sqrt(a)))
HEDDLE_INSTRUCTION(ptx_rsqrt, T(1 / sqrt(double(a))))
HEDDLE_INSTRUCTION(ptx_sin, T(sin(a)))
HEDDLE_INSTRUCTION(ptx_cos, T(cos(a)))
HEDDLE_INSTRUCTION(ptx_tanh, T(tanh(a)))
HEDDLE_INSTRUCTION(ptx_ex2, T(exp2(a)))
HEDDLE_INSTRUCTION(ptx_lg2, T(log2(a)))

HEDDLE_INSTRUCTION(ptx_and, T(a & b))
HEDDLE_INSTRUCTION(ptx_or, T(a | b))
HEDDLE_INSTRUCTION(ptx_xor, T(a ^ b))
HEDDLE_INSTRUCTION(ptx_not, T(a ^ T(-1)))
HEDDLE_INSTRUCTION(ptx_shl, u32(y) < width<T> ? x << u32(y) : 0)
HEDDLE_INSTRUCTION(ptx_shr, T(u32(y) < width<T> ? a >> u32(y) : a < 0 ? -1 : 0))
HEDDLE_INSTRUCTION(ptx_shf_l, flags & clamp ? __funnelshift_lc(a, b, c) : __funnelshift_l(a, b, c))
HEDDLE_INSTRUCTION(ptx_shf_r, flags & clamp ? __funnelshift_rc(a, b, c) : __funnelshift_r(a, b, c))
HEDDLE_INSTRUCTION(ptx_popc, __popcll(a))
HEDDLE_INSTRUCTION(ptx_clz, __clzll(a) - (64 - width<T>))
HEDDLE_INSTRUCTION(ptx_brev, __brevll(a) >> (64 - width<T>))
HEDDLE_INSTRUCTION(ptx_bfe, extract_field(a, u8(y), u8(z)))
HEDDLE_INSTRUCTION(ptx_bfi, insert_field(x, y, u8(z), u8(w)))
HEDDLE_INSTRUCTION(ptx_prmt, permute(y << 32 | a, c))

HEDDLE_INSTRUCTION(ptx_setp_eq, a == b)
HEDDLE_INSTRUCTION(ptx_setp_ne, a < b || a > b)
HEDDLE_INSTRUCTION(ptx_setp_lt, a < b)
HEDDLE_INSTRUCTION(ptx_setp_le, a <= b)
HEDDLE_INSTRUCTION(ptx_setp_gt, a > b)
HEDDLE_INSTRUCTION(ptx_setp_ge, a >= b)
HEDDLE_INSTRUCTION(ptx_setp_equ, !(a < b || a > b))
HEDDLE_INSTRUCTION(ptx_setp_neu, a != b)
HEDDLE_INSTRUCTION(ptx_setp_ltu, !(a >= b))
HEDDLE_INSTRUCTION(ptx_setp_leu, !(a > b))
HEDDLE_INSTRUCTION(ptx_setp_gtu, !(a <= b))
HEDDLE_INSTRUCTION(ptx_setp_geu, !(a < b))
HEDDLE_INSTRUCTION(ptx_setp_num, a == a && b == b)
HEDDLE_INSTRUCTION(ptx_setp_nan, a != a || b != b)

HEDDLE_INSTRUCTION(ptx_atom_add, atomicAdd(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_min, atomicMin(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_max, atomicMax(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_and, atomicAnd(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_or, atomicOr(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_xor, atomicXor(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_inc, atomicInc(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_dec, atomicDec(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_exch, atomicExch(place<flags, decltype(b)>(x), b))
HEDDLE_INSTRUCTION(ptx_atom_cas, atomicCAS(place<flags, decltype(b)>(x), b, c))
// clang-format on
#undef HEDDLE_INSTRUCTION

template <unsigned flags, int count, class To, class From> inline word ptx_cvt(word bits) {
    if constexpr (is_real<From> && sizeof(From) == 2) {
        return write(heddle::host::from_half_bits(bits));
    } else if constexpr (is_real<To> && sizeof(To) == 2) {
        return write(__float2half_rn(read<From>(bits)));
    } else {
        // Only singles are flushed.
        const To result = convert<flags, To>(read<From, sizeof(From) == 4 ? flags : 0>(bits));
        return write<sizeof(To) == 4 ? flags : flags & ~ftz>(result);
    }
}

// A mov from a list of registers, and one to such a list.
template <unsigned flags, int count, class T, class... Parts> inline word ptx_pack(Parts... parts) {
    constexpr unsigned bits = width<T> / count;
    word packed = 0;
    unsigned lane = 0;
    ((packed |= (word(parts) & ((1ULL << bits) - 1)) << bits * lane++), ...);
    return packed;
}

template <unsigned flags, int count, class T> inline lanes ptx_unpack(word packed) {
    lanes parts = {};
    for (int lane = 0; lane < count; lane++) {
        parts.at[lane] = packed >> width<T> / count * lane;
    }
    return parts;
}

template <unsigned flags, int count, class T> inline lanes ptx_ld(word address) {
    lanes loaded = {};
    for (int lane = 0; lane < count; lane++) {
        loaded.at[lane] = write(place<flags, const T>(address)[lane]);
    }
    return loaded;
}

template <unsigned flags, int count, class T, class... Values>
inline void ptx_st(word address, Values... values) {
    T *next = place<flags, T>(address);
    ((*next++ = read<T>(values)), ...);
}

template <unsigned flags, int count, class T, class Coordinate>
inline lanes ptx_tex_2d(word texture, word x, word y) {
    const auto column = read<Coordinate>(x), row = read<Coordinate>(y);
    if constexpr (is_real<T>) {
        const float4 texel = tex2D<float4>(texture, column, row);
        return ptx_ld<0, 4, T>(word(&texel));
    } else {
        const uint4 texel = tex2D<uint4>(texture, column, row);
        return ptx_ld<0, 4, T>(word(&texel));
    }
}

template <unsigned flags, int count, class T>
inline lanes ptx_suld_b_2d(word surface, word x, word y) {
    const auto stored = surf2Dread<bytes<count * sizeof(T)>>(surface, x, y, boundary<flags>);
    return ptx_ld<0, count, T>(word(&stored));
}

template <unsigned flags, int count, class T, class... Values>
inline void ptx_sust_b_2d(word surface, word x, word y, Values... values) {
    bytes<count * sizeof(T)> stored;
    ptx_st<0, count, T>(word(&stored), values...);
    surf2Dwrite(stored, surface, x, y, boundary<flags>);
}

} // namespace ptx
