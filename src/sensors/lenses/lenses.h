/* Cameras' lenses, and the pass that aims them. */
#ifndef SENSORS_LENSES_LENSES_H
#define SENSORS_LENSES_LENSES_H

#include "sensors/lenses/view.kernel.h"
#include "sensors/tables.h"

/* The product's camera_view [env, tile]. The first call adds it, and the pass that writes it. */
MUST_CHECK heddle_status lenses_find_views(sensors *shared, const scene_product *product,
                                           tensor **views);
/* LENS_PERSPECTIVE and so on. No binding changes it. */
uint32_t lens_of_tile(const scene *model, const scene_product *product, size_t tile);

MUST_CHECK heddle_status lenses_find_knobs(sensors *shared, knob_query *query);

#endif
