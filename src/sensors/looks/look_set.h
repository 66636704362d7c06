/* The state that the files of this folder share. */
#ifndef SENSORS_LOOKS_LOOK_SET_H
#define SENSORS_LOOKS_LOOK_SET_H

#include "sensors/looks/looks.h"

/* What kernels cannot do without. */
typedef struct look_usage {
    uint32_t part_flags, most_links;
    uint32_t fields[KIND_FIELD_COUNT]; /* a bit for each value */
    bool has_emission, has_occlusion, has_metal, has_specular, has_clearcoat;
} look_usage;

typedef struct look_set {
    look_need prepared;
    looks constants; /* all but the tables' rows */
    look_usage usage;
    sensor_table appearances, materials, maps;
    uint32_t *normals_offsets; /* [mesh] */
    bool *has_normals;         /* [mesh] */
    uint32_t *channel_offsets; /* [channel] */
    uint32_t *first_images;    /* [map + 1] */
    bool *chooses_file;        /* [map]: a binding may, so all its files are read */
    uint32_t turned_inputs;    /* a bit for each material_input that a binding has */
    string_map knobs_by_path;  /* empty until one is asked for */
} look_set;

/* Makes the set and its tables, unless there is one. */
MUST_CHECK heddle_status looks_start(sensors *shared);
/* Reads the files that maps may show. Only once colours are prepared. */
MUST_CHECK heddle_status upload_map_images(sensors *shared);

MUST_CHECK heddle_status upload_normals(sensors *shared, arena *scratch);
MUST_CHECK heddle_status upload_channels(sensors *shared, arena *scratch);
/* With their links only if `need` is LOOKS_COLORS. */
MUST_CHECK heddle_status upload_parts(sensors *shared, arena *scratch, look_need need);
/* The image that a map shows as its `choice`. */
MUST_CHECK heddle_status find_map_image(sensors *shared, uint32_t map, uint32_t choice,
                                        texture_image *image);

static inline size_t look_count(const scene *model) {
    return model->instances.count + model->alternatives.count;
}

#endif
