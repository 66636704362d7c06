/* Writing NumPy's .npy format, version 1.0. */
#include <inttypes.h>

#include "batch.h"
#include "files.h"

enum { PREAMBLE_BYTES = 10, DATA_ALIGNMENT = 64, MAX_AXES = 32 };

/* NumPy's letter for the kind of element, or zero. */
static char kind_letter(DLDataType type) {
    static const char letters[] = {
        [kDLInt] = 'i', [kDLUInt] = 'u', [kDLFloat] = 'f', [kDLBool] = 'b'};
    return type.code < sizeof letters && type.lanes == 1 ? letters[type.code] : 0;
}

static bool write_array(FILE *stream, const void *contents) {
    const batch *values = contents;
    const DLTensor *view = &values->info.view;
    char header[128 + MAX_AXES * 24];
    size_t length =
        snprintf(header, sizeof header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                 view->dtype.bits == 8 ? '|' : '<', kind_letter(view->dtype), view->dtype.bits / 8);
    for (int axis = 0; axis < view->ndim; axis++) {
        length +=
            snprintf(header + length, sizeof header - length, "%" PRId64 ",", view->shape[axis]);
    }
    length += snprintf(header + length, sizeof header - length, ")}");

    /* Spaces and a newline bring the data to a multiple of the alignment. */
    size_t padded = length + DATA_ALIGNMENT - (PREAMBLE_BYTES + length) % DATA_ALIGNMENT;
    const unsigned char preamble[PREAMBLE_BYTES] = {0x93, 'N', 'U', 'M',          'P',
                                                    'Y',  1,   0,   padded % 256, padded / 256};
    size_t bytes = values->info.bytes;
    return fwrite(preamble, sizeof preamble, 1, stream) == 1 &&
           fprintf(stream, "%-*s\n", (int)padded - 1, header) > 0 &&
           (bytes == 0 || fwrite(values->data, bytes, 1, stream) == 1);
}

bool npy_write(const char *path, const batch *values) {
    if (!kind_letter(values->info.view.dtype) || values->info.view.ndim > MAX_AXES) {
        return FAIL("%s has a type or rank that .npy cannot hold; read it through the C API",
                    values->info.name);
    }
    return file_write(path, write_array, values);
}
