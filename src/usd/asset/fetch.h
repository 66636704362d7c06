/* Reads an asset that is in no package: a file, or a URI that the host resolves. */
#ifndef USD_ASSET_FETCH_H
#define USD_ASSET_FETCH_H

#include "usd/asset/asset.h"

/* A package goes in the store's memory, since it is kept, and anything else in `memory`. */
MUST_CHECK heddle_status asset_fetch(asset_store *store, arena *memory, const char *asset,
                                     blob *contents);

#endif
