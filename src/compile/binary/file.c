#include "compile/binary/file.h"

#include <elf.h>
#include <string.h>

static const char fatbin_magic[] = "\x50\xED\x55\xBA";

enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2, FATBIN_MAX_UNPACKED_BYTES = INT32_MAX };

typedef struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes; /* of the members, which follow back to back */
} fatbin_header;

typedef struct fatbin_member {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;        /* after the header, with padding */
    uint32_t packed_bytes; /* 0 unless it is compressed */
    uint32_t options_offset, code_version, architecture;
    uint32_t name_offset, name_bytes;
    uint64_t flags, reserved, unpacked_bytes;
} fatbin_member;

bool binary_is_named(const char *path) {
    arena scratch = {0};
    const char *dot = strrchr(usd_asset_name(&scratch, path), '.');
    bool is_binary =
        dot && (string_equal_in_any_case(dot, ".ptx") || string_equal_in_any_case(dot, ".cubin") ||
                string_equal_in_any_case(dot, ".fatbin"));
    arena_free(&scratch);
    return is_binary;
}

void binary_note(arena *memory, string_list *list, const char *name) {
    if (!string_list_contains(list, name)) {
        ARRAY_PUSH(memory, list, string_copy(memory, name));
    }
}

static bool starts_with(blob code, const char *magic) {
    return code.size >= strlen(magic) && memcmp(code.data, magic, strlen(magic)) == 0;
}

static const char *examine_member(arena *memory, const fatbin_member *member, blob code,
                                  binary_file *file) {
    if (member->kind != FATBIN_PTX && member->kind != FATBIN_CUBIN) {
        return NULL;
    }
    if (member->packed_bytes) {
        const char *prefix = member->kind == FATBIN_PTX ? "compute" : "sm";
        binary_note(memory, &file->targets,
                    string_format(memory, "%s_%u", prefix, member->architecture));
        return NULL;
    }
    return member->kind == FATBIN_CUBIN
               ? cubin_examine(memory, code, file)
               : ptx_entries_examine(memory, string_copy_length(memory, code.data, code.size),
                                     file);
}

static const char *examine_fatbin(arena *memory, blob code, binary_file *file) {
    fatbin_header header = {0};
    memcpy(&header, code.data, code.size < sizeof header ? 0 : sizeof header);
    if (header.header_bytes < sizeof header ||
        !binary_holds(code, header.header_bytes, header.bytes)) {
        return "it is shorter than its header says";
    }
    code.size = header.header_bytes + header.bytes;
    const char *damage = header.bytes ? NULL : "it holds no code";
    for (size_t offset = header.header_bytes; !damage && offset < code.size;) {
        fatbin_member member = {0};
        memcpy(&member, code.data + offset,
               binary_holds(code, offset, sizeof member) ? sizeof member : 0);
        if (member.header_bytes < sizeof member ||
            !binary_holds(code, offset + member.header_bytes, member.bytes) ||
            member.packed_bytes > member.bytes || member.options_offset > member.header_bytes ||
            (uint64_t)member.name_offset + member.name_bytes > member.header_bytes ||
            member.unpacked_bytes > FATBIN_MAX_UNPACKED_BYTES) {
            return "one of its parts does not fit in it";
        }
        offset += member.header_bytes;
        damage = examine_member(memory, &member, (blob){code.data + offset, member.bytes}, file);
        offset += member.bytes;
    }
    return damage;
}

/* As for the driver, the contents tell the format. */
static heddle_status examine(arena *memory, binary_file *file) {
    const char *damage;
    if (starts_with(file->code, fatbin_magic)) {
        damage = examine_fatbin(memory, file->code, file);
    } else if (starts_with(file->code, ELFMAG)) {
        damage = cubin_examine(memory, file->code, file);
    } else {
        file->is_ptx = true;
        while (file->code.size && !file->code.data[file->code.size - 1]) {
            file->code.size--; /* NVRTC counts the terminator */
        }
        TRY(blob_check_fetched(file->path, file->code));
        damage = blob_to_text(file->path, &file->code) == HEDDLE_OK
                     ? ptx_entries_examine(memory, file->code.data, file)
                     : "it is not PTX, a cubin or a fatbin";
    }
    return damage
               ? FAIL(HEDDLE_ERROR_COMPILE,
                      "%s cannot be used: %s; make it again with nvcc --ptx, --cubin or --fatbin",
                      file->path, damage)
               : HEDDLE_OK;
}

heddle_status binary_refuse_function(arena *memory, const binary_file *file) {
    const char *mangled = string_format(memory, "%zu%s", strlen(file->function), file->function);
    for (size_t index = 0; index < file->kernels.count; index++) {
        const char *name = file->kernels.items[index];
        if (string_starts_with(name, "_Z") && strstr(name, mangled)) {
            return FAIL(HEDDLE_ERROR_COMPILE,
                        "%s has '%s' only under the C++ name %s; declare it extern \"C\", and "
                        "compile it again",
                        file->path, file->function, name);
        }
    }
    return FAIL(HEDDLE_ERROR_COMPILE,
                "%s has no kernel '%s'; set info:spg:sourceAsset:subIdentifier to %s%s", file->path,
                file->function, file->is_legible ? "one of: " : "an extern \"C\" kernel's name",
                file->is_legible ? string_join(memory, file->kernels.items, file->kernels.count)
                                 : "");
}

heddle_status binary_file_read(arena *memory, usd_document *document, const char *path,
                               const char *function, binary_file *file) {
    blob contents;
    TRY(usd_asset_read(document, memory, path, &contents));
    /* The driver wants it aligned and terminated, and the document may go. */
    char *code = arena_allocate(memory, contents.size + 1, 1);
    memcpy(code, contents.data, contents.size);
    *file = (binary_file){.path = string_copy(memory, path),
                          .function = string_copy(memory, function),
                          .code = {code, contents.size}};
    TRY(examine(memory, file));
    bool is_missing = file->is_legible && !string_list_contains(&file->kernels, function);
    return is_missing ? binary_refuse_function(memory, file) : HEDDLE_OK;
}
