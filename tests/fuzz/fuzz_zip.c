/* A package: every member, and then the scene in it. */
#include "harness.h"
#include "usd/asset/zip.h"

void fuzz_one(blob input, arena *memory) {
    zip_archive archive;
    if (zip_open(memory, "input.usdz", input, &archive) != HEDDLE_OK) {
        return;
    }
    for (size_t index = 0; index < archive.member_count; index++) {
        blob contents;
        if (zip_extract(memory, &archive, &archive.members[index], &contents) == HEDDLE_OK) {
            fuzz_touch(contents.data + contents.size, 1);
        }
    }
    fuzz_scene(&input, 1);
}
