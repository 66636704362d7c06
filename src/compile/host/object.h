/* Reads and completes the ELF object file of a user's CUDA, before it is linked. */
#ifndef COMPILE_HOST_OBJECT_H
#define COMPILE_HOST_OBJECT_H

#include "base/base.h"

/* Defines every `extern __shared__` array as the prelude's dynamic shared memory: C++ has no way
 * to define a name that it has not been told. Also looks for variables that the code may write. */
MUST_CHECK heddle_status object_complete(arena *memory, const char *path,
                                         bool *has_mutable_globals);

#endif
