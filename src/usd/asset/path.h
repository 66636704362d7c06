/* The paths of files that layers name. */
#ifndef USD_ASSET_PATH_H
#define USD_ASSET_PATH_H

#include "base/base.h"

/* Whether it starts with a scheme, as "https://" and "omniverse://" do. */
bool asset_path_is_url(const char *asset);
/* Whether it is a variable expression, written between backquotes. */
bool asset_path_is_expression(const char *asset);
/* `asset` as named by the layer in `layer_file`. Like USD, this folds ".." without looking at the
 * disk. An empty path, a URL and an expression are returned as they are. */
const char *asset_path_anchor(arena *memory, const char *layer_file, const char *asset);

#endif
