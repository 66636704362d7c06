/* Reading NumPy's .npy format, versions 1 to 3. */
#include <ctype.h>
#include <stdlib.h>

#include "formats/array_file.h"

enum { MAGIC_BYTES = 6, LENGTH_OFFSET = 8 };

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* The header is a Python dictionary. Gives the text from the key's value on, or "". */
static const char *find_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? skip_spaces(colon + 1) : "";
}

static bool read_type(const char *text, array_file *array, bool *is_swapped) {
    static const char kinds[] = "iufb";
    static const uint8_t codes[] = {kDLInt, kDLUInt, kDLFloat, kDLBool};
    static const char *const sizes[] = {"1248", "1248", "248", "1"};
    if (!*text || !strchr("'\"[", *text)) {
        return array_file_refuse_damage(array, "its header has no dtype");
    }
    const char *name = text + 1 + (text[1] && strchr("<>|=", text[1]));
    const char *kind = *name ? strchr(kinds, *name) : NULL;
    if (!kind || !name[1] || !strchr(sizes[kind - kinds], name[1]) || name[2] != text[0]) {
        return FAIL("%s does not hold plain real numbers; save it as a dtype such as uint8 or "
                    "float32",
                    array->path);
    }
    array->type = (DLDataType){codes[kind - kinds], (name[1] - '0') * 8, 1};
    *is_swapped = text[1] == '>';
    return true;
}

static bool read_shape(const char *text, array_file *array) {
    bool is_open = *text == '(';
    for (text = skip_spaces(text + is_open); is_open && isdigit((unsigned char)*text);) {
        if (array->rank == ARRAY_MAX_AXES) {
            return FAIL("%s has more than %d axes; save [height, width, channels], or [envs, "
                        "height, width, channels]",
                        array->path, ARRAY_MAX_AXES);
        }
        char *end = NULL;
        array->shape[array->rank++] = strtoll(text, &end, 10);
        text = skip_spaces(end + (*end == 'L')); /* as Python 2 wrote long integers */
        text = skip_spaces(text + (*text == ','));
    }
    return (is_open && *text == ')') || array_file_refuse_damage(array, "its header has no shape");
}

static bool has_size(const array_file *array, size_t size) {
    size_t bytes = array->type.bits / 8;
    for (int axis = 0; axis < array->rank; axis++) {
        if (__builtin_mul_overflow(bytes, array->shape[axis], &bytes)) {
            return false;
        }
    }
    return bytes == size;
}

static void swap_bytes(unsigned char *data, size_t size, size_t lane_bytes) {
    for (unsigned char *lane = data; lane < data + size; lane += lane_bytes) {
        for (size_t low = 0, high = lane_bytes - 1; low < high; low++, high--) {
            unsigned char kept = lane[low];
            lane[low] = lane[high];
            lane[high] = kept;
        }
    }
}

bool npy_decode(file_bytes *file, array_file *array) {
    unsigned char *bytes = array->storage = file->data;
    file->data = NULL;
    unsigned version = bytes[MAGIC_BYTES];
    size_t length_bytes = version == 1 ? 2 : 4, start = LENGTH_OFFSET + length_bytes;
    if (file->size < start) {
        return array_file_refuse_damage(array, "it ends inside its header");
    }
    if (version < 1 || version > 3) {
        return FAIL("%s is of NPY version %u; save it as version 1, 2 or 3", array->path, version);
    }
    size_t length = 0;
    memcpy(&length, bytes + LENGTH_OFFSET, length_bytes);
    if (length == 0 || length > file->size - start) {
        return array_file_refuse_damage(array, "it ends inside its header");
    }
    unsigned char *data = bytes + start + length;
    size_t size = file->size - start - length;
    data[-1] = '\0'; /* the newline that ends the header */

    const char *header = (const char *)bytes + start, *order = find_value(header, "fortran_order");
    bool is_swapped = false;
    array->is_fortran_order = starts_with(order, "True");
    if (!array->is_fortran_order && !starts_with(order, "False")) {
        return array_file_refuse_damage(array, "its header has no fortran_order");
    }
    if (!read_type(find_value(header, "descr"), array, &is_swapped) ||
        !read_shape(find_value(header, "shape"), array)) {
        return false;
    }
    if (!has_size(array, size)) {
        return array_file_refuse_damage(array, "its length does not match its shape");
    }
    if (is_swapped) {
        swap_bytes(data, size, array->type.bits / 8);
    }
    array->data = data;
    return true;
}
