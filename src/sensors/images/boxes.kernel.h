/* Turns tallies into a row for each object. */
#ifndef SENSORS_IMAGES_BOXES_KERNEL_H
#define SENSORS_IMAGES_BOXES_KERNEL_H

#include "sensors/entities/entities.kernel.h"
#include "sensors/images/tally.kernel.h"

/* Numbers in a row. */
enum { FLAT_BOX_WIDTH = 5, SOLID_BOX_WIDTH = 23, OCCLUSION_WIDTH = 3 };

/* Rows are object ids less FIRST_LABEL. What is inside an object follows it without a gap. */
typedef struct object_entry {
    uint32_t class_id;
    uint32_t end_row;
    uint32_t first_instance, instance_count; /* with those of the objects inside */
    uint32_t first_member;
} object_entry;

/* An instance of an object. The object's frame is carried by the first that is shown. */
typedef struct KERNEL_ALIGNED object_member {
    affine from_object; /* to the instance's frame, as authored */
    uint32_t instance;
    /* The entities that say where the object and the instance have been put. Without the first,
     * `from_object` stands for both; without the second, the instance does not carry the frame. */
    uint32_t object_entity, own_entity;
} object_member;

/* In the prim's own space: a box, grown by `rounding` in every direction. */
typedef struct KERNEL_ALIGNED look_extent {
    box core;
    float rounding;
} look_extent;

/* An item is one slot of one environment. */
typedef struct shown_parameters {
    uint64_t item_count;
    const placement *placements;
    uint32_t *shown; /* [env, instance] its look, or BVH_NONE if it is hidden */
    uint64_t instance_count;
} shown_parameters;

/* An item is one row of the output: [env, object, tile]. */
typedef struct box_parameters {
    uint64_t item_count;
    const object_tally *tallies; /* [env, tile, object] */
    const object_entry *objects; /* [object] */
    const object_member *members;
    entity_parameters chains;   /* zeros unless a member names an entity */
    const look_extent *extents; /* by look */
    const affine *transforms;   /* [env, instance] */
    const uint32_t *shown;
    const uint32_t *classes; /* by look */
    const uint8_t *mask;     /* [env], or NULL */
    void *filled;
    uint32_t kind, object_count, tile_count, instance_count;
} box_parameters;

KERNEL_DECLARE(note_shown);
KERNEL_DECLARE(fill_boxes);

#endif
