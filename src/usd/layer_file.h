/* Reads layers from files, choosing the format by their first bytes. */
#ifndef USD_LAYER_FILE_H
#define USD_LAYER_FILE_H

#include "usd/document.h"

/* The layer's `file` is its one spelling, which may differ from `file`: absolute, and for a package
 * the root layer in it. With `needs_default_prim`, a layer that names none is an error that shows
 * what to add. */
MUST_CHECK heddle_status layer_open(usd_document *document, const char *file,
                                    bool needs_default_prim, const layer **result);
/* As an absolute path. */
MUST_CHECK heddle_status layer_default_prim(arena *memory, const layer *source, const char **path);

#endif
