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
    const embedded_file *embedded; /* may be NULL */
    arena memory;
    const char *folder;  /* the working folder at the first use, for relative paths ever after */
    string_map packages; /* those that have been opened, by asset path */
    string_map kept;     /* of blob: what asset_read got from packages and the resolver */
    uint64_t package_bytes, unpacked_bytes;
} asset_store;

void asset_store_free(asset_store *store);

/* The one spelling of a path that is anchored, or that the host gave: absolute, and folded. */
const char *asset_locate(asset_store *store, arena *memory, const char *asset);

/* A key that located files share when links lead to one file in one folder. NULL for anything but
 * a file that exists. */
const char *asset_identify(arena *memory, const char *asset);

/* `asset` is anchored. A file is read anew each time, and anything else once. The contents live at
 * least as long as both `memory` and the store. */
MUST_CHECK heddle_status asset_read(asset_store *store, arena *memory, const char *asset,
                                    blob *contents);
/* The same for a located layer. If that is a package, `*asset` becomes the root layer in it. */
MUST_CHECK heddle_status asset_read_layer(asset_store *store, arena *memory, const char **asset,
                                          blob *contents);

/* OpenUSD's search for a path that `layer_file`, which has been read from a package, names. Where
 * the anchored `asset` is not in the package, it is sought beside the package's root layer, and
 * then beside the outermost package. Gives `asset` itself if nothing better is found. */
const char *asset_search(asset_store *store, arena *memory, const char *layer_file,
                         const char *asset);

#endif
