#include "sensors/tables.h"

heddle_status table_create(sensors *shared, const char *name, const void *rows, size_t count,
                           size_t row_bytes, sensor_table *table) {
    *table = (sensor_table){.name = name, .count = count, .row_bytes = row_bytes};
    if (count) {
        table->authored = arena_copy(frame_memory(shared->owner), rows, count * row_bytes);
    }
    return upload_array(shared->owner, rows, count, row_bytes, &table->common);
}

heddle_status table_separate(sensors *shared, sensor_table *table) {
    if (table->own) {
        return HEDDLE_OK;
    }
    layout form = {
        .element = {kDLUInt, 32, 1},
        .rank = 2,
        .shape = {(int64_t)table->count, (int64_t)(table->row_bytes / sizeof(uint32_t))}};
    tensor_desc desc = {
        .name = table->name, .form = form, .initial = table->authored, .is_saved = true};
    TRY(frame_add_allocated(shared->owner, &desc, &table->own));
    ARRAY_PUSH(frame_memory(shared->owner), &shared->separated, table);
    shared->revision++;
    return HEDDLE_OK;
}

table_rows table_view(const sensor_table *table) {
    return table->own ? (table_rows){tensor_address(table->own), table->count}
                      : (table_rows){table->common, 0};
}

bool knob_is_asked(knob_query *query, const char *name) {
    ARRAY_PUSH(query->memory, &query->known, name);
    return string_equal(query->attribute, name);
}
