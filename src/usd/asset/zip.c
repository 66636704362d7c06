/* The layout is that of PKWARE's APPNOTE. Sizes and checksums come from the central directory
 * alone, so data descriptors need no reading. */
#include "usd/asset/zip.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

/* The fixed parts of the records, in bytes. */
enum {
    LOCAL_HEADER_BYTES = 30,
    DIRECTORY_ENTRY_BYTES = 46,
    END_BYTES = 22,
    WIDE_LOCATOR_BYTES = 20,
    WIDE_END_BYTES = 56
};
enum { METHOD_STORE = 0, METHOD_DEFLATE = 8, FLAG_ENCRYPTED = 1, WIDE_FIELDS_TAG = 1 };
enum { DEFLATE_BEST_RATIO = 1032 };

typedef struct directory {
    uint64_t offset, size, entries;
    bool spans_disks;
} directory;

static uint64_t little_endian(const char *bytes, int width) {
    uint64_t number = 0;
    for (int index = width - 1; index >= 0; index--) {
        number = number << 8U | (unsigned char)bytes[index];
    }
    return number;
}

static bool holds(blob bytes, uint64_t offset, uint64_t size) {
    return offset <= bytes.size && size <= bytes.size - offset;
}

/* NULL unless a whole record with that signature is there. */
static const char *record_at(blob bytes, uint64_t offset, size_t size, const char *signature) {
    return holds(bytes, offset, size) && memcmp(bytes.data + offset, signature, 4) == 0
               ? bytes.data + offset
               : NULL;
}

static heddle_status fail_damaged(const zip_archive *archive, const char *problem) {
    return FAIL(HEDDLE_ERROR_SCENE,
                "the package %s is truncated or damaged (%s); copy or export it again",
                archive->name, problem);
}

static heddle_status fail_damaged_member(const zip_archive *archive, const zip_member *member,
                                         const char *problem) {
    error_set("%s %s", member->name, problem);
    return fail_damaged(archive, error_message());
}

bool zip_has_signature(blob bytes) {
    return record_at(bytes, 0, 4, "PK\3\4") || record_at(bytes, 0, 4, "PK\5\6");
}

/* Only a comment should follow the record, but padding is put up with. */
static const char *find_end(blob bytes) {
    const char *padded = NULL;
    for (size_t after = 0; after <= UINT16_MAX && after + END_BYTES <= bytes.size; after++) {
        size_t offset = bytes.size - END_BYTES - after;
        const char *end = record_at(bytes, offset, END_BYTES, "PK\5\6");
        if (end && little_endian(end + 20, 2) == after) {
            return end;
        }
        /* A stored package inside a truncated one has an end too, whose offsets do not fit. */
        if (end && !padded && little_endian(end + 12, 4) + little_endian(end + 16, 4) == offset) {
            padded = end;
        }
    }
    return padded;
}

static heddle_status find_directory(const zip_archive *archive, directory *found) {
    blob bytes = archive->bytes;
    const char *end = find_end(bytes);
    if (!end) {
        return fail_damaged(archive, "its end is missing");
    }
    *found = (directory){little_endian(end + 16, 4), little_endian(end + 12, 4),
                         little_endian(end + 10, 2), little_endian(end + 4, 2) != 0};
    uint64_t before = (uint64_t)(end - bytes.data) - WIDE_LOCATOR_BYTES;
    const char *locator = record_at(bytes, before, WIDE_LOCATOR_BYTES, "PK\6\7");
    const char *wide =
        locator ? record_at(bytes, little_endian(locator + 8, 8), WIDE_END_BYTES, "PK\6\6") : NULL;
    if (wide) {
        *found = (directory){little_endian(wide + 48, 8), little_endian(wide + 40, 8),
                             little_endian(wide + 32, 8), little_endian(wide + 16, 4) != 0};
    }
    if (found->spans_disks) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED, "the package %s is split in parts; zip it as one",
                    archive->name);
    }
    if (found->entries > ZIP_MEMBER_LIMIT) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "the package %s is over the limit of %d members; split it into several",
                    archive->name, ZIP_MEMBER_LIMIT);
    }
    if (!holds(bytes, found->offset, found->size) ||
        found->entries > found->size / DIRECTORY_ENTRY_BYTES) {
        return fail_damaged(archive, "its directory does not fit in it");
    }
    return HEDDLE_OK;
}

/* Zip64: each number that overflowed its 32 bits is in an extra field, in this order. */
static void read_wide_fields(blob extra, zip_member *member) {
    uint64_t *numbers[] = {&member->size, &member->packed_size, &member->offset};
    for (uint64_t at = 0; holds(extra, at, 4); at += 4 + little_endian(extra.data + at + 2, 2)) {
        if (little_endian(extra.data + at, 2) != WIDE_FIELDS_TAG) {
            continue;
        }
        uint64_t next = at + 4;
        for (size_t index = 0; index < COUNT_OF(numbers); index++) {
            if (*numbers[index] == UINT32_MAX && holds(extra, next, 8)) {
                *numbers[index] = little_endian(extra.data + next, 8);
                next += 8;
            }
        }
        return;
    }
}

/* Some tools write backslashes, or start each name with "./" or "/". */
static const char *tidy_name(char *name) {
    path_forward_slashes(name);
    while (name[0] == '/' || string_starts_with(name, "./")) {
        name++;
    }
    return name;
}

static heddle_status read_entry(arena *memory, zip_archive *archive, blob entries, uint64_t *at) {
    const char *entry = record_at(entries, *at, DIRECTORY_ENTRY_BYTES, "PK\1\2");
    if (!entry) {
        return fail_damaged(archive, "its directory lacks an entry");
    }
    size_t name_bytes = little_endian(entry + 28, 2), extra_bytes = little_endian(entry + 30, 2);
    *at += DIRECTORY_ENTRY_BYTES + name_bytes + extra_bytes + little_endian(entry + 32, 2);
    if (*at > entries.size) {
        return fail_damaged(archive, "an entry runs past its directory");
    }
    const char *written = entry + DIRECTORY_ENTRY_BYTES;
    const char *name = tidy_name(string_copy_length(memory, written, name_bytes));
    if (!name[0] || string_ends_with(name, "/")) {
        archive->starts_with_folder = archive->starts_with_folder || entry == entries.data;
        return HEDDLE_OK;
    }
    zip_member *member = &archive->members[archive->member_count++];
    *member = (zip_member){.name = name,
                           .flags = (uint16_t)little_endian(entry + 8, 2),
                           .method = (uint16_t)little_endian(entry + 10, 2),
                           .checksum = (uint32_t)little_endian(entry + 16, 4),
                           .packed_size = little_endian(entry + 20, 4),
                           .size = little_endian(entry + 24, 4),
                           .offset = little_endian(entry + 42, 4)};
    read_wide_fields((blob){written + name_bytes, extra_bytes}, member);
    if (!string_map_get(&archive->by_name, name)) {
        string_map_put(memory, &archive->by_name, name, member);
    }
    return HEDDLE_OK;
}

heddle_status zip_open(arena *memory, const char *name, blob bytes, zip_archive *archive) {
    *archive = (zip_archive){.name = name, .bytes = bytes};
    directory found = {0};
    TRY(find_directory(archive, &found));
    archive->members = ARENA_NEW(memory, zip_member, found.entries);
    for (uint64_t index = 0, at = 0; index < found.entries; index++) {
        TRY(read_entry(memory, archive, (blob){bytes.data + found.offset, found.size}, &at));
    }
    return HEDDLE_OK;
}

static heddle_status find_packed(const zip_archive *archive, const zip_member *member,
                                 const char **packed) {
    const char *header = record_at(archive->bytes, member->offset, LOCAL_HEADER_BYTES, "PK\3\4");
    if (!header) {
        return fail_damaged_member(archive, member, "is not where the directory says");
    }
    uint64_t start = member->offset + LOCAL_HEADER_BYTES + little_endian(header + 26, 2) +
                     little_endian(header + 28, 2);
    if (!holds(archive->bytes, start, member->packed_size)) {
        return fail_damaged_member(archive, member, "runs past the end");
    }
    *packed = archive->bytes.data + start;
    return HEDDLE_OK;
}

/* Before any memory is taken on the directory's word. */
static heddle_status check_packing(const zip_archive *archive, const zip_member *member) {
    bool is_stored = member->method == METHOD_STORE;
    bool is_encrypted = member->flags & (unsigned)FLAG_ENCRYPTED;
    if (is_encrypted || (!is_stored && member->method != METHOD_DEFLATE)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s in the package %s is %s; zip it again with `zip -0`", member->name,
                    archive->name, is_encrypted ? "encrypted" : "compressed, and not by deflate");
    }
    if (!is_stored && member->size > ZIP_INFLATED_LIMIT) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s in the package %s is over the limit of 1 GiB for a compressed member; "
                    "unzip the package, or zip it with `zip -0`",
                    member->name, archive->name);
    }
    if (is_stored ? member->size != member->packed_size
                  : member->size / DEFLATE_BEST_RATIO > member->packed_size ||
                        member->packed_size > UINT32_MAX) {
        return fail_damaged_member(archive, member, "has an impossible size");
    }
    return HEDDLE_OK;
}

static heddle_status inflate_member(const zip_archive *archive, const zip_member *member,
                                    const char *packed, char *data) {
    z_stream stream = {.next_in = (const Bytef *)packed,
                       .avail_in = (uInt)member->packed_size,
                       .next_out = (Bytef *)data,
                       .avail_out = (uInt)member->size};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
        return FAIL(HEDDLE_ERROR_OUT_OF_MEMORY, "the host has no memory to unpack %s",
                    archive->name);
    }
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return is_whole ? HEDDLE_OK : fail_damaged_member(archive, member, "cannot be decompressed");
}

heddle_status zip_extract(arena *memory, const zip_archive *archive, const zip_member *member,
                          blob *contents) {
    const char *packed = "";
    TRY(find_packed(archive, member, &packed));
    TRY(check_packing(archive, member));
    char *data = arena_allocate(memory, member->size + 1, 1);
    if (member->method == METHOD_STORE) {
        memcpy(data, packed, member->size);
    } else {
        TRY(inflate_member(archive, member, packed, data));
    }
    if (crc32_z(0, (const Bytef *)data, member->size) != member->checksum) {
        return fail_damaged_member(archive, member, "fails its checksum");
    }
    *contents = (blob){data, member->size};
    return HEDDLE_OK;
}
