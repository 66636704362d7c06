// Between the lanes of a stored texel and the numbers that a shader sees.
#pragma once

#include "compile/prelude/shader/language.cuh"

namespace heddle::shader {

template <class T> struct texel_traits {
    using lane = T;
    static constexpr int lanes = 1;
};
template <class T, int count> struct texel_traits<vector<T, count>> {
    using lane = T;
    static constexpr int lanes = count;
};

// A float of this size has steps of 1, so its low bits are an integer. A GPU adds and masks eight
// times as fast as it converts.
constexpr float integer_float = 0x1p23F;

// Exactly byte / 255, on both devices.
HEDDLE_INLINE float fraction_of_byte(unsigned byte) {
#ifdef HEDDLE_HOST
    return float(byte) / 255.0F;
#else
    constexpr float high = 1.0F / 255, low = float(1.0 / 255 - high);
    const float whole = __uint_as_float(__float_as_uint(integer_float) | byte) - integer_float;
    return __fmaf_rn(whole, high, whole * low);
#endif
}

// In the low byte. Ties go to the even one, and NaN to zero.
HEDDLE_INLINE unsigned byte_of_fraction(float fraction) {
    return __float_as_uint(__saturatef(fraction) * 255.0F + integer_float);
}

// The host has checked that floats meet only floats or uchar4, and integers only integers.
template <class Lane> HEDDLE_INLINE Lane decode(word bits, const image_format &format) {
    if constexpr (is_real<Lane>) {
        return format.bits == 64   ? Lane(from_bytes<double>(bits))
               : format.bits == 32 ? Lane(__uint_as_float(unsigned(bits)))
               : format.bits == 16 ? Lane(widen_half(unsigned(bits)))
                                   : Lane(fraction_of_byte(unsigned(bits)));
    } else {
        const word sign = format.code == int_code ? word(1) << (format.bits - 1) : 0;
        return Lane((bits ^ sign) - sign);
    }
}

// Only the format's low bits count. An integer that a narrower format cannot hold is clamped.
template <class Lane> HEDDLE_INLINE word encode(Lane value, const image_format &format) {
    if constexpr (is_real<Lane>) {
        return format.bits == 64   ? from_bytes<word>(double(value))
               : format.bits == 32 ? __float_as_uint(float(value))
               : format.bits == 16 ? half(+value).bits
                                   : byte_of_fraction(float(value));
    } else if (format.code == bool_code) {
        return value != 0;
    } else if (format.bits >= int(8 * sizeof(Lane))) {
        return word(value);
    } else {
        const bool is_signed = format.code == int_code;
        const long long most = (1LL << (format.bits - is_signed)) - 1;
        const long long least = is_signed ? -most - 1 : 0;
        return value > 0 && word(value) > word(most) ? most
               : value < 0 && value < least          ? least
                                                     : word(value);
    }
}

// Lanes that the image lacks read as 0, but for the fourth, which is 1.
template <class T> HEDDLE_INLINE T decode_texel(const texel &stored, const image_format &format) {
    using lane = typename texel_traits<T>::lane;
    T value;
#pragma unroll
    for (int index = 0; index < texel_traits<T>::lanes; index++) {
        reinterpret_cast<lane *>(&value)[index] =
            index < format.lanes ? decode<lane>(stored.lanes[index], format) : lane(index == 3);
    }
    return value;
}

template <class T> HEDDLE_INLINE texel encode_texel(T value, const image_format &format) {
    using lane = typename texel_traits<T>::lane;
    texel stored = {};
#pragma unroll
    for (int index = 0; index < texel_traits<T>::lanes; index++) {
        stored.lanes[index] = encode(reinterpret_cast<const lane *>(&value)[index], format);
    }
    return stored;
}

// Calls `store` with the texel's bytes as one value, of a type that a GPU stores at once.
template <class Store>
HEDDLE_INLINE void pack_texel(const texel &stored, const image_format &format, Store store) {
    const word x = stored.lanes[0], y = stored.lanes[1], z = stored.lanes[2], w = stored.lanes[3];
    const auto bytes = [](word low, word high) { return __byte_perm(uint(low), uint(high), 0x40); };
    const auto pair = [](word low, word high) {
        return __byte_perm(uint(low), uint(high), 0x5410);
    };
    const int bits = format.bits, lanes = format.lanes;
    if (lanes == 3) {
        bits == 8    ? store(::uchar3{uchar(x), uchar(y), uchar(z)})
        : bits == 16 ? store(::ushort3{ushort(x), ushort(y), ushort(z)})
        : bits == 32 ? store(::uint3{uint(x), uint(y), uint(z)})
                     : store(::ulonglong3{x, y, z});
    } else if (bits == 8) {
        lanes == 1   ? store(uchar(x))
        : lanes == 2 ? store(ushort(bytes(x, y)))
                     : store(pair(bytes(x, y), bytes(z, w)));
    } else if (bits == 16) {
        lanes == 1   ? store(ushort(x))
        : lanes == 2 ? store(pair(x, y))
                     : store(::uint2{pair(x, y), pair(z, w)});
    } else if (bits == 32) {
        lanes == 1   ? store(uint(x))
        : lanes == 2 ? store(::uint2{uint(x), uint(y)})
                     : store(::uint4{uint(x), uint(y), uint(z), uint(w)});
    } else {
        lanes == 1   ? store(x)
        : lanes == 2 ? store(::ulonglong2{x, y})
                     : store(FixedArray<word, 4>{{x, y, z, w}});
    }
}

} // namespace heddle::shader
