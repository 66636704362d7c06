/* The assets of a document that are not layers. */
#include <string.h>

#include "usd/document.h"

void usd_document_embed(usd_document *document, const embedded_file *files) {
    document->assets.embedded = files;
}

bool usd_asset_is_file(const char *asset) {
    return !asset_path_is_url(asset) && (!string_ends_with(asset, "]") || file_exists(asset));
}

const char *usd_asset_name(arena *memory, const char *asset) {
    const char *package, *member;
    if (asset_path_split(memory, asset, &package, &member)) {
        return path_name(asset_path_anchor(memory, "", member));
    }
    size_t length = asset_path_is_url(asset) ? strcspn(asset, "?") : strlen(asset);
    return path_name(string_copy_length(memory, asset, length));
}

const char *usd_asset_beside(arena *memory, const char *asset, const char *path) {
    return asset_path_anchor(memory, asset, path);
}

heddle_status usd_asset_read_text(usd_document *document, arena *memory, const char *asset,
                                  blob *contents) {
    if (!document) {
        return file_read_text(memory, asset, contents);
    }
    TRY(asset_read(&document->assets, memory, asset, contents));
    return blob_to_text(asset, contents);
}

heddle_status usd_asset_read(usd_document *document, arena *memory, const char *asset,
                             blob *contents) {
    return document ? asset_read(&document->assets, memory, asset, contents)
                    : file_read(memory, asset, contents);
}
