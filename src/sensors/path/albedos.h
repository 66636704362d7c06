/* Measures the reflectance function, whose own albedos are only fits. */
#ifndef SENSORS_PATH_ALBEDOS_H
#define SENSORS_PATH_ALBEDOS_H

#include "sensors/path/path.kernel.h"

/* Fills [ALBEDO_SIDE, ALBEDO_SIDE]. */
void measure_albedos(facet_albedo *table);

#endif
