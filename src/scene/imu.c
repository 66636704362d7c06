/* IsaacImuSensor prims. */
#include "scene/sensor.h"

static heddle_status read_errors(loader *load, const usd_prim *prim, const char *part,
                                 scene_imu_errors *errors) {
    arena *scratch = &load->scratch;
    TRY(read_finite(prim, string_format(scratch, "heddle:%s:bias", part), 3, errors->bias));
    TRY(read_not_negative(prim, string_format(scratch, "heddle:%s:biasSpread", part),
                          &errors->bias_spread));
    return read_not_negative(prim, string_format(scratch, "heddle:%s:noise", part), &errors->noise);
}

/* Isaac Sim writes -1 or 0 for a reading in every step. */
static heddle_status omit_period(loader *load, const usd_prim *prim) {
    double period = 0;
    TRY(usd_read_numbers(prim, "sensorPeriod", 1, &period));
    if (period > 0) {
        omit(load, prim, "sensorPeriod is ignored; an IMU gives a reading in every step");
    }
    return HEDDLE_OK;
}

heddle_status read_imu(loader *load, const usd_prim *prim, scene_product *product) {
    static const unread_attribute unread[] = {{"enabled", 1},
                                              {"linearAccelerationFilterWidth", 1},
                                              {"angularVelocityFilterWidth", 1},
                                              {"orientationFilterWidth", 1},
                                              {NULL, 0}};
    scene_imu *imu = ARENA_NEW(&load->model->memory, scene_imu, 1);
    double averages = 0;
    TRY(read_errors(load, prim, "accelerometer", &imu->accelerometer));
    TRY(read_errors(load, prim, "gyroscope", &imu->gyroscope));
    TRY(usd_read_numbers(prim, "heddle:averageSubsteps", 1, &averages));
    imu->chooses_averaging = has_value(prim, "heddle:averageSubsteps");
    imu->averages = averages != 0;
    TRY(omit_period(load, prim));
    omit_attributes(load, prim, unread);
    omit_misspelt_settings(load, prim, "an IMU");
    product->imu = imu;
    return HEDDLE_OK;
}
