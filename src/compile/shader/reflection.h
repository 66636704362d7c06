/* The types of a shader's parameters, as a tree of ours. */
#ifndef COMPILE_SHADER_REFLECTION_H
#define COMPILE_SHADER_REFLECTION_H

#include "compile/shader/lower.h"

typedef enum reflected_kind {
    REFLECTED_NUMBERS, /* a scalar, a vector or a matrix */
    REFLECTED_STRUCT,
    REFLECTED_ARRAY,
    REFLECTED_BLOCK, /* the emitted code has a pointer to its contents */
    REFLECTED_RESOURCE,
    REFLECTED_SAMPLER,
    REFLECTED_FIXED /* a specialisation constant, which keeps its default */
} reflected_kind;

/* A variable, a struct's member, or what an array or a block holds. */
typedef struct reflected {
    const char *name; /* empty for the last two */
    reflected_kind kind;
    uint32_t declared_offset; /* from the start of what holds it */
    uint32_t space, slot;     /* Vulkan's, in the whole shader; for an array, of all its elements */

    /* Of its data in the tight layout, leaving out resources and inner blocks. */
    uint64_t bytes;
    uint32_t alignment;
    size_t value_count; /* the parameters that it would take by value; many if it has an array */
    bool is_plain;      /* it is all data */

    ARRAY(struct reflected *) members; /* one of an array, a block or a buffer by std430 */
    uint32_t declared_bytes;           /* of a block */
    shader_field numbers;              /* its type, and the axes of a matrix or an array */
    shader_resource resource;
    unsigned long long fixed_bits; /* of a double */
} reflected;

typedef struct reflection {
    uint32_t threads[3];
    reflected globals, entry; /* each is a block with a struct */
} reflection;

/* Leaves out empty structs, as the emitted code does. Fails for types that a kernel cannot take. */
MUST_CHECK heddle_status reflection_read(arena *memory, const lowering_request *request,
                                         reflection *found);

#endif
