/* What lidars and IMUs share: the bodies' motion, the keys of their noise, and their knobs. */
#ifndef SENSORS_MOVING_H
#define SENSORS_MOVING_H

#include "sensors/moving.kernel.h"
#include "sensors/tables.h"

enum { MOVING_TENSOR_COUNT = 4 };

typedef struct moving_tensors {
    tensor *at[MOVING_TENSOR_COUNT]; /* all NULL in a scene without bodies */
} moving_tensors;

MUST_CHECK heddle_status moving_find(const sensors *shared, moving_tensors *found);
void moving_list_reads(const moving_tensors *tensors, arena *memory, tensor_list *reads);
/* For a launch that is being planned. */
moving_bodies moving_view(const sensors *shared, const moving_tensors *tensors);

/* From the runtime's seed and the sensor's path, so that other sensors do not change it. */
uint64_t sensor_noise_key(const sensors *shared, const scene_product *product);

/* Answers a query about an attribute whose floats are in the first row of a table. */
void offer_knob(knob_query *query, const char *name, sensor_table *table, uint32_t offset,
                uint32_t count, float least);

#endif
