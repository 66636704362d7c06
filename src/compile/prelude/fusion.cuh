// Lets one thread run several nodes for one pixel, and hand that pixel on in registers.
//
// An image that passes between them is *held*: its handle points to the thread's own texel. Any
// access that is not to that texel, or that reads it before it is written, reaches `unproved`. So
// the fusion is safe if the optimiser removes every such call, which the host sees in its output.
#pragma once

#include "compile/prelude/node.cuh"

#define HEDDLE_FUSES

namespace heddle {

struct never;

template <unsigned size> struct unsigned_unit {
    using type = word;
};
template <> struct unsigned_unit<1> {
    using type = unsigned char;
};
template <> struct unsigned_unit<2> {
    using type = unsigned short;
};
template <> struct unsigned_unit<4> {
    using type = unsigned;
};

// The names blockIdx and gridDim may be macros here, which give the same x and y.
HEDDLE_INLINE unsigned column() {
    return blockIdx.x * HEDDLE_BLOCK_WIDTH + threadIdx.x;
}

HEDDLE_INLINE unsigned row() {
    return blockIdx.y * HEDDLE_BLOCK_HEIGHT + threadIdx.y;
}

HEDDLE_INLINE void assume_extent(unsigned columns, unsigned rows) {
#ifdef HEDDLE_HOST
    if (column() >= columns) {
        __builtin_unreachable();
    }
    if (row() >= rows) {
        __builtin_unreachable();
    }
#else
    __builtin_assume(column() < columns);
    __builtin_assume(row() < rows);
#endif
}

// Hides where bits came from, as memory would, so that each node is optimised as it is alone.
HEDDLE_INLINE unsigned forget_origin(unsigned bits) {
#ifdef HEDDLE_HOST
    return host::opaque(bits);
#else
    asm("" : "+r"(bits));
    return bits;
#endif
}

// Compilers would turn the arithmetic below into masks, which they cannot put together again.
#ifdef HEDDLE_HOST
template <unsigned divisor> __attribute__((const, noinline)) unsigned divide(unsigned number) {
    return number / divisor;
}
#else
template <unsigned divisor> HEDDLE_INLINE unsigned divide(unsigned number) {
    // Exact while number times divisor is under 2^32.
    return divisor == 1 ? number : __umulhi(number, ~0U / divisor + 1);
}
#endif

// A node's own indices, whatever its block. The subtraction cancels in the node's own arithmetic.
template <unsigned width, unsigned height> HEDDLE_INLINE uint3 own_block(int) {
    return {divide<width>(column()), divide<height>(row()), 0};
}

template <unsigned width, unsigned height> HEDDLE_INLINE uint3 own_thread(int) {
    const uint3 block = own_block<width, height>(0);
    return {column() - block.x * width, row() - block.y * height, 0};
}

template <unsigned width, unsigned height> HEDDLE_INLINE dim3 own_extent(int) {
    return {width, height, 1};
}

// The nodes before `cut` cannot be fused with the rest.
HEDDLE_INLINE void unproved(int cut) {
#ifdef HEDDLE_HOST
#define HEDDLE_CUT(place)                                                                          \
    if (cut == (place)) {                                                                          \
        host::keep("heddle_unproved " #place);                                                     \
    }
#else
#define HEDDLE_CUT(place)                                                                          \
    if (cut == (place)) {                                                                          \
        asm volatile("// heddle_unproved " #place);                                                \
    }
#endif
    HEDDLE_CUTS
#undef HEDDLE_CUT
}

struct held_texel {
    bool is_inside; // the thread has a pixel
    bool is_stored; // something outside the fused nodes reads the image too
    bool is_written;
    unsigned words[8];
};

// It converts to nothing, so code that treats a handle as a number does not compile.
struct fused_handle {
    word plain;
    held_texel *held; // or null
    int cut;          // what a stray access calls for
};

// GCC knows two products for equal only if they have one type.
template <unsigned size> HEDDLE_INLINE bool is_own_byte(int byte) {
    return (unsigned(byte) == column() * size) | (byte == int(column()) * int(size));
}

template <class T> HEDDLE_INLINE void hold(T value, fused_handle surface, int x, int y) {
    const image_format format = format_of(surface.plain);
    held_texel &held = *surface.held;
    if (!held.is_inside || sizeof(T) != unsigned(format.bits / 8 * format.lanes) ||
        (sizeof(T) & (sizeof(T) - 1)) != 0 || !suits<T>(format) || !is_own_byte<sizeof(T)>(x) ||
        unsigned(y) != row()) {
        unproved(surface.cut);
    }
    struct packed {
        unsigned words[8];
    } given = {};
    if constexpr (sizeof(T) <= 4) {
        given.words[0] = from_bytes<typename unsigned_unit<sizeof(T)>::type>(value);
    } else {
        memcpy(&given, &value, sizeof(T) < sizeof given ? sizeof(T) : sizeof given);
    }
#pragma unroll
    for (int index = 0; index < 8; index++) {
        held.words[index] = forget_origin(given.words[index]);
    }
    held.is_written = true;
}

// No compiler sees through the rounding of a float, but each knows two equal expressions.
template <class Coordinate> HEDDLE_INLINE bool is_own(Coordinate given, unsigned own) {
    if constexpr (traits<Coordinate>::code == float_code) {
        const auto is = [given](Coordinate known) {
            using bits = typename unsigned_unit<sizeof given>::type;
            return from_bytes<bits>(given) == from_bytes<bits>(known);
        };
        const Coordinate half = 0.5;
        return is(Coordinate(own)) | is(Coordinate(int(own))) | is(Coordinate(own) + half) |
               is(Coordinate(int(own)) + half);
    } else {
        return unsigned(texel_index(given)) == own;
    }
}

template <class X, class Y> HEDDLE_INLINE void check_read(fused_handle image, X x, Y y) {
    if (!image.held->is_written || !is_own(x, column()) || !is_own(y, row())) {
        unproved(image.cut);
    }
}

HEDDLE_INLINE texel split_lanes(const unsigned *words, const image_format &format) {
    texel split = {};
#pragma unroll
    for (int lane = 0; lane < 4; lane++) {
        const word value = format.bits == 8    ? words[0] >> 8 * lane & 255
                           : format.bits == 16 ? words[lane / 2] >> 16 * (lane % 2) & 65535
                           : format.bits == 32 ? words[lane]
                                               : words[2 * lane] | word(words[2 * lane + 1]) << 32;
        split.lanes[lane] = lane < format.lanes ? value : 0;
    }
    return split;
}

} // namespace heddle

template <class T>
HEDDLE_INLINE void heddle_surf2Dwrite(T value, heddle::fused_handle surface, int x, int y,
                                      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
    if (surface.held) {
        heddle::hold(value, surface, x, y);
    }
    if (!surface.held || surface.held->is_stored) {
        heddle_surf2Dwrite(value, surface.plain, x, y, mode);
    }
}

template <class T>
HEDDLE_INLINE T heddle_surf2Dread(heddle::fused_handle surface, int x, int y,
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
    if (surface.held) {
        heddle::unproved(surface.cut);
        return heddle::from_bytes<T>(heddle::unit_of<T>{});
    }
    return heddle_surf2Dread<T>(surface.plain, x, y, mode);
}

template <class T>
HEDDLE_INLINE void heddle_surf2Dread(T *result, heddle::fused_handle surface, int x, int y,
                                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
    *result = heddle_surf2Dread<T>(surface, x, y, mode);
}

template <class T, class X, class Y>
HEDDLE_INLINE T heddle_tex2D(heddle::fused_handle texture, X x, Y y) {
    if (!texture.held) {
        return heddle_tex2D<T>(texture.plain, x, y);
    }
    const heddle::image_format format = heddle::format_of(texture.plain);
    heddle::check_read(texture, x, y);
    if (!heddle::can_read_as<T>(format)) {
        heddle::unproved(texture.cut);
    }
    return heddle::convert_texel<T>(heddle::split_lanes(texture.held->words, format), format);
}

template <class T, class X, class Y>
HEDDLE_INLINE void heddle_tex2D(T *result, heddle::fused_handle texture, X x, Y y) {
    *result = heddle_tex2D<T>(texture, x, y);
}

template <class T>
HEDDLE_INLINE T heddle_tex2DLod(heddle::fused_handle texture, float x, float y, float) {
    return heddle_tex2D<T>(texture, x, y);
}

template <class T>
HEDDLE_INLINE T heddle_tex2DGrad(heddle::fused_handle texture, float x, float y, float2, float2) {
    return heddle_tex2D<T>(texture, x, y);
}
