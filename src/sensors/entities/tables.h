/* What no environment changes about the entities. */
#ifndef SENSORS_ENTITIES_TABLES_H
#define SENSORS_ENTITIES_TABLES_H

#include "sensors/entities/entities.h"
#include "sensors/entities/entities.kernel.h"

typedef struct entity_source {
    const scene *model;
    placement_source locate;
    void *context;
} entity_source;

/* On the device. */
typedef struct entity_tables {
    const entity_model *entities;
    const entity_row *standing, *riding;
    uint32_t standing_count, riding_count;
    uint32_t light_count; /* more standing rows, which only bindings move */
} entity_tables;

MUST_CHECK heddle_status upload_entities(frame *owner, const entity_source *source,
                                         entity_tables *tables);
/* An entity_model's `local`. */
MUST_CHECK heddle_status find_entity_local(const entity_source *source, const scene_entity *entity,
                                           stance *local);

#endif
