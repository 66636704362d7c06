/* Every kernel of the layer compiles for old and recent GPUs. This needs NVRTC, but no GPU. */
#include <stdio.h>
#include <stdlib.h>

#include "sensors/sensors.h"
#include "support/kernels.h"

static heddle_status compile_file(const char *file, const char *definitions, int architecture) {
    engine_kernel kernel = {
        .file = file, .files = sensors_embedded_files, .definitions = definitions};
    build_output output;
    heddle_status status = test_compile_kernel(&kernel, architecture, &output);
    assert_true(status != HEDDLE_OK || output.code.size > 0);
    return status;
}

static void every_kernel_compiles_without_definitions(void **state) {
    (void)state;
    int compiled = 0;
    for (const embedded_file *file = sensors_embedded_files; file->name; file++) {
        if (string_ends_with(file->name, ".kernel.c")) {
            assert_ok(compile_file(file->name, NULL, 75));
            assert_ok(compile_file(file->name, NULL, 90));
            compiled++;
        }
    }
    assert_true(compiled >= 2);
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    if (compile_file("sensors/world/refit.kernel.c", NULL, 90) == HEDDLE_ERROR_UNAVAILABLE) {
        puts(error_message());
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_compiles_without_definitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
