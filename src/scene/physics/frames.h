/* Transforms in double precision, and their rigid parts. A frame is a matrix with no scale. */
#ifndef SCENE_PHYSICS_FRAMES_H
#define SCENE_PHYSICS_FRAMES_H

#include "scene/physics/reader.h"

/* Rows 0 to 2 are the images of the axes, and row 3 is the origin. */
vector3d transform_row(const matrix4 *transform, int row);
void transform_set_row(matrix4 *transform, int row, vector3d value);
vector3d transform_direction(const matrix4 *transform, vector3d direction);
vector3d transform_point(const matrix4 *transform, vector3d point);
double transform_determinant(const matrix4 *transform);

/* The quaternion need not have unit length. */
matrix4 frame_from_quaternion(double real, vector3d imaginary);
/* Of a transform that is not singular. As in OpenUSD, a mirror is a scale of -1 on every axis. */
matrix4 frame_of_transform(const matrix4 *transform);
/* `transform` as seen from `frame`. */
matrix4 transform_in_frame(const matrix4 *transform, const matrix4 *frame);
/* Body from prim, or world from prim if no body owns it. */
matrix4 transform_in_owner(const physics_prim *at);
pose pose_of_frame(const matrix4 *frame);

#endif
