#include "usd/asset/package.h"

#include <string.h>

#include "usd/asset/path.h"

static const char *list_members(arena *scratch, const zip_archive *package) {
    const char **names = ARENA_NEW(scratch, const char *, package->member_count);
    for (size_t index = 0; index < package->member_count; index++) {
        names[index] = package->members[index].name;
    }
    return string_join(scratch, names, package->member_count);
}

heddle_status package_find(arena *scratch, const zip_archive *package, const char *name,
                           const zip_member **member) {
    *member = string_map_get(&package->by_name, name);
    if (*member) {
        return HEDDLE_OK;
    }
    const char *written = asset_path_join(scratch, package->name, name);
    for (size_t index = 0; index < package->member_count; index++) {
        const char *other = package->members[index].name;
        if (string_equal_in_any_case(other, name)) {
            return fail_misspelt(written, asset_path_join(scratch, package->name, other));
        }
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s does not exist; check the path (the package holds: %s)",
                written, list_members(scratch, package));
}

/* macOS adds a "._" file beside each real one. */
static bool is_named_as_layer(const zip_member *member) {
    static const char *const extensions[] = {".usd", ".usda", ".usdc", ".usdz"};
    const char *name = path_name(member->name);
    const char *extension = strrchr(name, '.');
    for (size_t index = 0; extension && name[0] != '.' && index < COUNT_OF(extensions); index++) {
        if (string_equal_in_any_case(extension, extensions[index])) {
            return true;
        }
    }
    return false;
}

static bool holds_layer(arena *scratch, const zip_archive *package, const zip_member *member) {
    blob contents;
    if (zip_extract(scratch, package, member, &contents) != HEDDLE_OK) {
        return false;
    }
    return string_starts_with(contents.data, "PXR-USDC") ||
           (blob_to_text(member->name, &contents) == HEDDLE_OK &&
            string_starts_with(contents.data, "#usda"));
}

static size_t count_folders(const char *name) {
    size_t count = 0;
    for (; *name; name++) {
        count += *name == '/';
    }
    return count;
}

static string_list list_topmost_layers(arena *scratch, const zip_archive *package) {
    string_list layers = {0};
    size_t fewest = SIZE_MAX;
    for (size_t index = 0; index < package->member_count; index++) {
        const zip_member *member = &package->members[index];
        size_t folders = count_folders(member->name);
        if (is_named_as_layer(member) && folders <= fewest) {
            layers.count = folders < fewest ? 0 : layers.count;
            fewest = folders;
            ARRAY_PUSH(scratch, &layers, member->name);
        }
    }
    return layers;
}

heddle_status package_find_root(arena *scratch, const zip_archive *package,
                                const zip_member **root) {
    string_list layers = list_topmost_layers(scratch, package);
    /* A tool that is given a folder stores its files in no chosen order. */
    bool is_ordered = !package->starts_with_folder || !layers.count;
    *root = package->members;
    if (is_ordered && package->member_count &&
        (is_named_as_layer(*root) || holds_layer(scratch, package, *root))) {
        return HEDDLE_OK;
    }
    if (layers.count == 0) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "the package %s holds no USD layer (it holds: %s); zip it with its root layer "
                    "first",
                    package->name, list_members(scratch, package));
    }
    if (layers.count > 1) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "the package %s does not start with a layer, so its root may be any of: %s; "
                    "name one, as in %s, or zip that one first",
                    package->name, string_join(scratch, layers.items, layers.count),
                    asset_path_join(scratch, package->name, layers.items[0]));
    }
    return package_find(scratch, package, layers.items[0], root);
}
