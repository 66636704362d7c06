/* What the files of this folder share. */
#ifndef SENSORS_LIGHTS_LIGHT_SET_H
#define SENSORS_LIGHTS_LIGHT_SET_H

#include "sensors/lights/lights.h"
#include "sensors/lights/place.kernel.h"

/* For a scene without lights. */
#define DEFAULT_DOME_INTENSITY 1000.0F

/* What a light may do, as it is authored or through a knob. None is ever taken back. */
typedef struct light_freedom {
    bool shadows, temperature, any_file;
} light_freedom;

typedef struct light_set {
    sensor_table settings;   /* of light_settings, in the order of the placed lights */
    uint32_t count;          /* before the domes */
    uint32_t *places;        /* [the scene's lights] in that order */
    light_freedom *freedoms; /* [settings.count] */
    uint32_t kinds, features;
    /* The rest is NULL until a camera shades. */
    placed_light *host_common;
    const placed_light *common; /* on the device: the lights while they all stand as authored */
    const affine *transforms;   /* on the device, [the scene's lights] */
    tensor *placed;             /* [env, settings.count]; empty while `common` serves */
    device_kernel kernel;
    dome_map *host_maps; /* [1 + the scene's dome_files] */
    bool *is_map_read;
    const dome_map *maps; /* on the device */
} light_set;

static inline const light_settings *authored_light(const light_set *set, size_t place) {
    return (const light_settings *)set->settings.authored + place;
}

/* Makes `shared->lights`, if there is none yet. */
MUST_CHECK heddle_status make_light_set(sensors *shared);

/* Whether lights may differ between environments, or from frame to frame. */
bool lights_vary(const sensors *shared);
/* Places the lights once, and adds the pass that does so for each environment if they vary. */
MUST_CHECK heddle_status add_light_placing(sensors *shared);
/* The follower of the settings. */
MUST_CHECK heddle_status place_lights_again(sensors *shared, device_stream stream);

/* Reads and blurs those files that a dome may now show, and that have not been read. */
MUST_CHECK heddle_status read_dome_maps(sensors *shared);
/* Sets `dome_axes` for the asked rays and sets. */
MUST_CHECK heddle_status upload_dome_axes(const sensors *shared, lighting *lights);

#endif
