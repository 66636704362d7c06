/* A ready-made lidar and IMU, each with its RenderProduct. */
#include "runtime/stage.h"

#include <string.h>

enum { DEFAULT_ROWS = 16, DEFAULT_COLUMNS = 360, DEFAULT_ELEVATION = 15 };

static const char render_scope[] = "/Render";

heddle_status part_name_sensor(part_writer *writer, const char *mount, const char *wanted,
                               const char *stem, sensor_paths *paths) {
    const char *parent = mount[1] ? mount : "";
    const char *name;
    TRY(part_name(writer, (const char *[]){parent, render_scope}, wanted ? wanted : stem, &name));
    if (wanted && !string_equal(wanted, name)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s/%s or %s/%s exists; use another name, such as %s",
                    parent, wanted, render_scope, wanted, name);
    }
    const usd_prim *scope;
    TRY(usd_editor_find(writer->editor, render_scope, &scope));
    if (!scope || !usd_prim_is_concrete(scope)) {
        part_define(writer, render_scope, "Scope", NULL);
    }
    *paths = (sensor_paths){string_format(writer->memory, "%s/%s", parent, name),
                            string_format(writer->memory, "%s/%s", render_scope, name)};
    return HEDDLE_OK;
}

heddle_status check_placing(const char *name, const char *example, const double *position,
                            const double *orientation) {
    if (name && (!name[0] || strchr(name, '/'))) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "name is \"%s\"; use one such as %s", name, example);
    }
    TRY(check_part_numbers(position, 3, "position"));
    return check_part_numbers(orientation, 4, "orientation");
}

void part_place(part_writer *writer, const double *position, const double *orientation,
                const double *forward, const double *up) {
    part_numbers(writer, "xformOp:translate", position ? position : (double[3]){0}, 3);
    if (orientation) {
        part_orient(writer, orientation);
    } else {
        part_aim(writer, forward, up);
    }
}

void part_product(part_writer *writer, const char *path, const char *sensor,
                  const char *const *outputs, size_t count) {
    part_define(writer, path, "RenderProduct", NULL);
    part_texts(writer, "camera", &sensor, 1);
    part_texts(writer, "orderedVars", outputs, count);
    for (size_t index = 0; index < count; index++) {
        part_define(writer, string_format(writer->memory, "%s/%s", path, outputs[index]),
                    "RenderVar", NULL);
        part_texts(writer, "sourceName", &outputs[index], 1);
    }
    writer->path = path;
}

/* ---- Lidars ---- */

static heddle_status check_lidar(const heddle_lidar_desc *desc) {
    if (desc->rows < 1 || desc->columns < 1 ||
        (int64_t)desc->rows * desc->columns > LIDAR_MAX_POINTS) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "size is %d x %d; use 1 to %d beams in all",
                    desc->columns, desc->rows, LIDAR_MAX_POINTS);
    }
    if (!(fabs(desc->elevations[0]) <= 90 && fabs(desc->elevations[1]) <= 90)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "elevations are %g and %g; use degrees from -90 to 90",
                    desc->elevations[0], desc->elevations[1]);
    }
    if (!(desc->rate >= 0 && isfinite(desc->rate))) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "rate is %g; use scans a second", desc->rate);
    }
    TRY(check_strings(desc->channels, desc->channel_count, "channels"));
    for (size_t index = 0; index < desc->channel_count; index++) {
        TRY(check_lidar_channel(desc->channels[index]));
    }
    return check_placing(desc->name, "Front", desc->position, desc->orientation);
}

static heddle_status read_lidar_desc(const heddle_lidar_desc *given, heddle_lidar_desc *desc) {
    static const char *const coordinates_only[] = {"Coordinates"};
    static const double usual_elevations[] = {-DEFAULT_ELEVATION, DEFAULT_ELEVATION};
    *desc = (heddle_lidar_desc){0};
    TRY(given ? read_descriptor(given, desc, sizeof *desc, "heddle_lidar_desc") : HEDDLE_OK);
    desc->prim = desc->prim ? desc->prim : "/";
    desc->rows = desc->rows ? desc->rows : DEFAULT_ROWS;
    desc->columns = desc->columns ? desc->columns : DEFAULT_COLUMNS;
    desc->elevations = desc->elevations ? desc->elevations : usual_elevations;
    if (!desc->channel_count) {
        desc->channels = coordinates_only;
        desc->channel_count = 1;
    }
    return check_lidar(desc);
}

static void write_lidar(part_writer *writer, const char *path, const heddle_lidar_desc *desc) {
    double *elevations = ARENA_NEW(writer->memory, double, desc->rows);
    for (int row = 0; row < desc->rows; row++) {
        double share = desc->rows > 1 ? (double)row / (desc->rows - 1) : 0.5;
        elevations[row] = desc->elevations[0] * (1 - share) + desc->elevations[1] * share;
    }
    part_define(writer, path, "OmniLidar", "OmniSensorGenericLidarCoreAPI");
    part_numbers(writer, LIDAR_PREFIX "numberOfEmitters", &(double){desc->rows}, 1);
    part_numbers(writer, LIDAR_PREFIX "emitterState:s001:elevationDeg", elevations,
                 (size_t)desc->rows);
    part_numbers(writer, LIDAR_PREFIX "emitterState:s001:azimuthDeg",
                 ARENA_NEW(writer->memory, double, desc->rows), (size_t)desc->rows);
    part_numbers(writer, LIDAR_PREFIX "rotPatternFiringResDeg", &(double){360.0 / desc->columns},
                 1);
    part_numbers(writer, LIDAR_PREFIX "maxReturns", &(double){1}, 1);
    part_numbers(writer, LIDAR_PREFIX "includeInvalidPoints", &(double){1}, 1);
    if (desc->rate > 0) {
        part_numbers(writer, "omni:sensor:frameRate", (double[]){desc->rate, 1}, 2);
    } else {
        part_numbers(writer, LIDAR_PREFIX "instantLidar", &(double){1}, 1);
    }
    double up[3] = {0};
    up[writer->facts.up_axis - 'X'] = 1;
    part_place(writer, desc->position, desc->orientation, (double[]){1, 0, 0}, up);
}

static heddle_status add_lidar(heddle_stage *stage, const heddle_lidar_desc *given,
                               const char **path) {
    part_writer writer;
    heddle_lidar_desc desc;
    sensor_paths paths;
    TRY(part_start(stage, &writer));
    TRY(read_lidar_desc(given, &desc));
    TRY(part_find_mount(&writer, &desc.prim));
    TRY(part_name_sensor(&writer, desc.prim, desc.name, "Lidar", &paths));
    write_lidar(&writer, paths.sensor, &desc);
    part_product(&writer, paths.product, paths.sensor, (const char *[]){"PointCloud"}, 1);
    writer.path = string_format(writer.memory, "%s/PointCloud", paths.product);
    part_set(&writer, "channels",
             &(heddle_value){.type = "token[]",
                             .scalar = HEDDLE_SCALAR_TEXT,
                             .data = desc.channels,
                             .is_array = true,
                             .count = desc.channel_count});
    if (path) {
        *path = paths.product;
    }
    return writer.status;
}

heddle_status heddle_stage_add_lidar(heddle_stage *stage, const heddle_lidar_desc *desc,
                                     const char **path) {
    RETURN_FROM_STAGE(stage, add_lidar(stage, desc, path));
}

/* ---- IMUs ---- */

static heddle_status add_imu(heddle_stage *stage, const heddle_imu_desc *given, const char **path) {
    static const char *const outputs[] = {"LinearAcceleration", "AngularVelocity", "Orientation"};
    part_writer writer;
    heddle_imu_desc desc = {0};
    sensor_paths paths;
    TRY(part_start(stage, &writer));
    TRY(read_descriptor(given, &desc, sizeof desc, "heddle_imu_desc"));
    TRY(check_pointer(desc.prim, "prim"));
    TRY(check_placing(desc.name, "Front", desc.position, desc.orientation));
    TRY(part_find_mount(&writer, &desc.prim));
    TRY(part_name_sensor(&writer, desc.prim, desc.name, "Imu", &paths));
    part_define(&writer, paths.sensor, "IsaacImuSensor", NULL);
    part_place(&writer, desc.position, desc.orientation ? desc.orientation : (double[4]){1}, NULL,
               NULL);
    part_product(&writer, paths.product, paths.sensor, outputs, COUNT_OF(outputs));
    if (path) {
        *path = paths.product;
    }
    return writer.status;
}

heddle_status heddle_stage_add_imu(heddle_stage *stage, const heddle_imu_desc *desc,
                                   const char **path) {
    RETURN_FROM_STAGE(stage, add_imu(stage, desc, path));
}
