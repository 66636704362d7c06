/* Rows of settings that all environments share, until a binding gives each its own. */
#ifndef SENSORS_TABLES_H
#define SENSORS_TABLES_H

#include "sensors/shared.h"
#include "sensors/tables.kernel.h"

/* Queues whatever is derived from a table once, and not in every frame. */
typedef heddle_status (*table_follower)(sensors *shared, device_stream stream);

/* It must not move once a knob has named it. */
typedef struct sensor_table {
    const char *name;
    size_t count, row_bytes;
    void *authored;        /* on the host */
    const void *common;    /* on the device */
    tensor *own;           /* [env, count], or NULL while the rows are shared */
    table_follower follow; /* optional: called after the rows have changed */
    bool has_gpu_values;   /* a write has brought it some that the host has not seen */
} sensor_table;

/* Uploads the rows, and keeps a copy. A row is a whole number of 4-byte words. */
MUST_CHECK heddle_status table_create(sensors *shared, const char *name, const void *rows,
                                      size_t count, size_t row_bytes, sensor_table *table);
/* Gives each environment rows of its own, if it has none yet, and starts a new revision. */
MUST_CHECK heddle_status table_separate(sensors *shared, sensor_table *table);
/* For a launch that is being planned. */
table_rows table_view(const sensor_table *table);

/* The place in a table where an attribute's value is kept, as it is authored. */
typedef struct knob {
    sensor_table *table;
    uint32_t row, offset; /* the offset is in bytes */
    uint32_t count;       /* of numbers */
    /* 0 for floats. Otherwise the one number is an int32 below this: a flag, or a choice. */
    uint32_t choices;
    float least, most; /* of each float */
    knob_rule rule;
    /* The word after its numbers is 1 while the table's follower runs, where a binding has written.
     */
    bool notes_writes;
    const char *const *tokens; /* optional: the choices by name, and then NULL */
} knob;

#define KNOB_LARGEST ((float)SCENE_MAX_MAGNITUDE)

/* In bytes, from the start of an environment's rows. */
static inline size_t knob_offset(const knob *place) {
    return place->row * place->table->row_bytes + place->offset;
}

/* Queues a write of its `count` words for every environment, unchecked. */
MUST_CHECK heddle_status knob_write(sensors *shared, const knob *place, const void *words,
                                    device_stream stream);

typedef ARRAY(knob) knob_list;

/* What is asked of each part that has tables. It adds every place that the attribute feeds, and
 * none if the attribute is not its own. Unless `will_turn` is set, a knob needs no table. */
typedef struct knob_query {
    const usd_prim *prim;
    const char *attribute;
    /* From now on the value may be anything. So the part stops leaving out of its kernels what the
     * authored value made needless, and starts a new revision. */
    bool will_turn;
    knob_list found;
    string_list known;    /* the prim's attributes that would have been found, for an error */
    arena *memory;        /* of the two lists */
    const char *obstacle; /* optional: why this prim's attribute was not found, and the cure */
    set_value_source find_set;
    const void *context; /* of that */
} knob_query;

/* Notes that the prim has a knob of this name, and says whether it is the one that is sought. */
bool knob_is_asked(knob_query *query, const char *name);

#endif
