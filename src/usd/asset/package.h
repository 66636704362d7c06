/* Finds members in a usdz package. */
#ifndef USD_ASSET_PACKAGE_H
#define USD_ASSET_PACKAGE_H

#include "usd/asset/zip.h"

/* A failure gives the right spelling, or what the package holds. */
MUST_CHECK heddle_status package_find(arena *scratch, const zip_archive *package, const char *name,
                                      const zip_member **member);
/* The first file, as the format has it. An ordinary zip tool may have put a texture first, or
 * been given a whole folder, and then it is the one layer that is in the fewest folders. */
MUST_CHECK heddle_status package_find_root(arena *scratch, const zip_archive *package,
                                           const zip_member **root);

#endif
