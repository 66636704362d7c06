/* Reads what an asset path names: a file, a member of a package, or a URI that the host resolves.
 */
#ifndef USD_ASSET_ASSET_H
#define USD_ASSET_ASSET_H

#include <heddle/resolver.h>

#include "usd/asset/path.h"

/* Set `resolver`, which may be NULL, and `user`, and zero the rest. */
typedef struct asset_store {
    heddle_resolver resolver;
    void *user;
    arena memory;
} asset_store;

void asset_store_free(asset_store *store);

/* `asset` is anchored. The contents live at least as long as both `memory` and the store. */
MUST_CHECK heddle_status asset_read(asset_store *store, arena *memory, const char *asset,
                                    blob *contents);

#endif
