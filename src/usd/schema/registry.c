/* Single-apply API schemas that the host registers. Their layers are read and not composed, since a
 * schema.usda names sublayers that only an installation of OpenUSD has. */
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "usd/layer_file.h"
#include "usd/schema/schema.h"
#include "usd/value_type.h"

static const char plugin_path_setting[] = "PXR_PLUGINPATH_NAME";

static bool is_single_apply(const spec *prim) {
    const field *custom = spec_field(prim, "customData");
    const field *kind = custom ? name_table_find(&custom->entries, "apiSchemaType") : NULL;
    const char *kind_name = kind ? value_text(kind->value) : NULL;
    for (size_t index = 0; index < prim->prim.properties.count; index++) {
        if (strstr(((const spec *)prim->prim.properties.items[index])->name, "__INSTANCE_NAME__")) {
            return false;
        }
    }
    return prim->prim.specifier == SPECIFIER_CLASS && !prim->type_name[0] &&
           (!kind_name || string_equal(kind_name, "singleApply"));
}

/* The first to register a name keeps it. */
static heddle_status register_file(usd_document *document, const char *path, size_t *found) {
    const layer *source;
    TRY(layer_open(document, path, false, &source));
    const name_table *prims = &source->root->prim.children;
    for (size_t index = 0; index < prims->count; index++) {
        spec *prim = prims->items[index];
        *found += is_single_apply(prim);
        if (is_single_apply(prim) && !string_map_get(&document->schemas, prim->name)) {
            string_map_put(&document->memory, &document->schemas, prim->name, prim);
        }
    }
    return HEDDLE_OK;
}

static string_list files_matching(arena *memory, const char *folder, const char *pattern) {
    text escaped = {.memory = memory};
    for (; *folder; folder++) {
        text_append(&escaped, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    }
    text_append(&escaped, "/%s", pattern);
    string_list files = {0};
    glob_t matches;
    if (glob(escaped.data, 0, NULL, &matches) == 0) {
        for (size_t index = 0; index < matches.gl_pathc; index++) {
            ARRAY_PUSH(memory, &files, string_copy(memory, matches.gl_pathv[index]));
        }
        globfree(&matches);
    }
    return files;
}

/* The places where plugins, and folders of plugins, keep what usdGenSchema writes. */
static string_list list_schema_files(arena *memory, const char *path) {
    static const char *const patterns[] = {"generatedSchema.usda", "*/generatedSchema.usda",
                                           "*/resources/generatedSchema.usda"};
    string_list files = {0};
    struct stat facts;
    if (string_ends_with(path, ".json")) {
        path = path_folder(memory, path);
    } else if (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode)) {
        ARRAY_PUSH(memory, &files, path);
        return files;
    }
    for (size_t pattern = 0; pattern < COUNT_OF(patterns); pattern++) {
        string_list matches = files_matching(memory, path, patterns[pattern]);
        for (size_t index = 0; index < matches.count; index++) {
            ARRAY_PUSH(memory, &files, matches.items[index]);
        }
    }
    return files.count ? files : files_matching(memory, path, "schema.usda");
}

heddle_status usd_schemas_register(usd_document *document, const char *path) {
    string_list files = list_schema_files(&document->memory, path);
    size_t found = 0;
    for (size_t index = 0; index < files.count; index++) {
        TRY(register_file(document, files.items[index], &found));
    }
    if (!found) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s defines no single-apply API schema; give schemas a generatedSchema.usda, a "
                    "schema.usda or a plugin's folder",
                    path);
    }
    return HEDDLE_OK;
}

/* The setting also lists plugins that have nothing to do with nodes, so none of them is an error.
 */
static void register_plugins(usd_document *document, diagnostics *report) {
    const char *paths = environment_setting(plugin_path_setting);
    document->has_read_plugins = true;
    while (paths && *paths) {
        size_t length = strcspn(paths, ":");
        const char *path = string_copy_length(&document->memory, paths, length);
        if (length && usd_schemas_register(document, path) != HEDDLE_OK) {
            diagnostics_log(report, HEDDLE_LOG_INFO, "%s: %s", plugin_path_setting,
                            error_message());
        }
        paths += length + (paths[length] == ':');
    }
}

const usd_declaration *usd_declaration_find(const usd_declarations *list, const char *name) {
    for (size_t index = 0; index < list->count; index++) {
        if (string_equal(list->items[index].name, name)) {
            return &list->items[index];
        }
    }
    return NULL;
}

/* As in OpenUSD, a weaker schema that agrees on the type may supply the fallback. */
static void add_declarations(arena *memory, const spec *prim, usd_declarations *list) {
    for (size_t index = 0; index < prim->prim.properties.count; index++) {
        const spec *property = prim->prim.properties.items[index];
        usd_declaration weaker = {property->name, property->type_name,
                                  property->property.default_value};
        usd_declaration *stronger = (usd_declaration *)usd_declaration_find(list, weaker.name);
        if (!stronger) {
            ARRAY_PUSH(memory, list, weaker);
        } else if (!stronger->fallback && string_equal(stronger->type_name, weaker.type_name)) {
            stronger->fallback = weaker.fallback;
        }
    }
}

typedef struct schema_walk {
    usd_document *document;
    diagnostics *report;
    arena *memory;
    usd_declarations *declared;
    string_list *unknown;
    string_list met;
} schema_walk;

static void apply_schemas(schema_walk *walk, const string_list *names) {
    for (size_t index = 0; index < names->count; index++) {
        const char *name = names->items[index];
        string_list alone = {&name, 1, 1};
        if (string_list_contains(&walk->met, name) ||
            schema_applied("", &alone, walk->memory).count) {
            continue;
        }
        ARRAY_PUSH(walk->memory, &walk->met, name);
        if (!string_map_get(&walk->document->schemas, name) && !walk->document->has_read_plugins) {
            register_plugins(walk->document, walk->report);
        }
        const spec *schema = string_map_get(&walk->document->schemas, name);
        if (!schema) {
            ARRAY_PUSH(walk->memory, walk->unknown, name);
            continue;
        }
        add_declarations(walk->memory, schema, walk->declared);
        const list_edit *built_in = spec_list(schema, "apiSchemas");
        if (built_in) {
            name_table included = {0};
            list_edit_apply(walk->memory, built_in, &included);
            string_list included_names = list_texts(walk->memory, &included);
            apply_schemas(walk, &included_names);
        }
    }
}

void usd_declare_applied(usd_document *document, const usd_prim *prim, diagnostics *report,
                         arena *memory, usd_declarations *declared, string_list *unknown) {
    schema_walk walk = {document, report, memory, declared, unknown, {0}};
    apply_schemas(&walk, usd_prim_api_schemas(prim));
}

heddle_status usd_declare_default_prim(usd_document *document, const char *asset, arena *memory,
                                       usd_declarations *declared) {
    const layer *source;
    const char *path;
    TRY(layer_open(document, asset, true, &source));
    TRY(layer_default_prim(memory, source, &path));
    const spec *prim = name_table_find(&source->root->prim.children, path + 1);
    if (!prim) {
        return FAIL(HEDDLE_ERROR_SCENE, "%s has no root prim %s; correct its defaultPrim", asset,
                    path);
    }
    add_declarations(memory, prim, declared);
    return HEDDLE_OK;
}
