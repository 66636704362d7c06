#include <math.h>

#include "stage_helpers.h"

static const usd_property *attribute_x(const opened *scene) {
    return usd_prim_property(prim_at(scene, "/A"), "x");
}

/* -1 if there is no value. */
static double x_at(const opened *scene, double time) {
    const usd_value *value = usd_property_value_at(attribute_x(scene), time, test_memory());
    return value ? usd_value_number(value, 0) : -1;
}

/* The keys start on line 3. */
static const char *with_clips(const char *keys) {
    write_layer("ramp.1.usda", "def \"M\" { double x.timeSamples = { 0: 0, 10: 100 } }");
    return string_format(test_memory(),
                         "def \"A\" (clips = { dictionary default = {\n%s\n}}) { double x }", keys);
}

#define PRIM "string primPath = \"/M\"; "
#define FILES "asset[] assetPaths = [@ramp.1.usda@]; "
#define ACTIVE "double2[] active = [(0, 0)]; "
#define TEMPLATE "string templateAssetPath = \"ramp.#.usda\"; "
#define RANGE "double templateStartTime = 0; double templateEndTime = 2; "

static void the_plain_value_is_that_of_the_start_time(void **state) {
    (void)state;
    opened scene =
        open_text("(startTimeCode = 2)\n"
                  "def \"A\" { double x = 7; double x.timeSamples = { 0: 0, 8: 4, 9: None } }");
    assert_true(number_at(&scene, "/A", "x") == 1);
    assert_true(x_at(&scene, USD_DEFAULT_TIME) == 7);
    assert_true(x_at(&scene, -INFINITY) == 0 && x_at(&scene, 8.5) == 4 &&
                x_at(&scene, INFINITY) == -1);
    assert_true(usd_property_is_animated(attribute_x(&scene)));
    close_scene(&scene);
}

static void equal_samples_are_no_animation(void **state) {
    (void)state;
    opened scene = open_text("def Xform \"A\" {\n"
                             "double xformOp:rotateX.timeSamples = { 0: 1, 5: 2 }\n"
                             "double xformOp:rotateY.timeSamples = { 0: 3, 5: 3 }\n"
                             "uniform token[] xformOpOrder = [\"xformOp:rotateX\", "
                             "\"!resetXformStack!\", \"xformOp:rotateY\"]\n}");
    assert_false(usd_transform_is_animated(prim_at(&scene, "/A")));
    close_scene(&scene);
}

static void a_clip_loops_through_a_jump(void **state) {
    (void)state;
    opened scene = open_text(
        with_clips(PRIM FILES ACTIVE "double2[] times = [(0, 0), (5, 10), (5, 0), (15, 10)]"));
    assert_int_equal(scene.report.warnings.count, 0);
    assert_true(fabs(x_at(&scene, 2.5) - 50) < 1e-6);
    assert_true(x_at(&scene, 5) == 0 && x_at(&scene, 10) == 50);
    assert_true(x_at(&scene, -INFINITY) == 0 && x_at(&scene, INFINITY) == 100);
    assert_int_equal(usd_property_sample_times(attribute_x(&scene), test_memory()).count, 4);
    close_scene(&scene);
}

static void a_spline_in_a_clip_has_key_times(void **state) {
    (void)state;
    write_layer("curve.usda", "def \"M\" { double x.spline = { 0: 0; post linear, 4: 8 } }");
    opened scene = open_text(with_clips(PRIM ACTIVE "asset[] assetPaths = [@curve.usda@]"));
    bool goes_on;
    usd_time_list times =
        usd_property_key_times(scene.stage, attribute_x(&scene), test_memory(), &goes_on);
    assert_true(times.count == 5 && times.items[4] == 4 && !goes_on);
    assert_true(x_at(&scene, times.items[3]) == 6);
    close_scene(&scene);
}

static void bad_clip_metadata_says_what_to_mend(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {FILES ACTIVE, ":2: /A: the clip set \"default\" is ignored; set `string primPath`"},
        {FILES ACTIVE "string primPath = \"M\"",
         ":3: /A: the clip set \"default\" is ignored; set"},
        {PRIM FILES, "add `double2[] active`"},
        {PRIM ACTIVE, "give it assetPaths or templateAssetPath"},
        {PRIM FILES "float2[] active = [(0, 0)]", "declare it as double2[]"},
        {PRIM FILES "double2[] active = [(0, 1)]", "the index of one of the 1 assetPaths"},
        {PRIM FILES "double2[] active = [(0, 0), (0, 0)]", "a time of its own"},
        {PRIM FILES "double2[] active = [(nan, 0)]", "finite"},
        {PRIM FILES ACTIVE "double2[] times = [(inf, 0)]", "finite"},
        {PRIM FILES ACTIVE "double2[] times = [(1, 0), (1, 1), (1, 2)]", "at most two"},
        {PRIM ACTIVE "asset[] assetPaths = [@@]", "no empty path"},
        {PRIM ACTIVE "asset[] assetPaths = [@absent.usda@]", "absent.usda"},
        {PRIM FILES ACTIVE "asset manifestAssetPath = @absent.usda@", "manifestAssetPath"},
        {PRIM TEMPLATE RANGE "double templateStride = 0", "a positive number"},
        {PRIM TEMPLATE "double templateStride = 1", "templateStartTime"},
        {PRIM TEMPLATE RANGE "double templateStride = 2", "no file matches"},
        {PRIM TEMPLATE RANGE "double templateStride = 1; double templateActiveOffset = 2",
         "no larger"},
        {PRIM RANGE "string templateAssetPath = \"ramp#.usda\"", "like \"./name.###.usd\""},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        opened scene = open_text(with_clips(cases[index][0]));
        assert_true(scene.report.warnings.count > 0);
        assert_contains(scene.report.warnings.items[0], cases[index][1]);
        assert_true(x_at(&scene, 5) == -1);
        close_scene(&scene);
    }
}

static void limits_and_damaged_clips_are_errors(void **state) {
    (void)state;
    assert_fails(try_text(with_clips(PRIM TEMPLATE RANGE "double templateStride = 1e-9")),
                 HEDDLE_ERROR_SCENE, "limit of 100000 files");
    write_layer("damaged.usda", "def {");
    assert_fails(try_text(with_clips(PRIM ACTIVE "asset[] assetPaths = [@damaged.usda@]")),
                 HEDDLE_ERROR_SCENE, "damaged.usda:2:");
    assert_fails(try_text("def \"A\" { int[] x = edit [resize 9000000000000000000] }"),
                 HEDDLE_ERROR_SCENE, ":2: /A.x: its array edits exceed the limit");
}

static void a_loop_of_billions_is_not_unrolled(void **state) {
    (void)state;
    opened scene = open_text("def \"A\" { double x.spline = {\n"
                             "loop: (0, 2, 2000000000, 2000000000, 10), 0: 0; post linear } }");
    assert_true(x_at(&scene, 1e9 + 1) == 5e9 + 5);
    close_scene(&scene);
}

static void a_bad_expression_leaves_an_empty_path(void **state) {
    (void)state;
    opened scene = open_text("def \"A\" { asset x = @`${ABSENT}`@ }");
    assert_int_equal(scene.report.warnings.count, 1);
    assert_contains(scene.report.warnings.items[0], ":2: /A: the asset path `${ABSENT}`");
    assert_string_equal(*(const char *const *)usd_property_value(attribute_x(&scene))->data, "");
    close_scene(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_value_is_that_of_the_start_time),
        cmocka_unit_test(equal_samples_are_no_animation),
        cmocka_unit_test(a_clip_loops_through_a_jump),
        cmocka_unit_test(a_spline_in_a_clip_has_key_times),
        cmocka_unit_test(bad_clip_metadata_says_what_to_mend),
        cmocka_unit_test(limits_and_damaged_clips_are_errors),
        cmocka_unit_test(a_loop_of_billions_is_not_unrolled),
        cmocka_unit_test(a_bad_expression_leaves_an_empty_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
