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

static void the_camera_compiles_with_everything_on_and_off(void **state) {
    (void)state;
    static const char *const names[] = {
        "WORLD_HAS_NORMALS",      "WORLD_HAS_COLORS",   "CAMERA_IS_ORTHOGRAPHIC", "CAMERA_SHADES",
        "LIGHTING_DISTANT_COUNT", "LIGHTING_DOME_RAYS", "WORLD_HAS_EMISSIONS",    "LIGHTING_MOVES",
        "RIDERS_ARE_ANIMATED",    "CAMERA_HAS_HDR",     "CAMERA_FIRST_PIXEL"};
    for (int on = 0; on < 2; on++) {
        text definitions = {.memory = test_memory()};
        text_append(&definitions, "#define CAMERA_WIDTH 61U\n#define CAMERA_HEIGHT 1U\n");
        text_append(&definitions,
                    "#define CAMERA_IMAGE_WIDTH 122U\n#define CAMERA_IMAGE_HEIGHT 1U\n");
        text_append(&definitions, "#define WORLD_SHAPES %d\n", on * 127);
        text_append(&definitions, "#define LIGHTING_DOME_SETS %d\n", on ? 16 : 1);
        for (size_t index = 0; index < COUNT_OF(names); index++) {
            text_append(&definitions, "#define %s %d\n", names[index], on);
        }
        assert_ok(compile_file("sensors/camera.kernel.c", definitions.data, 90));
        assert_ok(compile_file("sensors/riders.kernel.c", definitions.data, 90));
    }
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    if (compile_file("sensors/refit.kernel.c", NULL, 90) == HEDDLE_ERROR_UNAVAILABLE) {
        puts(error_message());
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_compiles_without_definitions),
        cmocka_unit_test(the_camera_compiles_with_everything_on_and_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
