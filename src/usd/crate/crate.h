/* The reader of USD's binary format, which is called crate. */
#ifndef USD_CRATE_CRATE_H
#define USD_CRATE_CRATE_H

#include "usd/layer.h"

bool crate_has_signature(blob contents);
/* Fills `result`, whose `file` is set. The layer refers to neither `contents` nor `scratch`. */
MUST_CHECK heddle_status crate_read(arena *memory, arena *scratch, blob contents, layer *result);

#endif
