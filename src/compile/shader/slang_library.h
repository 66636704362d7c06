/* The Slang compiler, loaded at run time. A process has one, which one thread uses at a time. */
#ifndef COMPILE_SHADER_SLANG_LIBRARY_H
#define COMPILE_SHADER_SLANG_LIBRARY_H

#include "base/base.h"
#include "compile/shader/slang_abi.h"

typedef struct slang_library {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a name and a parameter list */
#define DECLARE_MEMBER(member, symbol, result, parameters) result(*member) parameters;
    SLANG_FUNCTIONS(DECLARE_MEMBER)
#undef DECLARE_MEMBER
    void *handle;
    void *session; /* the global one, whose CUDA prelude is empty */
} slang_library;

typedef heddle_status slang_work(const slang_library *slang, void *context);

/* Does the work, and then tidies, under the compiler's lock. The work may allocate: if memory runs
 * out, that is the status. */
MUST_CHECK heddle_status slang_use(arena *memory, slang_work *work, void (*tidy)(void *context),
                                   void *context);

/* Its version and path. Fails with HEDDLE_ERROR_UNAVAILABLE and the cure. */
MUST_CHECK heddle_status slang_describe(arena *memory, const char **description);

#endif
