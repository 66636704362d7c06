/* Front header of the geometry layer: the vectors, rotations and hierarchies that the scene,
 * physics and sensors share. Kernels include its *.kernel.h files directly. */
#ifndef GEOMETRY_GEOMETRY_H
#define GEOMETRY_GEOMETRY_H

#include "geometry/bvh.h"
#include "geometry/hull.h"
#include "geometry/pose.kernel.h"

static inline vector3 vector_from_doubles(const double *numbers) {
    return vector((float)numbers[0], (float)numbers[1], (float)numbers[2]);
}

/* The text of the *.kernel.h files, for compiling engine kernels at run time. */
extern const embedded_file geometry_embedded_files[];

#endif
