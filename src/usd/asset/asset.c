#include "usd/asset/asset.h"

void asset_store_free(asset_store *store) {
    arena_free(&store->memory);
}

heddle_status asset_read(asset_store *store, arena *memory, const char *asset, blob *contents) {
    (void)store;
    return file_read(memory, asset, contents);
}
