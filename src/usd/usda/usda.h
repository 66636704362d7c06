/* The reader and the writer of USD's text format. */
#ifndef USD_USDA_USDA_H
#define USD_USDA_USDA_H

#include "usd/layer.h"

/* Fills `result`, whose `file` is set, from terminated text. The layer refers to neither `source`
 * nor `scratch`. `lacks_header` is set even if this fails. */
MUST_CHECK heddle_status usda_read(arena *memory, arena *scratch, const char *source,
                                   layer *result);

/* One value of a known type such as "float3[]", from its text. Asset paths are anchored at `file`,
 * which messages name too. "None" gives NULL. */
MUST_CHECK heddle_status usda_read_value(arena *memory, const char *file, const char *type_name,
                                         const char *source, const usd_value **value);

/* Appends the whole layer, to be saved in `folder`. An asset path stays as it was written if it
 * names the same file from there, or is a URI, an expression or a search path that names no file.
 * Other files are named relative to the folder, or as they are anchored if that is NULL. Fails if
 * text cannot hold a name or a path. */
MUST_CHECK heddle_status usda_write(const layer *source, const char *folder, text *output);

#endif
