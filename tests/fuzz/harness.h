/* What the fuzz targets share. Each target defines fuzz_one. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "usd/usd.h"

/* `input` has no terminator. `memory` is freed afterwards. If the input takes more than its share
 * of memory, this is left by a jump to the memory guard. */
void fuzz_one(blob input, arena *memory);

/* Opens the first of `layers` as a scene, composes it and reads all of it. Any other asset that it
 * names is one of the rest, or the first again if there are no others. */
void fuzz_scene(const blob *layers, size_t count);
/* After a jump too. */
void fuzz_scene_close(void);

/* Reads every byte, so that the sanitizer checks the bounds. */
void fuzz_touch(const void *data, size_t bytes);

#endif
