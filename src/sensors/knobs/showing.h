/* What each environment shows: which prims are visible, and which of its meshes each has. */
#ifndef SENSORS_KNOBS_SHOWING_H
#define SENSORS_KNOBS_SHOWING_H

#include "sensors/knobs/showing.kernel.h"
#include "sensors/tables.h"

/* Each uploads nothing unless the scene is authored to need it. */
MUST_CHECK heddle_status visibility_create(sensors *shared);
MUST_CHECK heddle_status choices_create(sensors *shared);

/* For a launch that is being planned. `list` is SCENE_INSTANCES or SCENE_LIGHTS. */
visibility_rows visibility_view(const sensors *shared, scene_list list);
choice_rows choices_view(const sensors *shared);

MUST_CHECK heddle_status visibility_find_knobs(sensors *shared, knob_query *query);
MUST_CHECK heddle_status choices_find_knobs(sensors *shared, knob_query *query);

#endif
