/* The passes, driven through a frame on the device under test. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sensors/sensors.h"
#include "support/support.h"

/* Neither side is a multiple of the tile's. The window is WIDTH x HEIGHT units about the origin. */
enum { WIDTH = 61, HEIGHT = 35, PIXELS = WIDTH * HEIGHT, CENTER = PIXELS / 2, ENVS = 3 };
enum {
    COLOR,
    DISTANCE,
    DEPTH,
    INSTANCE,
    SECOND_DEPTH,
    IMAGE_COUNT,
    ALL = (1U << (unsigned)IMAGE_COUNT) - 1
};

static const char header[] =
    "#usda 1.0\n(metersPerUnit = 1)\n"
    "def Camera 'Camera' {\n token projection = 'orthographic'\n"
    "float horizontalAperture = 610\n float verticalAperture = 350\n"
    "double3 xformOp:translate = (0, 0, 50)\n token[] xformOpOrder = ['xformOp:translate']\n}\n"
    "def RenderProduct 'Product' {\n int2 resolution = (61, 35)\n int heddle:domeRays = 2\n"
    "rel camera = </Camera>\n rel orderedVars = <V>\n def RenderVar 'V' {}\n}\n"
    "def DomeLight 'Sky' { float inputs:intensity = 800 }\n"
    "def DistantLight 'Sun' { float inputs:intensity = 2000 }\n";

static const char every_shape[] =
    "def Sphere 'A' { double radius = 3 }\n def Cube 'B' { double size = 5 }\n"
    "def Capsule 'C' {\n token axis = 'X'\n double radius = 1\n double height = 20\n}\n"
    "def Cylinder 'D' {\n token axis = 'Y'\n double height = 20\n}\n"
    "def Cone 'E' { double radius = 6 }\n def Plane 'F' { double width = 50 }\n"
    "def Mesh 'G' {\n point3f[] points = [(5, 5, 0), (15, 5, 1), (15, 15, 0), (5, 15, 1)]\n"
    "int[] faceVertexCounts = [4]\n int[] faceVertexIndices = [0, 1, 2, 3]\n"
    "normal3f[] normals = [(0, 0, 1), (0, 1, 1), (0, 0, 0), (1, 0, 1)]\n"
    "color3f[] primvars:displayColor = [(1, 0, 0)] (interpolation = 'uniform')\n}\n";

typedef struct fixture {
    diagnostics report;
    device *target;
    usd_stage *stage;
    scene *model;
    frame *owner;
    tensor *images[IMAGE_COUNT];
} fixture;

static void load(fixture *rig, const char *prims) {
    static const char *const sources[IMAGE_COUNT] = {"LdrColor", "DistanceToCameraSD",
                                                     "DistanceToImagePlaneSD", "InstanceIndex",
                                                     "DistanceToImagePlaneSD"};
    const char *path = test_file("scene.usda", string_format(test_memory(), "%s%s", header, prims));
    assert_ok(usd_stage_open(path, &rig->report, &rig->stage));
    assert_ok(scene_load(rig->stage, &rig->report, &rig->model));
    rig->owner =
        frame_create(&(frame_desc){.device = rig->target, .report = &rig->report, .envs = ENVS});
    sensors *shared;
    assert_ok(sensors_create(rig->owner, rig->model, &shared));
    sensor_output images[IMAGE_COUNT];
    for (int index = 0; index < IMAGE_COUNT; index++) {
        tensor_desc desc = {.name = sources[index]};
        output_form described;
        assert_ok(sensors_describe_output(rig->model, rig->model->products.items, NULL,
                                          sources[index], test_memory(), &described));
        desc.form = described.form;
        rig->images[index] = frame_add_tensor(rig->owner, &desc);
        images[index] = (sensor_output){sources[index], rig->images[index], NULL};
    }
    assert_ok(sensors_set_outputs(shared, rig->model->products.items, images, IMAGE_COUNT));
    assert_ok(frame_allocate(rig->owner));
    assert_ok(frame_finish_compiling(rig->owner));
}

static int unload(void **state) {
    fixture *rig = *state;
    frame_destroy(rig->owner);
    scene_destroy(rig->model);
    usd_stage_close(rig->stage);
    diagnostics_free(&rig->report);
    *rig = (fixture){.target = rig->target};
    return 0;
}

static unsigned only(unsigned image) {
    return 1U << image;
}

/* Clears every image, and renders those with a bit in `mask`. */
static void render(fixture *rig, unsigned mask) {
    tensor_list wanted = {0};
    for (int index = 0; index < IMAGE_COUNT; index++) {
        tensor *image = rig->images[index];
        assert_ok(device_zero(rig->target, tensor_address(image), image->buffer->bytes, NULL));
        if (mask & only(index)) {
            ARRAY_PUSH(test_memory(), &wanted, image);
        }
    }
    assert_ok(frame_step(rig->owner, &wanted, NULL));
}

static void *download(fixture *rig, const tensor *source) {
    size_t bytes = ENVS * layout_bytes(&source->desc.form);
    void *copy = arena_allocate(test_memory(), bytes, 1);
    assert_ok(device_copy(rig->target, copy, tensor_address(source), bytes, COPY_TO_HOST, NULL));
    return copy;
}

static void upload(fixture *rig, tensor *destination, const void *data) {
    assert_ok(device_copy(rig->target, tensor_address(destination), data,
                          ENVS * layout_bytes(&destination->desc.form), COPY_TO_DEVICE, NULL));
}

static tensor *find(fixture *rig, const char *name) {
    tensor *found;
    assert_ok(frame_find_tensor(rig->owner, name, &found));
    return found;
}

static void each_image_is_the_same_alone_and_touches_no_other(void **state) {
    fixture *rig = *state;
    enum { BYTES = 4 * ENVS * PIXELS };
    load(rig, every_shape);
    render(rig, ALL);
    const void *zeros = arena_allocate(test_memory(), BYTES, 1);
    const void *together[IMAGE_COUNT];
    for (int index = 0; index < IMAGE_COUNT; index++) {
        together[index] = download(rig, rig->images[index]);
    }
    assert_float_equal(((const float *)together[DEPTH])[CENTER], 47, 1e-4);
    assert_memory_equal(together[DEPTH], together[SECOND_DEPTH], BYTES);
    for (int wanted = 0; wanted < IMAGE_COUNT; wanted++) {
        render(rig, only(wanted));
        for (int index = 0; index < IMAGE_COUNT; index++) {
            assert_memory_equal(download(rig, rig->images[index]),
                                index == wanted ? together[index] : zeros, BYTES);
        }
    }
}

static void a_fed_image_is_left_alone(void **state) {
    fixture *rig = *state;
    load(rig, every_shape);
    rig->images[COLOR]->fed = true;
    render(rig, ALL);
    assert_int_equal(((uint32_t *)download(rig, rig->images[COLOR]))[CENTER], 0);
    assert_int_equal(((uint32_t *)download(rig, rig->images[INSTANCE]))[CENTER], 2);
}

static void a_camera_alone_sees_the_background(void **state) {
    fixture *rig = *state;
    load(rig, "");
    render(rig, ALL);
    const float *depths = download(rig, rig->images[DEPTH]);
    const uint32_t *colors = download(rig, rig->images[COLOR]);
    for (int pixel = 0; pixel < ENVS * PIXELS; pixel++) {
        assert_true(depths[pixel] == INFINITY);
        assert_true(colors[pixel] > 0xffc0c0c0U);
    }
    assert_int_equal(rig->report.warnings.count, 0);
}

/* A permutation of the pixels: the strides share no factor with their number. */
static int ball_at(int item, int step) {
    static const int strides[ENVS] = {1, 2, 997};
    return (item % PIXELS * strides[item / PIXELS] + step * 100) % PIXELS;
}

/* A ball under each pixel, dealt out differently in every environment and frame. */
static void the_top_level_follows_any_shuffle(void **state) {
    fixture *rig = *state;
    text prims = {.memory = test_memory()};
    for (int ball = 0; ball < PIXELS; ball++) {
        text_append(&prims,
                    "def Sphere 'B%d' {\n double radius = 0.4\n double3 xformOp:translate = "
                    "(%d, 0, 0)\n token[] xformOpOrder = ['xformOp:translate']\n}\n",
                    ball, ball);
    }
    load(rig, prims.data);
    tensor *transforms = find(rig, "instance.transform");
    float (*poses)[PIXELS][3][4] = download(rig, transforms);
    for (int step = 0; step < 3; step++) {
        for (int item = 0; item < ENVS * PIXELS; item++) {
            int env = item / PIXELS;
            int pixel = item % PIXELS;
            int ball = ball_at(item, step);
            int right = pixel % WIDTH - WIDTH / 2;
            int up = HEIGHT / 2 - pixel / WIDTH;
            poses[env][ball][0][3] = (float)right;
            poses[env][ball][1][3] = (float)up;
        }
        upload(rig, transforms, poses);
        render(rig, only(INSTANCE));
        const uint32_t *ids = download(rig, rig->images[INSTANCE]);
        for (int item = 0; item < ENVS * PIXELS; item++) {
            assert_int_equal(ids[item], ball_at(item, step) + 2);
        }
    }
}

static void wild_transforms_harm_no_other_environment_or_frame(void **state) {
    fixture *rig = *state;
    enum { BYTES = 4 * PIXELS };
    const float wild[] = {NAN, INFINITY, -INFINITY, 3e38F, 1e16F, 1e-30F, 0, 1e9F};
    load(rig, every_shape);
    render(rig, ALL);
    const uint32_t *expected = download(rig, rig->images[COLOR]);
    for (int round = 0; round < 32; round++) {
        tensor *changed = find(rig, round % 2 ? "camera.transform" : "instance.transform");
        size_t count = layout_bytes(&changed->desc.form) / sizeof(float);
        const float *sound = download(rig, changed);
        float *numbers = download(rig, changed);
        for (size_t index = round % 3; index < count; index += round < 16 ? 1 : 5) {
            numbers[count + index] = wild[round / 2 % COUNT_OF(wild)];
        }
        upload(rig, changed, numbers);
        render(rig, ALL);
        const uint32_t *colors = download(rig, rig->images[COLOR]);
        assert_memory_equal(colors, expected, BYTES);
        assert_memory_equal(colors + 2 * PIXELS, expected, BYTES);
        upload(rig, changed, sound);
    }
    render(rig, ALL);
    assert_memory_equal(download(rig, rig->images[COLOR]), expected, ENVS * BYTES);
}

static void an_unknown_image_lists_the_known_ones(void **state) {
    (void)state;
    assert_fails(camera_check_source("Radar"), HEDDLE_ERROR_UNSUPPORTED,
                 "LdrColor, HdrColor, DistanceToCameraSD");
}

int main(void) {
    fixture rig = {0};
    if (device_open(test_device(), &rig.target) != HEDDLE_OK) {
        puts(error_message());
        return EXIT_SKIPPED;
    }
#define CAMERA_TEST(name) cmocka_unit_test_prestate_setup_teardown(name, NULL, unload, &rig)
    const struct CMUnitTest tests[] = {
        CAMERA_TEST(each_image_is_the_same_alone_and_touches_no_other),
        CAMERA_TEST(a_fed_image_is_left_alone),
        CAMERA_TEST(a_camera_alone_sees_the_background),
        CAMERA_TEST(the_top_level_follows_any_shuffle),
        CAMERA_TEST(wild_transforms_harm_no_other_environment_or_frame),
        cmocka_unit_test(an_unknown_image_lists_the_known_ones),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    device_close(rig.target);
    return failures;
}
