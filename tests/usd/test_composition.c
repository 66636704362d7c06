#include "stage_helpers.h"

static const char *targets_at(const opened *scene, const char *path, const char *name) {
    const string_list *targets =
        usd_property_targets(usd_prim_property(prim_at(scene, path), name));
    return string_join(test_memory(), targets->items, targets->count);
}

static void layers_and_arcs_combine_by_strength(void **state) {
    (void)state;
    opened scene = {0};
    assert_ok(usd_stage_open(sample_path("composition.usda"), &scene.report, &scene.stage));
    assert_int_equal(scene.report.warnings.count, 0);
    assert_true(number_at(&scene, "/World/Left", "reach") == 3);
    assert_true(number_at(&scene, "/World/Right", "reach") == 1);
    assert_true(number_at(&scene, "/World/Left/Hand", "grip") == -1);
    assert_true(number_at(&scene, "/World/Left/Hand", "span") == 9);
    assert_true(number_at(&scene, "/World/LooseThumb", "radius") == 0.25);
    assert_null(usd_stage_prim(scene.stage, "/World/Removed"));
    assert_true(usd_prim_is_concrete(prim_at(&scene, "/World/Left/Hand/Claw")));
    assert_false(usd_prim_is_concrete(prim_at(&scene, "/Spare/Claw")));
    assert_string_equal(targets_at(&scene, "/World/Left", "tools"),
                        "/World/Right, /World/Left/Hand");
    assert_string_equal(targets_at(&scene, "/World/Right/Hand", "inputs:drive"),
                        "/World/Right.outputs:drive");
    const char *texture = NULL;
    assert_ok(usd_read_text(prim_at(&scene, "/World/Left"), "texture", &texture));
    assert_true(string_ends_with(texture, "/scenes/parts/skin.png"));
    usd_place place =
        usd_property_place(usd_prim_property(prim_at(&scene, "/World/Right"), "reach"));
    assert_true(string_ends_with(place.file, "/arm.usda") && place.line == 8);
    close_scene(&scene);
}

static void one_message_shows_all_that_a_referenced_file_lacks(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"# A node\ndef Shader \"Node\" {}",
         "first lines:\n#usda 1.0\n(\n    defaultPrim = \"Node\"\n)"},
        {"#usda 1.0\ndef \"Node\" {}\ndef \"Other\" {}", "line:\n(\n    defaultPrim = \"Node\"\n)"},
        {"#usda 1.0\n(upAxis = \"Z\")\ndef \"Node\" {}", "at its top:\n    defaultPrim = \"Node\""},
        {"(upAxis = \"Z\")\ndef \"Node\" {}", "`#usda 1.0` its first line, and add this between"},
        {"(defaultPrim = \"Node\")\ndef \"Node\" {}", "first line:\n#usda 1.0"},
        {"#usda 1.0\n(defaultPrim = \"Gone\")\ndef \"Node\" {}",
         "its defaultPrim (its root prims: /Node)"},
        {"#usda 1.0\n(defaultPrim = \"a b\")", "node.usda:2: defaultPrim is \"a b\""},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        test_file("node.usda", cases[index][0]);
        assert_fails(try_text("def \"A\" (\n references = @node.usda@\n) {}"), HEDDLE_ERROR_SCENE,
                     cases[index][1]);
        assert_contains(error_message(), "scene.usda:3: /A: cannot follow its reference: ");
    }
}

static void broken_arcs_name_the_referring_line(void **state) {
    (void)state;
    write_layer("part.usda", "def \"Part\" {}");
    write_layer("back.usda", "def \"Back\" (references = @./scene.usda@</A>) {}");
    write_layer("under.usda", "(subLayers = [@folder/../scene.usda@])");
    test_file("crate.usd", "PXR-USDC");
    static const struct {
        const char *body;
        heddle_status status;
        const char *place, *problem;
    } cases[] = {
        {"def \"A\" (payload = @absent.usda@) {}", HEDDLE_ERROR_NOT_FOUND, "scene.usda:2: /A",
         "absent.usda does not exist"},
        {"(\nsubLayers = [@absent.usda@])", HEDDLE_ERROR_NOT_FOUND,
         "scene.usda:3: ", "absent.usda"},
        {"(subLayers = [@@])", HEDDLE_ERROR_SCENE, "scene.usda:2: ", "empty"},
        {"def \"A\" (references = @.@</A>) {}", HEDDLE_ERROR_IO, "scene.usda:2: /A", "a folder"},
        {"def \"A\" (references = @part.usda@</Part/X>) {}", HEDDLE_ERROR_SCENE, "scene.usda:2: /A",
         "has no prim /Part/X"},
        {"def \"A\" (references = @crate.usd@) {}", HEDDLE_ERROR_SCENE, "scene.usda:2: /A",
         "cut short"},
        {"def \"A\" (references = @scheme://server/a.usda@) {}", HEDDLE_ERROR_UNSUPPORTED,
         "scene.usda:2: /A", "is a URL"},
        {"def \"A\" (references = @`${FILE}`@) {}", HEDDLE_ERROR_SCENE, "scene.usda:2: /A",
         "expression"},
        {"def \"A\" (references = @back.usda@</Back>) {}", HEDDLE_ERROR_SCENE, "scene.usda:2: /A",
         "cycle"},
        {"def \"A\" { def \"B\" (references = </A>) {} }", HEDDLE_ERROR_SCENE, "scene.usda:2: /A/B",
         "cycle"},
        {"def \"A\" (references = </B/C>) {}\ndef \"B\" (references = </A/D>) {}",
         HEDDLE_ERROR_SCENE, "scene.usda:3: /B", "cycle"},
        {"(subLayers = [@under.usda@])", HEDDLE_ERROR_SCENE, "under.usda:2: ", "cycle"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        assert_fails(try_text(cases[index].body), cases[index].status, cases[index].problem);
        assert_contains(error_message(), cases[index].place);
    }
    assert_ok(try_text("def \"A\" (active = false; references = @absent.usda@) {}"));
}

static void an_arc_through_an_ancestor_is_no_cycle(void **state) {
    (void)state;
    opened scene =
        open_text("def \"A\" {\n def \"X\" (references = </B/Y>) {}\n def \"Y\" { int n = 5 }\n}\n"
                  "def \"B\" (references = </A>) {}");
    assert_true(number_at(&scene, "/A/X", "n") == 5);
    close_scene(&scene);
}

static void what_is_ignored_is_reported_once(void **state) {
    (void)state;
    write_layer("part.usda", "def \"Part\" {\n rel up = </Outside>\n}\ndef \"Plain\" { rel a }");
    static const char *const cases[][2] = {
        {"def \"A\" (variants = { string v = \"x\" }; variantSets = \"v\") {\n"
         " variantSet \"v\" = { \"y\" {} }\n}",
         ":2: /A: the variant set v has no variant \"x\", so it adds nothing; select one of y"},
        {"(relocates = { </A>: </C> })", ":2: /A: its relocation is ignored, because a root prim"},
        {"(relocates = { </A/B>: </A/B/C> })", ":2: /A/B: its relocation is ignored"},
        {"(relocates = { </A/B>: </A/C> })\ndef \"A\" {\n def \"B\" {} }",
         ":4: /A/B: the prim is relocated, so what is written here is ignored; write it at /A/C"},
        {"def \"A\" (relocates = { <B>: <C> }) {}", ":2: /A: relocates on a prim are ignored"},
        {"def \"A\" { flaot a = 1 }", ":2: /A: the value of a is ignored, because 'flaot'"},
        {"def \"A\" (references = @part.usda@</Part>) {}",
         "part.usda:3: /A: the target </Outside>"},
        {"def \"A\" (references = @part.usda@</Plain>) { int a }", "part.usda:5: /A: a is ignored"},
        {"def \"A\" (instanceable = true; references = </B>) {\n def \"C\" {} }\ndef \"B\" {}",
         ":3: /A: prims written beneath an instance"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        opened scene = open_text(cases[index][0]);
        assert_int_equal(scene.report.warnings.count, 1);
        assert_contains(scene.report.warnings.items[0], cases[index][1]);
        close_scene(&scene);
        scene.report.strict = true;
        assert_fails(usd_stage_open(test_path("scene.usda"), &scene.report, &scene.stage),
                     HEDDLE_ERROR_STRICT, cases[index][1]);
    }
}

static void copies_share_their_prims_and_keep_their_own_targets(void **state) {
    (void)state;
    write_layer("part.usda", "def \"Part\" {\n def \"Arm\" { int n = 1\n rel to = </Part/Hand>\n}\n"
                             " def \"Hand\" {}\n}");
    opened scene =
        open_text("def \"A\" (references = @part.usda@</Part>; instanceable = true) {}\n"
                  "def \"B\" (references = @part.usda@</Part>; instanceable = true) {}\n"
                  "def \"C\" (references = @part.usda@</Part>) {}\n"
                  "def \"D\" (references = @part.usda@</Part>) { over \"Arm\" { int n = 2 } }\n"
                  "class \"E\" (references = @part.usda@</Part>) {}");
    const usd_property *first = usd_prim_property(prim_at(&scene, "/A/Arm"), "n");
    assert_ptr_equal(first, usd_prim_property(prim_at(&scene, "/B/Arm"), "n"));
    assert_ptr_equal(first, usd_prim_property(prim_at(&scene, "/C/Arm"), "n"));
    assert_true(number_at(&scene, "/D/Arm", "n") == 2 && number_at(&scene, "/E/Arm", "n") == 1);
    assert_string_equal(targets_at(&scene, "/B/Arm", "to"), "/B/Hand");
    assert_string_equal(targets_at(&scene, "/E/Arm", "to"), "/E/Hand");
    assert_false(usd_prim_is_concrete(prim_at(&scene, "/E/Arm")));
    string_list paths = usd_stage_paths(scene.stage, test_memory());
    assert_int_equal(paths.count, 12);
    assert_string_equal(paths.items[5], "/B/Hand");
    close_scene(&scene);
}

static void a_target_outside_an_instance_stays_in_its_own_robot(void **state) {
    (void)state;
    write_layer("robot.usda", "class \"Shape\" { def \"Mesh\" { rel look = </Robot/Look> } }\n"
                              "def \"Robot\" {\n def \"Look\" {}\n"
                              " def \"Link\" (references = </Shape>; instanceable = true) {}\n}");
    opened scene = open_text("def \"A\" (references = @robot.usda@</Robot>) { over \"Look\" {} }\n"
                             "def \"B\" (references = @robot.usda@</Robot>) { over \"Look\" {} }\n"
                             "def \"C\" (references = @robot.usda@</Robot>) {}\n"
                             "def \"D\" (references = @robot.usda@</Robot>) {}");
    assert_string_equal(targets_at(&scene, "/B/Link/Mesh", "look"), "/B/Look");
    assert_string_equal(targets_at(&scene, "/D/Link/Mesh", "look"), "/D/Look");
    close_scene(&scene);
}

/* Prims P0 to P`count`, each but the last written by `before` and `after` round the next's path. */
static const char *chain(int count, const char *before, const char *after) {
    text body = {.memory = test_memory()};
    for (int index = 0; index < count; index++) {
        text_append(&body, "def \"P%d\" %s</P%d>%s\n", index, before, index + 1, after);
    }
    text_append(&body, "def \"P%d\" {}\n", count);
    return body.data;
}

static void expansion_is_bounded(void **state) {
    (void)state;
    assert_fails(try_text(chain(200, "(references = ", ") {}")), HEDDLE_ERROR_SCENE,
                 "limit of 128 levels");
    assert_fails(
        try_text(chain(100, "{ def \"A\" { def \"B\" { def \"C\" (references = ", ") {} }}}")),
        HEDDLE_ERROR_SCENE, "limit of 256 levels");

    text doubling = {.memory = test_memory()};
    for (int index = 0; index < 40; index++) {
        text_append(&doubling, "def \"P%d\" (references = </P%d>; payload = </P%d>) {}\n", index,
                    index + 1, index + 1);
        write_layer(string_format(test_memory(), "%d.usda", index),
                    string_format(test_memory(),
                                  "(subLayers = [@%d.usda@, @%d.usda@ (offset = 1)])", index + 1,
                                  index + 1));
    }
    text_append(&doubling, "def \"P40\" {}");
    write_layer("40.usda", "");
    assert_fails(try_text(doubling.data), HEDDLE_ERROR_SCENE, "10000 in all");
    assert_fails(try_file(test_path("0.usda")), HEDDLE_ERROR_SCENE, "10000 layers");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_and_arcs_combine_by_strength),
        cmocka_unit_test(one_message_shows_all_that_a_referenced_file_lacks),
        cmocka_unit_test(broken_arcs_name_the_referring_line),
        cmocka_unit_test(an_arc_through_an_ancestor_is_no_cycle),
        cmocka_unit_test(what_is_ignored_is_reported_once),
        cmocka_unit_test(copies_share_their_prims_and_keep_their_own_targets),
        cmocka_unit_test(a_target_outside_an_instance_stays_in_its_own_robot),
        cmocka_unit_test(expansion_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
