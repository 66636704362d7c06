/* Element types, and the layout of one environment's share of a tensor. */
#ifndef BASE_ELEMENT_H
#define BASE_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>

#include <heddle/dlpack.h>

enum { LAYOUT_MAX_RANK = 8, ELEMENT_NAME_CAPACITY = 24 };

/* DLPack's (code, bits per lane, lanes): uchar4 is {kDLUInt, 8, 4}. */
typedef DLDataType element_type;

size_t element_bytes(element_type type);
bool element_equal(element_type left, element_type right);

typedef struct element_name {
    char text[ELEMENT_NAME_CAPACITY];
} element_name;

/* As launch scripts spell it: "uchar4", "float", "int64". */
element_name element_script_name(element_type type);
/* As NumPy spells one lane: "uint8", "float32". */
element_name element_array_name(element_type type);

typedef struct layout {
    element_type element;
    bool is_image; /* then shape is {width}, {height, width} or {height, width, depth} */
    int rank;
    int64_t shape[LAYOUT_MAX_RANK]; /* slowest axis first */
} layout;

/* An image with just a height and a width. Only shaders make the others. */
static inline bool layout_is_picture(const layout *form) {
    return form->is_image && form->rank == 2;
}

/* SIZE_MAX if the product overflows. */
size_t layout_bytes(const layout *form);
bool layout_equal(const layout *left, const layout *right);

#endif
