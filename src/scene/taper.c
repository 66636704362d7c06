/* Capsules and cylinders whose ends differ, as meshes: an outline, turned about the axis. */
#include "scene/loader.h"

enum { SEGMENTS = 96, CAP_RINGS = 48, MAX_RINGS = 2 * (CAP_RINGS + 1) };

typedef struct ring {
    double radius, height;
    double latitude; /* of its normals */
} ring;

/* The hull of two spheres. If one holds the other, that is all of it. */
static size_t capsule_outline(const double radii[2], double half, ring *rings) {
    double slope = asin(fmax(-1, fmin(1, (radii[0] - radii[1]) / (2 * half))));
    size_t count = 0;
    for (int end = 0; end < 2; end++) {
        double from = end ? slope : -M_PI_2;
        double to = end ? M_PI_2 : slope;
        for (int index = 0; index <= CAP_RINGS && from < to; index++) {
            double latitude = from + (to - from) * index / CAP_RINGS;
            rings[count++] = (ring){fabs(latitude) < M_PI_2 - 1e-9 ? radii[end] * cos(latitude) : 0,
                                    (end ? half : -half) + radii[end] * sin(latitude), latitude};
        }
    }
    return count;
}

static size_t cylinder_outline(const double radii[2], double half, ring *rings) {
    double slope = atan2(radii[0] - radii[1], 2 * half);
    rings[0] = (ring){0, -half, -M_PI_2};
    rings[1] = (ring){radii[0], -half, -M_PI_2};
    rings[2] = (ring){radii[0], -half, slope};
    rings[3] = (ring){radii[1], half, slope};
    rings[4] = (ring){radii[1], half, M_PI_2};
    rings[5] = (ring){0, half, M_PI_2};
    return 6;
}

static void turn_about(int axis, size_t segment, double across, double along, float *turned) {
    double angle = 2 * M_PI * (double)segment / SEGMENTS - M_PI; /* from a texture's seam */
    turned[axis] = (float)along;
    turned[(axis + 1) % 3] = (float)(across * cos(angle));
    turned[(axis + 2) % 3] = (float)(across * sin(angle));
}

static scene_mesh revolve(arena *memory, const ring *rings, size_t count, int axis) {
    /* Of the two triangles of a quad: each corner's ring and segment. */
    static const size_t corners[6][2] = {{0, 0}, {0, 1}, {1, 1}, {1, 1}, {1, 0}, {0, 0}};
    float *points = ARENA_NEW(memory, float, count * SEGMENTS * 3);
    uint32_t *triangles = ARENA_NEW(memory, uint32_t, count * SEGMENTS * 6);
    float *normals = ARENA_NEW(memory, float, count * SEGMENTS * 6 * 3);
    float *coordinates = ARENA_NEW(memory, float, count * SEGMENTS * 6 * 2);
    double length = fmax(rings[count - 1].height - rings[0].height, 1e-30);
    size_t used = 0;
    for (size_t point = 0; point < count * SEGMENTS; point++) {
        const ring *own = &rings[point / SEGMENTS];
        turn_about(axis, point % SEGMENTS, own->radius, own->height, &points[point * 3]);
        bool has_band = own < rings + count - 1 &&
                        (own[0].radius != own[1].radius || own[0].height != own[1].height);
        for (size_t corner = 0; has_band && corner < 6; corner++) {
            if (own[corner / 3].radius == 0) {
                continue; /* at a pole, a quad is one triangle */
            }
            size_t row = point / SEGMENTS + corners[corner][0];
            size_t segment = (point + corners[corner][1]) % SEGMENTS;
            turn_about(axis, segment, cos(rings[row].latitude), sin(rings[row].latitude),
                       &normals[used * 3]);
            coordinates[used * 2] = (float)(point % SEGMENTS + corners[corner][1]) / SEGMENTS;
            coordinates[used * 2 + 1] = (float)((rings[row].height - rings[0].height) / length);
            triangles[used++] = (uint32_t)(row * SEGMENTS + segment);
        }
    }
    return (scene_mesh){.point_count = count * SEGMENTS,
                        .triangle_count = used / 3,
                        .points = points,
                        .triangles = triangles,
                        .normals = normals,
                        .coordinates = coordinates};
}

void taper_shape(loader *load, scene_instance *instance, const double radii[2]) {
    scene *model = load->model;
    double half = instance->half_size[instance->axis];
    const char *name = string_format(&load->scratch, "%d %d %a %a %a", instance->shape,
                                     instance->axis, radii[0], radii[1], half);
    size_t *known = string_map_get(&load->tapers_by_size, name);
    if (!known) {
        ring rings[MAX_RINGS];
        size_t count = instance->shape == SCENE_CAPSULE ? capsule_outline(radii, half, rings)
                                                        : cylinder_outline(radii, half, rings);
        known = arena_copy(&load->scratch, &model->meshes.count, sizeof *known);
        string_map_put(&load->scratch, &load->tapers_by_size, name, known);
        ARRAY_PUSH(&model->memory, &model->meshes,
                   revolve(&model->memory, rings, count, instance->axis));
    }
    instance->shape = SCENE_MESH;
    instance->axis = 2;
    instance->mesh = *known;
}
