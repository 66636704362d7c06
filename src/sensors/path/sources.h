/* The tables by which paths find the bright parts of domes and emissive instances, and by which
 * surfaces keep their energy. */
#ifndef SENSORS_PATH_SOURCES_H
#define SENSORS_PATH_SOURCES_H

#include "sensors/path/path.kernel.h"
#include "sensors/shared.h"

typedef struct path_sources {
    const facet_albedo *albedos;
    const sky_chances *skies;
    glow_table glows; /* without the transforms */
} path_sources;

/* Makes `shared->sources`, if there are none yet. */
MUST_CHECK heddle_status prepare_path_sources(sensors *shared);

#endif
