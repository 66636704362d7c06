/* The kernels of the joint and constraint keys compile. This needs NVRTC, but no GPU. */
#include <stdio.h>
#include <stdlib.h>

#include "physics/joint_keys/joint_keys.h"
#include "support/kernels.h"

static void each_kind_compiles(void **state) {
    (void)state;
    for (uint32_t kind = KEY_BALL; kind <= KEY_CABLE; kind++) {
        char definitions[64];
        snprintf(definitions, sizeof definitions, "#define KIND_OF(parameters) %uU\n", kind);
        const joint_key_code *code = kind < KEY_DISTANCE ? &joint_code : &length_code;
        engine_kernel kernel = {code->apply_name, code->apply, code->file, physics_embedded_files,
                                definitions};
        build_output output;
        heddle_status status = test_compile_kernel(&kernel, kind % 2 ? 90 : 75, &output);
        if (status == HEDDLE_ERROR_UNAVAILABLE) {
            skip();
        }
        assert_ok(status);
    }
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
