/* The disk cache of compiled code. It is disposable, and safe to share between processes.
 *
 * An entry stores its whole key, so a hash collision is a miss, and a checksum, so damage is too.
 */
#ifndef COMPILE_CACHE_H
#define COMPILE_CACHE_H

#include "base/base.h"

/* HEDDLE_CACHE_DIR, $XDG_CACHE_HOME/heddle or ~/.cache/heddle; NULL if none is set. */
const char *cache_folder(arena *memory);

bool cache_load(arena *memory, blob key, blob *value);
/* A folder that cannot be written costs only time, so that is logged and not returned. */
void cache_store(blob key, blob value, diagnostics *report);

#endif
