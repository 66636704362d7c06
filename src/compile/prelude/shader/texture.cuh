// Textures and typed buffers, over image handles. As in Direct3D and Vulkan, a read outside gives
// zero, and a write there is dropped.
#pragma once

#include "compile/prelude/shader/buffer.cuh"
#include "compile/prelude/shader/format.cuh"

namespace heddle::shader {

struct texel_place;

// A texel's coordinates. Those that a texture lacks are zero.
struct coordinates {
    uint x, y, z, layer;
};

struct texture {
    cudaTextureObject_t handle;
    int rank; // 1 also for a typed buffer, which takes any layout as one row
    uint layers;

    HEDDLE_INLINE image_format format() const {
        return heddle_format(handle);
    }
    HEDDLE_INLINE uint3 extent() const {
        const image_format own = format();
        const uint width = own.width, height = own.height, depth = own.depth;
        return rank == 1   ? uint3{width * height, 1, 1}
               : rank == 2 ? uint3{width, height, 1}
                           : uint3{width / depth, height, depth};
    }
    template <class... Sizes> HEDDLE_INLINE void measure(Sizes &...sizes) const {
        int axis = 0;
        ((sizes = _slang_vector_get_element(extent(), axis++)), ...);
    }
    HEDDLE_INLINE bool has(coordinates at) const {
        const uint3 size = extent();
        return at.x < size.x && at.y < size.y && at.z < size.z && at.layer < layers;
    }
    HEDDLE_INLINE char *address(coordinates at) const {
        const image_format own = format();
        const uint bytes = own.bits / 8 * own.lanes;
#ifdef HEDDLE_FUSES
        const word plain = handle.plain;
#else
        const word plain = handle;
#endif
        char *layer = opaque_pointer(plain & address_mask) +
                      word(at.layer) * own.row_bytes() * uint(own.height);
        const uint column = rank == 3 ? at.x * own.depth + at.z : at.x;
        return layer + offset_in(own, column * bytes, at.y);
    }

    template <class T> HEDDLE_INLINE T load(coordinates at) const {
        const image_format own = format();
        if (!has(at)) {
            return T{};
        }
#ifdef HEDDLE_FUSES
        if (handle.held) {
            check_read(handle, at.x, at.y);
            return decode_texel<T>(split_lanes(handle.held->words, own), own);
        }
#endif
        return decode_texel<T>(load_texel(address(at), own), own);
    }

    // Whole groups overhang most images, and their threads may write their own texels unchecked.
    HEDDLE_INLINE void drop(coordinates at) const {
        if (at.x != blockIdx.x * blockDim.x + threadIdx.x ||
            (rank > 1 && at.y != blockIdx.y * blockDim.y + threadIdx.y) ||
            (at.z + at.layer && at.z + at.layer != blockIdx.z * blockDim.z + threadIdx.z &&
             !(rank == 1 && at.layer == blockIdx.y * blockDim.y + threadIdx.y))) {
            report(stray_texture_write);
        }
    }

    template <class T> HEDDLE_INLINE void store(coordinates at, T value) const {
        if (!has(at)) {
            drop(at);
            return;
        }
        const image_format own = format();
        pack_texel(encode_texel(value, own), own, [&](auto packed) {
#ifdef HEDDLE_FUSES
            if (handle.held) {
                hold(packed, handle, at.x * sizeof packed, at.y);
            }
            if (handle.held && !handle.held->is_stored) {
                return;
            }
#endif
            *reinterpret_cast<decltype(packed) *>(address(at)) = packed;
        });
    }

    // For atomics, and for writing some of a texel's lanes.
    template <class Index> HEDDLE_INLINE texel_place operator[](Index index) const;
};
using CUtexObject = texture;
using CUsurfObject = texture;

// Slang's calls. Each image has one level of detail, whichever is asked for.
constexpr int SLANG_CUDA_BOUNDARY_MODE = 0;
#define HEDDLE_LIST(...) __VA_ARGS__
#define HEDDLE_TEXTURE_CALLS(fetch, surface, parameters, ...)                                      \
    template <class T> HEDDLE_INLINE T fetch(const texture &image, HEDDLE_LIST parameters, int) {  \
        return image.load<T>({__VA_ARGS__});                                                       \
    }                                                                                              \
    HEDDLE_SURFACE_CALLS(surface##read, surface##write, parameters, __VA_ARGS__)                   \
    HEDDLE_SURFACE_CALLS(surface##read_convert, surface##write_convert, parameters, __VA_ARGS__)
#define HEDDLE_SURFACE_CALLS(read, write, parameters, ...)                                         \
    template <class T> HEDDLE_INLINE T read(const texture &image, HEDDLE_LIST parameters, int) {   \
        return image.load<T>({__VA_ARGS__});                                                       \
    }                                                                                              \
    template <class T>                                                                             \
    HEDDLE_INLINE void write(T value, const texture &image, HEDDLE_LIST parameters, int) {         \
        image.store({__VA_ARGS__}, value);                                                         \
    }
HEDDLE_TEXTURE_CALLS(tex1Dfetch_int, surf1D, (uint x), x, 0, 0, 0)
HEDDLE_TEXTURE_CALLS(tex2Dfetch_int, surf2D, (uint x, uint y), x, y, 0, 0)
HEDDLE_TEXTURE_CALLS(tex3Dfetch_int, surf3D, (uint x, uint y, uint z), x, y, z, 0)
HEDDLE_TEXTURE_CALLS(tex1DArrayfetch_int, surf1DLayered, (uint x, uint layer), x, 0, 0, layer)
HEDDLE_TEXTURE_CALLS(tex2DArrayfetch_int, surf2DLayered, (uint x, uint y, uint layer), x, y, 0,
                     layer)
#undef HEDDLE_SURFACE_CALLS
#undef HEDDLE_TEXTURE_CALLS
#undef HEDDLE_LIST

} // namespace heddle::shader
