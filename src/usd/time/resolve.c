#include "usd/time/resolve.h"

#include "usd/stage.h"

heddle_status resolve_clips(composer *state, const char *prim_path, const site_list *sites,
                            const clip_sets **clips) {
    (void)state, (void)prim_path, (void)sites, (void)clips;
    return HEDDLE_OK;
}

heddle_status resolve_value(composer *state, const char *prim_path, const site_list *sites,
                            const clip_sets *clips, const char *name, resolved_value *result) {
    (void)clips;
    for (size_t index = 0; index < sites->count; index++) {
        const site *at = sites->items[index];
        for (size_t position = 0; position < at->spec_count; position++) {
            const spec *found = name_table_find(&at->specs[position].source->prim.properties, name);
            if (!found || found->kind != SPEC_ATTRIBUTE) {
                continue;
            }
            if (found->property.samples.count && !result->at_start) {
                result->at_start = found->property.samples.items[0].value;
                TRY(composer_warn(state, found->place, prim_path,
                                  "the time samples of %s are ignored", name));
            }
            if (found->property.has_default) {
                result->at_default = result->at_start = found->property.default_value;
                result->place = found->place;
                return !found->property.has_unknown_type
                           ? HEDDLE_OK
                           : composer_warn(
                                 state, found->place, prim_path,
                                 "the value of %s is ignored, because '%s' is not a known "
                                 "type; use one such as float, double3 or token[]",
                                 name, found->type_name);
            }
        }
    }
    return HEDDLE_OK;
}

bool usd_property_is_animated(const usd_property *property) {
    return property && property->value.animation;
}

const usd_value *usd_property_value_at(const usd_property *property, double time, arena *memory) {
    (void)memory;
    return !property ? NULL : isnan(time) ? property->value.at_default : property->value.at_start;
}
