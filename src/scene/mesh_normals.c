/* Smooth normals for a mesh that has none: at each point, its faces' weighted by their angles.
 * Where no scheme asks for it, areas count too, so that a chamfer leaves a wide face flat. */
#include "geometry/geometry.h"
#include "scene/scene.h"

/* The cosine of 50 degrees. Faces that differ by more meet in a sharp edge. */
#define SHALLOW_COSINE 0.643
/* A normal that is this close to its face's is no different. */
#define FLAT_COSINE (1 - 1e-9)

/* Beyond this many faces at a point, they are not compared in pairs. */
enum { MAX_COMPARED = 64 };

typedef struct smoother {
    const scene_mesh *mesh;
    vector3d *faces; /* [triangle] of unit length, or 0 */
    float *weights;  /* [triangle, corner] */
    size_t *firsts;  /* [point + 1] in `slots` */
    size_t *slots;   /* corners of triangles, by point */
    bool is_curved;
} smoother;

static vector3d point_at(const scene_mesh *mesh, size_t slot) {
    const float *point = &mesh->points[(size_t)mesh->triangles[slot] * 3];
    return (vector3d){{point[0], point[1], point[2]}};
}

static vector3d unit_or_zero(vector3d direction) {
    double size = length3d(direction);
    return scale3d(direction, size > 0 ? 1 / size : 0);
}

static void measure_faces(arena *scratch, smoother *self) {
    const scene_mesh *mesh = self->mesh;
    size_t count = mesh->triangle_count * 3;
    self->faces = ARENA_NEW(scratch, vector3d, mesh->triangle_count);
    self->weights = ARENA_NEW(scratch, float, count);
    self->firsts = ARENA_NEW(scratch, size_t, mesh->point_count + 1);
    self->slots = ARENA_NEW(scratch, size_t, count);
    for (size_t slot = 0; slot < count; slot++) {
        size_t first = slot - slot % 3;
        vector3d next = subtract3d(point_at(mesh, first + (slot + 1) % 3), point_at(mesh, slot));
        vector3d last = subtract3d(point_at(mesh, first + (slot + 2) % 3), point_at(mesh, slot));
        vector3d normal = cross3d(next, last);
        self->faces[slot / 3] = unit_or_zero(normal);
        double size = mesh->smoothing == SMOOTH_SHALLOW ? length3d(normal) : 1;
        self->weights[slot] = (float)(size * atan2(length3d(normal), dot3d(next, last)));
        self->firsts[mesh->triangles[slot]]++;
    }
    for (size_t point = 0; point < mesh->point_count; point++) {
        self->firsts[point + 1] += self->firsts[point];
    }
    for (size_t slot = 0; slot < count; slot++) {
        self->slots[--self->firsts[mesh->triangles[slot]]] = slot;
    }
}

/* Over the point's faces whose cosine with `own` is at least `least`. */
static vector3d average_at(const smoother *self, size_t point, vector3d own, double least) {
    vector3d total = {0};
    for (size_t index = self->firsts[point]; index < self->firsts[point + 1]; index++) {
        size_t slot = self->slots[index];
        if (dot3d(self->faces[slot / 3], own) >= least) {
            total = add_scaled3d(total, self->faces[slot / 3], self->weights[slot]);
        }
    }
    return unit_or_zero(total);
}

static void smooth_point(smoother *self, size_t point, float *normals) {
    vector3d overall = average_at(self, point, (vector3d){0}, 0);
    bool is_crowded = self->firsts[point + 1] - self->firsts[point] > MAX_COMPARED;
    for (size_t index = self->firsts[point]; index < self->firsts[point + 1]; index++) {
        size_t slot = self->slots[index];
        vector3d own = self->faces[slot / 3];
        vector3d normal = overall;
        if (self->mesh->smoothing == SMOOTH_SHALLOW && !is_crowded) {
            normal = average_at(self, point, own, SHALLOW_COSINE);
        } else if (self->mesh->smoothing == SMOOTH_SHALLOW &&
                   dot3d(own, overall) < SHALLOW_COSINE) {
            normal = own;
        }
        self->is_curved = self->is_curved || dot3d(own, normal) < FLAT_COSINE * dot3d(own, own);
        for (int axis = 0; axis < 3; axis++) {
            normals[slot * 3 + axis] = (float)normal.at[axis];
        }
    }
}

const float *mesh_shading_normals(arena *memory, const scene_mesh *mesh) {
    if (mesh->normals || mesh->smoothing == SMOOTH_NONE) {
        return mesh->normals;
    }
    float *normals = ARENA_NEW(memory, float, mesh->triangle_count * 9);
    arena scratch = {0};
    smoother self = {.mesh = mesh};
    measure_faces(&scratch, &self);
    for (size_t point = 0; point < mesh->point_count; point++) {
        smooth_point(&self, point, normals);
    }
    arena_free(&scratch);
    return self.is_curved ? normals : NULL;
}
