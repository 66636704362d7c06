/* Prints the physics of a scene as JSON, for the Python tests: scene_physics FILE */
#include <math.h>
#include <stdio.h>

#include "scene/scene.h"

/* Every member is followed by a comma, so each object ends with a member that means nothing. */
#define NUMBER(from, member) print_floats(#member, &(float){(float)(from)->member}, 0)
#define FLOATS(from, member)                                                                       \
    print_floats(#member, (const float *)&(from)->member, sizeof((from)->member) / (sizeof(float)))
#define INDEX(from, member) printf("\"" #member "\":%d,", (int)(from)->member)
#define LIST(from, member, print)                                                                  \
    do {                                                                                           \
        printf("\"" #member "\":[");                                                               \
        for (size_t item = 0; item < (from)->member.count; item++) {                               \
            printf("%s{", item ? "," : "");                                                        \
            print(&(from)->member.items[item]);                                                    \
            printf("\"end\":null}");                                                               \
        }                                                                                          \
        printf("],");                                                                              \
    } while (0)

/* A count of 0 prints one number rather than a list. */
static void print_floats(const char *name, const float *numbers, size_t count) {
    printf("\"%s\":%s", name, count ? "[" : "");
    for (size_t index = 0; index < (count ? count : 1); index++) {
        printf("%s", index ? "," : "");
        if (isinf(numbers[index])) {
            printf("%sInfinity", numbers[index] < 0 ? "-" : "");
        } else {
            printf("%.9g", numbers[index]);
        }
    }
    printf("%s,", count ? "]" : "");
}

static void print_quoted(const char *string) {
    putchar('"');
    for (; *string; string++) {
        printf(*string == '"' || *string == '\\' || *string == '\n' ? "\\u%04x" : "%c", *string);
    }
    putchar('"');
}

static void print_text(const char *name, const char *string) {
    printf("\"%s\":", name);
    print_quoted(string);
    putchar(',');
}

static void print_body(const scene_body *body) {
    print_text("path", usd_prim_path(body->prim));
    FLOATS(body, placed);
    FLOATS(body, linear_velocity);
    FLOATS(body, angular_velocity);
    NUMBER(body, mass);
    FLOATS(body, mass_frame);
    FLOATS(body, inertia);
    NUMBER(body, linear_damping);
    NUMBER(body, angular_damping);
    NUMBER(body, max_linear_velocity);
    NUMBER(body, max_angular_velocity);
    NUMBER(body, max_depenetration_velocity);
    INDEX(body, is_kinematic);
    INDEX(body, ignores_gravity);
    INDEX(body, tree);
    INDEX(body, parent);
    INDEX(body, joint);
}

static void print_tree(const scene_tree *tree) {
    print_text("articulation", tree->articulation ? usd_prim_path(tree->articulation) : "");
    INDEX(tree, first_body);
    INDEX(tree, body_count);
    INDEX(tree, collides_with_itself);
}

static void print_axis(const scene_joint_axis *axis) {
    INDEX(axis, moves);
    FLOATS(axis, limits);
    INDEX(axis, drive);
    NUMBER(axis, stiffness);
    NUMBER(axis, damping);
    NUMBER(axis, target_position);
    NUMBER(axis, target_velocity);
    NUMBER(axis, max_force);
    FLOATS(axis, drive_model);
    NUMBER(axis, max_velocity);
    NUMBER(axis, armature);
    FLOATS(axis, friction);
    INDEX(axis, has_position);
    INDEX(axis, has_velocity);
    NUMBER(axis, position);
    NUMBER(axis, velocity);
}

static void print_joint(const scene_joint *joint) {
    const struct {
        ARRAY(const scene_joint_axis) axes;
    } listed = {{joint->axes, JOINT_AXIS_COUNT, 0}};
    print_text("path", usd_prim_path(joint->prim));
    printf("\"bodies\":[%d,%d],", (int)joint->bodies[0], (int)joint->bodies[1]);
    print_floats("frames", (const float *)joint->frames, 2 * sizeof(pose) / (sizeof(float)));
    LIST(&listed, axes, print_axis);
    INDEX(joint, is_ball);
    INDEX(joint, closes_loop);
    INDEX(joint, cone_axis);
    FLOATS(joint, cone_angles);
    INDEX(joint, is_distance);
    FLOATS(joint, distance_limits);
    NUMBER(joint, distance_stiffness);
    NUMBER(joint, distance_damping);
}

static void print_collider(const scene_collider *collider) {
    print_text("path", usd_prim_path(collider->prim));
    INDEX(collider, body);
    FLOATS(collider, placed);
    INDEX(collider, solid);
    FLOATS(collider, size);
    INDEX(collider, shape);
    NUMBER(collider, static_friction);
    NUMBER(collider, dynamic_friction);
    NUMBER(collider, restitution);
    INDEX(collider, friction_mixing);
    INDEX(collider, restitution_mixing);
    NUMBER(collider, contact_offset);
    NUMBER(collider, rest_offset);
    INDEX(collider, group);
}

static void print_hull(const scene_hull *hull) {
    print_floats("points", (const float *)hull->points, 3 * hull->point_count);
}

static void print_mesh(const scene_mesh *mesh) {
    print_floats("points", mesh->points, 3 * mesh->point_count);
}

static void print_pair(const scene_pair *pair) {
    INDEX(pair, high);
    INDEX(pair, low);
}

static void print_term(const scene_term *term) {
    INDEX(term, joint);
    INDEX(term, axis);
    NUMBER(term, factor);
}

static void print_coupling(const scene_coupling *coupling) {
    const struct {
        ARRAY(const scene_term) terms;
    } listed = {{coupling->terms, 2, 0}};
    LIST(&listed, terms, print_term);
    NUMBER(coupling, offset);
}

static void print_fixed_tendon(const scene_fixed_tendon *tendon) {
    print_text("name", tendon->name);
    INDEX(tendon, tree);
    FLOATS(tendon, spring);
    FLOATS(tendon, limits);
    NUMBER(tendon, rest_length);
    LIST(tendon, terms, print_term);
}

static void print_attachment(const scene_attachment *attachment) {
    INDEX(attachment, body);
    FLOATS(attachment, position);
    NUMBER(attachment, factor);
}

static void print_path(const scene_tendon_path *path) {
    FLOATS(path, limits);
    NUMBER(path, rest_length);
    LIST(path, attachments, print_attachment);
}

static void print_spatial_tendon(const scene_spatial_tendon *tendon) {
    print_text("name", tendon->name);
    INDEX(tendon, tree);
    FLOATS(tendon, spring);
    LIST(tendon, paths, print_path);
}

static void print_instance(const scene_instance *instance) {
    print_text("path", usd_prim_path(instance->prim));
    INDEX(&instance->mount, body);
}

static void print_camera(const scene_camera *camera) {
    print_text("path", usd_prim_path(camera->prim));
    INDEX(&camera->mount, body);
}

static void print_physics(const scene_physics *physics) {
    FLOATS(physics, gravity);
    NUMBER(physics, longest_substep);
    NUMBER(physics, bounce_threshold);
    LIST(physics, bodies, print_body);
    LIST(physics, trees, print_tree);
    LIST(physics, joints, print_joint);
    LIST(physics, colliders, print_collider);
    LIST(physics, hulls, print_hull);
    LIST(physics, filtered_pairs, print_pair);
    LIST(physics, couplings, print_coupling);
    LIST(physics, fixed_tendons, print_fixed_tendon);
    LIST(physics, spatial_tendons, print_spatial_tendon);
    INDEX(physics, group_count);
    printf("\"groups_collide\":\"");
    for (size_t index = 0; index < (size_t)physics->group_count * physics->group_count; index++) {
        putchar('0' + physics->groups_collide[index]);
    }
    printf("\",");
}

int main(int count, char **arguments) {
    if (count != 2) {
        return 2;
    }
    diagnostics report = {0};
    usd_stage *stage = NULL;
    scene *model = NULL;
    putchar('{');
    if (usd_stage_open(arguments[1], &report, &stage) == HEDDLE_OK &&
        scene_load(stage, &report, &model) == HEDDLE_OK) {
        print_physics(&model->physics);
        LIST(model, meshes, print_mesh);
        LIST(model, instances, print_instance);
        LIST(model, cameras, print_camera);
    }
    print_text("error", model ? "" : error_message());
    printf("\"warnings\":[");
    for (size_t index = 0; index < report.warnings.count; index++) {
        printf("%s", index ? "," : "");
        print_quoted(report.warnings.items[index]);
    }
    puts("]}");
    scene_destroy(model);
    usd_stage_close(stage);
    diagnostics_free(&report);
    return 0;
}
