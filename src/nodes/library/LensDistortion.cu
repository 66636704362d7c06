// Each output pixel is traced back through OpenCV's lens model, to a place in a pinhole image.
// Intrinsics are fx, fy, cx and cy, with whole coordinates at the centres of pixels.
#include "Pixel.cuh"

// The radial factor is a ratio of polynomials in r^2, whose constant terms are 1.
struct Lens {
    float4 above;
    float3 below;
    float p1, p2, s1, s2, s3, s4;
};

// A distorted point, and the derivatives of its x and y.
struct Distorted {
    float2 point, of_x, of_y;
};

DEVICE Distorted distort(const Lens &lens, float2 point) {
    const float x = point.x, y = point.y, r2 = x * x + y * y;
    const float4 a = lens.above;
    const float3 b = lens.below;
    const float inverse = 1 / (1 + r2 * (b.x + r2 * (b.y + r2 * b.z)));
    const float radial = (1 + r2 * (a.x + r2 * (a.y + r2 * (a.z + r2 * a.w)))) * inverse;
    const float slope = (a.x + r2 * (2 * a.y + r2 * (3 * a.z + r2 * 4 * a.w)) -
                         radial * (b.x + r2 * (2 * b.y + r2 * 3 * b.z))) *
                        inverse;
    // Twice the derivatives with respect to r^2.
    const float x_slope = 2 * (x * slope + lens.p2 + lens.s1 + 2 * lens.s2 * r2);
    const float y_slope = 2 * (y * slope + lens.p1 + lens.s3 + 2 * lens.s4 * r2);
    const float scale = radial + 2 * (lens.p1 * y + lens.p2 * x);
    return {{x * scale + r2 * (lens.p2 + lens.s1 + lens.s2 * r2),
             y * scale + r2 * (lens.p1 + lens.s3 + lens.s4 * r2)},
            {scale + x * (x_slope + 2 * lens.p2), y * x_slope + x * 2 * lens.p1},
            {x * y_slope + y * 2 * lens.p2, scale + y * (y_slope + 2 * lens.p1)}};
}

// Newton's method, from the centre outwards. A calibrated polynomial often folds back outside the
// image, so steps are short, and are halved if they land beyond a fold or make matters worse.
DEVICE bool undistort(const Lens &lens, float2 wanted, float2 &point) {
    const float tolerance = 1e-12f * (0.01f + wanted.x * wanted.x + wanted.y * wanted.y);
    float error = wanted.x * wanted.x + wanted.y * wanted.y;
    float2 step = wanted;
    float share = fminf(1.0f, 0.75f * rsqrtf(error));
    point = {0, 0};
#pragma unroll 1
    for (int attempt = 0; attempt < 24 && error > tolerance; attempt++) {
        const float2 next = {point.x + share * step.x, point.y + share * step.y};
        const Distorted at = distort(lens, next);
        const float2 miss = {wanted.x - at.point.x, wanted.y - at.point.y};
        const float determinant = at.of_x.x * at.of_y.y - at.of_x.y * at.of_y.x;
        const float next_error = miss.x * miss.x + miss.y * miss.y;
        if (determinant > 0 && at.of_x.x > 0 && next_error < error) {
            point = next;
            error = next_error;
            step = {__fdividef(at.of_y.y * miss.x - at.of_x.y * miss.y, determinant),
                    __fdividef(at.of_x.x * miss.y - at.of_y.x * miss.x, determinant)};
            share = fminf(1.0f, 0.5f * rsqrtf(step.x * step.x + step.y * step.y));
        } else {
            share /= 2;
        }
    }
    // Large coefficients that cancel may round too coarsely to reach the tolerance.
    return error <= 1e4f * tolerance;
}

// From a sensor that is tilted about x and then y, to one that is not.
DEVICE float2 untilt(float2 point, float tau_x, float tau_y) {
    float sx, cx, sy, cy;
    __sincosf(tau_x, &sx, &cx);
    __sincosf(tau_y, &sy, &cy);
    const float x = point.x - sy * cx, y = point.y + sx, z = cy * cx;
    const float depth = -sy * cx * x + sx * y + cy * cx * z;
    return {(cy * x + sy * z) / depth, (sy * sx * x + cx * y - cy * sx * z) / depth};
}

template <class Texture> DEVICE Pixel interpolate(Texture input, float u, float v) {
    const int x = __float2int_rd(u), y = __float2int_rd(v);
    const float right = u - x, down = v - y;
    const Pixel a = read_pixel(input, x, y), b = read_pixel(input, x + 1, y);
    const Pixel c = read_pixel(input, x, y + 1), d = read_pixel(input, x + 1, y + 1);
    Pixel mixed;
    EACH_LANE(lane) {
        const float upper = a[lane] + right * (b[lane] - a[lane]);
        mixed[lane] = upper + down * (c[lane] + right * (d[lane] - c[lane]) - upper);
    }
    return mixed;
}

template <class Texture> DEVICE Bits sample(Texture input, bool is_linear, float u, float v) {
    Bits bits = read_bits(input, __float2int_rd(u + 0.5f), __float2int_rd(v + 0.5f));
    if (is_linear) {
        const Pixel mixed = interpolate(input, u, v);
        const bool is_usable = !holds_floats(input) || is_finite(mixed);
        EACH_LANE(lane) {
            bits[lane] = is_usable ? lane_bits(mixed[lane], input) : bits[lane];
        }
    }
    return bits;
}

// Intrinsics of all zeros stand for the same view at the output's size.
extern "C" __global__ void lens_distortion(cudaTextureObject_t input, float4 pinhole,
                                           float4 intrinsics, bool is_fisheye, float k1, float k2,
                                           float p1, float p2, float k3, float k4, float k5,
                                           float k6, float s1, float s2, float s3, float s4,
                                           float tau_x, float tau_y, bool is_linear, float4 fill,
                                           cudaSurfaceObject_t output) {
    int x, y;
    if (!find_pixel(output, x, y)) {
        return;
    }
    const auto from = heddle_format(input), to = heddle_format(output);
    if (intrinsics.x == 0) {
        const float wider = float(to.width) / from.width, taller = float(to.height) / from.height;
        intrinsics = {pinhole.x * wider, pinhole.y * taller, (pinhole.z + 0.5f) * wider - 0.5f,
                      (pinhole.w + 0.5f) * taller - 0.5f};
    }
    float2 seen = {(x - intrinsics.z) / intrinsics.x, (y - intrinsics.w) / intrinsics.y};
    if (!is_fisheye && (tau_x != 0 || tau_y != 0)) {
        seen = untilt(seen, tau_x, tau_y);
    }
    // A fisheye's polynomial acts on the angle from the axis, where a pinhole's acts on its
    // tangent.
    // The zeros are written out, because NVRTC 13.0 leaves them undefined in a conditional.
    const Lens lens = is_fisheye ? Lens{{k1, k2, k3, k4}, {0, 0, 0}, 0, 0, 0, 0, 0, 0}
                                 : Lens{{k1, k2, k3, 0}, {k4, k5, k6}, p1, p2, s1, s2, s3, s4};
    float2 ray;
    bool is_seen = undistort(lens, seen, ray);
    const float angle = sqrtf(ray.x * ray.x + ray.y * ray.y);
    if (is_fisheye && angle > 0) {
        is_seen = is_seen && angle < 1.5707f;
        float sine, cosine;
        sincospif(angle * 0.31830989f, &sine, &cosine);
        const float stretch = sine / (cosine * angle);
        ray = {ray.x * stretch, ray.y * stretch};
    }
    const float u = pinhole.x * ray.x + pinhole.z, v = pinhole.y * ray.y + pinhole.w;
    is_seen =
        is_seen && u >= -0.5f && v >= -0.5f && u <= from.width - 0.5f && v <= from.height - 0.5f;
    Bits bits = sample(input, is_linear, is_seen ? u : 0, is_seen ? v : 0);
    const Bits filled = pixel_bits({{fill.x, fill.y, fill.z, fill.w}}, output);
    EACH_LANE(lane) {
        bits[lane] = is_seen ? bits[lane] : filled[lane];
    }
    write_bits(bits, output, x, y);
}
