/* Numbers for the scene's semantic classes, its labelled objects and its instances. */
#ifndef SENSORS_LABELS_LABELS_H
#define SENSORS_LABELS_LABELS_H

#include "sensors/labels/labels.kernel.h"
#include "sensors/tables.h"

/* Classes are in the order of their names, and objects depth first. The first FIRST_LABEL entries
 * of each list stand for the background and for what has no label. */
typedef struct label_numbers {
    string_list class_names, object_paths; /* by id */
    ARRAY(const scene_object *) objects;   /* by id */
    ARRAY(uint32_t) parents;               /* by object id: an object id, or LABEL_NONE */
    uint32_t *object_classes;              /* by object id */
    uint32_t *look_classes;                /* by solid_kind.look */
    uint32_t *instance_objects;            /* [instance] */
} label_numbers;

typedef struct label_set {
    label_numbers numbers;
    labels uploaded;
    sensor_table groups; /* uint32 [instance] selection groups */
} label_set;

label_numbers labels_number(const scene *model, arena *memory);
stable_id stable_id_of(const char *path);

/* Makes `shared->labels`, unless it has been. */
MUST_CHECK heddle_status labels_prepare(sensors *shared);
/* For a launch that is being planned. Zeros if nothing is prepared. */
labels labels_view(const sensors *shared);
MUST_CHECK heddle_status labels_find_knobs(sensors *shared, knob_query *query);

#endif
