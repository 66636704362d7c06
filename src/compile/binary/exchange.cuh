// For GPUs alone, as the CPU has no surfaces.
#include "compile/binary/exchange.kernel.h"

template <class Texel>
KERNEL_FUNCTION void exchange_texel(const exchange_parameters *parameters, uint64_t item) {
    const int byte = int(item % parameters->width * sizeof(Texel));
    const int row = int(item / parameters->width);
    uint8_t *pixel = parameters->pixels + item * parameters->pixel_bytes;
    if (!parameters->is_to_surface) {
        *reinterpret_cast<Texel *>(pixel) = surf2Dread<Texel>(parameters->surface, byte, row);
        return;
    }
    Texel texel = {};
    if (parameters->pixel_bytes == sizeof(Texel)) {
        texel = *reinterpret_cast<const Texel *>(pixel);
    } else {
        memcpy(&texel, pixel, sizeof(Texel) / 4 * 3);
    }
    surf2Dwrite(texel, parameters->surface, byte, row);
}

KERNEL_FUNCTION void exchange_item(const exchange_parameters *parameters, uint64_t item) {
    switch (parameters->texel_bytes) {
    case 1:
        return exchange_texel<unsigned char>(parameters, item);
    case 2:
        return exchange_texel<unsigned short>(parameters, item);
    case 4:
        return exchange_texel<unsigned>(parameters, item);
    case 8:
        return exchange_texel<uint2>(parameters, item);
    default:
        return exchange_texel<uint4>(parameters, item);
    }
}

KERNEL(exchange_image, exchange_parameters, exchange_item)
