// Slang takes `texture[at]` for a pointer, to write some lanes or for an atomic. These stand in for
// that pointer, since the stored texel may have another type than the shader's.
#pragma once

#include "compile/prelude/shader/texture.cuh"

namespace heddle::shader {

struct lane_place {
    char *address; // null outside the texture, and for a lane that it lacks
    image_format format;

    template <class Lane> HEDDLE_INLINE void operator=(Lane value) const {
        image_format alone = format;
        alone.lanes = 1;
        if (address) {
            pack_texel(encode_texel(value, format), alone, [&](auto packed) {
                *reinterpret_cast<decltype(packed) *>(address) = packed;
            });
        }
    }
    template <class Lane> HEDDLE_INLINE Lane read() const {
        image_format alone = format;
        alone.lanes = 1;
        return address ? decode<Lane>(load_texel(address, alone).lanes[0], format) : Lane();
    }
    template <class Lane> HEDDLE_INLINE operator Lane() const {
        return read<Lane>();
    }
};

// For `texture[at].x += 1`, only the other operand shows the lane's type.
#define HEDDLE_LANE_OPERATOR(symbol)                                                               \
    template <class T, class = decltype(double(T()))>                                              \
    HEDDLE_INLINE T operator symbol(const lane_place &lane, T other) {                             \
        return (vector<T, 1>{lane.read<T>()} symbol vector<T, 1>{other}).x;                        \
    }
HEDDLE_LANE_OPERATOR(+)
HEDDLE_LANE_OPERATOR(-)
HEDDLE_LANE_OPERATOR(*)
HEDDLE_LANE_OPERATOR(/)
HEDDLE_LANE_OPERATOR(%)
HEDDLE_LANE_OPERATOR(&)
HEDDLE_LANE_OPERATOR(|)
HEDDLE_LANE_OPERATOR(^)
HEDDLE_LANE_OPERATOR(<<)
#undef HEDDLE_LANE_OPERATOR

// A shift's count does not show it, but the format does.
HEDDLE_INLINE long long operator>>(const lane_place &lane, int count) {
    return lane.read<long long>() >> (count & 31);
}

struct texel_place {
    lane_place x, y, z, w;

    HEDDLE_INLINE const texel_place &operator*() const {
        return *this;
    }
    HEDDLE_INLINE const texel_place *operator->() const {
        return this;
    }
    template <class T> HEDDLE_INLINE T *for_atomic() const {
        const bool suits = x.format.bits == 8 * sizeof(T);
        if (!suits) {
            report(mismatched_atomic);
        }
        return suits && x.address ? reinterpret_cast<T *>(x.address) : spare_element<T, true>();
    }
};

HEDDLE_INLINE const lane_place *_slang_vector_get_element_ptr(const texel_place &place, int index) {
    return &place.x + confined<4>(index);
}

template <class Index> HEDDLE_INLINE texel_place texture::operator[](Index index) const {
    uint given[4] = {};
    memcpy(given, &index, sizeof index);
    const coordinates at = {given[0], rank > 1 ? given[1] : 0, rank > 2 ? given[2] : 0,
                            given[rank]};
    const image_format own = format();
#ifdef HEDDLE_FUSES
    if (handle.held) {
        unproved(handle.cut);
    }
#endif
    if (!has(at)) {
        drop(at);
    }
    const auto lane = [&](int number) {
        return lane_place{
            has(at) && number < own.lanes ? address(at) + number * (own.bits / 8) : nullptr, own};
    };
    return {lane(0), lane(1), lane(2), lane(3)};
}

#define HEDDLE_TEXEL_ATOMIC(name)                                                                  \
    template <class T, class... Rest>                                                              \
    HEDDLE_INLINE T name(const texel_place &place, T value, Rest... rest) {                        \
        return shader::name(place.for_atomic<T>(), value, rest...);                                \
    }
HEDDLE_TEXEL_ATOMIC(atomicAdd)
HEDDLE_TEXEL_ATOMIC(atomicSub)
HEDDLE_TEXEL_ATOMIC(atomicMin)
HEDDLE_TEXEL_ATOMIC(atomicMax)
HEDDLE_TEXEL_ATOMIC(atomicAnd)
HEDDLE_TEXEL_ATOMIC(atomicOr)
HEDDLE_TEXEL_ATOMIC(atomicXor)
HEDDLE_TEXEL_ATOMIC(atomicExch)
HEDDLE_TEXEL_ATOMIC(atomicCAS)
#undef HEDDLE_TEXEL_ATOMIC

} // namespace heddle::shader
