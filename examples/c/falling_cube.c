/* Builds a scene without writing USD: a cube that falls on a floor, seen from above.
 *
 * Usage: falling_cube [FILE.usda], which also saves the scene. */
#include <heddle/heddle.h>

#include <stdio.h>
#include <stdlib.h>

static void check(heddle_status status) {
    if (status != HEDDLE_OK) {
        fprintf(stderr, "%s\n", heddle_last_error());
        exit(EXIT_FAILURE);
    }
}

static void set(heddle_stage *stage, const char *path, const double *numbers, size_t count) {
    heddle_value value = {.struct_size = sizeof value,
                          .scalar = HEDDLE_SCALAR_DOUBLE,
                          .data = numbers,
                          .components = count};
    check(heddle_stage_set(stage, path, HEDDLE_DEFAULT_TIME, &value));
}

static heddle_stage *build_scene(void) {
    heddle_stage *stage;
    check(
        heddle_stage_open(&(heddle_stage_desc){.struct_size = sizeof(heddle_stage_desc)}, &stage));
    check(heddle_stage_add_ground(stage, NULL, NULL));
    check(heddle_stage_add_light(stage, NULL, NULL));
    heddle_prim_desc cube = {.struct_size = sizeof cube,
                             .path = "/Cube",
                             .type = "Cube",
                             .schemas =
                                 (const char *[]){"PhysicsRigidBodyAPI", "PhysicsCollisionAPI"},
                             .schema_count = 2};
    check(heddle_stage_define(stage, &cube));
    set(stage, "/Cube.size", (double[]){0.2}, 1);
    set(stage, "/Cube.xformOp:translate", (double[]){0, 0, 1}, 3);
    heddle_camera_desc camera = {.struct_size = sizeof camera,
                                 .outputs = (const char *[]){"LdrColor", "DistanceToImagePlaneSD"},
                                 .output_count = 2,
                                 .position = (double[]){0, 0, 2},
                                 .look_at = (double[]){0, 0, 0}};
    check(heddle_stage_add_camera(stage, &camera, NULL));
    return stage;
}

int main(int count, char **arguments) {
    heddle_stage *stage = build_scene();
    if (count > 1) {
        heddle_save_desc file = {.struct_size = sizeof file, .path = arguments[1]};
        check(heddle_stage_save(stage, &file));
    }
    heddle_runtime *sim;
    heddle_runtime_desc desc = {.struct_size = sizeof desc, .stage = stage};
    check(heddle_runtime_create(&desc, &sim));
    heddle_stage_close(stage);

    for (int frame = 0; frame < 60; frame++) {
        check(heddle_step(sim, NULL));
    }
    float depth[64][64];
    check(heddle_tensor_read(sim, "DistanceToImagePlaneSD", depth, sizeof depth, NULL));
    printf("the cube's top is %.2f m above the floor\n", 2 - depth[32][32]);
    heddle_runtime_destroy(sim);
    return EXIT_SUCCESS;
}
