/* The scene's lights, for cameras that shade. */
#ifndef SENSORS_LIGHTS_LIGHTS_H
#define SENSORS_LIGHTS_LIGHTS_H

#include "sensors/lights/lights.kernel.h"
#include "sensors/tables.h"

/* Uploads what has not been yet, and gives the lights as one product's camera samples them. */
MUST_CHECK heddle_status lights_prepare(sensors *shared, const scene_product *product,
                                        lighting *prepared);
/* What a pass that shades reads. */
void lights_list_reads(const sensors *shared, arena *memory, tensor_list *reads);
/* For a launch that such a pass is planning. `prepared` is zeros if it does not shade. */
lighting lights_view(const sensors *shared, const lighting *prepared);
/* Specialises lights.kernel.h to what is in use. */
void lights_define(const sensors *shared, const lighting *prepared, text *definitions);
/* Whether this one of the placed lights does in any environment, under the present revision. */
bool light_may_cast_shadows(const sensors *shared, uint32_t placed);

/* sensors_follow_model, for a light that has no row of a tensor. */
MUST_CHECK heddle_status lights_follow_model(sensors *shared, size_t row, device_stream stream);
MUST_CHECK heddle_status lights_find_knobs(sensors *shared, knob_query *query);

#endif
