#include "usd/layer.h"

spec *spec_create(arena *memory, spec_kind kind, const char *name, usd_place place) {
    spec *created = ARENA_NEW(memory, spec, 1);
    created->name = name;
    created->kind = kind;
    created->place = place;
    created->type_name = "";
    return created;
}

field *field_define(arena *memory, name_table *fields, const char *name, usd_place place) {
    field *defined = name_table_find(fields, name);
    if (!defined) {
        defined = ARENA_NEW(memory, field, 1);
        defined->name = name;
        name_table_add(memory, fields, defined);
    }
    defined->place = place;
    return defined;
}

const field *spec_field(const spec *owner, const char *name) {
    return name_table_find(&owner->fields, name);
}

const usd_value *spec_value(const spec *owner, const char *name) {
    const field *found = spec_field(owner, name);
    return found ? found->value : NULL;
}

const list_edit *spec_list(const spec *owner, const char *name) {
    const field *found = spec_field(owner, name);
    return found ? found->list : NULL;
}
