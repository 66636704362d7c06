/* Asset paths, as a layer in another folder has to spell them. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "usd/asset/path.h"
#include "usd/usda/lexer.h"
#include "usd/usda/writer.h"

const char *absolute_file_path(arena *memory, const char *path) {
    char working[PATH_MAX];
    if (path[0] != '/' && getcwd(working, sizeof working)) {
        path = path_resolve(memory, working, path);
    }
    return asset_path_anchor(memory, "/", path);
}

/* Both are absolute. */
static const char *relative_path(arena *memory, const char *folder, const char *file) {
    const char *inside = string_format(memory, "%s%s", folder, folder[1] ? "/" : "");
    size_t shared = 0;
    for (size_t index = 0; inside[index] && inside[index] == file[index]; index++) {
        shared = inside[index] == '/' ? index + 1 : shared;
    }
    text relative = {.memory = memory};
    for (const char *at = strchr(inside + shared, '/'); at; at = strchr(at + 1, '/')) {
        text_append(&relative, "../");
    }
    text_append(&relative, "%s%s", relative.length ? "" : "./", file + shared);
    return relative.data;
}

/* Such as "OmniPBR.mdl", which a renderer finds in folders of its own. A tile's pattern, as in
 * "skin.<UDIM>.png", stands for files. */
static bool is_left_to_search(arena *memory, const char *file, const char *spelling) {
    const char *member;
    while (asset_path_split(memory, file, &file, &member)) {
    }
    size_t dots = strspn(spelling, ".");
    bool is_anchored = dots <= 2 && (spelling[dots] == '/' || spelling[dots] == '\\');
    return !is_anchored && !strchr(spelling, '<') && !file_exists(file);
}

static const char *respell(const writer *out, const char *anchored, const char *spelling) {
    arena *memory = out->output->memory;
    if (spelling && asset_path_is_url(spelling)) {
        return spelling;
    }
    if (!anchored[0] || asset_path_is_url(anchored) || asset_path_is_expression(anchored) ||
        asset_path_is_windows(anchored)) {
        return anchored;
    }
    if (spelling && is_left_to_search(memory, anchored, spelling)) {
        return spelling;
    }
    if (!out->folder) {
        return anchored;
    }
    const char *file = absolute_file_path(memory, anchored);
    const char *saved = string_format(memory, "%s/layer", out->folder);
    if (spelling && string_equal(asset_path_anchor(memory, saved, spelling), file)) {
        return spelling;
    }
    return relative_path(memory, out->folder, file);
}

void write_asset_path(writer *out, const char *anchored, const char *spelling) {
    const char *path = respell(out, anchored, spelling);
    const char *delimiter = strchr(path, '@') ? "@@@" : "@";
    size_t start = out->output->length;
    write_text(out, delimiter);
    for (const char *at = path; *at;) {
        bool is_triple = string_starts_with(at, "@@@");
        text_append_bytes(out->output, is_triple ? "\\@@@" : at, is_triple ? 4 : 1);
        at += is_triple ? 3 : 1;
    }
    write_text(out, delimiter);
    /* A backslash before the last "@" has no spelling. */
    token written = token_first(out->output->data + start);
    if (written.kind != TOKEN_ASSET || *written.end || has_control_character(path) ||
        !string_equal(token_text(out->output->memory, &written), path)) {
        writer_refuse(out, "the asset path", path);
    }
}
