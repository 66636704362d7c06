/* The kernels of bindings compile for old and recent GPUs. This needs NVRTC, but no GPU. */
#include <stdlib.h>
#include <string.h>

#include "physics/bindings/shared.h"
#include "support/kernels.h"

static void each_is_in_the_module_that_the_table_names(void **state) {
    (void)state;
    static const engine_kernel kernels[] = {
#define LIST_KERNEL(name, file)                                                                    \
    {#name, name, "physics/bindings/" file ".kernel.c", physics_embedded_files, NULL},
        BINDING_KERNELS(LIST_KERNEL)
#undef LIST_KERNEL
    };
    for (size_t index = 0; index < 2 * COUNT_OF(kernels); index++) {
        const engine_kernel *kernel = &kernels[index / 2];
        build_output output;
        heddle_status status = test_compile_kernel(kernel, index % 2 ? 90 : 75, &output);
        if (status == HEDDLE_ERROR_UNAVAILABLE) {
            skip();
        }
        assert_ok(status);
        assert_non_null(
            memmem(output.code.data, output.code.size, kernel->name, strlen(kernel->name) + 1));
    }
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_is_in_the_module_that_the_table_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
