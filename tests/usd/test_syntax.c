#include <math.h>

#include "stage_helpers.h"

static void values_keep_their_shape_and_type(void **state) {
    (void)state;
    opened scene = {0};
    assert_ok(usd_stage_open(sample_path("syntax.usda"), &scene.report, &scene.stage));
    assert_true(usd_stage_meters_per_unit(scene.stage) == 0.5);
    assert_int_equal(usd_stage_up_axis(scene.stage), 'Z');
    const usd_prim *prim = prim_at(&scene, "/Values");
    const usd_value *points = NULL;
    assert_ok(usd_read_array(prim, "primvars:points", 3, &points));
    assert_true(points->scalar == USD_SCALAR_FLOAT && points->count == 2);
    assert_memory_equal(points->data, ((float[]){0, 1, 2, 3, 4, 5}), 6 * sizeof(float));
    const usd_property *property = usd_prim_property(prim, "primvars:points");
    assert_string_equal(usd_property_type(property), "float3[]");
    assert_string_equal(usd_property_metadata_text(property, "interpolation"), "vertex");
    assert_null(usd_property_metadata_text(property, "elementSize"));
    const usd_value *wide = usd_property_value(usd_prim_property(prim, "wide"));
    assert_true(*(const int64_t *)wide->data == INT64_MIN);
    assert_true(number_at(&scene, "/Values", "third") == 1365.0 / 4096);
    assert_true(number_at(&scene, "/Values", "blocked") == -1);
    assert_true(number_at(&scene, "/Größe/名前", "größe") == 1);
    const char *string = NULL;
    assert_ok(usd_read_text(prim, "escapes", &string));
    assert_string_equal(string, "tab\t quote\" hexA octalA \\ # not a comment");
    assert_null(usd_stage_prim(scene.stage, "/Values/"));
    assert_null(usd_stage_prim(scene.stage, "Values"));
    assert_ptr_equal(usd_stage_prim(scene.stage, "/"), usd_stage_root(scene.stage));
    close_scene(&scene);
}

static void long_numbers_round_correctly(void **state) {
    (void)state;
    /* 2^53 + 1 is half way between two doubles, so a digit far behind it decides. */
    const char *zeros = repeated("0", 1000);
    opened scene = open_text(string_format(test_memory(),
                                           "def \"A\" {\n double tie = 9007199254740993.%s\n"
                                           "double above = 9007199254740993.%s1\n"
                                           "double one = 0.%s1e1001\n double huge = 1e9%s\n}",
                                           zeros, zeros, zeros, zeros));
    assert_true(number_at(&scene, "/A", "tie") == 0x1p53);
    assert_true(number_at(&scene, "/A", "above") == 0x1p53 + 2);
    assert_true(number_at(&scene, "/A", "one") == 1);
    assert_true(isinf(number_at(&scene, "/A", "huge")));
    close_scene(&scene);
}

static void errors_say_where_and_what(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"def \"A\" {\n  float3 a = (1, 2)\n}",
         ":3:19: expected ',' (float3 takes 3 numbers), found ')'"},
        {"def \"é\" { int a = \"x\" }", ":2:19: expected an integer from -2147483648 to"},
        {"def \"A\" {\r\n\r\n float a = [1] }",
         ":4:12: expected one float (an array's type is float[])"},
        {"def \"A\" { string a = \"\"\"\n\n\"\"\"; float b = x }",
         ":4:16: expected a number, found 'x'"},
        {"def \"A\" {\n string a = \"open\n}",
         ":3:13: expected a quoted string, found '\"open', which is never closed"},
        {"def \"A\" {\n def \"B\" {}\n",
         "the '}' that closes /A (line 2), found the end of the file"},
        {"/* open",
         ":2:1: expected 'def', 'over' or 'class', found a comment that is never closed"},
        {"def \"A\" {}\nover \"A\" {}", ":3:6: duplicate prim /A, first written on line 2"},
        {"def \"a b\" {}", ":2:5: \"a b\" is not a valid prim name"},
        {"def \"A\" {\n float a\n rel a\n}", ":4:6: /A.a is rel here but float on line 3"},
        {"def \"A\" {\n size = 1\n}", ":3:7: expected a property's name after the type 'size'"},
        {"def \"A\" { rel a = <../../B> }", "beneath the root, found '<../../B>'"},
        {"def \"A\" { variantSet \"s\" = { \"a/b\" {} } }", ":2:30: \"a/b\" is not a valid name"},
        {"def \"A\" (variantSets = \"a{b}\") {}", ":2:24: \"a{b}\" is not a valid name"},
        {"def \"A\" (variants = { string s = \"}\" }) {}", ":2: the selection for s is not"},
        {"def \"A\" (variants = { int s = 1 }) {}", ":2: the selection for s is not"},
        {"def \"A\" (subLayers = [@a@]) {}", ":2:10: subLayers cannot be set between these"},
        {"def \"A\" (permission = secret) {}", "expected public or private, found 'secret'"},
        {"def \"A\" (active = None) {}", "expected a value for active, whose type is bool"},
        {"def \"A\" { float a = </B.c> }", "a path needs '.connect' or 'rel'"},
        {"def \"A\" { asset a = @a\tb@ }", "cannot hold a control character"},
        {"def \"A\" { int a = edit [append 1] }", "only an array of a known type can be edited"},
        {"def \"A\" { int[] a = edit [resize -1] }", "a size that is not negative"},
        {"def \"A\" { int a.spline = {} }", "the type int cannot have a spline"},
        {"def \"A\" { half a.spline = { 0: 1e9 } }", ":2:32: a spline needs a finite number"},
        {"def \"A\" { half a.spline = { 0: 1; pre (-1, 0) } }", "width cannot be negative"},
        {"(startTimeCode = \"one\")", ":2:18: expected a number"},
        {"(expressionVariables = 1)", ":2:24: expected '{'"},
        {"(relocates = { </A.b>: </A/C> })", "expected the path of a prim"},
        {"(relocates = { </A/B>: </A/C>, <A/B>: <> })", "</A/B> is relocated to two places"},
        {"(upAxis = \"X\")", ":2: upAxis is \"X\"; set it to"},
        {"(metersPerUnit = 0)", ":2: metersPerUnit must be a positive number"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        assert_fails(try_text(cases[index][0]), HEDDLE_ERROR_SCENE, cases[index][1]);
        assert_contains(error_message(), "scene.usda:");
    }
}

static void files_are_recognised_by_their_first_bytes(void **state) {
    (void)state;
    assert_ok(try_file(test_file("marked.usd", "\xEF\xBB\xBF#usda 1.0\r\ndef \"A\" {}\r\n")));
    assert_fails(try_file(test_file("bare.usda", "def \"A\" {}")), HEDDLE_ERROR_SCENE,
                 "add this as its first line:\n#usda 1.0");
    assert_fails(try_file(test_file("other.usda", "<html/>")), HEDDLE_ERROR_SCENE,
                 "lacks the header");
    assert_fails(try_file(test_file("Blur.cu", "void blur() {}")), HEDDLE_ERROR_SCENE,
                 "is not a scene");
    assert_fails(try_file(test_file("crate.usda", "PXR-USDC")), HEDDLE_ERROR_SCENE, "cut short");
    assert_fails(try_file(test_file("pack.usdz", "PK\3\4")), HEDDLE_ERROR_SCENE, "truncated");
    assert_ok(file_write(test_path("wide.usda"), "#\0u\0", 4));
    assert_fails(try_file(test_path("wide.usda")), HEDDLE_ERROR_SCENE, "UTF-16");
    assert_fails(try_file(test_path("absent.usda")), HEDDLE_ERROR_NOT_FOUND, "absent.usda");
}

static void versions_are_checked(void **state) {
    (void)state;
    assert_ok(try_file(test_file("newest.usda", "#usda  1.4.1 words")));
    assert_ok(try_file(test_file("oldest.usda", "#sdf 1.4.32")));
    assert_fails(try_file(test_file("later.usda", "#usda 1.5")), HEDDLE_ERROR_UNSUPPORTED,
                 "version '1.5', and Heddle reads 1.0 to 1.4");
}

static void nesting_is_bounded(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "def \"A\" {"},
        {"def \"A\" {", "variantSet \"s\" = { \"v\" {"},
        {"(customLayerData = {", "dictionary a = {"},
        {"(anything = ", "[("},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        const char *body =
            string_format(test_memory(), "%s%s", cases[index][0], repeated(cases[index][1], 5000));
        assert_fails(try_text(body), HEDDLE_ERROR_SCENE, "limit of 256 levels");
    }
    assert_fails(try_text(string_format(test_memory(), "def \"%s\" {}", repeated("a", 8192))),
                 HEDDLE_ERROR_SCENE, "limit of 8192 bytes");
}

static void readers_refuse_the_wrong_type(void **state) {
    (void)state;
    opened scene = open_text("def \"A\" {\n float2 pair = (1, 2)\n token word = \"w\"\n"
                             "asset remote = @scheme://server/a.png@\n}");
    const usd_prim *prim = prim_at(&scene, "/A");
    double numbers[3];
    const usd_value *array;
    const char *string;
    assert_fails(usd_read_numbers(prim, "pair", 3, numbers), HEDDLE_ERROR_SCENE,
                 "scene.usda:3: /A: pair is declared as float2");
    assert_fails(usd_read_numbers(prim, "word", 1, numbers), HEDDLE_ERROR_SCENE, ":4: /A: word");
    assert_fails(usd_read_array(prim, "pair", 2, &array), HEDDLE_ERROR_SCENE, "an array");
    assert_fails(usd_read_text(prim, "pair", &string), HEDDLE_ERROR_SCENE, "a token");
    assert_ok(usd_read_text(prim, "remote", &string));
    assert_string_equal(string, "scheme://server/a.png");
    assert_fails(USD_FAIL(prim, "absent", "%d", 7), HEDDLE_ERROR_SCENE, "scene.usda:2: /A: 7");
    close_scene(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_keep_their_shape_and_type),
        cmocka_unit_test(long_numbers_round_correctly),
        cmocka_unit_test(errors_say_where_and_what),
        cmocka_unit_test(files_are_recognised_by_their_first_bytes),
        cmocka_unit_test(versions_are_checked),
        cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(readers_refuse_the_wrong_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
