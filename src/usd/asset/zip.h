/* Reads zip archives, which is what usdz packages are, from bytes in memory. */
#ifndef USD_ASSET_ZIP_H
#define USD_ASSET_ZIP_H

#include "base/base.h"

enum { ZIP_MEMBER_LIMIT = 1000000, ZIP_INFLATED_LIMIT = 1U << 30U /* bytes of one member */ };

typedef struct zip_member {
    const char *name; /* with "/" between folders; it may hold anything, ".." too */
    uint64_t size;
    uint64_t packed_size;
    uint64_t offset; /* of its local header */
    uint32_t checksum;
    uint16_t method, flags;
} zip_member;

typedef struct zip_archive {
    const char *name; /* for messages */
    blob bytes;
    zip_member *members; /* the files, in the directory's order; folders are left out */
    size_t member_count;
    bool starts_with_folder;
    string_map by_name; /* of zip_member; the first, where several have one name */
} zip_archive;

bool zip_has_signature(blob bytes);

/* Reads the directory. `name` and `bytes`, which need no terminator, are borrowed. */
MUST_CHECK heddle_status zip_open(arena *memory, const char *name, blob bytes,
                                  zip_archive *archive);
/* Allocates `member->size` bytes and a terminator, fills them, and checks the checksum. */
MUST_CHECK heddle_status zip_extract(arena *memory, const zip_archive *archive,
                                     const zip_member *member, blob *contents);

#endif
