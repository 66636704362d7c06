/* The compilers and the cache, described for people. Each fails with the cure if it is missing. */
#ifndef COMPILE_SURVEY_H
#define COMPILE_SURVEY_H

#include "base/base.h"

MUST_CHECK heddle_status survey_nvrtc(arena *memory, const char **description);
MUST_CHECK heddle_status survey_cuda_headers(arena *memory, const char **description);
MUST_CHECK heddle_status survey_host_compiler(arena *memory, const char **description);
MUST_CHECK heddle_status survey_slang(arena *memory, const char **description);
MUST_CHECK heddle_status survey_cache(arena *memory, const char **description);

#endif
