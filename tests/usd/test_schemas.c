#include "stage_helpers.h"

static void a_prim_has_the_definitions_of_its_schemas(void **state) {
    (void)state;
    opened scene = open_text("def Cube \"A\" (apiSchemas = [\"PhysxJointAxisAPI:rotX\"]) {}");
    const usd_prim *prim = prim_at(&scene, "/A");
    usd_definition found;
    assert_true(usd_schema_property(prim, "size", test_memory(), &found));
    assert_true(usd_value_number(found.fallback, 0) == 2);
    assert_true(usd_schema_property(prim, "physxJointAxis:rotX:armature", test_memory(), &found));
    assert_string_equal(found.type_name, "float");
    assert_null(found.fallback);
    assert_false(usd_schema_property(prim, "physxJointAxis:rotY:armature", test_memory(), &found));
    assert_false(usd_schema_property(prim, "radius", test_memory(), &found));
    close_scene(&scene);
}

static void types_derive_from_their_bases(void **state) {
    (void)state;
    assert_true(usd_type_is_a("Cube", "Cube") && usd_type_is_a("Cube", "Xformable"));
    assert_true(usd_type_is_a("SphereLight", "Imageable") && usd_type_is_a("Shader", "Typed"));
    assert_false(usd_type_is_a("Scope", "Xformable") || usd_type_is_a("Gprim", "Cube"));
    assert_false(usd_type_is_a("Other", "Other") || usd_type_is_a("", ""));
}

static void a_name_leads_to_the_schemas_that_define_it(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"physics:mass", "PhysicsMassAPI"},
        {"physics:density", "PhysicsMassAPI, PhysicsMaterialAPI"},
        {"drive:angular:physics:damping", "PhysicsDriveAPI:angular"},
        {"collection:lights:includes", "CollectionAPI:lights"},
        {"light:shaderId", "LightAPI, MeshLightAPI, VolumeLightAPI"},
        {"mjc:armature", "MjcJointAPI"},
        {"drive::physics:damping", "none"},
        {"size", "none"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        string_list found = usd_schemas_defining(cases[index][0], test_memory());
        assert_string_equal(string_join(test_memory(), found.items, found.count), cases[index][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prim_has_the_definitions_of_its_schemas),
        cmocka_unit_test(types_derive_from_their_bases),
        cmocka_unit_test(a_name_leads_to_the_schemas_that_define_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
