#include "usd/layer_file.h"

#include <string.h>

#include "usd/asset/path.h"
#include "usd/scene_path.h"
#include "usd/usda/usda.h"
#include "usd/value_type.h"

static heddle_status check_is_file(const char *file) {
    if (asset_path_is_url(file)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is a URL, and Heddle reads only files; download it and name the copy",
                    file);
    }
    if (asset_path_is_expression(file)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is a variable expression, which Heddle does not evaluate; write the path "
                    "out, or flatten the scene",
                    file);
    }
    if (strstr(file, ".usdz[")) {
        return FAIL(
            HEDDLE_ERROR_UNSUPPORTED,
            "%s is inside a usdz package, and Heddle reads only text USD; flatten the scene", file);
    }
    return HEDDLE_OK;
}

static heddle_status read_source(usd_document *document, const char *file, const char **source) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    blob contents;
    TRY(check_is_file(file));
    TRY(asset_read(&document->assets, &document->scratch, file, &contents));
    bool is_package = string_starts_with(contents.data, "PK\3\4");
    if (is_package || string_starts_with(contents.data, "PXR-USDC")) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is %s, and Heddle reads only text USD; convert it with `usdcat %s%s -o "
                    "text.usda`",
                    file, is_package ? "a usdz package" : "binary USD (a crate file)",
                    is_package ? "--flatten " : "", file);
    }
    if (memchr(contents.data, 0, contents.size)) {
        return FAIL(HEDDLE_ERROR_SCENE, "%s holds binary or UTF-16 data; save it as UTF-8 text USD",
                    file);
    }
    if (contents.size > INT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is over the limit of 2 GiB for a layer; split it into several", file);
    }
    bool has_mark = string_starts_with(contents.data, byte_order_mark);
    *source = contents.data + (has_mark ? strlen(byte_order_mark) : 0);
    return HEDDLE_OK;
}

static const char *default_prim_text(const layer *source) {
    const char *name = value_text(spec_value(source->root, "defaultPrim"));
    return name && name[0] ? name : NULL;
}

/* Says all that the top of the file lacks, so that one edit mends it. */
static heddle_status check_heading(arena *memory, const layer *source, bool needs_default_prim) {
    const char *file = source->file;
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
        const char *source;
        TRY(read_source(document, file, &source));
        opened = ARENA_NEW(&document->memory, layer, 1);
        opened->file = string_copy(&document->memory, file);
        heddle_status status = usda_read(&document->memory, &document->scratch, source, opened);
        arena_free(&document->scratch);
        /* Without the header it may not be USD at all, which a syntax error would obscure. */
        if (status != HEDDLE_OK && !opened->lacks_header) {
            return status;
        }
        string_map_put(&document->memory, &document->layers, opened->file, opened);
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
