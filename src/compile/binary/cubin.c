/* A cubin: an ELF file, whose section ".nv.info.NAME" lists the attributes of a kernel. */
#include <elf.h>
#include <string.h>

#include "compile/binary/file.h"

enum {
    SYMBOL_IS_KERNEL = 0x10,  /* in st_other */
    NEW_FLAGS_ABI = 8,        /* from it on, the architecture is the second byte of e_flags */
    ATTRIBUTE_HAS_BYTES = 4,  /* a format: `value` bytes follow */
    ATTRIBUTE_PARAMETER = 23, /* those are a parameter_record */
    ATTRIBUTE_PARAMETER_BYTES = 25,
    PARAMETER_SIZE_SHIFT = 18
};

typedef struct attribute_head {
    uint8_t format, name;
    uint16_t value;
} attribute_head;

typedef struct parameter_record {
    uint32_t reserved;
    uint16_t ordinal, offset;
    uint32_t size_and_flags;
} parameter_record;

typedef struct cubin {
    blob code;
    Elf64_Ehdr header;
    size_t section_count;
} cubin;

static Elf64_Shdr section_at(const cubin *elf, size_t index) {
    Elf64_Shdr section;
    memcpy(&section, elf->code.data + elf->header.e_shoff + (index * sizeof section),
           sizeof section);
    return section;
}

/* NULL unless it lies whole in that table. */
static const char *string_at(const cubin *elf, size_t table_index, uint64_t offset) {
    if (table_index >= elf->section_count) {
        return NULL;
    }
    Elf64_Shdr table = section_at(elf, table_index);
    if (!binary_holds(elf->code, table.sh_offset, table.sh_size) || offset >= table.sh_size) {
        return NULL;
    }
    const char *string = elf->code.data + table.sh_offset + offset;
    return memchr(string, 0, table.sh_size - offset) ? string : NULL;
}

static bool has_whole_tables(const cubin *elf) {
    const Elf64_Ehdr *header = &elf->header;
    if (header->e_shentsize != sizeof(Elf64_Shdr) || !elf->section_count ||
        (header->e_phnum && header->e_phentsize != sizeof(Elf64_Phdr)) ||
        !binary_holds(elf->code, header->e_shoff, elf->section_count * sizeof(Elf64_Shdr)) ||
        !binary_holds(elf->code, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr))) {
        return false;
    }
    for (size_t index = 0; index < header->e_phnum; index++) {
        Elf64_Phdr segment;
        memcpy(&segment, elf->code.data + header->e_phoff + (index * sizeof segment),
               sizeof segment);
        if (!binary_holds(elf->code, segment.p_offset, segment.p_filesz)) {
            return false;
        }
    }
    return true;
}

/* Until it is linked, a cubin has types of its own for memory that the file does not fill. */
static bool has_contents(const Elf64_Shdr *section, const char *name) {
    bool is_unfilled = strstr(name, ".nv.shared") || strstr(name, ".nv.local") ||
                       string_ends_with(name, ".nv.global");
    return section->sh_type != SHT_NOBITS && !(section->sh_type > SHT_LOPROC && is_unfilled);
}

static bool list_kernels(arena *memory, const cubin *elf, const Elf64_Shdr *table,
                         binary_file *file) {
    for (size_t index = 0; index < table->sh_size / sizeof(Elf64_Sym); index++) {
        Elf64_Sym symbol;
        memcpy(&symbol, elf->code.data + table->sh_offset + (index * sizeof symbol), sizeof symbol);
        const char *name = string_at(elf, table->sh_link, symbol.st_name);
        if (!name || (symbol.st_shndx >= elf->section_count && symbol.st_shndx < SHN_LORESERVE)) {
            return false;
        }
        if (symbol.st_info % 16 == STT_FUNC && (symbol.st_other & (unsigned)SYMBOL_IS_KERNEL)) {
            binary_note(memory, &file->kernels, name);
        }
    }
    return table->sh_entsize == sizeof(Elf64_Sym);
}

static bool has_whole_relocations(const cubin *elf, const Elf64_Shdr *table) {
    size_t bytes = table->sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    size_t symbols = section_at(elf, table->sh_link).sh_size / sizeof(Elf64_Sym);
    if (table->sh_info >= elf->section_count || table->sh_entsize != bytes) {
        return false;
    }
    for (size_t index = 0; index < table->sh_size / bytes; index++) {
        Elf64_Rel entry;
        memcpy(&entry, elf->code.data + table->sh_offset + (index * bytes), sizeof entry);
        if (entry.r_info >> 32U >= symbols ||
            entry.r_offset > section_at(elf, table->sh_info).sh_size) {
            return false;
        }
    }
    return true;
}

static void add_parameter(arena *memory, const char *bytes, binary_parameter_list *parameters) {
    parameter_record record;
    memcpy(&record, bytes, sizeof record);
    while (parameters->count <= record.ordinal) {
        ARRAY_PUSH(memory, parameters, (binary_parameter){0});
    }
    parameters->items[record.ordinal].bytes =
        record.size_and_flags >> (unsigned)PARAMETER_SIZE_SHIFT;
}

static bool read_attributes(arena *memory, blob list, bool is_wanted, binary_file *file) {
    binary_parameter_list parameters = {0};
    bool takes_bytes = false;
    for (size_t offset = 0; binary_holds(list, offset, sizeof(attribute_head));) {
        attribute_head head;
        memcpy(&head, list.data + offset, sizeof head);
        size_t bytes = head.format == ATTRIBUTE_HAS_BYTES ? head.value : 0;
        offset += sizeof head;
        if (!binary_holds(list, offset, bytes)) {
            return false;
        }
        if (is_wanted && head.name == ATTRIBUTE_PARAMETER && bytes == sizeof(parameter_record)) {
            add_parameter(memory, list.data + offset, &parameters);
        }
        takes_bytes = takes_bytes || (head.name == ATTRIBUTE_PARAMETER_BYTES && head.value);
        offset += round_up(bytes, sizeof head);
    }
    /* Records of another form are left to the driver. */
    if (is_wanted && !file->has_parameters && (parameters.count || !takes_bytes)) {
        file->has_parameters = true;
        file->parameters = parameters;
    }
    return true;
}

static bool read_section(arena *memory, const cubin *elf, size_t index, binary_file *file) {
    static const char prefix[] = ".nv.info.";
    Elf64_Shdr section = section_at(elf, index);
    const char *name = string_at(elf, elf->header.e_shstrndx, section.sh_name);
    if (!name || section.sh_link >= elf->section_count) {
        return false;
    }
    if (!has_contents(&section, name)) {
        return true;
    }
    if (!binary_holds(elf->code, section.sh_offset, section.sh_size)) {
        return false;
    }
    if (section.sh_type == SHT_SYMTAB) {
        return list_kernels(memory, elf, &section, file);
    }
    if (section.sh_type == SHT_REL || section.sh_type == SHT_RELA) {
        return has_whole_relocations(elf, &section);
    }
    if (section.sh_type != SHT_LOPROC) {
        return true;
    }
    bool is_wanted =
        string_starts_with(name, prefix) && string_equal(name + strlen(prefix), file->function);
    return read_attributes(memory, (blob){elf->code.data + section.sh_offset, section.sh_size},
                           is_wanted, file);
}

const char *cubin_examine(arena *memory, blob code, binary_file *file) {
    cubin elf = {.code = code};
    if (code.size < sizeof elf.header) {
        return "it is cut short";
    }
    memcpy(&elf.header, code.data, sizeof elf.header);
    elf.section_count = elf.header.e_shnum;
    const unsigned char *identity = elf.header.e_ident;
    if (memcmp(identity, ELFMAG, SELFMAG) != 0 || identity[EI_CLASS] != ELFCLASS64 ||
        identity[EI_DATA] != ELFDATA2LSB || elf.header.e_machine != EM_CUDA) {
        return "it is not code for an NVIDIA GPU";
    }
    if (!has_whole_tables(&elf)) {
        return "it is cut short";
    }
    for (size_t index = 0; index < elf.section_count; index++) {
        if (!read_section(memory, &elf, index, file)) {
            return string_format(memory, "its section %zu is damaged", index);
        }
    }
    uint32_t flags = elf.header.e_flags >> (identity[EI_ABIVERSION] >= NEW_FLAGS_ABI ? 8U : 0U);
    binary_note(memory, &file->targets, string_format(memory, "sm_%u", flags % 256));
    file->is_legible = true;
    return NULL;
}
