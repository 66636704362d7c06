/* The reader of USD's text format. */
#ifndef USD_USDA_USDA_H
#define USD_USDA_USDA_H

#include "usd/layer.h"

/* Fills `result`, whose `file` is set, from terminated text. The layer refers to neither `source`
 * nor `scratch`. `lacks_header` is set even if this fails. */
MUST_CHECK heddle_status usda_read(arena *memory, arena *scratch, const char *source,
                                   layer *result);

#endif
