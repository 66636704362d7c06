/* Ready-made parts of a scene: how they are written, and the ground and the light. */
#include "runtime/stage.h"

#include <string.h>

heddle_status check_part_numbers(const double *numbers, size_t count, const char *name) {
    for (size_t index = 0; numbers && index < count; index++) {
        if (!isfinite(numbers[index])) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "%s holds %g; use finite numbers", name,
                        numbers[index]);
        }
    }
    return HEDDLE_OK;
}

heddle_status part_start(heddle_stage *stage, part_writer *writer) {
    *writer = (part_writer){.editor = stage->editor, .memory = fresh_answer(stage, ANSWER_ADDED)};
    return usd_editor_describe(writer->editor, writer->memory, &writer->facts);
}

void part_define(part_writer *writer, const char *path, const char *type, const char *schema) {
    writer->path = path;
    if (writer->status == HEDDLE_OK) {
        heddle_prim_desc desc = {
            .path = path, .type = type, .schemas = &schema, .schema_count = schema != NULL};
        writer->status = usd_editor_define(writer->editor, &desc);
    }
}

void part_set(part_writer *writer, const char *name, const heddle_value *value) {
    if (writer->status == HEDDLE_OK) {
        const char *path = string_format(writer->memory, "%s.%s", writer->path, name);
        writer->status = usd_editor_set(writer->editor, path, HEDDLE_DEFAULT_TIME, value);
    }
}

void part_numbers(part_writer *writer, const char *name, const double *numbers, size_t count) {
    part_set(writer, name,
             &(heddle_value){.scalar = HEDDLE_SCALAR_DOUBLE, .data = numbers, .components = count});
}

void part_texts(part_writer *writer, const char *name, const char *const *texts, size_t count) {
    part_set(writer, name,
             &(heddle_value){.scalar = HEDDLE_SCALAR_TEXT, .data = texts, .components = count});
}

double make_unit(double *vector, int count) {
    double length = 0;
    for (int axis = 0; axis < count; axis++) {
        length = hypot(length, vector[axis]);
    }
    for (int axis = 0; axis < count && length > 0; axis++) {
        vector[axis] /= length;
    }
    return length;
}

static void cross_doubles(const double left[3], const double right[3], double result[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3;
        int last = (axis + 2) % 3;
        result[axis] = left[next] * right[last] - left[last] * right[next];
    }
}

void part_aim(part_writer *writer, const double forward[3], const double up[3]) {
    double x[3];
    double y[3];
    double z[3] = {-forward[0], -forward[1], -forward[2]};
    double upward[3] = {up[0], up[1], up[2]};
    make_unit(z, 3);
    make_unit(upward, 3);
    cross_doubles(upward, z, x);
    if (make_unit(x, 3) < 1e-6) { /* straight up or down: keep X to the right */
        cross_doubles(z, fabs(z[0]) < 0.9 ? (double[]){1, 0, 0} : (double[]){0, 1, 0}, y);
        cross_doubles(y, z, x);
        make_unit(x, 3);
    }
    cross_doubles(z, x, y);
    /* Each row is a multiple of the quaternion, and the largest is the most exact. */
    double rows[4][4] = {{1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
                         {y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]},
                         {z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
                         {x[1] - y[0], z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]}};
    int best = 0;
    for (int row = 1; row < 4; row++) {
        best = rows[row][row] > rows[best][best] ? row : best;
    }
    part_orient(writer, rows[best]);
}

void part_orient(part_writer *writer, const double turn[4]) {
    double unit[4];
    memcpy(unit, turn, sizeof unit);
    if (make_unit(unit, 4) == 0 && writer->status == HEDDLE_OK) {
        writer->status = FAIL(HEDDLE_ERROR_ARGUMENT, "orientation is zero; give w, x, y and z");
    }
    /* USD takes the angle from w alone, so in floats a small turn would be lost. */
    part_set(writer, "xformOp:orient",
             &(heddle_value){
                 .type = "quatd", .scalar = HEDDLE_SCALAR_DOUBLE, .data = unit, .components = 4});
}

void part_upright(const part_writer *writer, double vector[3]) {
    if (writer->facts.up_axis == 'Y') {
        double up = vector[2];
        vector[2] = -vector[1];
        vector[1] = up;
    }
}

static const char *numbered(arena *memory, const char *stem, size_t number) {
    return number == 1 ? stem : string_format(memory, "%s_%zu", stem, number);
}

/* Doubles the number and then bisects, so that many parts do not take quadratic time. */
heddle_status part_name(part_writer *writer, const char *const parents[2], const char *stem,
                        const char **name) {
    size_t taken = 0;
    size_t vacant = 0; /* none is known yet */
    while (vacant != taken + 1) {
        size_t number = vacant ? (taken + vacant) / 2 : 2 * taken + !taken;
        const char *tried = numbered(writer->memory, stem, number);
        bool is_taken = false;
        for (int index = 0; index < 2 && !is_taken; index++) {
            const char *path = string_format(writer->memory, "%s/%s", parents[index], tried);
            TRY(usd_editor_is_taken(writer->editor, path, &is_taken));
        }
        *(is_taken ? &taken : &vacant) = number;
    }
    *name = numbered(writer->memory, stem, vacant);
    return HEDDLE_OK;
}

static heddle_status define_at_root(part_writer *writer, const char *stem, const char *type,
                                    const char *schema, const char **path) {
    const char *name;
    TRY(part_name(writer, (const char *[]){"", ""}, stem, &name));
    part_define(writer, string_format(writer->memory, "/%s", name), type, schema);
    if (path) {
        *path = writer->path;
    }
    return HEDDLE_OK;
}

static heddle_status check_amount(double amount, const char *name) {
    if (!isfinite(amount) || amount < 0) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s is %g; use a positive number", name, amount);
    }
    return HEDDLE_OK;
}

static heddle_status check_color(const double *color) {
    for (int channel = 0; color && channel < 3; channel++) {
        if (!(color[channel] >= 0 && color[channel] <= 1)) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "color holds %g; use 0 to 1", color[channel]);
        }
    }
    return HEDDLE_OK;
}

static heddle_status add_ground(heddle_stage *stage, const heddle_ground_desc *given,
                                const char **path) {
    heddle_ground_desc desc = {0};
    TRY(given ? read_descriptor(given, &desc, sizeof desc, "heddle_ground_desc") : HEDDLE_OK);
    TRY(check_part_numbers(&desc.height, 1, "height"));
    TRY(check_amount(desc.size, "size"));
    TRY(check_color(desc.color));
    part_writer writer;
    TRY(part_start(stage, &writer));
    double size = desc.size > 0 ? desc.size : 100 / writer.facts.meters_per_unit;
    double position[3] = {0};
    position[writer.facts.up_axis - 'X'] = desc.height;
    TRY(define_at_root(&writer, "Ground", "Plane", "PhysicsCollisionAPI", path));
    part_texts(&writer, "axis", (const char *[]){writer.facts.up_axis == 'Y' ? "Y" : "Z"}, 1);
    part_numbers(&writer, "width", &size, 1);
    part_numbers(&writer, "length", &size, 1);
    part_numbers(&writer, "primvars:displayColor",
                 desc.color ? desc.color : (double[]){0.18, 0.2, 0.22}, 3);
    part_numbers(&writer, "xformOp:translate", position, 3);
    return writer.status;
}

heddle_status heddle_stage_add_ground(heddle_stage *stage, const heddle_ground_desc *desc,
                                      const char **path) {
    RETURN_FROM_STAGE(stage, add_ground(stage, desc, path));
}

static void add_lamp(part_writer *writer, const char *path, const char *type, double intensity,
                     const double *color) {
    part_define(writer, path, type, NULL);
    part_numbers(writer, "inputs:intensity", &intensity, 1);
    part_numbers(writer, "inputs:color", color, 3);
}

static heddle_status add_light(heddle_stage *stage, const heddle_light_desc *given,
                               const char **path) {
    enum { SKY_INTENSITY = 500, SUN_INTENSITY = 2500 };
    heddle_light_desc desc = {0};
    TRY(given ? read_descriptor(given, &desc, sizeof desc, "heddle_light_desc") : HEDDLE_OK);
    TRY(check_amount(desc.brightness, "brightness"));
    TRY(check_part_numbers(desc.direction, 3, "direction"));
    TRY(check_color(desc.color));
    if (desc.direction && !desc.direction[0] && !desc.direction[1] && !desc.direction[2]) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "direction is zero; give one such as (0, 0, -1)");
    }
    part_writer writer;
    TRY(part_start(stage, &writer));
    double brightness = desc.brightness > 0 ? desc.brightness : 1;
    double slant[3] = {0.3, 0.55, -0.78}; /* three unlike parts, so a box shows three shades */
    part_upright(&writer, slant);
    TRY(define_at_root(&writer, "Light", "Xform", NULL, path));
    const char *group = writer.path;
    add_lamp(&writer, string_format(writer.memory, "%s/Sky", group), "DomeLight",
             SKY_INTENSITY * brightness, desc.color ? desc.color : (double[]){0.8, 0.9, 1});
    add_lamp(&writer, string_format(writer.memory, "%s/Sun", group), "DistantLight",
             SUN_INTENSITY * brightness, desc.color ? desc.color : (double[]){1, 0.97, 0.92});
    part_aim(&writer, desc.direction ? desc.direction : slant, (double[]){0, 1, 0});
    return writer.status;
}

heddle_status heddle_stage_add_light(heddle_stage *stage, const heddle_light_desc *desc,
                                     const char **path) {
    RETURN_FROM_STAGE(stage, add_light(stage, desc, path));
}
