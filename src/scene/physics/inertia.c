/* The arithmetic of mass distributions. */
#include <string.h>

#include "scene/physics/frames.h"
#include "scene/physics/mass.h"

enum { JACOBI_SWEEPS = 16 };

static mass_sum round_mass(double volume, double across, double along) {
    return (mass_sum){.mass = volume, .spread = {{across}, {0, across}, {0, 0, along}}};
}

static mass_sum mass_of_capsule(double radius, double half) {
    double square = radius * radius;
    double tube = 2 * M_PI * square * half;
    double ball = 4 * M_PI / 3 * square * radius;
    /* Each cap's centre of mass is 3/8 of the radius from its flat side. */
    double caps_along = square / 5 + half * (half + 0.75 * radius);
    return round_mass(tube + ball, (tube * square / 4 + ball * square / 5) / (tube + ball),
                      (tube * half * half / 3 + ball * caps_along) / (tube + ball));
}

mass_sum mass_of_solid(scene_solid solid, vector3d size) {
    double square = size.at[0] * size.at[0];
    double half = size.at[2];
    mass_sum made;
    switch (solid) {
    case SOLID_BOX:
        made = round_mass(8 * size.at[0] * size.at[1] * half, square / 3, half * half / 3);
        made.spread[1][1] = size.at[1] * size.at[1] / 3;
        return made;
    case SOLID_CYLINDER:
        return round_mass(2 * M_PI * square * half, square / 4, half * half / 3);
    case SOLID_CONE:
        made = round_mass(2 * M_PI / 3 * square * half, 0.15 * square, 0.15 * half * half);
        made.center.at[2] = -half / 2;
        return made;
    default:
        return mass_of_capsule(size.at[0], solid == SOLID_CAPSULE ? half : 0);
    }
}

mass_sum mass_of_tetrahedron(vector3d tip, vector3d first, vector3d second, vector3d third) {
    /* The tetrahedron between the origin and the three unit vectors. */
    const mass_sum corner = {1.0 / 6,
                             {{0.25, 0.25, 0.25}},
                             {{3.0 / 80, -1.0 / 80, -1.0 / 80},
                              {-1.0 / 80, 3.0 / 80, -1.0 / 80},
                              {-1.0 / 80, -1.0 / 80, 3.0 / 80}}};
    matrix4 edges = matrix4_identity();
    transform_set_row(&edges, 0, subtract3d(first, tip));
    transform_set_row(&edges, 1, subtract3d(second, tip));
    transform_set_row(&edges, 2, subtract3d(third, tip));
    transform_set_row(&edges, 3, tip);
    mass_sum made = mass_transformed(&corner, &edges);
    made.mass = copysign(made.mass, transform_determinant(&edges));
    return made;
}

mass_sum mass_of_hull(const convex_hull *hull) {
    mass_sum total = {0};
    for (uint32_t triangle = 0; triangle < hull->triangle_count; triangle++) {
        const uint32_t *corners = hull->triangles[triangle];
        mass_sum part = mass_of_tetrahedron(hull->points[0], hull->points[corners[0]],
                                            hull->points[corners[1]], hull->points[corners[2]]);
        part.mass = fabs(part.mass);
        mass_add(&total, &part);
    }
    return total;
}

mass_sum mass_transformed(const mass_sum *solid, const matrix4 *transform) {
    mass_sum image = {.mass = solid->mass * fabs(transform_determinant(transform)),
                      .center = transform_point(transform, solid->center)};
    for (int from = 0; from < 9; from++) {
        for (int to = 0; to < 9; to++) {
            image.spread[to / 3][to % 3] += solid->spread[from / 3][from % 3] *
                                            transform->at[from / 3][to / 3] *
                                            transform->at[from % 3][to % 3];
        }
    }
    return image;
}

void mass_add(mass_sum *total, const mass_sum *part) {
    if (part->mass == 0) {
        return;
    }
    total->mass += part->mass;
    double share = part->mass / total->mass;
    vector3d offset = subtract3d(part->center, total->center);
    total->center = add_scaled3d(total->center, offset, share);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            double own = total->spread[row][column] + share * offset.at[row] * offset.at[column];
            total->spread[row][column] = (1 - share) * own + share * part->spread[row][column];
        }
    }
}

static double spread_between(const mass_sum *body, vector3d first, vector3d second) {
    double product = 0;
    for (int index = 0; index < 9; index++) {
        product += first.at[index / 3] * body->spread[index / 3][index % 3] * second.at[index % 3];
    }
    return product;
}

vector3d mass_moments_about(const mass_sum *body, const matrix4 *frame) {
    vector3d moments = {0};
    for (int axis = 0; axis < 3; axis++) {
        vector3d direction = transform_row(frame, axis);
        double along = body->mass * spread_between(body, direction, direction);
        moments.at[(axis + 1) % 3] += along;
        moments.at[(axis + 2) % 3] += along;
    }
    return moments;
}

/* Turns two axes in their plane until the product of inertia is 0. False if it was already. */
static bool turn_to_principal(const mass_sum *body, matrix4 *frame, int first, int second) {
    vector3d x = transform_row(frame, first);
    vector3d y = transform_row(frame, second);
    double along_x = spread_between(body, x, x);
    double along_y = spread_between(body, y, y);
    double product = spread_between(body, x, y);
    if (fabs(product) <= 1e-9 * (along_x + along_y)) {
        return false;
    }
    double angle = along_x == along_y ? M_PI / 4 : atan(2 * product / (along_x - along_y)) / 2;
    transform_set_row(frame, first, add_scaled3d(scale3d(x, cos(angle)), y, sin(angle)));
    transform_set_row(frame, second, add_scaled3d(scale3d(y, cos(angle)), x, -sin(angle)));
    return true;
}

vector3d mass_principal_axes(const mass_sum *body, matrix4 *frame) {
    *frame = matrix4_identity();
    int settled = 0;
    for (int step = 0; step < 3 * JACOBI_SWEEPS && settled < 3; step++) {
        settled = turn_to_principal(body, frame, step % 3, (step + 1) % 3) ? 0 : settled + 1;
    }
    return mass_moments_about(body, frame);
}

void mass_set_inertia(mass_sum *body, vector3d moments, const matrix4 *frame) {
    double half_sum = (moments.at[0] + moments.at[1] + moments.at[2]) / 2;
    mass_sum upright = {0};
    for (int axis = 0; axis < 3; axis++) {
        upright.spread[axis][axis] = (half_sum - moments.at[axis]) / body->mass;
    }
    mass_sum turned = mass_transformed(&upright, frame);
    memcpy(body->spread, turned.spread, sizeof body->spread);
}
