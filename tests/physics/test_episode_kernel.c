/* The kernel behind resets and snapshots, split into lanes as on a GPU. */
#include <stdlib.h>
#include <string.h>

#include "physics/episode/copy.kernel.h"
#include "physics/physics.h"
#include "support/kernels.h"

static void lanes_share_out_words_and_bytes(void **state) {
    (void)state;
    enum { ENVS = 3, WORDS = 11, BYTES = 13 };
    uint32_t source[WORDS];
    for (uint32_t index = 0; index < WORDS; index++) {
        source[index] = 100 + index;
    }
    for (uint32_t bits = 0; bits < 6; bits++) {
        uint32_t words[ENVS][WORDS] = {{0}};
        uint8_t bytes[ENVS][BYTES];
        memset(bytes, 1, sizeof bytes);
        copy_parameters parameters = {
            .item_count = (uint64_t)ENVS << bits,
            .mask = (const uint8_t[]){0, 1, 0},
            .lane_bits = bits,
            .copy_count = 2,
            .copies = {{(uint8_t *)words, sizeof source, {(const uint8_t *)source, 0}},
                       {(uint8_t *)bytes, BYTES, {NULL, 0}}}};
        copy_shares(&parameters, &(cpu_blocks){.last = 1});
        for (int env = 0; env < ENVS; env++) {
            for (int index = 0; index < WORDS; index++) {
                assert_int_equal(words[env][index], env == 1 ? source[index] : 0);
            }
            for (int index = 0; index < BYTES; index++) {
                assert_int_equal(bytes[env][index], env != 1);
            }
        }
    }
}

static void it_the_edits_and_the_clock_compile_for_old_and_recent_gpus(void **state) {
    (void)state;
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    static const char *const files[] = {
        "physics/episode/copy.kernel.c", "physics/edits/edits.kernel.c",
        "physics/playback/playback.kernel.c", "physics/bodies/keys.kernel.c"};
    for (size_t index = 0; index < 2 * COUNT_OF(files); index++) {
        engine_kernel kernel = {.file = files[index / 2], .files = physics_embedded_files};
        int architecture = index % 2 ? 90 : 75;
        build_output output;
        heddle_status status = test_compile_kernel(&kernel, architecture, &output);
        if (status == HEDDLE_ERROR_UNAVAILABLE) {
            skip();
        }
        assert_ok(status);
        assert_memory_equal(output.code.data, "\177ELF", 4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_share_out_words_and_bytes),
        cmocka_unit_test(it_the_edits_and_the_clock_compile_for_old_and_recent_gpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
