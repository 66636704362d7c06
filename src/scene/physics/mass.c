/* The rules that give each body its mass, its centre and its inertia. */
#include "scene/physics/mass.h"

#include "scene/physics/frames.h"
#include "scene/physics/section.h"

#define WATER_DENSITY 1000.0    /* kilograms per cubic metre */
#define BARE_BODY_RADIUS 0.1    /* metres */
#define LEAST_MOMENT_SHARE 1e-6 /* of the largest moment */
/* Masses and moments, and their reciprocals, have to fit a float with room to spare. */
#define MASS_RANGE 1e25

/* What a PhysicsMassAPI authors, in the frame of the body. Zero is unset. */
typedef struct authored_mass {
    double mass, density;
    bool has_center, has_axes, has_moments;
    vector3d center, moments;
    matrix4 axes;
} authored_mass;

/* Newton's full tensor, which overrides the moments and their axes. */
static void read_tensor(physics_reader *reader, physics_prim *at, authored_mass *read) {
    section newton = open_section(reader, at, NULL, "newton:");
    const usd_value *value = NULL;
    if (!section_has(&newton, "inertia") ||
        !keep_status(reader, usd_read_array(at->prim, "newton:inertia", 1, &value)) ||
        !value->count) {
        return;
    }
    double parts[6] = {0}; /* xx, yy, zz, xy, xz, yz */
    bool is_valid = value->count == COUNT_OF(parts);
    for (size_t index = 0; is_valid && index < COUNT_OF(parts); index++) {
        parts[index] = usd_value_number(value, index);
        is_valid = is_in_range(parts[index]) && (index >= 3 || parts[index] >= 0);
    }
    if (!is_valid) {
        REFUSE(reader, at, "newton:inertia",
               "newton:inertia must be 6 finite numbers, the first 3 not negative");
        return;
    }
    double half_trace = (parts[0] + parts[1] + parts[2]) / 2;
    mass_sum tensor = {.mass = 1,
                       .spread = {{half_trace - parts[0], -parts[3], -parts[4]},
                                  {-parts[3], half_trace - parts[1], -parts[5]},
                                  {-parts[4], -parts[5], half_trace - parts[2]}}};
    if (half_trace > 0) {
        read->moments = mass_principal_axes(&tensor, &read->axes);
    }
}

static authored_mass read_authored_mass(physics_reader *reader, physics_prim *at) {
    section core = open_section(reader, at, "PhysicsMassAPI", "physics:");
    authored_mass read = {.mass = section_number(&core, "mass", NOT_NEGATIVE, 0),
                          .density = section_number(&core, "density", NOT_NEGATIVE, 0),
                          .moments = section_vector(&core, "diagonalInertia", NOT_NEGATIVE)};
    read.has_axes = section_rotation(&core, "principalAxes", &read.axes);
    read_tensor(reader, at, &read);
    read.has_moments = length3d(read.moments) > 0;
    read.center = section_vector(&core, "centerOfMass", ANY_BOUND);
    read.has_center = section_has(&core, "centerOfMass") && isfinite(length3d(read.center));
    matrix4 transform = transform_in_owner(at);
    matrix4 frame = frame_of_transform(&transform);
    read.center = transform_point(&transform, read.center);
    read.axes = matrix4_multiply(&read.axes, &frame);
    return read;
}

static double first_set(double preferred, double fallback) {
    return preferred > 0 ? preferred : fallback;
}

/* The inertia is then the one about the new centre, as in OpenUSD. */
static void move_center(mass_sum *body, vector3d center) {
    vector3d offset = subtract3d(center, body->center);
    for (int index = 0; index < 9; index++) {
        body->spread[index / 3][index % 3] += offset.at[index / 3] * offset.at[index % 3];
    }
    body->center = center;
}

void weigh_collider(physics_reader *reader, physics_prim *at, mass_sum shape,
                    double material_density) {
    /* What a body authors is applied to the sum. */
    authored_mass own = at->owner == at ? (authored_mass){0} : read_authored_mass(reader, at);
    if (!at->owner || shape.mass <= 0) {
        return;
    }
    section body = open_section(reader, at->owner, "PhysicsMassAPI", "physics:");
    double water = WATER_DENSITY / usd_stage_kilograms_per_unit(reader->load->stage) /
                   (reader->meter * reader->meter * reader->meter);
    double density = first_set(section_number(&body, "density", NOT_NEGATIVE, 0),
                               first_set(material_density, water));
    shape.mass = first_set(own.mass, shape.mass * first_set(own.density, density));
    if (own.has_center) {
        move_center(&shape, own.center);
    }
    if (own.has_moments) {
        mass_set_inertia(&shape, own.moments, &own.axes);
    }
    mass_add(&reader->masses[at->owner->body], &shape);
}

static vector3d raise_to_floor(physics_reader *reader, physics_prim *at, vector3d moments) {
    double least = LEAST_MOMENT_SHARE * fmax(moments.at[0], fmax(moments.at[1], moments.at[2]));
    for (int axis = 0; axis < 3; axis++) {
        if (moments.at[axis] < least) {
            moments.at[axis] = least;
            omit(reader->load, at->prim,
                 "a moment of inertia is raised to 1e-6 of the largest; author a larger one in "
                 "physics:diagonalInertia");
        }
    }
    return moments;
}

static void read_body_mass(physics_reader *reader, physics_prim *at, scene_body *body) {
    authored_mass own = read_authored_mass(reader, at);
    mass_sum total = reader->masses[at->body];
    if (total.mass == 0) {
        total = mass_of_solid(SOLID_SPHERE, (vector3d){{BARE_BODY_RADIUS * reader->meter}});
        total.mass = 1;
        total.center = own.has_center ? own.center : total.center;
    }
    total.mass = first_set(own.mass, total.mass);
    if (own.has_center) {
        move_center(&total, own.center);
    }
    vector3d moments = own.has_moments ? own.moments
                       : own.has_axes  ? mass_moments_about(&total, &own.axes)
                                       : mass_principal_axes(&total, &own.axes);
    moments = raise_to_floor(reader, at, moments);
    if (!(fabs(log(total.mass)) < log(MASS_RANGE) &&
          fabs(log(length3d(moments))) < log(MASS_RANGE))) {
        REFUSE(reader, at, "physics:mass",
               "the mass (%g) and inertia (%g) must be from 1e-25 to 1e25; check the body's size "
               "and the stage's units",
               total.mass, length3d(moments));
    }
    transform_set_row(&own.axes, 3, total.center);
    body->mass = (float)total.mass;
    body->mass_frame = pose_of_frame(&own.axes);
    body->inertia = vector_from_doubles(moments.at);
}

void read_body_masses(physics_reader *reader) {
    for (size_t index = 0; index < reader->authored.count; index++) {
        physics_prim *at = reader->authored.items[index];
        if (at->body != SCENE_NONE) {
            read_body_mass(reader, at, &reader->physics->bodies.items[at->body]);
        } else if (has_schema(at, "PhysicsRigidBodyAPI", NULL)) {
            read_authored_mass(reader, at); /* so that a disabled body's is not reported */
        }
    }
}
