/* The kernel behind precompiled kernels' images compiles. This needs NVRTC, but no GPU. */
#include <stdlib.h>

#include "support/kernels.h"

static void the_exchange_compiles(void **state) {
    (void)state;
    engine_kernel kernel = {.file = "compile/binary/exchange.cuh", .files = compile_embedded_files};
    build_output output;
    heddle_status status = test_compile_kernel(&kernel, 90, &output);
    if (status == HEDDLE_ERROR_UNAVAILABLE) {
        skip();
    }
    assert_ok(status);
    assert_true(output.code.size > 0);
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_exchange_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
