/* What a stage flattens to, what is refused, and what is warned about. */
#include <math.h>
#include <string.h>

#include "scene/scene.h"
#include "support/support.h"

#define assert_near(actual, expected) assert_true(fabs((double)(actual) - (expected)) < 1e-6)

#define POINTS "point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 0)]\n"
#define FACES "int[] faceVertexCounts = [4, 3]\n int[] faceVertexIndices = [0, 1, 2, 3, 1, 4, 2]\n"
#define MESH(body) "def Mesh 'M' {\n" body "\n}"
#define CAMERA(body) "def Camera 'C' {\n" body "\n}\n"
#define PRODUCT(body) CAMERA("") "def RenderProduct 'P' {\n def RenderVar 'V' {}\n" body "\n}"
#define WIRED "rel camera = </C>\n rel orderedVars = <V>\n"
#define SCALED(factors)                                                                            \
    "float3 xformOp:scale = " factors "\n token[] xformOpOrder = ['xformOp:scale']"

typedef struct fixture {
    diagnostics report;
    usd_stage *stage;
    scene *model;
} fixture;

static int unload(void **state) {
    fixture *loaded = *state;
    scene_destroy(loaded->model);
    if (loaded->stage) {
        usd_stage_close(loaded->stage);
    }
    diagnostics_free(&loaded->report);
    *loaded = (fixture){0};
    return 0;
}

static heddle_status try_load(void **state, const char *prims) {
    unload(state);
    fixture *loaded = *state;
    const char *path =
        test_file("scene.usda", string_format(test_memory(), "#usda 1.0\n%s\n", prims));
    assert_ok(usd_stage_open(path, &loaded->report, &loaded->stage));
    return scene_load(loaded->stage, &loaded->report, &loaded->model);
}

static const scene *load(void **state, const char *prims) {
    assert_ok(try_load(state, prims));
    return ((fixture *)*state)->model;
}

static const string_list *warnings_of(void **state) {
    return &((fixture *)*state)->report.warnings;
}

static void shapes_have_usds_fallback_sizes(void **state) {
    const scene *model = load(state, "def Sphere 'A' {}\n def Cube 'B' {}\n def Capsule 'C' {}\n"
                                     "def Cylinder 'D' {}\n def Cone 'E' {}\n def Plane 'F' {}");
    const double sizes[][3] = {{1, 1, 1}, {1, 1, 1}, {0.5, 0.5, 0.5},
                               {1, 1, 1}, {1, 1, 1}, {1, 1, 0}};
    assert_int_equal(model->instances.count, COUNT_OF(sizes));
    for (size_t index = 0; index < COUNT_OF(sizes); index++) {
        assert_int_equal(model->instances.items[index].shape, SCENE_SPHERE + index);
        assert_int_equal(model->instances.items[index].axis, 2);
        assert_memory_equal(model->instances.items[index].half_size, sizes[index], sizeof *sizes);
    }
    assert_near(model->meters_per_unit, 0.01);
    assert_int_equal(model->up_axis, 1);
    assert_int_equal(warnings_of(state)->count, 0);
}

static void transforms_compose_and_reset(void **state) {
    const scene *model = load(
        state,
        "def Xform 'A' {\n" SCALED(
            "(2, 3, 4)") "\n def Scope 'Group' {\n"
                         "def Cube 'B' {\n double3 xformOp:translate = (1, 1, 1)\n"
                         "token[] xformOpOrder = ['xformOp:translate']\n}\n"
                         "def Cube 'C' {\n token[] xformOpOrder = ['!resetXformStack!']\n}\n}\n}");
    assert_near(model->instances.items[0].transform.at[3][1], 3);
    assert_near(model->instances.items[1].transform.at[1][1], 1);
}

static void visibility_purpose_and_color_are_inherited(void **state) {
    const scene *model =
        load(state, "def Xform 'Hidden' {\n token visibility = 'invisible'\n def DomeLight 'L' {}\n"
                    "def Cube 'A' { token visibility = 'inherited' }\n def Camera 'C' {}\n}\n"
                    "def Xform 'Guides' {\n token purpose = 'guide'\n def Cube 'A' {}\n"
                    "color3f[] primvars:displayColor = [(0.25, 0, 0)]\n"
                    "def Cube 'B' { token purpose = 'render' }\n}\n"
                    "def Cube 'Proxy' { token purpose = 'proxy' }\n"
                    "class Cube 'Abstract' {}\n over 'Undefined' { def Cube 'A' {} }");
    assert_int_equal(model->instances.count, 1);
    assert_string_equal(usd_prim_path(model->instances.items[0].prim), "/Guides/B");
    assert_near(model->instances.items[0].color[0], 0.25);
    assert_int_equal(model->lights.count, 0);
    assert_int_equal(model->cameras.count, 1);
}

static void equal_meshes_are_stored_once(void **state) {
    const scene *model = load(
        state, MESH(POINTS FACES) "\n def 'Referenced' (references = </M>) {\n"
                                  "color3f[] primvars:displayColor = [(1, 0, 0)]\n}\n"
                                  "def Mesh 'Copied' {\n" POINTS FACES "}\n"
                                  "def 'Holed' (references = </M>) { int[] holeIndices = [0] }");
    assert_int_equal(model->instances.count, 4);
    assert_int_equal(model->meshes.count, 2);
    assert_int_equal(model->instances.items[2].mesh, 0);
    assert_int_equal(model->meshes.items[0].triangle_count, 3);
    assert_int_equal(model->meshes.items[1].triangle_count, 1);
    assert_memory_equal(model->meshes.items[1].triangles, ((uint32_t[]){1, 4, 2}), 12);
}

static void primvars_reach_their_corners(void **state) {
    static const struct {
        const char *interpolation, *indices;
        float expected[9];
    } cases[] = {
        {"uniform", "[2, 1]", {2, 2, 2, 2, 2, 2, 1, 1, 1}},
        {"vertex", "[0, 1, 2, 0, 1]", {0, 1, 2, 0, 2, 0, 1, 1, 2}},
        {"varying", "[0, 1, 2, 0, 1]", {0, 1, 2, 0, 2, 0, 1, 1, 2}},
        {"faceVarying", "[2, 1, 0, 1, 0, 2, 2]", {2, 1, 0, 2, 0, 1, 0, 2, 2}},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        text body = {.memory = test_memory()};
        for (int is_color = 0; is_color < 2; is_color++) {
            const char *name = is_color ? "primvars:displayColor" : "primvars:normals";
            text_append(&body,
                        "float3[] %s = [(0, 0, 1), (1, 0, 1), (2, 0, 1)] (interpolation = '%s')\n"
                        "int[] %s:indices = %s\n",
                        name, cases[index].interpolation, name, cases[index].indices);
        }
        const scene *model =
            load(state, string_format(test_memory(), MESH(POINTS FACES "%s"), body.data));
        for (size_t corner = 0; corner < 9; corner++) {
            assert_near(model->meshes.items->normals[corner * 3], cases[index].expected[corner]);
            assert_near(model->channels.items->numbers[corner * 3], cases[index].expected[corner]);
        }
    }
}

static void a_preview_surface_gives_its_constant_colors(void **state) {
    const scene *model = load(
        state, "def Material 'Paint' {\n color3f inputs:tint = (0, 0.75, 0)\n"
               "token outputs:surface.connect = </Paint/S.outputs:surface>\n"
               "def Shader 'S' {\n token info:id = 'UsdPreviewSurface'\n token outputs:surface\n"
               "color3f inputs:diffuseColor.connect = </Paint.inputs:tint>\n"
               "color3f inputs:emissiveColor = (2, 0, 0)\n}\n}\n"
               "def Xform 'Group' {\n rel material:binding = </Paint>\n"
               "def Cube 'A' { color3f[] primvars:displayColor = [(1, 1, 1)] }\n}");
    const scene_material *paint = model->materials.items;
    assert_near(paint->settings[MATERIAL_COLOR].value[1], 0.75);
    assert_near(paint->settings[MATERIAL_EMISSION].value[0] * paint->emission_unit, 2000);
    assert_int_equal(warnings_of(state)->count, 0);
}

static void lights_take_either_spelling(void **state) {
    const scene *model =
        load(state, "def DomeLight 'A' {\n float inputs:intensity = 100\n float intensity = 7\n"
                    "float inputs:exposure = 2\n color3f inputs:color = (1, 0.5, 0)\n}\n"
                    "def DistantLight 'B' {\n float intensity = 30\n float xformOp:rotateX = -90\n"
                    "token[] xformOpOrder = ['xformOp:rotateX']\n}");
    assert_near(model->lights.items[0].intensity, 100);
    assert_near(model->lights.items[1].intensity, 30);
    assert_near(scene_brightness(model), 430);
}

static void dome_rays_follow_the_image_and_the_lights(void **state) {
#define SMALL PRODUCT(WIRED "int2 resolution = (128, 128)")
#define SUN "\n def DistantLight 'Sun' {}"
    assert_int_equal(load(state, SMALL SUN)->products.items[0].dome_rays, 0);
    assert_int_equal(load(state, SMALL)->products.items[0].dome_rays, 16);
    assert_int_equal(load(state, PRODUCT(WIRED) SUN)->products.items[0].dome_rays, 16);
    assert_int_equal(load(state, PRODUCT(WIRED))->products.items[0].dome_rays, 64);
#define MINIMAL PRODUCT(WIRED "token omni:rtx:rendermode = 'MinimalRendering'")
    assert_int_equal(load(state, MINIMAL)->products.items[0].dome_rays, 0);
}

static const char *const refusals[][2] = {
    {MESH(FACES), "/M: a Mesh needs values for points"},
    {MESH(POINTS "int[] faceVertexCounts = [4]\n int[] faceVertexIndices = [0, 1, 2]"),
     "adds up to 4"},
    {MESH(POINTS "int[] faceVertexCounts = [-1, 4]\n int[] faceVertexIndices = [0, 1, 2]"),
     "at least 3 corners"},
    {MESH(POINTS "int[] faceVertexCounts = [3]\n int[] faceVertexIndices = [0, 1, 5]"),
     "scene.usda:5: /M: index 2"},
    {MESH(POINTS "int[] faceVertexCounts = [3]\n int[] faceVertexIndices = [0, -1, 2]"), "is -1"},
    {MESH(POINTS "float[] faceVertexCounts = [3]"), "must be declared int[]"},
    {MESH(FACES "point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,nan,0), (2,0,0)]"), "points[3]"},
    {MESH(POINTS FACES "int[] holeIndices = [2]"), "there are 2 faces"},
    {MESH(POINTS FACES "normal3f[] normals = [(0, 0, 1)] (interpolation = 'cubic')"), "\"cubic\""},
    {MESH(POINTS FACES "color3f[] primvars:displayColor = [(0, 0, 1)]\n"
                       "int[] primvars:displayColor:indices = [1]"),
     "there are 1 values"},
    {"def Sphere 'S' { double radius = -1 }", "/S: radius must not be negative"},
    {"def Cube 'S' { double size = inf }", "size must be finite"},
    {"def Cone 'S' { token axis = 'W' }", "use one of X, Y, Z"},
    {"def Cube 'S' {\n" SCALED("(1e30, 1, 1)") "\n}", "world transform must be finite"},
    {"def Cube 'S' {\n matrix4d xformOp:transform = ((1,0,0,1), (0,1,0,0), (0,0,1,0), (0,0,0,1))\n"
     "token[] xformOpOrder = ['xformOp:transform']\n}",
     "not affine"},
    {"def DomeLight 'L' { float inputs:exposure = 2000 }", "from 0 to 1e15"},
    {"def DistantLight 'L' {\n" SCALED("(1, 1, 0)") "\n}", "no direction"},
    {CAMERA(SCALED("(1, 0, 1)")), "/C: the camera's world transform is singular"},
    {CAMERA("float3 xformOp:rotateXYZ = (10, 20, 30)\n float3 xformOp:scale = (1, 1, 0)\n"
            "token[] xformOpOrder = ['xformOp:rotateXYZ', 'xformOp:scale', "
            "'!invert!xformOp:rotateXYZ']"),
     "singular"},
    {CAMERA("float focalLength = 0"), "focalLength must be greater than 0"},
    {CAMERA("float2 clippingRange = (5, 2)"), "near < far"},
    {CAMERA("token projection = 'fisheye'"), "perspective, orthographic"},
    {PRODUCT("rel camera = </Nothing>"), "/Nothing, which is not defined"},
    {PRODUCT("rel camera = <V>"), "/P/V, which is not a Camera"},
    {PRODUCT("rel camera = [</C>, <V>]"), "/P/V, which is not a Camera"},
    {PRODUCT("rel camera = </C>"), "no outputs"},
    {PRODUCT("rel camera = </C>\n rel orderedVars = <W>"), "/P/W, which is not defined"},
    {PRODUCT("rel camera = </C>\n rel orderedVars = </C>"), "not a RenderVar"},
    {PRODUCT(WIRED "int2 resolution = (0, 4)"), "from 1 to 16384"},
    {PRODUCT(WIRED "int2 resolution = (4, 16385)"), "from 1 to 16384"},
    {PRODUCT(WIRED "int heddle:domeRays = -1"), "from 0 to 1024"},
};

static void bad_input_is_refused_by_name(void **state) {
    for (size_t index = 0; index < COUNT_OF(refusals); index++) {
        assert_fails(try_load(state, refusals[index][0]), HEDDLE_ERROR_SCENE, refusals[index][1]);
    }
}

static const char *const omissions[][2] = {
    {"def CylinderLight 'L' {}", "/L: prims of type CylinderLight"},
    {"def PointInstancer 'I' { def BasisCurves 'Prototype' {} }", "/I: a PointInstancer without"},
    {MESH(POINTS FACES "normal3f[] normals = [(0, 0, 1)]"), "/M: normals is ignored"},
    {MESH(POINTS "int[] faceVertexCounts = [2, 0, 3]\n int[] faceVertexIndices = [0, 1, 1, 2, 3]"),
     "/M: faces with fewer"},
    {"def 'U' { token visibility = 'invisible'\n def Cube 'B' {} }",
     "/U: visibility and purpose do nothing"},
    {"def Cube 'B' { token visibility = 'visible' }", "/B: an unknown visibility"},
    {"def Sphere 'B' { double radius.timeSamples = {0: 1, 1: 2} }", "/B: the animation of radius"},
    {"def RectLight 'L' { asset inputs:texture:file = @sky.exr@ }", "/L: inputs:texture:file"},
    {"def DistantLight 'L' { float inputs:angle = 200 }", "/L: inputs:angle"},
    {"def Cube 'B' { float[] primvars:displayOpacity = [0.5] }", "/B: primvars:displayOpacity"},
    {"def Cube 'B' { double size = 0 }", "/B: a prim with a size or scale of 0"},
    {"def Cube 'B' { rel material:binding = </Gone> }", "/B: material:binding names no Material"},
    {"def Material 'M' {}\n def Cube 'B' { rel material:binding = </M> }",
     "/M: a material without"},
    {"def Material 'M' { token outputs:surface.connect = </M.outputs:surface> }\n"
     "def Cube 'B' { rel material:binding = </M> }",
     "/M: a material without"},
    {"def Scope 'S' {\n" SCALED("(2, 2, 2)") "\n}", "/S: a Scope"},
    {MESH(""), "/M: a Mesh without faces"},
    {MESH(POINTS FACES "token subdivisionScheme = 'loop'"), "/M: subdivisionScheme"},
    {PRODUCT("rel camera = </OmniverseKit_Persp>"), "/P: an editor's viewport"},
    {"def OmniGraph 'G' { def OmniGraphNode 'N' {} }", "/G, /G/N: OmniGraphs"},
    {"def Cube 'B' { token[] xformOpOrder = ['!invert!xformOp:scale'] }",
     "/B: xformOpOrder lists xformOp:scale, which the prim lacks"},
    {CAMERA("float fStop = 2"), "/C: fStop"},
    {PRODUCT(WIRED "float4 dataWindowNDC = (0, 0, 0.5, 1)"), "/P: dataWindowNDC"},
};

static void what_is_not_honoured_gets_one_warning(void **state) {
    for (size_t index = 0; index < COUNT_OF(omissions); index++) {
        load(state, omissions[index][0]);
        const string_list *warnings = warnings_of(state);
        if (warnings->count != 1 || !string_starts_with(warnings->items[0], omissions[index][1])) {
            fail_msg("expected \"%s\", got %s", omissions[index][1],
                     string_join(test_memory(), warnings->items, warnings->count));
        }
    }
}

static void warnings_are_grouped_by_reason(void **state) {
    text prims = {.memory = test_memory()};
    for (int index = 0; index < 2000; index++) {
        text_append(&prims, "def BasisCurves 'Hair%d' {}\n", index);
    }
    load(state, prims.data);
    assert_int_equal(warnings_of(state)->count, 1);
    assert_non_null(strstr(warnings_of(state)->items[0], "more: prims of type BasisCurves"));
}

static void a_lidar_has_defaults(void **state) {
    const scene *model =
        load(state, "def OmniLidar 'L' {}\n" PRODUCT("rel camera = </L>\n rel orderedVars = <V>"));
    assert_int_equal(model->products.items[0].lidar->tick_count, 3600);
    assert_int_equal(model->products.items[0].lidar->emitter_count, 128);
    assert_int_equal(warnings_of(state)->count, 0);
}

int main(void) {
    fixture loaded = {0};
#define SCENE_TEST(name) cmocka_unit_test_prestate_setup_teardown(name, NULL, unload, &loaded)
    const struct CMUnitTest tests[] = {
        SCENE_TEST(shapes_have_usds_fallback_sizes),
        SCENE_TEST(transforms_compose_and_reset),
        SCENE_TEST(visibility_purpose_and_color_are_inherited),
        SCENE_TEST(equal_meshes_are_stored_once),
        SCENE_TEST(primvars_reach_their_corners),
        SCENE_TEST(a_preview_surface_gives_its_constant_colors),
        SCENE_TEST(lights_take_either_spelling),
        SCENE_TEST(dome_rays_follow_the_image_and_the_lights),
        SCENE_TEST(bad_input_is_refused_by_name),
        SCENE_TEST(what_is_not_honoured_gets_one_warning),
        SCENE_TEST(warnings_are_grouped_by_reason),
        SCENE_TEST(a_lidar_has_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
