/* A ready-made camera, with its RenderProduct. */
#include "runtime/stage.h"

#include <string.h>

enum { DEFAULT_SIDE = 64, SIDE_LIMIT = 16384, DEFAULT_FOV = 70, THINNESS = 8 };
static const double aperture = 20.955; /* USD's fallback */

typedef struct camera_aim {
    double position[3], forward[3], up[3];
    double reach; /* how far it has to see, if it frames the world */
} camera_aim;

static heddle_status check_outputs(const heddle_camera_desc *desc) {
    TRY(check_strings(desc->outputs, desc->output_count, "outputs"));
    for (size_t index = 0; index < desc->output_count; index++) {
        TRY(camera_check_source(desc->outputs[index]));
        if (string_list_contains(&(string_list){(const char **)desc->outputs, index, index},
                                 desc->outputs[index])) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "outputs lists %s twice; remove one",
                        desc->outputs[index]);
        }
    }
    return HEDDLE_OK;
}

static bool is_fisheye(const heddle_camera_desc *desc) {
    return desc->lens && string_equal(desc->lens, "fisheye");
}

static heddle_status check_lens(const heddle_camera_desc *desc) {
    if (desc->lens && !is_fisheye(desc) && !string_equal(desc->lens, "pinhole")) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "lens is \"%s\"; use pinhole or fisheye", desc->lens);
    }
    if (!(desc->fov > 0 && (is_fisheye(desc) ? desc->fov <= 360 : desc->fov < 180))) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "fov is %g; use degrees, between 0 and 180, or up to 360 with a fisheye lens",
                    desc->fov);
    }
    return HEDDLE_OK;
}

static heddle_status read_camera_desc(const heddle_camera_desc *given, double meters_per_unit,
                                      heddle_camera_desc *desc) {
    static const char *const color_only[] = {"LdrColor"};
    *desc = (heddle_camera_desc){0};
    TRY(given ? read_descriptor(given, desc, sizeof *desc, "heddle_camera_desc") : HEDDLE_OK);
    desc->prim = desc->prim ? desc->prim : "/";
    desc->width = desc->width ? desc->width : DEFAULT_SIDE;
    desc->height = desc->height ? desc->height : DEFAULT_SIDE;
    desc->fov = desc->fov != 0 ? desc->fov : DEFAULT_FOV;
    desc->near_plane = desc->near_plane != 0 ? desc->near_plane : 0.01 / meters_per_unit;
    if (!desc->output_count) {
        desc->outputs = color_only;
        desc->output_count = 1;
    }
    if (desc->width < 1 || desc->height < 1 || desc->width > SIDE_LIMIT ||
        desc->height > SIDE_LIMIT) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "size is %d x %d; use 1 to %d pixels a side",
                    desc->width, desc->height, SIDE_LIMIT);
    }
    TRY(check_lens(desc));
    if (!(desc->near_plane > 0 && isfinite(desc->near_plane))) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "near is %g; use a positive distance", desc->near_plane);
    }
    if (!(desc->fill >= 0 && desc->fill <= 1)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "fill is %g; use a share, up to 1", desc->fill);
    }
    if (desc->look_at && desc->orientation) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "both look_at and orientation were given; give one");
    }
    TRY(check_placing(desc->name, "Wrist", desc->position, desc->orientation));
    TRY(check_part_numbers(desc->look_at, 3, "look_at"));
    return check_outputs(desc);
}

/* The movable prims with the name, but not those beneath one, such as a link's own mesh. */
static void gather_links(arena *memory, const usd_prim *parent, const char *name,
                         string_list *paths) {
    for (size_t index = 0; index < usd_prim_child_count(parent); index++) {
        const usd_prim *child = usd_prim_child(parent, index);
        if (!usd_prim_is_concrete(child)) {
            continue;
        }
        if (string_equal(usd_prim_name(child), name) &&
            usd_type_is_a(usd_prim_type(child), "Xformable")) {
            ARRAY_PUSH(memory, paths, string_copy(memory, usd_prim_path(child)));
        } else {
            gather_links(memory, child, name, paths);
        }
    }
}

/* Converters nest a robot's links, so "/Arm/wrist" stands for the one wrist inside /Arm. */
heddle_status part_find_mount(part_writer *writer, const char **path) {
    const usd_prim *prim;
    TRY(usd_editor_find(writer->editor, *path, &prim));
    if (prim && usd_type_is_a(usd_prim_type(prim), "PhysicsJoint")) {
        const string_list *bodies = usd_property_targets(usd_prim_property(prim, "physics:body1"));
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s is a joint, which does not move; use its body: %s",
                    *path, string_join(writer->memory, bodies->items, bodies->count));
    }
    if (prim) {
        return HEDDLE_OK;
    }
    const char *owner = path_folder(writer->memory, *path);
    TRY(usd_editor_find(writer->editor, owner, &prim));
    string_list links = {0};
    if (prim) {
        TRY(usd_editor_subtree(writer->editor, owner, &prim));
        gather_links(writer->memory, prim, path_name(*path), &links);
    }
    *path = links.count == 1 ? links.items[0] : *path;
    return usd_editor_prim(writer->editor, *path, &prim);
}

/* A board is seen more nearly from its front. */
static void face_thin_side(const double halves[3], double away[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double breadth = fmin(halves[(axis + 1) % 3], halves[(axis + 2) % 3]);
        away[axis] *= THINNESS * halves[axis] < breadth ? 3 : 1;
    }
    make_unit(away, 3);
}

/* How far from its centre, along `away`, all the box's corners are within the picture's share. */
static double fit_box(const part_writer *writer, const heddle_camera_desc *desc,
                      const double halves[3], const double away[3]) {
    int up = writer->facts.up_axis - 'X';
    double slope = tan(desc->fov * (M_PI / 360)) * desc->fill;
    double level = sqrt(1 - away[up] * away[up]);
    double distance = 0;
    for (unsigned corner = 0; corner < 8; corner++) {
        double point[3], nearer = 0;
        for (unsigned axis = 0; axis < 3; axis++) {
            point[axis] = corner >> axis & 1U ? halves[axis] : -halves[axis];
            nearer += point[axis] * away[axis];
        }
        int next = (up + 1) % 3, last = (up + 2) % 3;
        double across = (point[next] * away[last] - point[last] * away[next]) / level;
        double above = (point[up] - nearer * away[up]) / level;
        double needed = fmax(fabs(across), fabs(above) * desc->width / desc->height) / slope;
        distance = fmax(distance, nearer + fmax(needed, 2 * desc->near_plane));
    }
    return distance;
}

/* From above one corner, just far enough to see the sphere around the bounds. */
static void frame_world(const part_writer *writer, const heddle_camera_desc *desc,
                        const stage_bounds *bounds, camera_aim *aim) {
    double away[3] = {0.64, -0.6, 0.48}; /* of unit length */
    part_upright(writer, away);
    double centre[3] = {0};
    double halves[3] = {0};
    double radius = 0;
    for (int axis = 0; axis < 3 && bounds->low[axis] <= bounds->high[axis]; axis++) {
        centre[axis] = (bounds->low[axis] + bounds->high[axis]) / 2;
        halves[axis] = bounds->high[axis] - centre[axis];
        radius = hypot(radius, halves[axis]);
    }
    bool is_filled = desc->fill > 0 && radius > 0;
    if (is_filled) {
        face_thin_side(halves, away);
    }
    radius = radius > 0 ? radius : 1 / writer->facts.meters_per_unit;
    double half = desc->fov * (M_PI / 360), share = fmin(1, (double)desc->height / desc->width);
    double angle = is_fisheye(desc) ? fmin(half * share, M_PI / 2) : atan(tan(half) * share);
    double distance = is_filled && !is_fisheye(desc)
                          ? fit_box(writer, desc, halves, away)
                          : fmax(radius / sin(angle), radius + desc->near_plane);
    aim->reach = distance + radius;
    for (int axis = 0; axis < 3; axis++) {
        aim->position[axis] =
            desc->position ? desc->position[axis] : centre[axis] + distance * away[axis];
        aim->forward[axis] = centre[axis] - aim->position[axis];
    }
}

static heddle_status choose_aim(part_writer *writer, const heddle_camera_desc *desc,
                                camera_aim *aim) {
    const usd_prim *prim;
    bool is_world = string_equal(desc->prim, "/");
    stage_bounds bounds = {{1, 1, 1}, {0}};
    if (!desc->position || (is_world && !desc->look_at && !desc->orientation)) {
        TRY(usd_editor_subtree(writer->editor, desc->prim, &prim));
        TRY(measure_shapes(prim, writer->facts.up_axis, &bounds));
    }
    /* A tool's flange and a ROS optical frame both point along +Z, the latter with +Y down. */
    *aim = (camera_aim){{0, 0, fmax(0, bounds.high[2])}, {0, 0, 1}, {0, -1, 0}, 0};
    if (is_world) {
        frame_world(writer, desc, &bounds, aim);
    } else if (desc->position) {
        memcpy(aim->position, desc->position, sizeof aim->position);
    }
    for (int axis = 0; axis < 3 && desc->look_at; axis++) {
        aim->forward[axis] = desc->look_at[axis] - aim->position[axis];
    }
    if (!desc->orientation && !aim->forward[0] && !aim->forward[1] && !aim->forward[2]) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the camera is at the point that it looks at; change position or look_at");
    }
    matrix4 world;
    matrix4 inverse;
    TRY(usd_editor_prim(writer->editor, desc->prim, &prim));
    TRY(usd_world_transform(prim, writer->facts.start_time, &world));
    if ((is_world || desc->look_at) && matrix4_invert(&world, &inverse)) {
        memcpy(aim->up, inverse.at[writer->facts.up_axis - 'X'], sizeof aim->up);
    }
    return HEDDLE_OK;
}

static void write_camera(part_writer *writer, const char *path, const heddle_camera_desc *desc,
                         const camera_aim *aim) {
    part_define(writer, path, "Camera", NULL);
    double half = desc->fov * (M_PI / 360);
    part_numbers(writer, "focalLength",
                 &(double){aperture / 2 / (is_fisheye(desc) ? half : tan(half))}, 1);
    if (is_fisheye(desc)) {
        part_set(writer, "heddle:lens",
                 &(heddle_value){.type = "token",
                                 .scalar = HEDDLE_SCALAR_TEXT,
                                 .data = (const void *)&desc->lens});
        part_set(
            writer, "heddle:maxFov",
            &(heddle_value){.type = "float", .scalar = HEDDLE_SCALAR_DOUBLE, .data = &desc->fov});
    }
    part_numbers(writer, "horizontalAperture", &aperture, 1);
    part_numbers(writer, "verticalAperture", &(double){aperture * desc->height / desc->width}, 1);
    double far_plane =
        fmax(1e4 / writer->facts.meters_per_unit, fmax(100 * desc->near_plane, 2 * aim->reach));
    part_numbers(writer, "clippingRange", (double[]){desc->near_plane, far_plane}, 2);
    part_place(writer, aim->position, desc->orientation, aim->forward, aim->up);
}

static heddle_status add_camera(heddle_stage *stage, const heddle_camera_desc *given,
                                const char **path) {
    part_writer writer;
    heddle_camera_desc desc;
    camera_aim aim;
    TRY(part_start(stage, &writer));
    TRY(read_camera_desc(given, writer.facts.meters_per_unit, &desc));
    TRY(part_find_mount(&writer, &desc.prim));
    TRY(choose_aim(&writer, &desc, &aim));
    sensor_paths paths;
    TRY(part_name_sensor(&writer, desc.prim, desc.name, "Camera", &paths));
    write_camera(&writer, paths.sensor, &desc, &aim);
    part_product(&writer, paths.product, paths.sensor, desc.outputs, desc.output_count);
    part_numbers(&writer, "resolution", (double[]){desc.width, desc.height}, 2);
    if (path) {
        *path = paths.product;
    }
    return writer.status;
}

heddle_status heddle_stage_add_camera(heddle_stage *stage, const heddle_camera_desc *desc,
                                      const char **path) {
    RETURN_FROM_STAGE(stage, add_camera(stage, desc, path));
}
