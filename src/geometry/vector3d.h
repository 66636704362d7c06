/* Double-precision vectors, for work on the host while a scene is loaded. */
#ifndef GEOMETRY_VECTOR3D_H
#define GEOMETRY_VECTOR3D_H

#include <math.h>

typedef struct vector3d {
    double at[3];
} vector3d;

static inline vector3d scale3d(vector3d a, double factor) {
    return (vector3d){{a.at[0] * factor, a.at[1] * factor, a.at[2] * factor}};
}

static inline vector3d add_scaled3d(vector3d base, vector3d a, double factor) {
    return (vector3d){{base.at[0] + a.at[0] * factor, base.at[1] + a.at[1] * factor,
                       base.at[2] + a.at[2] * factor}};
}

static inline vector3d subtract3d(vector3d a, vector3d b) {
    return add_scaled3d(a, b, -1);
}

static inline double dot3d(vector3d a, vector3d b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline vector3d cross3d(vector3d a, vector3d b) {
    return (vector3d){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                       a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline double length3d(vector3d a) {
    return sqrt(dot3d(a, a));
}

static inline vector3d normalize3d(vector3d a) {
    return scale3d(a, 1 / length3d(a));
}

#endif
