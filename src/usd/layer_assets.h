/* What depends on the asset paths of a whole layer, just after it is read. */
#ifndef USD_LAYER_ASSETS_H
#define USD_LAYER_ASSETS_H

#include "usd/document.h"

/* Applies asset_search to the paths of a layer from a package. Other layers are left alone. */
void layer_search_assets(usd_document *document, layer *source);

/* Whether all that it names is in or beneath its own folder. It then means the same through any
 * symbolic link to that folder. */
bool layer_keeps_to_folder(const layer *source);

#endif
