/* Cuts the compiler's and the linker's output down to what a kernel's author can act on. */
#ifndef COMPILE_HOST_MESSAGES_H
#define COMPILE_HOST_MESSAGES_H

#include "base/base.h"

/* `folder` is the temporary folder that holds the preludes; the result never names it. */
const char *messages_trim(arena *memory, const char *log, const char *folder);

#endif
