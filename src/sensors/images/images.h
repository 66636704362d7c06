/* The parts of a camera's pass, apart from the drawing. Each is made only for a product that lists
 * an output of its own. `kinds` has the KIND_BIT of each such output. */
#ifndef SENSORS_IMAGES_IMAGES_H
#define SENSORS_IMAGES_IMAGES_H

#include "sensors/camera/picture.h"
#include "sensors/labels/labels.h"

#define MAP_KINDS KIND_BITS(OUTPUT_CLASS_MAP, OUTPUT_OBJECT_MAP)
#define BOX_KINDS KIND_BITS(OUTPUT_TIGHT_BOXES, OUTPUT_OCCLUSION)
#define CALIBRATION_KINDS KIND_BITS(OUTPUT_INTRINSICS, OUTPUT_LENS)

static inline engine_kernel image_kernel(const char *name, cpu_kernel host, const char *file) {
    return (engine_kernel){
        .name = name, .host = host, .file = file, .files = sensors_embedded_files};
}

/* ---- Names and layouts ---- */

/* `field` is a composite's, or NULL. The error lists the names that there are. */
MUST_CHECK heddle_status find_output_kind(const char *source_name, const char *field,
                                          uint32_t *kind);

/* ---- The frame before, for motion vectors ---- */

typedef struct flow_history flow_history;

/* `views` are the product's. */
MUST_CHECK heddle_status history_create(sensors *shared, const tensor *views,
                                        flow_history **created);
/* Moves on by a frame, ahead of its drawing. */
MUST_CHECK heddle_status history_emit(const flow_history *self);
earlier_frame history_view(const flow_history *self);

/* ---- IMAGE_SELECTION and IMAGE_COVERAGE. The calls are those of a mode of drawing. ---- */

typedef struct survey survey;

MUST_CHECK heddle_status survey_create(sensors *shared, survey **created);
MUST_CHECK heddle_status survey_request(survey *self, const picture *drawn, uint32_t kinds);
MUST_CHECK heddle_status survey_emit(survey *self, const picture *drawn);

/* ---- Tables. An emit call fills the tensor at `filled`, which is of that kind. ---- */

typedef struct box_maker box_maker;

/* A scene without objects still has a row, which is never seen. */
static inline uint32_t object_rows(const label_numbers *numbers) {
    return numbers->objects.count > FIRST_LABEL ? (uint32_t)numbers->objects.count - FIRST_LABEL
                                                : 1;
}

MUST_CHECK heddle_status boxes_create(sensors *shared, const scene_product *product, uint64_t kinds,
                                      box_maker **created);
/* Ahead of the drawing: empties the tallies that it and the survey add to, and gives them. */
MUST_CHECK heddle_status boxes_begin(const box_maker *self, void **tallies);
MUST_CHECK heddle_status boxes_emit(const box_maker *self, uint32_t kind, void *filled);

typedef struct map_maker map_maker;

MUST_CHECK heddle_status maps_create(sensors *shared, map_maker **created);
MUST_CHECK heddle_status maps_emit(const map_maker *self, uint32_t kind, void *filled);

typedef struct calibrator calibrator;

MUST_CHECK heddle_status calibration_create(sensors *shared, const scene_product *product,
                                            const tensor *views, calibrator **created);
/* `filled` is by kind, with NULL for what is not wanted. */
MUST_CHECK heddle_status calibration_emit(const calibrator *self, void *const *filled);

#endif
