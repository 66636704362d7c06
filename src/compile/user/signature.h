/* A kernel's real parameters, and the check of launch arguments against them. */
#ifndef COMPILE_USER_SIGNATURE_H
#define COMPILE_USER_SIGNATURE_H

#include "compile/plan.h"

enum { TYPE_CODE_OTHER = 255 }; /* void, or a struct of the user's */

/* As compile/prelude/signature.cuh writes it. */
typedef struct kernel_parameter {
    uint8_t is_pointer;
    uint8_t is_const; /* this and the rest: of the parameter, or of what it points to */
    uint8_t code, bits, lanes;
    uint8_t alignment;
    uint16_t size; /* UINT16_MAX for any larger; 0 for void or an incomplete type */
} kernel_parameter;

typedef struct kernel_signature {
    int count;
    const kernel_parameter *parameters;
    const char *const *declared; /* [count] as written in the source; NULL if that is unknown */
    uint32_t most_threads;       /* in a block, from a pass's __launch_bounds__; or 0 */
} kernel_signature;

element_type parameter_type(const kernel_parameter *parameter);
/* Whether the lanes have one width and kind. Signed and unsigned integers convert as in C. */
bool has_same_lanes(element_type left, element_type right);
/* A texture, a surface, or else ARGUMENT_VALUE. `declared` may be NULL. */
argument_kind declared_kind(const char *declared);

/* As the script wrote it, for messages. */
const char *argument_describe(arena *memory, const plan_argument *argument,
                              const plan_resource *resources);

/* Finds the prelude's description in compiled code. False if it is not there. */
bool signature_find(blob code, kernel_signature *signature);

/* Fails with HEDDLE_ERROR_BINDING, naming the argument, the parameter and the cure. */
MUST_CHECK heddle_status signature_check(const kernel_signature *signature, const launch_plan *plan,
                                         const plan_resource *resources, int64_t envs);

#endif
