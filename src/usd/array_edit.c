#include "usd/array_edit.h"

array_edit *array_edit_create(arena *memory, const usd_value *literals) {
    array_edit *edit = ARENA_NEW(memory, array_edit, 1);
    edit->literals = *literals;
    edit->value = (usd_value){.scalar = literals->scalar,
                              .is_array = true,
                              .is_edit = true,
                              .components = literals->components,
                              .data = edit};
    return edit;
}
