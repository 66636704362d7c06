#include "scene/physics/frames.h"

#include <string.h>

vector3d transform_row(const matrix4 *transform, int row) {
    return (vector3d){{transform->at[row][0], transform->at[row][1], transform->at[row][2]}};
}

void transform_set_row(matrix4 *transform, int row, vector3d value) {
    memcpy(transform->at[row], value.at, sizeof value.at);
}

vector3d transform_direction(const matrix4 *transform, vector3d direction) {
    vector3d image = {0};
    for (int row = 0; row < 3; row++) {
        image = add_scaled3d(image, transform_row(transform, row), direction.at[row]);
    }
    return image;
}

vector3d transform_point(const matrix4 *transform, vector3d point) {
    return add_scaled3d(transform_direction(transform, point), transform_row(transform, 3), 1);
}

double transform_determinant(const matrix4 *transform) {
    return dot3d(cross3d(transform_row(transform, 0), transform_row(transform, 1)),
                 transform_row(transform, 2));
}

matrix4 frame_from_quaternion(double real, vector3d imaginary) {
    double factor = 2 / (real * real + dot3d(imaginary, imaginary));
    matrix4 frame = matrix4_identity();
    for (int row = 0; row < 3; row++) {
        vector3d axis = transform_row(&frame, row);
        vector3d half = add_scaled3d(cross3d(imaginary, axis), axis, real);
        transform_set_row(&frame, row, add_scaled3d(axis, cross3d(imaginary, half), factor));
    }
    return frame;
}

matrix4 frame_of_transform(const matrix4 *transform) {
    vector3d x = normalize3d(transform_row(transform, 0));
    vector3d z = normalize3d(cross3d(x, transform_row(transform, 1)));
    x = scale3d(x, transform_determinant(transform) < 0 ? -1 : 1);
    matrix4 frame = *transform;
    transform_set_row(&frame, 0, x);
    transform_set_row(&frame, 1, cross3d(z, x));
    transform_set_row(&frame, 2, z);
    return frame;
}

matrix4 transform_in_frame(const matrix4 *transform, const matrix4 *frame) {
    matrix4 seen = matrix4_identity();
    for (int row = 0; row < 4; row++) {
        vector3d offset =
            add_scaled3d(transform_row(transform, row), transform_row(frame, 3), -(row == 3));
        for (int column = 0; column < 3; column++) {
            seen.at[row][column] = dot3d(offset, transform_row(frame, column));
        }
    }
    return seen;
}

matrix4 transform_in_owner(const physics_prim *at) {
    if (!at->owner) {
        return at->transform;
    }
    matrix4 body = frame_of_transform(&at->owner->transform);
    return transform_in_frame(&at->transform, &body);
}

pose pose_of_frame(const matrix4 *frame) {
    const double (*at)[4] = frame->at;
    double trace = at[0][0] + at[1][1] + at[2][2];
    /* Four times the product of each two of x, y, z and w. The largest row is the most precise. */
    double products[4][4] = {[3][3] = 1 + trace};
    int best = 3;
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3;
        int last = (axis + 2) % 3;
        products[axis][axis] = 1 + 2 * at[axis][axis] - trace;
        products[next][last] = products[last][next] = at[next][last] + at[last][next];
        products[axis][3] = products[3][axis] = at[next][last] - at[last][next];
        best = products[axis][axis] > products[best][best] ? axis : best;
    }
    const double *parts = products[best];
    double factor = (parts[3] < 0 ? -0.5 : 0.5) / sqrt(parts[best]);
    vector3d imaginary = scale3d((vector3d){{parts[0], parts[1], parts[2]}}, factor);
    return pose_of(vector_from_doubles(at[3]),
                   quaternion_of(vector_from_doubles(imaginary.at), (float)(parts[3] * factor)));
}

pose pose_of_transform(const matrix4 *transform) {
    const matrix4 frame = frame_of_transform(transform);
    return pose_of_frame(&frame);
}

bool transforms_are_congruent(const matrix4 *first, const matrix4 *second) {
    const double tolerance = 1e-3; /* a caller's rotation may be rounded to floats, or by hand */
    bool are_alike = transform_determinant(first) * transform_determinant(second) > 0;
    for (int index = 0; index < 9; index++) {
        vector3d left = transform_row(first, index / 3), right = transform_row(first, index % 3);
        double other = dot3d(transform_row(second, index / 3), transform_row(second, index % 3));
        are_alike = are_alike && fabs(dot3d(left, right) - other) <=
                                     tolerance * sqrt(dot3d(left, left) * dot3d(right, right));
    }
    return are_alike;
}
