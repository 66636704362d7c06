#include "usd/layer_file.h"

#include <string.h>

#include "usd/crate/crate.h"
#include "usd/layer_assets.h"
#include "usd/scene_path.h"
#include "usd/usda/usda.h"
#include "usd/value_type.h"

static heddle_status refuse_robot_format(const char *file, const char *source) {
    bool is_xml = source[strspn(source, " \t\r\n")] == '<';
    bool is_mjcf = is_xml && strstr(source, "<mujoco") && !strstr(source, "<robot");
    if (is_mjcf || (is_xml && strstr(source, "<robot"))) {
        const char *quote = strchr(file, ' ') ? "'" : "";
        return FAIL(
            HEDDLE_ERROR_UNSUPPORTED,
            "%s is %s, not USD; run `python -m heddle.convert %s%s%s`, and use the file that "
            "it writes",
            file, is_mjcf ? "MJCF" : "URDF", quote, file, quote);
    }
    return HEDDLE_OK;
}

static heddle_status read_text(usd_document *document, blob contents, layer *opened) {
    if (blob_to_text(opened->file, &contents) != HEDDLE_OK) {
        return HEDDLE_ERROR_SCENE;
    }
    if (contents.size > INT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is over the limit of 2 GiB for a text file; split it into several",
                    opened->file);
    }
    TRY(refuse_robot_format(opened->file, contents.data));
    heddle_status status = usda_read(&document->memory, &document->scratch, contents.data, opened);
    /* Without the header it may not be USD at all, which a syntax error would obscure. */
    return opened->lacks_header ? HEDDLE_OK : status;
}

static heddle_status read_any_format(usd_document *document, blob contents, layer *opened) {
    if (crate_has_signature(contents)) {
        return crate_read(&document->memory, &document->scratch, contents, opened);
    }
    return read_text(document, contents, opened);
}

static void remember(usd_document *document, const char *key, layer *opened) {
    if (key && !string_map_get(&document->layers, key)) {
        string_map_put(&document->memory, &document->layers, string_copy(&document->memory, key),
                       opened);
    }
}

static heddle_status read_layer(usd_document *document, const char *file, layer **result) {
    blob contents;
    TRY(asset_read_layer(&document->assets, &document->scratch, &file, &contents));
    *result = string_map_get(&document->layers, file); /* a package's root, by its own name */
    if (*result) {
        return HEDDLE_OK;
    }
    layer *opened = *result = ARENA_NEW(&document->memory, layer, 1);
    opened->file = string_copy(&document->memory, file);
    TRY(read_any_format(document, contents, opened));
    layer_search_assets(document, opened);
    remember(document, file, opened);
    return HEDDLE_OK;
}

/* `document->layers` gets every spelling of the file as a key, and its identity on the disk. */
static heddle_status find_or_read(usd_document *document, const char *file, layer **result) {
    const char *located = asset_locate(&document->assets, &document->scratch, file);
    const char *identity = asset_identify(&document->scratch, located);
    layer *twin = identity ? string_map_get(&document->layers, identity) : NULL;
    *result = string_map_get(&document->layers, located);
    if (!*result && twin && layer_keeps_to_folder(twin)) {
        *result = twin;
    }
    TRY(*result ? HEDDLE_OK : read_layer(document, located, result));
    remember(document, file, *result);
    remember(document, located, *result);
    remember(document, identity, *result);
    return HEDDLE_OK;
}

static const char *default_prim_text(const layer *source) {
    const char *name = value_text(spec_value(source->root, "defaultPrim"));
    return name && name[0] ? name : NULL;
}

/* Says all that the top of the file lacks, so that one edit mends it. */
static heddle_status check_heading(arena *memory, const layer *source, bool needs_default_prim) {
    const char *file = source->file;
    if (source->lacks_header && !source->root->prim.children.count && !strstr(file, ".usd")) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "%s is not a scene; name a .usda, .usdc, .usd or .usdz file", file);
    }
    if (!needs_default_prim || default_prim_text(source)) {
        if (!source->lacks_header) {
            return HEDDLE_OK;
        }
        return FAIL(HEDDLE_ERROR_SCENE,
                    "%s:1: the file lacks the header of text USD; add this as its first line:\n"
                    "#usda 1.0",
                    file);
    }
    const name_table *prims = &source->root->prim.children;
    const char *name = prims->count ? ((const spec *)prims->items[0])->name : "NameOfARootPrim";
    if (!source->root->place.line) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "%s: the file lacks a defaultPrim, which a reference with no prim path needs; "
                    "name a prim in the reference, such as </%s>",
                    file, name);
    }
    const char *line = string_format(memory, "    defaultPrim = \"%s\"", name);
    const char *lacks =
        source->lacks_header ? "the header of text USD and a defaultPrim" : "a defaultPrim";
    const char *cure;
    if (source->root->fields.count) {
        cure = string_format(memory, "%sadd this between the parentheses at its top:\n%s",
                             source->lacks_header ? "make `#usda 1.0` its first line, and " : "",
                             line);
    } else if (source->lacks_header) {
        cure = string_format(memory, "add these as its first lines:\n#usda 1.0\n(\n%s\n)", line);
    } else {
        cure = string_format(memory, "add this after its `#usda 1.0` line:\n(\n%s\n)", line);
    }
    return FAIL(HEDDLE_ERROR_SCENE,
                "%s:1: the file lacks %s, which a reference with no prim path needs; %s", file,
                lacks, cure);
}

heddle_status layer_open(usd_document *document, const char *file, bool needs_default_prim,
                         const layer **result) {
    layer *opened = string_map_get(&document->layers, file);
    if (!opened) {
        heddle_status status = find_or_read(document, file, &opened);
        arena_free(&document->scratch);
        TRY(status);
    }
    *result = opened;
    return check_heading(&document->memory, opened, needs_default_prim);
}

heddle_status layer_default_prim(arena *memory, const layer *source, const char **path) {
    TRY(check_heading(memory, source, true));
    const char *name = default_prim_text(source);
    *path = scene_path_absolute(memory, "/", name);
    if (!*path || !scene_path_is_prim(*path)) {
        return FAIL_AT(HEDDLE_ERROR_SCENE, spec_field(source->root, "defaultPrim")->place,
                       "defaultPrim is \"%s\"; set it to the name of a root prim", name);
    }
    return HEDDLE_OK;
}
