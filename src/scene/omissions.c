/* Warnings about what is authored and not honoured, one for each reason. */
#include <stdio.h>

#include "scene/loader.h"

enum { REASON_CAPACITY = 512 };

void omit(loader *load, const usd_prim *prim, const char *format, ...) {
    char reason[REASON_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    omission *group = string_map_get(&load->omissions_by_reason, reason);
    if (!group) {
        group = ARENA_NEW(&load->scratch, omission, 1);
        group->reason = string_copy(&load->scratch, reason);
        string_map_put(&load->scratch, &load->omissions_by_reason, group->reason, group);
        ARRAY_PUSH(&load->scratch, &load->omissions, group);
    }
    const char *path = usd_prim_path(prim);
    if (!group->paths.count || !string_equal(group->paths.items[group->paths.count - 1], path)) {
        ARRAY_PUSH(&load->scratch, &group->paths, path);
    }
}

bool is_neutral(const usd_value *value, double neutral) {
    bool is_text = !usd_value_is_numeric(value);
    for (size_t index = 0; index < value->count * value->components; index++) {
        if (is_text ? ((const char *const *)value->data)[index][0] != '\0'
                    : (float)usd_value_number(value, index) != (float)neutral) {
            return false;
        }
    }
    return true;
}

void omit_attributes(loader *load, const usd_prim *prim, const unread_attribute *attributes) {
    for (; attributes->name; attributes++) {
        const usd_value *value = usd_property_value(usd_prim_property(prim, attributes->name));
        if (value && !is_neutral(value, attributes->neutral)) {
            omit(load, prim, "%s is ignored", attributes->name);
        }
    }
}

heddle_status report_omissions(loader *load, diagnostics *report) {
    for (size_t index = 0; index < load->omissions.count; index++) {
        const omission *group = load->omissions.items[index];
        const char *paths = string_join(&load->scratch, group->paths.items, group->paths.count);
        TRY(diagnostics_warn(report, "%s: %s", paths, group->reason));
    }
    return HEDDLE_OK;
}
