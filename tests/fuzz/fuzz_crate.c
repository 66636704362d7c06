/* A binary layer, which is also every asset that it names. */
#include "harness.h"
#include "usd/crate/crate.h"

void fuzz_one(blob input, arena *memory) {
    /* First in place, where a read of even one byte too many is seen. */
    layer result = {.file = "fuzz://input/root"};
    if (crate_has_signature(input) && crate_read(memory, memory, input, &result) == HEDDLE_OK) {
        fuzz_scene(&input, 1);
    }
}
