/* What the sensors share: the uploaded geometry, and the tensors that place it. */
#ifndef SENSORS_WORLD_H
#define SENSORS_WORLD_H

#include "sensors/lighting.kernel.h"
#include "sensors/refit.kernel.h"
#include "sensors/sensors.h"

struct sensors {
    frame *owner;
    const scene *model;
    tensor *camera_transforms;                            /* NULL without cameras */
    tensor *instance_transforms, *placements, *top_nodes; /* NULL without instances */
    tensor *light_transforms;                             /* NULL unless a light is animated */
    world constants;                                      /* all but the tensors' addresses */
    const prototype *prototypes;                          /* on the device */
    const char *definitions; /* specialise world.kernel.h and surface.kernel.h to the scene */
    device_kernel refit;
    device_kernel move;                  /* loaded when a transform is first set */
    const distant_light *distant_lights; /* on the device; NULL until a camera shades */
    struct rider_pass *riders;           /* NULL if there are none */
    const entities *entities;            /* NULL if there are none */
    ARRAY(struct camera_pass *) cameras;
};

/* For a launch that is being planned, by a pass that reads `placements` and `top_nodes`. */
world sensors_world(const sensors *shared);

/* Where one of the scene's meshes lies in the arrays that all of them share. */
typedef struct mesh_entry {
    uint32_t root;
    box bounds;
    uint32_t first_triangle, first_normals, first_colors, first_emissions; /* as in `appearance` */
} mesh_entry;

typedef struct mesh_table {
    mesh_entry *entries; /* [mesh] */
    bool has_normals, has_colors, has_emissions;
} mesh_table;

/* Builds the bottom level and adds it to the constants. The table lives in `scratch`. */
MUST_CHECK heddle_status upload_meshes(sensors *shared, arena *scratch, mesh_table *table);

/* Adds the pass that moves instances, cameras and lights with their bodies and animation, if any
 * has either. */
MUST_CHECK heddle_status add_riders(sensors *shared);
/* sensors_follow_model, for one of those. */
MUST_CHECK heddle_status reseat_rider(sensors *shared, scene_list list, size_t row,
                                      device_stream stream);
/* Queues a write of at most 12 floats to an uploaded constant. */
MUST_CHECK heddle_status write_constant(sensors *shared, const void *address, const void *floats,
                                        size_t bytes, device_stream stream);
affine affine_from_matrix(const matrix4 *matrix);

/* The scene's lights, as one product's camera samples them. */
MUST_CHECK heddle_status upload_lighting(sensors *shared, const scene_product *product,
                                         lighting *lights);

#endif
