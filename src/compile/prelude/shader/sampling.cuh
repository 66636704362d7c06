// Filtered reads of a texture. Every sampler is linear, and clamps at the edges.
#pragma once

#include "compile/prelude/shader/texture.cuh"

namespace heddle::shader {

using SamplerState = const void *;

// The two texels around a coordinate that runs from 0 to 1, and the weight of the second.
struct neighbours {
    uint texels[2];
    float weight;

    HEDDLE_INLINE neighbours(float coordinate, uint extent) {
        const float place = fminf(fmaxf(coordinate * float(extent) - 0.5F, -1.0F), float(extent));
        const int below = __float2int_rd(place);
        texels[0] = clamp_index(below, extent);
        texels[1] = clamp_index(below + 1, extent);
        weight = place - float(below);
    }
};

template <class T> HEDDLE_INLINE T blend(T from, T to, float weight) {
    if constexpr (is_same<T, typename texel_traits<T>::lane>) {
        return weight == 0 ? from : T(from + (to - from) * weight);
    } else {
        return each_lane([weight](auto a, auto b) { return blend(a, b, weight); }, from, to);
    }
}

template <class T, int rank>
HEDDLE_INLINE T sample(const texture &image, float3 at, int wanted_layer) {
    const uint3 size = image.extent();
    const neighbours x(at.x, size.x), y(at.y, size.y), z(at.z, size.z);
    const uint layer = clamp_index(wanted_layer, image.layers);
    const auto row = [&](uint down, uint deep) {
        return blend(image.load<T>({x.texels[0], down, deep, layer}),
                     image.load<T>({x.texels[1], down, deep, layer}), x.weight);
    };
    const auto slice = [&](uint deep) {
        return rank == 1 ? row(0, 0)
                         : blend(row(y.texels[0], deep), row(y.texels[1], deep), y.weight);
    };
    return rank < 3 ? slice(0) : blend(slice(z.texels[0]), slice(z.texels[1]), z.weight);
}

// The last parameter of each is a level of detail.
template <class T> HEDDLE_INLINE T tex1DLod(const texture &image, float x, float) {
    return sample<T, 1>(image, {x, 0, 0}, 0);
}

template <class T> HEDDLE_INLINE T tex2DLod(const texture &image, float x, float y, float) {
    return sample<T, 2>(image, {x, y, 0}, 0);
}

template <class T>
HEDDLE_INLINE T tex3DLod(const texture &image, float x, float y, float z, float) {
    return sample<T, 3>(image, {x, y, z}, 0);
}

template <class T>
HEDDLE_INLINE T tex1DLayeredLod(const texture &image, float x, int layer, float) {
    return sample<T, 1>(image, {x, 0, 0}, layer);
}

template <class T>
HEDDLE_INLINE T tex2DLayeredLod(const texture &image, float x, float y, int layer, float) {
    return sample<T, 2>(image, {x, y, 0}, layer);
}

// One lane of the four texels that a sample would blend, anticlockwise from the lower left.
template <class T>
HEDDLE_INLINE auto tex2Dgather(const texture &image, float u, float v, int lane) {
    using result = vector<typename texel_traits<T>::lane, 4>;
    const neighbours x(u, image.extent().x), y(v, image.extent().y);
    const auto corner = [&](int right, int down) {
        return _slang_vector_get_element(
            image.load<result>({x.texels[right], y.texels[down], 0, 0}), lane);
    };
    return result{corner(0, 1), corner(1, 1), corner(1, 0), corner(0, 0)};
}

} // namespace heddle::shader
