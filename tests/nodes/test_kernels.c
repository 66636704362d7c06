/* The layer's own kernels compile for a GPU. This needs NVRTC, but no GPU. */
#include <stdlib.h>

#include "nodes/nodes.h"
#include "support/support.h"

static void compile_for_gpu(const char *file) {
    diagnostics report = {0};
    engine_kernel kernel = {.file = file, .files = nodes_embedded_files};
    build_request request = engine_request(test_memory(), &kernel, 90);
    build_output output;
    heddle_status status = build(test_memory(), &(builder){.report = &report}, &request, &output);
    diagnostics_free(&report);
    if (status == HEDDLE_ERROR_UNAVAILABLE) {
        skip();
    }
    assert_ok(status);
    assert_true(output.code.size > 0);
}

static void every_kernel_compiles(void **state) {
    (void)state;
    for (const embedded_file *file = nodes_embedded_files; file->name; file++) {
        if (string_ends_with(file->name, ".kernel.c")) {
            compile_for_gpu(file->name);
        }
    }
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
