#include "usd/asset/path.h"

#include <string.h>

bool asset_path_is_url(const char *asset) {
    size_t scheme_length = strcspn(asset, ":/");
    return scheme_length > 1 && string_starts_with(asset + scheme_length, ":/");
}

bool asset_path_is_expression(const char *asset) {
    return asset[0] == '`';
}

/* Drops "." and empty elements, and each ".." with the folder before it. */
static void fold_dots(char *path) {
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

const char *asset_path_anchor(arena *memory, const char *layer_file, const char *asset) {
    if (!asset[0] || asset_path_is_url(asset) || asset_path_is_expression(asset)) {
        return asset;
    }
    char *path = path_resolve(memory, path_folder(memory, layer_file), asset);
    fold_dots(path);
    return path[0] ? path : ".";
}
