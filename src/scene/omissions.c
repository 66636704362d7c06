/* Warnings about what is authored and not honoured, one for each reason. */
#include <string.h>

#include "scene/point_motion.h"

enum { REASON_CAPACITY = 512 };

void omit(loader *load, const usd_prim *prim, const char *format, ...) {
    char reason[REASON_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    plain_format_list(reason, sizeof reason, format, arguments);
    va_end(arguments);

    omission *group = string_map_get(&load->omissions_by_reason, reason);
    if (!group) {
        group = ARENA_NEW(&load->scratch, omission, 1);
        group->reason = string_copy(&load->scratch, reason);
        string_map_put(&load->scratch, &load->omissions_by_reason, group->reason, group);
        ARRAY_PUSH(&load->scratch, &load->omissions, group);
    }
    const char *path = usd_prim_path(prim);
    if (!string_map_get(&group->seen, path)) {
        string_map_put(&load->scratch, &group->seen, path, group);
        ARRAY_PUSH(&load->scratch, &group->paths, path);
    }
}

void omit_minor(loader *load, const usd_prim *prim, const char *reason) {
    omit(load, prim, "%s", reason);
    omission *group = string_map_get(&load->omissions_by_reason, reason);
    group->is_minor = true;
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

void omit_if_animated(loader *load, const usd_prim *prim, const usd_property *property) {
    if (usd_property_is_animated(property)) {
        omit(load, prim, "the animation of %s does not play; it keeps its value at the start time",
             usd_property_name(property));
    }
}

static bool is_in_material(const usd_prim *prim) {
    while (prim && !string_equal(usd_prim_type(prim), "Material")) {
        prim = usd_prim_parent(prim);
    }
    return prim != NULL;
}

bool scene_may_read(const usd_prim *prim, const char *name, arena *scratch) {
    static const char *const prefixes[] = {
        "primvars:", "physics:",  "physx",     "mjc:",         "newton:",      "omni:rtx:",
        "heddle:",   "exposure:", "semantic:", "omni:sensor:", SELECTION_GROUP};
    const char *type = usd_prim_type(prim);
    if (string_equal(type, "Shader") || is_in_material(prim)) {
        return is_in_material(prim);
    }
    for (size_t index = 0; index < COUNT_OF(prefixes); index++) {
        if (string_starts_with(name, prefixes[index])) {
            return true;
        }
    }
    usd_definition definition;
    return usd_schema_property(prim, name, scratch, &definition) ||
           (strstr(type, "Light") && /* older lights' inputs have no prefix */
            usd_schema_property(prim, string_format(scratch, "inputs:%s", name), scratch,
                                &definition));
}

/* False for what plays, and for what nothing reads: bounds, users' data and most primvars. */
static bool is_read_once(const char *name) {
    static const char *const others[] = {"visibility", "extent", "extentsHint", NULL};
    if (string_starts_with(name, "primvars:")) {
        return string_starts_with(name, "primvars:display") ||
               string_starts_with(name, "primvars:normals");
    }
    return !string_starts_with(name, "xformOp:") && !string_starts_with(name, "userProperties:") &&
           !is_listed(name, others);
}

static void omit_schemas(loader *load, const usd_prim *prim) {
    /* They are honoured, or they change no picture. */
    static const char *const harmless[] = {"MaterialBindingAPI",
                                           "ShadowAPI",
                                           "ShapingAPI",
                                           "LightAPI",
                                           "CollectionAPI",
                                           "GeomModelAPI",
                                           "MotionAPI",
                                           "SemanticsAPI",
                                           "SemanticsLabelsAPI",
                                           "AssetPreviewsAPI",
                                           "AccessibilityAPI",
                                           "NodeGraphNodeAPI",
                                           "SceneGraphPrimAPI",
                                           "OmniSensorAPI",
                                           "OmniSensorGenericLidarCoreAPI",
                                           "OmniSensorGenericLidarCoreEmitterStateAPI",
                                           "IsaacRobotAPI",
                                           "IsaacLinkAPI",
                                           "IsaacJointAPI",
                                           "IsaacReferencePointAPI",
                                           "IsaacSiteAPI",
                                           NULL};
    const string_list *schemas = usd_prim_api_schemas(prim);
    for (size_t index = 0; index < schemas->count; index++) {
        const char *applied = schemas->items[index];
        const char *name = string_copy_length(&load->scratch, applied, strcspn(applied, ":"));
        if (string_starts_with(name, "OmniRtx")) {
            omit_minor(load, prim, "the render settings of OmniRtx schemas are ignored");
        } else if (string_equal(name, "SkelBindingAPI")) {
            omit(load, prim, SKINNING_REASON);
        } else if (!is_listed(name, harmless) && !is_physics_schema(name) &&
                   !is_lens_schema(name)) {
            omit(load, prim, "the schema %s is ignored", name);
        }
    }
}

void omit_unread(loader *load, const visit *at) {
    const char *type = usd_prim_type(at->prim);
    if (!string_equal(type, "Shader")) {
        omit_schemas(load, at->prim);
    }
    bool is_read = usd_prim_api_schemas(at->prim)->count || is_physics_schema(type) ||
                   (usd_type_is_a(type, "Typed") && !string_starts_with(type, "Skel"));
    for (size_t index = 0; index < usd_prim_property_count(at->prim); index++) {
        const usd_property *property = usd_prim_property_at(at->prim, index);
        const char *name = usd_property_name(property);
        if (string_equal(type, "PointInstancer") && is_point_channel(name)) {
            continue;
        }
        if (usd_property_is_animated(property) &&
            (is_read || string_starts_with(name, "primvars:")) && is_read_once(name) &&
            scene_may_read(at->prim, name, &load->scratch)) {
            omit_if_animated(load, at->prim, property);
        }
    }
}

heddle_status report_omissions(loader *load, diagnostics *report) {
    for (size_t index = 0; index < load->omissions.count; index++) {
        const omission *group = load->omissions.items[index];
        const char *paths = string_join(&load->scratch, group->paths.items, group->paths.count);
        if (group->is_minor) {
            diagnostics_log(report, HEDDLE_LOG_INFO, "%s: %s", paths, group->reason);
        } else {
            TRY(diagnostics_warn(report, "%s: %s", paths, group->reason));
        }
    }
    return HEDDLE_OK;
}
