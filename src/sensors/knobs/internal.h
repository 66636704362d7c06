/* What the files of this folder share. */
#ifndef SENSORS_KNOBS_INTERNAL_H
#define SENSORS_KNOBS_INTERNAL_H

#include "sensors/knobs/turn.kernel.h"
#include "sensors/tables.h"

/* An attribute that has been set or bound. */
typedef struct turned_attribute {
    knob_list knobs;   /* once it is set */
    uint64_t bound_as; /* 1 for the first attribute to be bound; 0 if it is not */
} turned_attribute;

typedef struct knob_set {
    device_kernel turn, fill;
    tensor *verdict; /* made by the first binding */
    string_map turned_by_path;
    ARRAY(turned_attribute *) turned;
    uint64_t bound_count;
    string_map watches_by_key;
    ARRAY(struct knob_watch *) watches;
} knob_set;

/* Makes `shared->knobs`, if there is none. */
MUST_CHECK heddle_status knobs_prepare(sensors *shared);
MUST_CHECK heddle_status run_knob_kernel(const sensors *shared, device_kernel kernel,
                                         const void *parameters, size_t bytes, uint64_t items,
                                         device_stream stream);
/* Asks every part. The query's lists are made in `memory`. */
MUST_CHECK heddle_status find_knobs(sensors *shared, const knob_target *target, bool will_turn,
                                    arena *memory, knob_query *query);
/* Made at the first request. */
turned_attribute *turned_attribute_of(sensors *shared, const knob_target *target);
knob_form form_of_knobs(const knob_list *knobs);
/* What all of them allow. */
knob_limits limits_of_knobs(const knob_list *knobs);
/* Such as "finite numbers from 0 to 1". */
const char *describe_limits(arena *memory, const knob_limits *limits);

typedef ARRAY(table_follower) follower_list;

/* Adds the table's, unless it has none or the list has it. */
void list_follower(arena *memory, follower_list *followers, const sensor_table *table);
MUST_CHECK heddle_status run_followers(sensors *shared, const follower_list *followers,
                                       device_stream stream);

#endif
