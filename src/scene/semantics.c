/* Semantic labels, in UsdSemantics' spelling and in Omniverse's older one; and selection groups. */
#include <string.h>

#include "scene/loader.h"

#define LABELS_PREFIX "semantics:labels:"
#define OLDER_PREFIX "semantic:"
#define OLDER_SUFFIX ":params:semanticData"
/* It sorts before every character of a name, so a taxonomy's labels stay together. */
#define LABEL_SEPARATOR "\t"

static void add_label(loader *load, const char *taxonomy, const char *label, string_list *labels) {
    arena *memory = &load->model->memory;
    if (*label) {
        ARRAY_PUSH(memory, labels,
                   string_format(memory, "%s" LABEL_SEPARATOR "%s", taxonomy, label));
    }
}

static bool is_applied(loader *load, const usd_prim *prim, const char *schema, const char *name) {
    const char *wanted = string_format(&load->scratch, "%s:%s", schema, name);
    if (!string_list_contains(usd_prim_api_schemas(prim), wanted)) {
        omit(load, prim, "a label is ignored without its schema; add \"%s\" to apiSchemas", wanted);
        return false;
    }
    return true;
}

static heddle_status read_taxonomy(loader *load, const usd_prim *prim, const char *name,
                                   string_list *labels) {
    const char *taxonomy = name + strlen(LABELS_PREFIX);
    const usd_value *value = usd_property_value(usd_prim_property(prim, name));
    if (!value || !is_applied(load, prim, "SemanticsLabelsAPI", taxonomy)) {
        return HEDDLE_OK;
    }
    if (value->scalar != USD_SCALAR_TEXT) {
        return USD_FAIL(prim, name, "%s must be a token[]", name);
    }
    for (size_t index = 0; index < value->count; index++) {
        add_label(load, taxonomy, ((const char *const *)value->data)[index], labels);
    }
    return HEDDLE_OK;
}

static heddle_status read_older_label(loader *load, const usd_prim *prim, const char *name,
                                      string_list *labels) {
    const char *rest = name + strlen(OLDER_PREFIX);
    const char *instance = string_copy_length(&load->scratch, rest, strcspn(rest, ":"));
    const char *taxonomy = "";
    const char *label = "";
    TRY(usd_read_text(prim, name, &label));
    TRY(usd_read_text(
        prim, string_format(&load->scratch, OLDER_PREFIX "%s:params:semanticType", instance),
        &taxonomy));
    if (*label && is_applied(load, prim, "SemanticsAPI", instance)) {
        add_label(load, *taxonomy ? taxonomy : "class", label, labels);
    }
    return HEDDLE_OK;
}

/* Adds the prim's own labels, and takes its group unless `meaning` has one from beneath it. */
static heddle_status read_own(loader *load, const usd_prim *prim, string_list *labels,
                              scene_meaning *meaning) {
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const char *name = usd_property_name(usd_prim_property_at(prim, index));
        if (string_starts_with(name, LABELS_PREFIX)) {
            TRY(read_taxonomy(load, prim, name, labels));
        } else if (string_starts_with(name, OLDER_PREFIX) && string_ends_with(name, OLDER_SUFFIX)) {
            TRY(read_older_label(load, prim, name, labels));
        }
    }
    if (!has_value(prim, SELECTION_GROUP) || usd_prim_is_within(meaning->selection, prim)) {
        return HEDDLE_OK;
    }
    int group = 0;
    TRY(read_whole_number(prim, SELECTION_GROUP, SELECTION_GROUP_COUNT - 1, &group));
    meaning->selection = prim;
    meaning->selection_group = (uint32_t)group;
    return HEDDLE_OK;
}

static const char *name_class(loader *load, const scene_object *object) {
    arena scratch = {0};
    string_map distinct = {0};
    for (const scene_object *next = object; next; next = next->parent) {
        for (size_t index = 0; index < next->labels.count; index++) {
            string_map_put(&scratch, &distinct, next->labels.items[index], load);
        }
    }
    string_list sorted = string_map_keys(&scratch, &distinct);
    text name = {.memory = &scratch};
    for (size_t index = 0; index < sorted.count; index++) {
        const char *entry = sorted.items[index];
        size_t length = strcspn(entry, LABEL_SEPARATOR);
        if (index && strncmp(entry, sorted.items[index - 1], length + 1) == 0) {
            text_append(&name, ", %s", entry + length + 1);
        } else {
            text_append(&name, "%s%.*s: %s", index ? "; " : "", (int)length, entry,
                        entry + length + 1);
        }
    }
    const char *kept = string_copy(&load->model->memory, name.data);
    arena_free(&scratch);
    return kept;
}

heddle_status inherit_meaning(loader *load, visit *at) {
    scene_meaning *meaning = &at->meaning;
    string_list labels = {0};
    TRY(read_own(load, at->prim, &labels, meaning));
    /* A prototype takes as its own what it does not share with its instancer. */
    for (const usd_prim *above = usd_prim_parent(at->prim);
         at->instancer && !meaning->is_inherited && usd_prim_parent(above) &&
         !usd_prim_is_within(at->instancer->prim, above);
         above = usd_prim_parent(above)) {
        TRY(read_own(load, above, &labels, meaning));
    }
    meaning->is_inherited = true;
    if (!labels.count) {
        return HEDDLE_OK;
    }
    if (string_equal(usd_prim_type(at->prim), "GeomSubset")) {
        omit(load, at->prim, "the labels of a GeomSubset are ignored; make it a Mesh of its own");
        return HEDDLE_OK;
    }
    scene_object *object = ARENA_NEW(&load->model->memory, scene_object, 1);
    *object = (scene_object){.prim = at->prim,
                             .path = usd_prim_path(at->prim),
                             .transform = at->transform,
                             .parent = meaning->object,
                             .labels = labels};
    object->class_name = name_class(load, object);
    meaning->object = object;
    return HEDDLE_OK;
}

/* An object's path begins each of its shapes', so its copy's is as much shorter than the shape's
 * copy. The shapes of one point come in a row, and share their objects. */
static scene_object *copy_object(loader *load, scene_object *source, const scene_instance *shape,
                                 const scene_instance *made, const matrix4 *placed, bool *is_new) {
    size_t length = strlen(made->path) + strlen(source->path) - strlen(shape->path);
    const scene_object *latest = source->copy;
    *is_new = !latest || strncmp(latest->path, made->path, length) != 0 || latest->path[length];
    if (*is_new) {
        scene_object *copy = arena_copy(&load->model->memory, source, sizeof *source);
        copy->path = string_copy_length(&load->model->memory, made->path, length);
        copy->transform = matrix4_multiply(&source->transform, placed);
        copy->copy = NULL;
        source->copy = copy;
    }
    return source->copy;
}

void repeat_meaning(loader *load, const visit *at, const matrix4 *point,
                    const scene_instance *shape, scene_instance *made) {
    scene_object *outer = at->meaning.object;
    if (!made->meaning.selection) {
        made->meaning.selection = at->meaning.selection;
        made->meaning.selection_group = at->meaning.selection_group;
    }
    made->meaning.object = outer;
    if (!shape->meaning.object) {
        return;
    }
    const matrix4 placed = matrix4_multiply(point, &at->transform);
    scene_object **link = &made->meaning.object;
    size_t added = 0;
    bool is_new = true;
    for (scene_object *next = shape->meaning.object; next && is_new; next = next->parent) {
        *link = copy_object(load, next, shape, made, &placed, &is_new);
        link = &(*link)->parent;
        added += is_new;
    }
    if (is_new) {
        *link = outer;
    }
    for (scene_object *next = made->meaning.object; outer && added; next = next->parent, added--) {
        next->class_name = name_class(load, next);
    }
}
