// Reads and writes pixels of any format. A handle's format is known when the kernel is compiled, so
// only the branch for that format remains.
#ifndef PIXEL_CUH
#define PIXEL_CUH

#define DEVICE __device__ __forceinline__

// Lanes that the image lacks read as zero, and are not written.
template <class Lane> struct Lanes {
    Lane at[4];

    DEVICE Lane &operator[](int lane) {
        return at[lane];
    }
    DEVICE const Lane &operator[](int lane) const {
        return at[lane];
    }
};
using Bits = Lanes<unsigned>;
using Pixel = Lanes<float>;

#define EACH_LANE(lane) for (int lane = 0; lane < 4; lane++)

// Sets this thread's pixel. False if that is outside the image.
template <class Image> DEVICE bool find_pixel(Image image, int &x, int &y) {
    x = blockIdx.x * blockDim.x + threadIdx.x;
    y = blockIdx.y * blockDim.y + threadIdx.y;
    return x < heddle_format(image).width && y < heddle_format(image).height;
}

template <class Image> DEVICE bool holds_floats(Image image) {
    return heddle_format(image).code == 2;
}

// The number that stands for white.
template <class Image> DEVICE float full_scale(Image image) {
    const int bits = heddle_format(image).bits;
    return holds_floats(image) || bits == 32 ? 1.0f : bits == 8 ? 255.0f : 65535.0f;
}

// The lanes before alpha.
template <class Image> DEVICE int color_lanes(Image image) {
    return min(heddle_format(image).lanes, 3);
}

// ---- As stored ----

template <class Texture> DEVICE Bits read_bits(Texture image, int x, int y) {
    if (heddle_format(image).bits == 16) {
        const ushort4 bits = tex2D<ushort4>(image, x, y);
        return {{bits.x, bits.y, bits.z, bits.w}};
    }
    const uint4 bits = tex2D<uint4>(image, x, y);
    return {{bits.x, bits.y, bits.z, bits.w}};
}

template <class Lane, class Two, class Three, class Four, class Surface>
DEVICE void write_lanes(Bits bits, Surface image, int x, int y) {
    const Lane a = bits[0], b = bits[1], c = bits[2], d = bits[3];
    const int lanes = heddle_format(image).lanes;
    if (lanes == 1) {
        surf2Dwrite(a, image, x * sizeof(Lane), y);
    } else if (lanes == 2) {
        surf2Dwrite(Two{a, b}, image, x * sizeof(Two), y);
    } else if (lanes == 3) {
        surf2Dwrite(Three{a, b, c}, image, x * sizeof(Three), y);
    } else {
        surf2Dwrite(Four{a, b, c, d}, image, x * sizeof(Four), y);
    }
}

template <class Surface> DEVICE void write_bits(Bits bits, Surface image, int x, int y) {
    if (heddle_format(image).bits == 8) {
        write_lanes<unsigned char, uchar2, uchar3, uchar4>(bits, image, x, y);
    } else if (heddle_format(image).bits == 16) {
        write_lanes<unsigned short, ushort2, ushort3, ushort4>(bits, image, x, y);
    } else {
        write_lanes<unsigned, uint2, uint3, uint4>(bits, image, x, y);
    }
}

// ---- As numbers: an 8-bit lane is 0 to 255 ----

// Rounds to nearest even, and needs no header.
DEVICE unsigned half_bits(float value) {
    const unsigned sign = __float_as_uint(value) >> 16 & 0x8000;
    const unsigned size = __float_as_uint(fabsf(value));
    const unsigned subnormal = __float_as_uint(fabsf(value) + 0.5f) - 0x3f000000;
    const unsigned normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
    const unsigned number = size < 0x38800000 ? subnormal : min(normal, 0x7c00u);
    return sign | (size > 0x7f800000 ? 0x7e00 : number);
}

// An integer lane gets the nearest that it can hold.
template <class Image> DEVICE unsigned lane_bits(float value, Image image) {
    const auto format = heddle_format(image);
    if (holds_floats(image)) {
        return format.bits == 16 ? half_bits(value) : __float_as_uint(value);
    }
    const unsigned ones = ~0u >> (32 - format.bits);
    if (format.code == 0) {
        return max(min(__float2int_rn(value), int(ones / 2)), -int(ones / 2) - 1);
    }
    return min(__float2uint_rn(value), ones);
}

// For floats and unsigned integers.
template <class Texture> DEVICE Pixel read_pixel(Texture image, int x, int y) {
    if (holds_floats(image)) {
        const float4 value = tex2D<float4>(image, x, y);
        return {{value.x, value.y, value.z, value.w}};
    }
    const uint4 value = tex2D<uint4>(image, x, y);
    return {{float(value.x), float(value.y), float(value.z), float(value.w)}};
}

template <class Image> DEVICE Bits pixel_bits(Pixel pixel, Image image) {
    return {{lane_bits(pixel[0], image), lane_bits(pixel[1], image), lane_bits(pixel[2], image),
             lane_bits(pixel[3], image)}};
}

template <class Surface> DEVICE void write_pixel(Pixel pixel, Surface image, int x, int y) {
    write_bits(pixel_bits(pixel, image), image, x, y);
}

DEVICE bool is_finite(Pixel pixel) {
    return isfinite(pixel[0]) && isfinite(pixel[1]) && isfinite(pixel[2]) && isfinite(pixel[3]);
}

// ---- As light: linear, with 1 for white. `srgb` says how 8-bit colour lanes are encoded. ----

template <class Image> DEVICE bool is_encoded(Image image, bool srgb, int lane) {
    return heddle_format(image).bits == 8 && srgb && lane < color_lanes(image);
}

template <class Texture> DEVICE Pixel read_light(Texture image, bool srgb, int x, int y) {
    Pixel light = read_pixel(image, x, y);
    EACH_LANE(lane) {
        light[lane] *= 1 / full_scale(image);
        if (is_encoded(image, srgb, lane)) {
            light[lane] = light[lane] <= 0.04045f
                              ? light[lane] * (1 / 12.92f)
                              : __powf((light[lane] + 0.055f) * (1 / 1.055f), 2.4f);
        }
    }
    return light;
}

template <class Surface>
DEVICE void write_light(Pixel light, Surface image, bool srgb, int x, int y) {
    EACH_LANE(lane) {
        if (is_encoded(image, srgb, lane)) {
            light[lane] = light[lane] <= 0.0031308f
                              ? light[lane] * 12.92f
                              : 1.055f * __powf(light[lane], 1 / 2.4f) - 0.055f;
        }
        light[lane] *= full_scale(image);
    }
    write_pixel(light, image, x, y);
}

// By ITU-R BT.709 for a colour image, and else the first lane.
template <class Texture> DEVICE float read_luminance(Texture image, bool srgb, int x, int y) {
    const Pixel light = read_light(image, srgb, x, y);
    return color_lanes(image) < 3 ? light[0]
                                  : 0.2126f * light[0] + 0.7152f * light[1] + 0.0722f * light[2];
}

#endif
