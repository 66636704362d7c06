/* A precompiled file of PTX, cubin or fatbin, and what it says of one kernel. The driver trusts the
 * sizes in such a file, so all of them are checked here first. */
#ifndef COMPILE_BINARY_FILE_H
#define COMPILE_BINARY_FILE_H

#include "compile/user/signature.h"
#include "usd/usd.h"

typedef enum parameter_kind { PARAMETER_BITS, PARAMETER_INTEGER, PARAMETER_FLOAT } parameter_kind;

/* Only PTX shows more than the size. */
typedef struct binary_parameter {
    size_t bytes;
    const char *name;
    parameter_kind kind;
    bool is_array;
    bool is_pointer, is_surface, is_read_as_floats, is_read_as_integers;
} binary_parameter;

typedef ARRAY(binary_parameter) binary_parameter_list;

typedef struct binary_file {
    const char *path, *function;
    blob code;
    bool is_ptx;
    string_list targets; /* such as "sm_90" */
    bool is_legible;     /* some of its code is not compressed, so `kernels` is known */
    string_list kernels;
    bool has_parameters; /* of `function` */
    binary_parameter_list parameters;
} binary_file;

/* By its extension, in any letter case. */
bool binary_is_named(const char *path);
/* Fails if it is damaged, or is seen to lack the function. */
MUST_CHECK heddle_status binary_file_read(arena *memory, usd_document *document, const char *path,
                                          const char *function, binary_file *file);
/* The error for a function that is not there. */
MUST_CHECK heddle_status binary_refuse_function(arena *memory, const binary_file *file);

/* As much as it shows, in which only the narrow integers have a type. False if that is nothing. */
bool binary_signature(const binary_file *file, kernel_parameter parameters[PLAN_MAX_ARGUMENTS],
                      kernel_signature *signature);
/* Fails with HEDDLE_ERROR_BINDING, naming the argument and the cure. */
MUST_CHECK heddle_status binary_check_arguments(const binary_file *file, const launch_plan *plan,
                                                const plan_resource *resources);

/* ---- For the formats. Each adds what it finds, or gives words for the damage; else NULL. ---- */

const char *cubin_examine(arena *memory, blob code, binary_file *file);
const char *ptx_entries_examine(arena *memory, const char *ptx, binary_file *file);

static inline bool binary_holds(blob code, uint64_t offset, uint64_t bytes) {
    return offset <= code.size && bytes <= code.size - offset;
}

/* Adds a copy, unless the list has it. */
void binary_note(arena *memory, string_list *list, const char *name);

#endif
