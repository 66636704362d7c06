#include "usd/asset/asset.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "usd/asset/fetch.h"
#include "usd/asset/package.h"
#include "usd/usd.h"

enum { NESTING_LIMIT = 16 };
/* What decompression, or members that overlap, may add to the packages' own size. */
static const uint64_t growth_limit = (uint64_t)4 << 30U;

typedef struct package {
    zip_archive archive;
    int depth;              /* 1 if it is in no other */
    const zip_member *root; /* NULL until it is found */
} package;

void asset_store_free(asset_store *store) {
    arena_free(&store->memory);
}

/* ---- One spelling ---- */

static const char *working_folder(asset_store *store) {
    char folder[PATH_MAX];
    if (!store->folder) {
        store->folder = string_copy(&store->memory, getcwd(folder, sizeof folder) ? folder : ".");
    }
    return store->folder;
}

/* Anchoring leaves no "..", so this one is the host's, and means what it does to the system. */
static char *follow_parents(arena *memory, char *path) {
    size_t length = 0;
    for (const char *found = strstr(path, "/../"); found; found = strstr(found + 1, "/../")) {
        length = (size_t)(found - path) + strlen("/../");
    }
    char real[PATH_MAX];
    return length && realpath(string_copy_length(memory, path, length), real)
               ? path_resolve(memory, real, path + length)
               : path;
}

static const char *locate_outer(asset_store *store, arena *memory, const char *asset) {
    const char *folder = working_folder(store);
    if (asset_path_is_file_url(asset)) {
        return asset_path_anchor(memory, "/", asset);
    }
    if (asset_path_is_url(asset) || asset_path_is_windows(asset) ||
        asset_path_is_expression(asset)) {
        return asset;
    }
    char *path = follow_parents(memory, path_resolve(memory, folder, asset));
    asset_path_fold(path);
    return path;
}

const char *asset_locate(asset_store *store, arena *memory, const char *asset) {
    const char *members[NESTING_LIMIT + 1];
    int depth = 0;
    while (depth <= NESTING_LIMIT && asset_path_split(memory, asset, &asset, &members[depth])) {
        depth++;
    }
    asset = locate_outer(store, memory, asset);
    while (depth--) {
        asset = asset_path_join(memory, asset, asset_path_anchor(memory, "", members[depth]));
    }
    return asset;
}

const char *asset_identify(arena *memory, const char *asset) {
    struct stat file, folder;
    if (asset[0] != '/' || stat(asset, &file) != 0 ||
        stat(path_folder(memory, asset), &folder) != 0) {
        return NULL;
    }
    /* The size and time tell a new file from a deleted one whose number it has taken. */
    return string_format(memory, "`%jx %jx %jx %jx %jx %lx", (uintmax_t)folder.st_ino,
                         (uintmax_t)file.st_dev, (uintmax_t)file.st_ino, (uintmax_t)file.st_size,
                         (uintmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

/* ---- Packages ---- */

static heddle_status fail_nested(const char *asset) {
    return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                "%.1000s is over the limit of %d packages inside one another; unzip some", asset,
                NESTING_LIMIT);
}

static heddle_status extract(asset_store *store, arena *memory, const package *from,
                             const zip_member *member, blob *contents) {
    /* A member that is too large by itself is refused by the archive, in better words. */
    bool is_plausible = member->size <= ZIP_INFLATED_LIMIT || member->size == member->packed_size;
    uint64_t room = store->package_bytes + growth_limit - store->unpacked_bytes;
    if (is_plausible && member->size > room) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "with %s in %s, the scene's packages unpack to over the limit of 4 GiB more "
                    "than their size; unzip them",
                    member->name, from->archive.name);
    }
    TRY(zip_extract(memory, &from->archive, member, contents));
    store->unpacked_bytes += member->size;
    return HEDDLE_OK;
}

/* `bytes` are in the store's memory. */
static heddle_status add_package(asset_store *store, const char *asset, blob bytes, int depth,
                                 package **added) {
    TRY(depth > NESTING_LIMIT ? fail_nested(asset) : HEDDLE_OK);
    TRY(blob_check_fetched(asset, bytes));
    if (!zip_has_signature(bytes)) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "%s is not a usdz package, so nothing is inside it; remove the brackets",
                    asset);
    }
    package *opened = *added = ARENA_NEW(&store->memory, package, 1);
    opened->depth = depth;
    TRY(zip_open(&store->memory, string_copy(&store->memory, asset), bytes, &opened->archive));
    string_map_put(&store->memory, &store->packages, opened->archive.name, opened);
    store->package_bytes += depth == 1 ? bytes.size : 0;
    return HEDDLE_OK;
}

static heddle_status open_package(asset_store *store, const char *asset, int inside,
                                  package **opened);

/* `inside` counts the brackets that have been taken off `asset`. `depth` counts those on it. */
static heddle_status read_located(asset_store *store, arena *memory, const char *asset, int inside,
                                  blob *contents, int *depth) {
    const char *outer, *name;
    *depth = 0;
    if (!asset_path_split(memory, asset, &outer, &name) ||
        (asset[0] == '/' && file_exists(asset))) {
        return asset_fetch(store, memory, asset, contents);
    }
    package *holder;
    const zip_member *member;
    TRY(open_package(store, outer, inside + 1, &holder));
    TRY(package_find(memory, &holder->archive, name, &member));
    *depth = holder->depth;
    return extract(store, memory, holder, member, contents);
}

static heddle_status open_package(asset_store *store, const char *asset, int inside,
                                  package **opened) {
    *opened = string_map_get(&store->packages, asset);
    if (*opened) {
        return HEDDLE_OK;
    }
    TRY(inside > NESTING_LIMIT ? fail_nested(asset) : HEDDLE_OK);
    blob bytes;
    int depth;
    TRY(read_located(store, &store->memory, asset, inside, &bytes, &depth));
    return add_package(store, asset, bytes, depth + 1, opened);
}

static heddle_status find_root(arena *scratch, package *holder) {
    const zip_member *root = holder->root;
    TRY(root ? HEDDLE_OK : package_find_root(scratch, &holder->archive, &root));
    holder->root = root;
    return HEDDLE_OK;
}

heddle_status asset_read(asset_store *store, arena *memory, const char *asset, blob *contents) {
    asset = asset_locate(store, memory, asset);
    const blob *kept = string_map_get(&store->kept, asset);
    if (kept) {
        *contents = *kept;
        return HEDDLE_OK;
    }
    bool is_file = usd_asset_is_file(asset);
    int depth;
    TRY(read_located(store, is_file ? memory : &store->memory, asset, 0, contents, &depth));
    TRY(blob_check_fetched(asset, *contents));
    if (!is_file) {
        string_map_put(&store->memory, &store->kept, string_copy(&store->memory, asset),
                       arena_copy(&store->memory, contents, sizeof *contents));
    }
    return HEDDLE_OK;
}

heddle_status asset_read_layer(asset_store *store, arena *memory, const char **asset,
                               blob *contents) {
    for (;;) {
        package *holder = string_map_get(&store->packages, *asset);
        if (!holder) {
            int depth;
            TRY(read_located(store, memory, *asset, 0, contents, &depth));
            if (!zip_has_signature(*contents)) {
                return blob_check_fetched(*asset, *contents);
            }
            if (depth) {
                contents->data = arena_copy(&store->memory, contents->data, contents->size + 1);
            }
            TRY(add_package(store, *asset, *contents, depth + 1, &holder));
        }
        TRY(find_root(memory, holder));
        *asset = asset_path_join(memory, *asset, holder->root->name);
    }
}

/* ---- The search ---- */

/* `asset` without the brackets that lead into packages further inside than `levels`. */
static const char *peel(arena *memory, const char *asset, int levels, string_list *peeled) {
    const char *member;
    *peeled = (string_list){0};
    while (peeled->count <= NESTING_LIMIT && asset_path_split(memory, asset, &asset, &member)) {
        ARRAY_PUSH(memory, peeled, member);
    }
    for (; levels > 0 && peeled->count; levels--) {
        asset = asset_path_join(memory, asset, peeled->items[--peeled->count]);
    }
    return asset;
}

/* Where `relative` is, if not beside the layer; or NULL. */
static const char *search_elsewhere(arena *memory, package *holder, const char *relative) {
    const char *name = holder->archive.name;
    if (find_root(memory, holder) == HEDDLE_OK) {
        const char *beside_root = asset_path_anchor(memory, holder->root->name, relative);
        if (string_map_get(&holder->archive.by_name, beside_root)) {
            return asset_path_join(memory, name, beside_root);
        }
    }
    string_list members;
    const char *outermost = peel(memory, name, 0, &members);
    const char *beside_package = asset_path_anchor(memory, outermost, relative);
    return !asset_path_is_url(outermost) && file_exists(beside_package) ? beside_package : NULL;
}

const char *asset_search(asset_store *store, arena *memory, const char *layer_file,
                         const char *asset) {
    const char *outer, *layer_name, *asset_outer, *name;
    package *holder = asset_path_split(memory, layer_file, &outer, &layer_name)
                          ? string_map_get(&store->packages, outer)
                          : NULL;
    string_list deeper;
    if (!holder ||
        !asset_path_split(memory, peel(memory, asset, holder->depth, &deeper), &asset_outer,
                          &name) ||
        !string_equal(asset_outer, outer) || string_map_get(&holder->archive.by_name, name)) {
        return asset;
    }
    size_t folder_length = (size_t)(path_name(layer_name) - layer_name);
    bool is_beneath =
        strncmp(name, layer_name, folder_length) == 0 && !string_starts_with(name, "../");
    const char *found = is_beneath ? search_elsewhere(memory, holder, name + folder_length) : NULL;
    while (found && deeper.count) {
        found = asset_path_join(memory, found, deeper.items[--deeper.count]);
    }
    return found ? found : asset;
}
