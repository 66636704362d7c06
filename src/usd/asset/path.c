#include "usd/asset/path.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static size_t scheme_length(const char *asset) {
    return strspn(asset, LETTERS "0123456789+-._");
}

bool asset_path_is_url(const char *asset) {
    size_t length = scheme_length(asset);
    return length > 1 && string_starts_with(asset + length, ":/");
}

bool asset_path_is_file_url(const char *asset) {
    char scheme[sizeof "file:/"] = {0};
    memcpy(scheme, asset, strnlen(asset, sizeof scheme - 1));
    return string_equal_in_any_case(scheme, "file:/");
}

bool asset_path_is_windows(const char *asset) {
    bool has_drive = strspn(asset, LETTERS) == 1 && asset[1] == ':' && strspn(asset + 2, "/\\");
    return has_drive || string_starts_with(asset, "\\\\");
}

bool asset_path_is_expression(const char *asset) {
    return asset[0] == '`';
}

void asset_path_fold(char *path) {
    bool is_absolute = path[0] == '/';
    char *start = path + is_absolute;
    char *output = start;
    size_t foldable = 0;
    for (const char *input = start; *input; input += *input == '/') {
        size_t length = strcspn(input, "/");
        bool is_parent = length == 2 && input[0] == '.' && input[1] == '.';
        bool is_needless = !length || (length == 1 && *input == '.') || (is_parent && is_absolute);
        if (is_parent && foldable) {
            foldable--;
            char *slash = memrchr(start, '/', (size_t)(output - start));
            output = slash ? slash : start;
        } else if (!is_needless) {
            if (output > start) {
                *output++ = '/';
            }
            output = (char *)memmove(output, input, length) + length;
            foldable += !is_parent;
        }
        input += length;
    }
    *output = '\0';
}

/* ---- Members. As in OpenUSD, a backslash escapes a bracket in a member's name. ---- */

static bool is_bracket(char letter) {
    return letter == '[' || letter == ']';
}

static bool is_bare(const char *asset, size_t index, char bracket) {
    return asset[index] == bracket && (index == 0 || asset[index - 1] != '\\');
}

/* How many packages the path is inside: the brackets that end it. */
static size_t count_closers(const char *asset, size_t length) {
    size_t count = 0;
    while (count < length && is_bare(asset, length - count - 1, ']')) {
        count++;
    }
    return count;
}

/* The index of the bracket that the one at `closer` closes, or 0. */
static size_t find_opener(const char *asset, size_t closer) {
    size_t depth = 1, index = closer;
    while (depth && index) {
        index--;
        depth += is_bare(asset, index, ']');
        depth -= is_bare(asset, index, '[');
    }
    return index;
}

/* Where the outermost file's path ends. */
static size_t outer_length(const char *asset) {
    size_t length = strlen(asset);
    size_t opener = length && is_bare(asset, length - 1, ']') ? find_opener(asset, length - 1) : 0;
    return opener ? opener : length;
}

bool asset_path_split(arena *memory, const char *asset, const char **package, const char **member) {
    size_t length = strlen(asset);
    if (outer_length(asset) == length) {
        return false;
    }
    size_t closer = length - count_closers(asset, length);
    size_t opener = find_opener(asset, closer);
    *package = string_format(memory, "%.*s%s", (int)opener, asset, asset + closer + 1);
    char *name = arena_allocate(memory, closer - opener, 1);
    *member = name;
    for (size_t index = opener + 1; index < closer; index++) {
        if (asset[index] != '\\' || !is_bracket(asset[index + 1])) {
            *name++ = asset[index];
        }
    }
    return true;
}

const char *asset_path_join(arena *memory, const char *package, const char *member) {
    size_t length = strlen(package);
    size_t open_length =
        length - (outer_length(package) < length ? count_closers(package, length) : 0);
    text joined = {.memory = memory};
    text_append(&joined, "%.*s[", (int)open_length, package);
    for (; *member; member++) {
        text_append_bytes(&joined, "\\", is_bracket(*member));
        text_append_bytes(&joined, member, 1);
    }
    text_append(&joined, "]%s", package + open_length);
    return joined.data;
}

/* ---- Anchoring ---- */

static const char *join_file(arena *memory, const char *file, const char *path) {
    char *joined = path_resolve(memory, path_folder(memory, file), path);
    asset_path_fold(joined);
    return joined[0] ? joined : ".";
}

static void decode_percents(char *path) {
    char *output = path;
    for (const char *input = path; *input; input++) {
        bool is_coded = *input == '%' && strspn(input + 1, "0123456789ABCDEFabcdef") >= 2;
        long byte = is_coded ? strtol((char[]){input[1], input[2], '\0'}, NULL, 16) : 0;
        *output++ = (char)(byte ? byte : *input);
        input += byte ? 2 : 0;
    }
    *output = '\0';
}

/* A URI that names another machine is returned as it is. */
static const char *file_of_url(arena *memory, const char *url) {
    const char *rest = url + strlen("file:");
    if (string_starts_with(rest, "//") && !asset_path_is_windows(rest + 2)) {
        const char *host = string_copy_length(memory, rest + 2, strcspn(rest + 2, "/"));
        if (host[0] && !string_equal_in_any_case(host, "localhost")) {
            return url;
        }
        rest += 2 + strlen(host);
    }
    char *path = string_format(memory, "/%s", rest);
    decode_percents(path);
    asset_path_fold(path);
    return path + asset_path_is_windows(path + 1);
}

/* As RFC 3986 has it: "/a" stays on the base's host, and "//host/a" keeps its scheme. */
static const char *join_url(arena *memory, const char *base, const char *reference) {
    size_t start = scheme_length(base) + 1;
    if (string_starts_with(reference, "//")) {
        return string_format(memory, "%.*s%s", (int)start, base, reference);
    }
    if (string_starts_with(base + start, "//")) {
        start += 2 + strcspn(base + start + 2, "/?#");
    }
    const char *file =
        string_format(memory, "/%.*s", (int)strcspn(base + start, "?#"), base + start);
    size_t path_length = strcspn(reference, "?");
    const char *path = join_file(memory, file, string_copy_length(memory, reference, path_length));
    return string_format(memory, "%.*s%s%s", (int)start, base, path, reference + path_length);
}

/* `asset` names no member. */
static const char *anchor_outer(arena *memory, const char *layer_file, const char *asset) {
    if (asset_path_is_file_url(asset)) {
        return asset_path_is_url(layer_file)
                   ? string_format(memory, ASSET_FORBIDDEN_PREFIX "%s", asset)
                   : file_of_url(memory, asset);
    }
    if (asset_path_is_url(asset)) {
        return asset;
    }
    char *path = string_copy(memory, asset);
    path_forward_slashes(path);
    const char *package, *member;
    if (path[0] != '/' && asset_path_split(memory, layer_file, &package, &member)) {
        return asset_path_join(memory, package, join_file(memory, member, path));
    }
    if (asset_path_is_url(layer_file)) {
        return join_url(memory, string_copy_length(memory, layer_file, outer_length(layer_file)),
                        path);
    }
    return join_file(memory, layer_file, path);
}

const char *asset_path_anchor(arena *memory, const char *layer_file, const char *asset) {
    if (!asset[0] || asset_path_is_expression(asset) || asset_path_is_windows(asset)) {
        return asset;
    }
    size_t length = outer_length(asset);
    if (!asset[length]) {
        return anchor_outer(memory, layer_file, asset);
    }
    const char *package =
        anchor_outer(memory, layer_file, string_copy_length(memory, asset, length));
    size_t package_length = strlen(package);
    size_t open_length = package_length - count_closers(package, package_length);
    return string_format(memory, "%.*s%s%s", (int)open_length, package, asset + length,
                         package + open_length);
}
