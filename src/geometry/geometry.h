/* Front header of the geometry layer: the vectors, rotations and hierarchies that the scene,
 * physics and sensors share. Kernels include its *.kernel.h files directly. */
#ifndef GEOMETRY_GEOMETRY_H
#define GEOMETRY_GEOMETRY_H

#include "geometry/bvh.h"
#include "geometry/hull.h"
#include "geometry/lens.kernel.h"
#include "geometry/motion.kernel.h"
#include "geometry/pose.kernel.h"

/* What motion_tables holds, on the host. */
typedef struct motion_keys {
    ARRAY(motion_step) steps; /* none in a scene that stands still */
    ARRAY(double) numbers;
    double start_time, time_codes_per_second;
} motion_keys;

static inline stance stance_from_matrix(const matrix4 *matrix) {
    const double (*at)[4] = matrix->at;
    return (stance){
        {vector_from_doubles(at[0]), vector_from_doubles(at[1]), vector_from_doubles(at[2])},
        vector_from_doubles(at[3])};
}

/* The text of the *.kernel.h files, for compiling engine kernels at run time. */
extern const embedded_file geometry_embedded_files[];

#endif
