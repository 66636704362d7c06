/* Stages, as a C program uses them. */
#include <heddle/heddle.h>

#include <pthread.h>
#include <string.h>

#include "support/support.h"

/* The library has its own copy of the message. */
static void check_call(heddle_status actual, heddle_status expected, const char *fragment) {
    if (actual != expected || !strstr(heddle_last_error(), fragment)) {
        fail_msg("status %d, not %d: %s", actual, expected, heddle_last_error());
    }
}
#define assert_done(call) check_call((call), HEDDLE_OK, "")

static const char robot[] = "#usda 1.0\n(metersPerUnit = 1; upAxis = \"Z\")\n"
                            "def Xform \"Robot\" (variantSets = \"tool\") {\n"
                            "quatf xformOp:orient = (0, 0, 0, 1)\n"
                            "uniform token[] xformOpOrder = [\"xformOp:orient\"]\n"
                            "variantSet \"tool\" = { \"ball\" { def Sphere \"Tool\" {} }\n"
                            "\"rod\" { def Cylinder \"Tool\" {} } } }\n";

static heddle_stage *open_robot(void) {
    heddle_stage *stage;
    heddle_stage_desc desc = {.struct_size = sizeof desc,
                              .path = test_file("robot.usda", robot),
                              .variants = &(heddle_variant){"/Robot", "tool", "ball"},
                              .variant_count = 1,
                              .strict = true};
    assert_done(heddle_stage_open(&desc, &stage));
    return stage;
}

static heddle_status set_numbers(heddle_stage *stage, const char *path, const int32_t *numbers,
                                 size_t count) {
    heddle_value value = {.struct_size = sizeof value,
                          .scalar = HEDDLE_SCALAR_INT32,
                          .data = numbers,
                          .components = count};
    return heddle_stage_set(stage, path, HEDDLE_DEFAULT_TIME, &value);
}

static void answers_survive_other_questions(void **state) {
    (void)state;
    heddle_stage *stage = open_robot();
    assert_done(set_numbers(stage, "/Robot/Tool.xformOp:translate", (int32_t[]){1, 2, 3}, 3));
    heddle_prim_info prim = {.struct_size = sizeof prim};
    heddle_value radius = {.struct_size = sizeof radius};
    heddle_stage_info info = {.struct_size = sizeof info};
    const char *const *paths;
    size_t count;
    double world[16];
    assert_done(heddle_stage_describe_prim(stage, "/Robot", &prim));
    assert_done(heddle_stage_get(stage, "/Robot/Tool.radius", HEDDLE_DEFAULT_TIME, &radius));
    assert_done(heddle_stage_describe(stage, &info));
    assert_done(heddle_stage_prims(stage, &paths, &count));
    assert_done(heddle_stage_world_transform(stage, paths[1], 0, world));
    assert_int_equal(count, 2);
    assert_string_equal(prim.variant_sets[0].selection, "ball");
    assert_string_equal(prim.properties[0], "xformOp:orient");
    assert_int_equal(prim.authored_count, 2);
    assert_string_equal(radius.type, "double");
    assert_true(radius.scalar == HEDDLE_SCALAR_DOUBLE && *(const double *)radius.data == 1);
    assert_true(info.up_axis == 'Z' && info.layer_count == 1 && !info.default_prim);
    assert_true(fabs(world[12] + 1) + fabs(world[13] + 2) + fabs(world[14] - 3) < 1e-12);
    heddle_stage_close(stage);
}

static void bad_calls_are_refused_and_change_nothing(void **state) {
    (void)state;
    heddle_stage *stage = open_robot();
    const char *written;
    assert_done(heddle_stage_text(stage, &written));
    const char *before = string_copy(test_memory(), written);
    heddle_value value = {.struct_size = sizeof value, .scalar = HEDDLE_SCALAR_DOUBLE};
    heddle_prim_desc prim = {.struct_size = sizeof prim, .path = "/A/B", .schema_count = 1};
    check_call(heddle_stage_set(stage, "/Robot/Tool.radius", 0, &value), HEDDLE_ERROR_ARGUMENT,
               "malformed");
    check_call(heddle_stage_define(stage, &prim), HEDDLE_ERROR_ARGUMENT, "schemas lacks item 0");
    prim.schemas = (const char *[]){"PhysicsMasAPI"};
    check_call(heddle_stage_define(stage, &prim), HEDDLE_ERROR_STRICT, "PhysicsMassAPI");
    check_call(set_numbers(stage, "/Robot/Tool.physics:mass", (int32_t[]){1, 2}, 2),
               HEDDLE_ERROR_ARGUMENT, "takes 1 number");
    check_call(heddle_stage_reference(stage, "/A/B", test_path("no.usda"), NULL),
               HEDDLE_ERROR_NOT_FOUND, "no.usda");
    check_call(heddle_stage_select_variant(stage, "/Robot", "tool", NULL), HEDDLE_ERROR_ARGUMENT,
               "selection is NULL");
    check_call(heddle_stage_add_light(NULL, NULL, NULL), HEDDLE_ERROR_ARGUMENT, "stage is NULL");
    assert_done(heddle_stage_text(stage, &written));
    assert_string_equal(written, before);
    heddle_stage_close(stage);
}

static void *edit_and_close(void *stage) {
    const char *asset = test_path("robot.usda");
    heddle_status status = HEDDLE_OK;
    for (int index = 0; index < 200 && status == HEDDLE_OK; index++) {
        const char *path;
        status = heddle_stage_add_ground(stage, NULL, &path);
        status = status ? status : heddle_stage_reference(stage, path, asset, NULL);
    }
    heddle_stage_close(stage);
    return status == HEDDLE_OK ? stage : NULL;
}

static void a_runtime_ignores_what_then_befalls_its_stage(void **state) {
    (void)state;
    heddle_stage *stage = open_robot();
    heddle_camera_desc camera = {.struct_size = sizeof camera,
                                 .width = 1,
                                 .height = 1,
                                 .outputs = (const char *[]){"DistanceToCameraSD"},
                                 .output_count = 1,
                                 .position = (double[]){3, 0, 4}};
    const char *product;
    assert_done(heddle_stage_add_camera(stage, &camera, &product));
    assert_string_equal(product, "/Render/Camera");
    heddle_save_desc save = {.struct_size = sizeof save, .path = test_path("saved.usda")};
    assert_done(heddle_stage_save(stage, &save));
    heddle_runtime *sims[2];
    heddle_runtime_desc desc = {
        .struct_size = sizeof desc, .device = test_device(), .stage = stage};
    assert_done(heddle_runtime_create(&desc, &sims[0]));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, edit_and_close, stage), 0);
    desc.stage = NULL;
    desc.path = save.path;
    assert_done(heddle_runtime_create(&desc, &sims[1]));
    assert_done(heddle_step(sims[0], NULL));
    void *succeeded;
    assert_int_equal(pthread_join(thread, &succeeded), 0);
    assert_non_null(succeeded);
    for (int index = 0; index < 2; index++) {
        float distance;
        assert_done(heddle_step(sims[index], NULL));
        assert_done(heddle_tensor_read(sims[index], "DistanceToCameraSD", &distance,
                                       sizeof distance, NULL));
        assert_float_equal(distance, 4, 1e-5);
        heddle_runtime_destroy(sims[index]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_survive_other_questions),
        cmocka_unit_test(bad_calls_are_refused_and_change_nothing),
        cmocka_unit_test(a_runtime_ignores_what_then_befalls_its_stage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
