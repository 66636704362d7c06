#include "usd/asset/fetch.h"

#include <string.h>

#include "usd/asset/zip.h"
#include "usd/crate/crate.h"
#include "usd/usd.h"

enum { SIGNATURE_BYTES = 8, TEXT_LIMIT_GIB = 2, BINARY_LIMIT_GIB = 16 };

static heddle_status check_size(const char *asset, blob start, size_t size) {
    bool is_binary = crate_has_signature(start) || zip_has_signature(start);
    int limit = is_binary ? BINARY_LIMIT_GIB : TEXT_LIMIT_GIB;
    if (size >= (uint64_t)limit << 30U) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is over the limit of %d GiB for a %s file; split it into several", asset,
                    limit, is_binary ? "binary" : "text");
    }
    return HEDDLE_OK;
}

static heddle_status read_file(asset_store *store, arena *memory, const char *file,
                               blob *contents) {
    size_t size;
    blob start;
    TRY(file_measure(file, &size));
    TRY(file_read_start(memory, file, SIGNATURE_BYTES, &start));
    TRY(check_size(file, start, size));
    return file_read_start(zip_has_signature(start) ? &store->memory : memory, file, size,
                           contents);
}

static heddle_status ask_resolver(asset_store *store, arena *memory, const char *uri,
                                  blob *contents) {
    if (!store->resolver) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is a URL, and there is no resolver; download it and name the copy, or give "
                    "the stage a resolver%s",
                    uri,
                    string_starts_with(uri, "http") ? " (in Python, resolver=heddle.HttpResolver())"
                                                    : "");
    }
    heddle_asset answer = {0};
    heddle_status status = store->resolver(store->user, uri, &answer);
    if (status != HEDDLE_OK) {
        return FAIL(status, "the resolver could not give %s%s%s", uri, answer.problem ? ": " : "",
                    answer.problem ? answer.problem : "");
    }
    if (answer.file) {
        TRY_AT(uri, read_file(store, memory, answer.file, contents));
        return HEDDLE_OK;
    }
    if (!answer.data) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the resolver gave nothing for %s; set file or data",
                    uri);
    }
    blob given = {answer.data, answer.size};
    TRY(check_size(uri, given, given.size));
    arena *home = zip_has_signature(given) ? &store->memory : memory;
    *contents = (blob){string_copy_length(home, given.data, given.size), given.size};
    return HEDDLE_OK;
}

static heddle_status check_reachable(const char *asset) {
    if (string_starts_with(asset, ASSET_FORBIDDEN_PREFIX)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is a local file, which an asset from a URL may not name; download that "
                    "asset and open the copy",
                    asset + strlen(ASSET_FORBIDDEN_PREFIX));
    }
    if (asset_path_is_file_url(asset)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s names a file on another machine; write file:///path, with three slashes, "
                    "for one on this machine",
                    asset);
    }
    if (asset_path_is_windows(asset)) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND,
                    "%s is a Windows path, which does not exist here; write it relative to the "
                    "file that names it",
                    asset);
    }
    if (asset_path_is_expression(asset)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is a variable expression, which is not evaluated here; write the path out",
                    asset);
    }
    return HEDDLE_OK;
}

static heddle_status find_embedded(const asset_store *store, const char *asset, blob *contents) {
    for (const embedded_file *file = store->embedded; file->name; file++) {
        if (string_equal(file->name, asset + strlen(USD_EMBEDDED_PREFIX))) {
            *contents = (blob){file->text, strlen(file->text)};
            return HEDDLE_OK;
        }
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s is not part of Heddle; check the path", asset);
}

heddle_status asset_fetch(asset_store *store, arena *memory, const char *asset, blob *contents) {
    if (store->embedded && string_starts_with(asset, USD_EMBEDDED_PREFIX)) {
        return find_embedded(store, asset, contents);
    }
    TRY(check_reachable(asset));
    return asset_path_is_url(asset) ? ask_resolver(store, memory, asset, contents)
                                    : read_file(store, memory, asset, contents);
}
