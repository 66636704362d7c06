#include "usd/usda/fields.h"

#include "usd/scene_path.h"

#define ON_LAYER 1U
#define ON_PRIM 2U
#define ON_ATTRIBUTE 4U
#define ON_RELATIONSHIP 8U
#define ON_PROPERTY (ON_ATTRIBUTE | ON_RELATIONSHIP)
#define ON_OBJECT (ON_PRIM | ON_PROPERTY)

/* The commonest come first. */
static const field_rule rules[] = {
    {"interpolation", ON_ATTRIBUTE, FORM_VALUE, "token", false},
    {"elementSize", ON_ATTRIBUTE, FORM_VALUE, "int", false},
    {"apiSchemas", ON_PRIM, FORM_STRINGS, NULL, false},
    {"references", ON_PRIM, FORM_REFERENCES, NULL, true},
    {"payload", ON_PRIM, FORM_REFERENCES, NULL, true},
    {"kind", ON_PRIM, FORM_VALUE, "token", true},
    {"customData", ON_OBJECT, FORM_DICTIONARY, NULL, true},
    {"instanceable", ON_PRIM, FORM_VALUE, "bool", false},
    {"active", ON_PRIM, FORM_VALUE, "bool", false},
    {"inherits", ON_PRIM, FORM_PRIM_PATHS, NULL, true},
    {"specializes", ON_PRIM, FORM_PRIM_PATHS, NULL, true},
    {"variants", ON_PRIM, FORM_SELECTIONS, NULL, true},
    {"variantSets", ON_PRIM, FORM_VARIANT_SETS, NULL, true},
    {"doc", ON_LAYER | ON_OBJECT, FORM_VALUE, "string", false},
    {"hidden", ON_OBJECT, FORM_VALUE, "bool", false},
    {"displayName", ON_OBJECT, FORM_VALUE, "string", false},
    {"displayGroup", ON_PROPERTY, FORM_VALUE, "string", false},
    {"displayGroupOrder", ON_PRIM, FORM_VALUE, "string[]", false},
    {"assetInfo", ON_OBJECT, FORM_DICTIONARY, NULL, false},
    {"uiHints", ON_OBJECT, FORM_DICTIONARY, NULL, false},
    {"sdrMetadata", ON_PRIM | ON_ATTRIBUTE, FORM_DICTIONARY, NULL, false},
    {"clips", ON_PRIM, FORM_DICTIONARY, NULL, false},
    {"clipSets", ON_PRIM, FORM_STRINGS, NULL, false},
    {"inactiveIds", ON_PRIM, FORM_INTEGERS, NULL, false},
    {"payloadAssetDependencies", ON_PRIM, FORM_VALUE, "asset[]", false},
    {"allowedTokens", ON_ATTRIBUTE, FORM_VALUE, "token[]", false},
    {"arraySizeConstraint", ON_ATTRIBUTE, FORM_VALUE, "int64", false},
    {"colorSpace", ON_ATTRIBUTE, FORM_VALUE, "token", false},
    {"connectability", ON_ATTRIBUTE, FORM_VALUE, "token", false},
    {"constraintTargetIdentifier", ON_ATTRIBUTE, FORM_VALUE, "token", false},
    {"displayUnit", ON_ATTRIBUTE, FORM_WORD, NULL, true},
    {"limits", ON_ATTRIBUTE, FORM_DICTIONARY, NULL, false},
    {"renderType", ON_PROPERTY, FORM_VALUE, "token", false},
    {"unauthoredValuesIndex", ON_ATTRIBUTE, FORM_VALUE, "int", false},
    {"weight", ON_ATTRIBUTE, FORM_VALUE, "float", false},
    {"bindMaterialAs", ON_RELATIONSHIP, FORM_VALUE, "token", false},
    {"noLoadHint", ON_RELATIONSHIP, FORM_VALUE, "bool", false},
    {"outputName", ON_RELATIONSHIP, FORM_VALUE, "token", false},
    {"permission", ON_OBJECT, FORM_WORD, NULL, true},
    {"prefix", ON_OBJECT, FORM_VALUE, "string", false},
    {"suffix", ON_OBJECT, FORM_VALUE, "string", false},
    {"prefixSubstitutions", ON_PRIM, FORM_SUBSTITUTIONS, NULL, true},
    {"suffixSubstitutions", ON_PRIM, FORM_SUBSTITUTIONS, NULL, true},
    {"symmetricPeer", ON_OBJECT, FORM_VALUE, "string", false},
    {"symmetryArguments", ON_OBJECT, FORM_DICTIONARY, NULL, true},
    {"symmetryFunction", ON_OBJECT, FORM_WORD, NULL, true},
    {"relocates", ON_LAYER | ON_PRIM, FORM_RELOCATES, NULL, true},
    {"subLayers", ON_LAYER, FORM_SUBLAYERS, NULL, true},
    {"defaultPrim", ON_LAYER, FORM_VALUE, "token", false},
    {"upAxis", ON_LAYER, FORM_VALUE, "token", false},
    {"metersPerUnit", ON_LAYER, FORM_VALUE, "double", false},
    {"kilogramsPerUnit", ON_LAYER, FORM_VALUE, "double", false},
    {"startTimeCode", ON_LAYER, FORM_VALUE, "double", false},
    {"endTimeCode", ON_LAYER, FORM_VALUE, "double", false},
    {"timeCodesPerSecond", ON_LAYER, FORM_VALUE, "double", false},
    {"framesPerSecond", ON_LAYER, FORM_VALUE, "double", false},
    {"startFrame", ON_LAYER, FORM_VALUE, "double", false},
    {"endFrame", ON_LAYER, FORM_VALUE, "double", false},
    {"framePrecision", ON_LAYER, FORM_VALUE, "int", false},
    {"expressionVariables", ON_LAYER, FORM_DICTIONARY, NULL, false},
    {"customLayerData", ON_LAYER, FORM_DICTIONARY, NULL, false},
    {"fallbackPrimTypes", ON_LAYER, FORM_DICTIONARY, NULL, false},
    {"colorConfiguration", ON_LAYER, FORM_VALUE, "asset", false},
    {"colorManagementSystem", ON_LAYER, FORM_VALUE, "token", false},
    {"renderSettingsPrimPath", ON_LAYER, FORM_VALUE, "string", false},
    {"owner", ON_LAYER, FORM_VALUE, "string", false},
    {"sessionOwner", ON_LAYER, FORM_VALUE, "string", false},
    {"hasOwnedSubLayers", ON_LAYER, FORM_VALUE, "bool", false},
};

const char *const specifier_words[] = {"over", "def", "class"};
const char *const interpolation_words[] = {"none", "held", "linear", "curve"};
const char *const extrapolation_words[] = {"none",   "held",  "linear",   "sloped",
                                           "repeat", "reset", "oscillate"};
const char *const tangent_words[] = {"", "custom", "autoEase"};
const char *const array_operation_words[] = {"write",   "insert", "erase",
                                             "minsize", "resize", "maxsize"};

const field_rule *field_rule_find(const char *name) {
    for (size_t index = 0; index < COUNT_OF(rules); index++) {
        if (rules[index].name[0] == name[0] && string_equal(rules[index].name, name)) {
            return &rules[index];
        }
    }
    return NULL;
}

bool field_rule_applies(const field_rule *rule, const spec *owner) {
    static const unsigned owners[] = {[SPEC_PRIM] = ON_PRIM,
                                      [SPEC_VARIANT] = ON_PRIM,
                                      [SPEC_ATTRIBUTE] = ON_ATTRIBUTE,
                                      [SPEC_RELATIONSHIP] = ON_RELATIONSHIP};
    bool is_root = owner->kind == SPEC_PRIM && !owner->name[0];
    return rule->owners & (is_root ? ON_LAYER : owners[owner->kind]);
}

bool field_is_statement(const char *name) {
    return string_equal(name, "default") || string_equal(name, "timeSamples") ||
           string_equal(name, "primOrder") || string_equal(name, "propertyOrder");
}

const char *list_operation_keyword(list_operation operation) {
    static const char *const keywords[LIST_OPERATION_COUNT] = {
        [LIST_EXPLICIT] = "",       [LIST_DELETE] = "delete", [LIST_ADD] = "add",
        [LIST_PREPEND] = "prepend", [LIST_APPEND] = "append", [LIST_REORDER] = "reorder",
    };
    return keywords[operation];
}

bool is_variant_name(const char *name) {
    name += *name == '.';
    while (is_name_start(*name) || is_digit(*name) || *name == '-' || *name == '|') {
        name++;
    }
    return !*name;
}

bool has_control_character(const char *string) {
    while ((unsigned char)*string >= ' ' && *string != 0x7F) {
        string++;
    }
    return *string != '\0';
}
