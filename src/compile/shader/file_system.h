/* A shader's files, in the form of the objects through which Slang reads. */
#ifndef COMPILE_SHADER_FILE_SYSTEM_H
#define COMPILE_SHADER_FILE_SYSTEM_H

#include "compile/shader/files.h"

/* An ISlangFileSystemExt, and an ISlangBlob. Both last as long as the arena of `files`, however
 * they are released. Running out of memory in a call from Slang sets `files->interruption`. */
void *slang_file_system_create(shader_files *files);
void *slang_blob_create(shader_files *files, blob contents);

#endif
