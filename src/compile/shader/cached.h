/* Translated shaders in the disk cache. Reading one does not load the Slang compiler. */
#ifndef COMPILE_SHADER_CACHED_H
#define COMPILE_SHADER_CACHED_H

#include "compile/shader/translate.h"

/* `files` has been started, and holds the key. */
blob shader_cache_key(const shader_desc *desc, const shader_files *files, const char *compiler);

/* Makes the compiler's searches for files again, and misses if one ends otherwise than it did. */
bool shader_cache_load(arena *memory, blob key, shader_files *files, translated_shader *result);
void shader_cache_store(blob key, const shader_files *files, const translated_shader *result,
                        diagnostics *report);

#endif
