/* What surfaces look like: their materials, and the values that vary over meshes. */
#ifndef SENSORS_LOOKS_LOOKS_H
#define SENSORS_LOOKS_LOOKS_H

#include "sensors/looks/surface.kernel.h"
#include "sensors/tables.h"

/* How much of a surface an output needs. Colours bring in the textures. */
typedef enum look_need { LOOKS_UNUSED, LOOKS_NORMALS, LOOKS_COLORS } look_need;

/* Uploads what has not been yet. */
MUST_CHECK heddle_status looks_prepare(sensors *shared, look_need need);
/* For a launch that is being planned. Zeros if nothing is prepared. */
looks looks_view(const sensors *shared);
/* Specialises surface.kernel.h to what is prepared and in use. */
void looks_define(const sensors *shared, text *definitions);
MUST_CHECK heddle_status looks_find_knobs(sensors *shared, knob_query *query);

#endif
