/* Asset paths as text: of files, of URIs, and of members, as in "a.usdz[b.usdz[dir/c.usdc]]". */
#ifndef USD_ASSET_PATH_H
#define USD_ASSET_PATH_H

#include "base/base.h"

/* Anchoring puts this before a local file that a layer from a URI names, so that it is not read. */
#define ASSET_FORBIDDEN_PREFIX "forbidden://"

/* Whether it starts with a scheme, as "https://" and "omniverse://" do. */
bool asset_path_is_url(const char *asset);
bool asset_path_is_file_url(const char *asset);
/* Whether it starts with a drive, as in "C:\", or a server, as in "\\host". */
bool asset_path_is_windows(const char *asset);
/* Whether it is a variable expression, written between backquotes. */
bool asset_path_is_expression(const char *asset);

/* `asset` as named by the layer in `layer_file`, with "/" for backslashes, and a path for a `file:`
 * URI. Like USD, this folds ".." without looking at the disk. An empty path, an expression and a
 * Windows path are returned as they are. */
const char *asset_path_anchor(arena *memory, const char *layer_file, const char *asset);
/* Drops "." and empty elements, and each ".." with the folder before it. */
void asset_path_fold(char *path);

/* Parts the innermost member from its package. False if `asset` names no member. */
bool asset_path_split(arena *memory, const char *asset, const char **package, const char **member);
/* The reverse. */
const char *asset_path_join(arena *memory, const char *package, const char *member);

#endif
