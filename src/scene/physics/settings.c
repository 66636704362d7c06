/* The PhysicsScene: gravity, the substep and the bounce threshold. */
#include "scene/physics/section.h"

/* In metres and seconds. */
#define EARTH_GRAVITY 9.81
#define BOUNCE_THRESHOLD 0.2

typedef struct settings {
    vector3d gravity;
    double longest_substep, bounce_threshold;
} settings;

static vector3d down(const physics_reader *reader) {
    vector3d direction = {0};
    direction.at[reader->load->model->up_axis] = -1;
    return direction;
}

static vector3d read_gravity(physics_reader *reader, physics_prim *at) {
    section core = open_section(reader, at, NULL, "physics:");
    section newton = open_section(reader, at, NULL, "newton:");
    section mujoco = open_section(reader, at, NULL, "mjc:");
    vector3d direction = section_vector(&core, "gravityDirection", ANY_NUMBER);
    double magnitude = section_number(&core, "gravityMagnitude", ANY_BOUND, -1);
    if (magnitude == INFINITY) {
        REFUSE(reader, at, "physics:gravityMagnitude", "physics:gravityMagnitude must be finite");
    }
    bool is_on = section_flag(&newton, "gravityEnabled", true);
    is_on = section_flag(&mujoco, "flag:gravity", true) && is_on;
    /* The schema takes any negative magnitude as a request for the earth's. */
    magnitude = magnitude < 0 ? EARTH_GRAVITY * reader->meter : magnitude;
    return scale3d(length3d(direction) > 0 ? normalize3d(direction) : down(reader),
                   is_on ? magnitude : 0);
}

static settings read_settings(physics_reader *reader, physics_prim *at) {
    section physx = open_section(reader, at, "PhysxSceneAPI", "physxScene:");
    section newton = open_section(reader, at, NULL, "newton:");
    section mujoco = open_section(reader, at, NULL, "mjc:");
    double substep = section_number(&mujoco, "option:timestep", ABOVE_ZERO, 0);
    double rate = section_number(&newton, "timeStepsPerSecond", ABOVE_ZERO, 0);
    rate = section_number(&physx, "timeStepsPerSecond", ABOVE_ZERO, rate);
    return (settings){.gravity = read_gravity(reader, at),
                      .longest_substep = rate ? 1 / rate : substep,
                      .bounce_threshold = section_number(&physx, "bounceThreshold", NOT_NEGATIVE,
                                                         BOUNCE_THRESHOLD * reader->meter)};
}

static void read_mujoco_settings(physics_reader *reader, physics_prim *at) {
    static const char *const angles[] = {"degree", "radian", NULL};
    section mujoco = open_section(reader, at, NULL, "mjc:");
    reader->has_radians = section_choice(&mujoco, "compiler:angle", angles);
    reader->has_no_contacts = !section_flag(&mujoco, "flag:contact", true);
}

static bool differ(const settings *first, const settings *second) {
    return length3d(subtract3d(first->gravity, second->gravity)) >
               1e-6 * length3d(first->gravity) ||
           first->longest_substep != second->longest_substep ||
           first->bounce_threshold != second->bounce_threshold;
}

void read_physics_scenes(physics_reader *reader) {
    settings used = {.gravity = scale3d(down(reader), EARTH_GRAVITY * reader->meter),
                     .bounce_threshold = BOUNCE_THRESHOLD * reader->meter};
    for (size_t index = 0; index < reader->authored.count; index++) {
        physics_prim *at = reader->authored.items[index];
        if (!has_type(at, "PhysicsScene")) {
            continue;
        }
        settings read = read_settings(reader, at);
        if (!reader->scene_prim) {
            reader->scene_prim = at;
            used = read;
            read_mujoco_settings(reader, at);
        } else if (differ(&used, &read)) {
            omit(reader->load, at->prim, "this PhysicsScene is ignored, and differs from %s",
                 usd_prim_path(reader->scene_prim->prim));
        }
    }
    reader->physics->gravity = vector_from_doubles(used.gravity.at);
    reader->physics->longest_substep = used.longest_substep;
    reader->physics->bounce_threshold = (float)used.bounce_threshold;
}
