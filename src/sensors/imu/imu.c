/* The passes that fill an IMU's product. */
#include "sensors/imu/imu.h"

#include <stddef.h>

#include "sensors/imu/imu.kernel.h"
#include "sensors/moving.h"

static const char *const output_names[IMU_OUTPUT_COUNT] = {"LinearAcceleration", "AngularVelocity",
                                                           "Orientation"};

typedef struct imu_pass {
    const sensors *shared;
    const scene_product *product;
    const scene_camera *sensor;
    moving_tensors bodies;
    tensor *accelerations, *gravity, *memories;
    sensor_table settings; /* one imu_settings */
    device_kernel sum, read;
    frame_pass *added; /* NULL while the product has no outputs */
    tensor *outputs[IMU_OUTPUT_COUNT];
} imu_pass;

static heddle_status find_output(const char *source_name, int *output) {
    for (*output = 0; *output < IMU_OUTPUT_COUNT; ++*output) {
        if (string_equal(source_name, output_names[*output])) {
            return HEDDLE_OK;
        }
    }
    return FAIL(HEDDLE_ERROR_UNSUPPORTED, "an IMU does not give \"%s\"; it gives %s, %s and %s",
                source_name, output_names[0], output_names[1], output_names[2]);
}

heddle_status imu_describe_output(const char *source_name, output_form *described) {
    int output;
    TRY(find_output(source_name, &output));
    *described = (output_form){.form = {.element = {kDLFloat, 32, 1},
                                        .rank = 1,
                                        .shape = {output == IMU_ORIENTATION ? 4 : 3}}};
    return HEDDLE_OK;
}

/* ---- Launches ---- */

static imu_parameters describe_body(const imu_pass *pass) {
    return (imu_parameters){.item_count = (uint64_t)frame_describe(pass->shared->owner)->envs,
                            .bodies = moving_view(pass->shared, &pass->bodies),
                            .accelerations = tensor_address(pass->accelerations),
                            .gravity = tensor_address(pass->gravity),
                            .memories = tensor_address(pass->memories),
                            .body = pass->sensor->mount.body};
}

static heddle_status plan_substep(void *state, frame *owner) {
    const imu_pass *pass = state;
    const imu_parameters parameters = describe_body(pass);
    return frame_emit_items(owner, pass->sum, parameters.item_count, &parameters,
                            sizeof parameters);
}

static heddle_status plan_reading(void *state, frame *owner) {
    const imu_pass *pass = state;
    const sensors *shared = pass->shared;
    imu_parameters parameters = describe_body(pass);
    parameters.transforms = tensor_address(shared->camera_transforms);
    parameters.settings = table_view(&pass->settings);
    parameters.mask = frame_sensor_mask(owner);
    parameters.key = sensor_noise_key(shared, pass->product);
    parameters.first_env = (uint64_t)frame_describe(owner)->first_env;
    parameters.sensor = (uint32_t)pass->product->sensor;
    parameters.sensor_count = (uint32_t)shared->model->cameras.count;
    parameters.meters_per_unit = (float)shared->model->meters_per_unit;
    parameters.is_refresh = frame_is_refresh(owner);
    for (int output = 0; output < IMU_OUTPUT_COUNT; output++) {
        const tensor *filled = pass->outputs[output];
        parameters.outputs[output] =
            filled && tensor_is_wanted(filled) ? tensor_address(filled) : NULL;
    }
    return frame_emit_items(owner, pass->read, parameters.item_count, &parameters,
                            sizeof parameters);
}

/* ---- Passes ---- */

static heddle_status request_kernel(frame *owner, const char *name, cpu_kernel host,
                                    device_kernel *kernel) {
    const engine_kernel wanted = {.name = name,
                                  .host = host,
                                  .file = "sensors/imu/imu.kernel.c",
                                  .files = sensors_embedded_files};
    return frame_request_kernel(owner, &wanted, kernel);
}

/* A kinematic body takes up its new velocity in a step's first substep, which the last would miss.
 */
static bool averages(const imu_pass *pass) {
    const scene_physics *physics = &pass->shared->model->physics;
    const scene_tree *tree =
        &physics->trees.items[physics->bodies.items[pass->sensor->mount.body].tree];
    const scene_imu *imu = pass->product->imu;
    return imu->chooses_averaging ? imu->averages
                                  : physics->bodies.items[tree->first_body].is_kinematic;
}

static heddle_status add_averaging(imu_pass *pass) {
    frame *owner = pass->shared->owner;
    TRY(request_kernel(owner, "sum_accelerations", sum_accelerations, &pass->sum));
    pass_desc desc = {.name = "averaging accelerations",
                      .stage = STAGE_SUBSTEP,
                      .writes = &pass->memories,
                      .write_count = 1,
                      .plan = plan_substep,
                      .state = pass,
                      .always = true};
    frame_add_pass(owner, &desc);
    return HEDDLE_OK;
}

static heddle_status check_mount(const imu_pass *pass) {
    const scene_camera *sensor = pass->sensor;
    if (sensor->mount.body == SCENE_NONE) {
        return USD_FAIL(
            sensor->prim, NULL,
            "the IMU is on no rigid body; move it under a prim with PhysicsRigidBodyAPI");
    }
    return sensor->mount.motion
               ? diagnostics_warn(frame_describe(pass->shared->owner)->report,
                                  "%s: an IMU feels its body's motion, and not its own animation; "
                                  "make the animated prim a kinematic body",
                                  usd_prim_path(sensor->prim))
               : HEDDLE_OK;
}

static imu_errors errors_of(const scene_imu_errors *authored) {
    return (imu_errors){vector_from_doubles(authored->bias), (float)authored->bias_spread,
                        (float)authored->noise};
}

static heddle_status create_pass(sensors *shared, const scene_product *product,
                                 imu_pass **created) {
    frame *owner = shared->owner;
    imu_pass *pass = *created = ARENA_NEW(frame_memory(owner), imu_pass, 1);
    *pass = (imu_pass){.shared = shared,
                       .product = product,
                       .sensor = &shared->model->cameras.items[product->sensor]};
    const imu_settings settings = {errors_of(&product->imu->accelerometer),
                                   errors_of(&product->imu->gyroscope)};
    TRY(check_mount(pass));
    TRY(moving_find(shared, &pass->bodies));
    TRY(frame_find_tensor(owner, "rigid.accelerations", &pass->accelerations));
    TRY(frame_find_tensor(owner, "physics.gravity", &pass->gravity));
    TRY(table_create(shared, "an IMU's errors", &settings, 1, sizeof settings, &pass->settings));
    TRY(request_kernel(owner, "read_imus", read_imus, &pass->read));
    pass->memories = add_private_tensor(owner, "an IMU's memory", NULL, 1, sizeof(imu_memory));
    tensor_desc *memories = &pass->memories->desc;
    memories->is_saved = memories->starts_as_zeros = memories->is_cleared_by_reset = true;
    TRY(averages(pass) ? add_averaging(pass) : HEDDLE_OK);
    ARRAY_PUSH(frame_memory(owner), &shared->imus, pass);
    return HEDDLE_OK;
}

static void add_reading(imu_pass *pass) {
    arena scratch = {0};
    tensor_list reads = {0};
    tensor_list writes = {0};
    list_tensor(&scratch, &reads, pass->shared->camera_transforms);
    list_tensor(&scratch, &reads, pass->accelerations);
    list_tensor(&scratch, &reads, pass->gravity);
    moving_list_reads(&pass->bodies, &scratch, &reads);
    for (int output = 0; output < IMU_OUTPUT_COUNT; output++) {
        list_tensor(&scratch, &writes, pass->outputs[output]);
    }
    pass->added =
        frame_add_pass(pass->shared->owner, &(pass_desc){.name = usd_prim_path(pass->product->prim),
                                                         .stage = STAGE_SENSORS,
                                                         .reads = reads.items,
                                                         .read_count = reads.count,
                                                         .writes = writes.items,
                                                         .write_count = writes.count,
                                                         .plan = plan_reading,
                                                         .state = pass});
    arena_free(&scratch);
}

/* RenderVars of a product that have one source share a tensor, so each comes once. */
heddle_status imu_set_outputs(sensors *shared, const scene_product *product,
                              const sensor_output *outputs, size_t count) {
    imu_pass *pass = NULL;
    for (size_t index = 0; index < shared->imus.count; index++) {
        pass = shared->imus.items[index]->product == product ? shared->imus.items[index] : pass;
    }
    TRY(pass || !count ? HEDDLE_OK : create_pass(shared, product, &pass));
    if (!pass) {
        return HEDDLE_OK;
    }
    frame_remove_pass(shared->owner, pass->added);
    pass->added = NULL;
    for (int output = 0; output < IMU_OUTPUT_COUNT; output++) {
        pass->outputs[output] = NULL;
    }
    for (size_t index = 0; index < count; index++) {
        int output;
        TRY(find_output(outputs[index].source_name, &output));
        pass->outputs[output] = outputs[index].filled;
    }
    if (count) {
        add_reading(pass);
    }
    return HEDDLE_OK;
}

heddle_status imu_find_knobs(sensors *shared, knob_query *query) {
    static const struct {
        const char *name;
        uint32_t offset, count;
    } places[] = {
        {"heddle:accelerometer:bias", offsetof(imu_settings, accelerometer.bias), 3},
        {"heddle:accelerometer:biasSpread", offsetof(imu_settings, accelerometer.bias_spread), 1},
        {"heddle:accelerometer:noise", offsetof(imu_settings, accelerometer.noise), 1},
        {"heddle:gyroscope:bias", offsetof(imu_settings, gyroscope.bias), 3},
        {"heddle:gyroscope:biasSpread", offsetof(imu_settings, gyroscope.bias_spread), 1},
        {"heddle:gyroscope:noise", offsetof(imu_settings, gyroscope.noise), 1}};
    for (size_t index = 0; index < shared->imus.count; index++) {
        imu_pass *pass = shared->imus.items[index];
        for (size_t place = 0; pass->sensor->prim == query->prim && place < COUNT_OF(places);
             place++) {
            offer_knob(query, places[place].name, &pass->settings, places[place].offset,
                       places[place].count, places[place].count == 1 ? 0 : -KNOB_LARGEST);
        }
    }
    return HEDDLE_OK;
}
