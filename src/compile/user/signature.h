/* A kernel's real parameters, and the check of launch arguments against them. */
#ifndef COMPILE_USER_SIGNATURE_H
#define COMPILE_USER_SIGNATURE_H

#include "compile/plan.h"

enum { TYPE_CODE_OTHER = 255 }; /* void, or a struct of the user's */

/* As compile/prelude/signature.cuh writes it. */
typedef struct kernel_parameter {
    uint8_t is_pointer;
    uint8_t code, bits, lanes; /* of the parameter, or of what it points to */
    uint8_t alignment;
    uint8_t size;
} kernel_parameter;

typedef struct kernel_signature {
    int count;
    const kernel_parameter *parameters;
    const char *const *declared; /* [count] as written in the source; NULL if that is unknown */
} kernel_signature;

/* Finds the prelude's description in compiled code. False if it is not there. */
bool signature_find(blob code, kernel_signature *signature);

/* Fails with HEDDLE_ERROR_BINDING, naming the argument, the parameter and the cure. */
MUST_CHECK heddle_status signature_check(const kernel_signature *signature, const launch_plan *plan,
                                         const plan_resource *resources, int64_t envs);

#endif
