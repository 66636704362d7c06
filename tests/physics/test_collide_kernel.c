/* `collide` compiles for a GPU with any kinds, and shrinks with them. This needs NVRTC, but no GPU.
 */
#include <stdio.h>
#include <stdlib.h>

#include "physics/collision/solids.h"
#include "physics/physics.h"
#include "support/kernels.h"

static const char source[] =
    "#define SOLID_KINDS %uU\n"
    "#include \"physics/collision/collide.kernel.h\"\n"
    "static_assert(MAX_PAIR_CONTACTS == %u);\n"
    "struct pairs {\n"
    "    solid_tables tables; const solid *solids; const pose *poses; contact_point *found;\n"
    "    uint32_t *counts; float margin; uint64_t item_count;\n"
    "};\n"
    "KERNEL_FUNCTION void one(const pairs *all, uint64_t item) {\n"
    "    all->counts[item] = collide(&all->tables, all->solids, all->poses[0], all->solids + "
    "item,\n"
    "                                all->poses[item], all->margin, all->found + 8 * item);\n"
    "}\n"
    "KERNEL(every, pairs, one)\n";

static uint32_t bit(uint32_t kind) {
    return 1U << kind;
}

static heddle_status compile_kinds(uint32_t kinds, uint32_t most, int architecture, size_t *bytes) {
    engine_kernel kernel = {.file = "physics/collision/collide.kernel.h",
                            .files = physics_embedded_files,
                            .definitions = string_format(test_memory(), source, kinds, most)};
    build_output output;
    heddle_status status = test_compile_kernel(&kernel, architecture, &output);
    *bytes = output.code.size;
    return status;
}

static void kinds_that_a_scene_lacks_leave_no_code(void **state) {
    (void)state;
    uint32_t rounded = bit(KIND_SPHERE) | bit(KIND_CAPSULE) | bit(KIND_PLANE);
    size_t bytes[3];
    assert_ok(compile_kinds(rounded, 2, 90, &bytes[0]));
    assert_ok(compile_kinds(rounded | bit(KIND_BOX), 4, 90, &bytes[1]));
    assert_ok(compile_kinds(0xffU, 8, 90, &bytes[2]));
    assert_true(bytes[0] > 0 && 2 * bytes[0] < bytes[1] && 2 * bytes[1] < bytes[2]);
    assert_ok(compile_kinds(bit(KIND_HULL) | bit(KIND_TRIANGLES), 8, 75, &bytes[0]));
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    size_t bytes;
    if (compile_kinds(0, 2, 90, &bytes) == HEDDLE_ERROR_UNAVAILABLE) {
        puts(error_message());
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(kinds_that_a_scene_lacks_leave_no_code)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
