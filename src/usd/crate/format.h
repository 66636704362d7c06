/* The numbers that the crate format fixes. All of a file is little-endian, like the host. */
#ifndef USD_CRATE_FORMAT_H
#define USD_CRATE_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

/* The minor versions at which the layout changed. Other versions only added types. */
enum {
    CRATE_UNPADDED_RECORDS = 1,
    CRATE_COMPRESSED_SECTIONS = 4,
    CRATE_RANKLESS_ARRAYS = 5,
    CRATE_WIDE_COUNTS = 7,
    CRATE_PAYLOAD_OFFSETS = 8,
    CRATE_NEWEST_VERSION = 16
};

/* values.c has the table of the types that attributes have. */
typedef enum crate_type {
    CRATE_NOTHING = 0, /* what the writer could not store */
    CRATE_TOKEN = 11,
    CRATE_DICTIONARY = 31,
    CRATE_TOKEN_EDIT = 32,
    CRATE_STRING_EDIT = 33,
    CRATE_PATH_EDIT = 34,
    CRATE_REFERENCE_EDIT = 35,
    CRATE_INT_EDIT = 36,
    CRATE_INT64_EDIT = 37,
    CRATE_TOKEN_VECTOR = 41,
    CRATE_SPECIFIER = 42,
    CRATE_PERMISSION = 43,
    CRATE_SELECTIONS = 45,
    CRATE_TIME_SAMPLES = 46,
    CRATE_PAYLOAD = 47,
    CRATE_DOUBLE_VECTOR = 48,
    CRATE_OFFSET_VECTOR = 49,
    CRATE_STRING_VECTOR = 50,
    CRATE_BLOCK = 51,
    CRATE_WRAPPED = 52,
    CRATE_UNREGISTERED = 53, /* wraps a dictionary, or text of no known type */
    CRATE_PAYLOAD_EDIT = 55,
    CRATE_RELOCATES = 58,
    CRATE_SPLINE = 59,
    CRATE_ANIMATION_BLOCK = 60
} crate_type;

/* Other kinds of spec, such as a relationship's targets, say nothing that these do not. */
typedef enum crate_spec_type {
    CRATE_ATTRIBUTE = 1,
    CRATE_PRIM = 6,
    CRATE_PSEUDO_ROOT = 7,
    CRATE_RELATIONSHIP = 8,
    CRATE_VARIANT = 10,
    CRATE_VARIANT_SET = 11
} crate_spec_type;

/* Stands for a value: flags in the top byte, then a type, then 48 bits of content. That is the
 * value itself if it is inlined, and else its position in the file. */
typedef uint64_t crate_handle;

#define HANDLE_IS_ARRAY (1ULL << 63U)
#define HANDLE_IS_INLINED (1ULL << 62U)
#define HANDLE_IS_COMPRESSED (1ULL << 61U)
#define HANDLE_IS_ARRAY_EDIT (1ULL << 60U)

static inline crate_type handle_type(crate_handle handle) {
    return (crate_type)((handle >> 48U) & 0xFFU);
}

static inline uint64_t handle_content(crate_handle handle) {
    return handle & ((1ULL << 48U) - 1);
}

#endif
