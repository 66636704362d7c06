#include "compile/host/object.h"

#include <elf.h>
#include <string.h>

typedef struct object_file {
    char *data; /* ends in an extra zero byte, so every string in it ends */
    size_t size;
    const Elf64_Shdr *sections;
    size_t section_count, section_names;
    Elf64_Sym *symbols;
    size_t symbol_count, symbol_names;
} object_file;

/* NULL unless the table lies in the file, aligned. */
static void *table_at(const object_file *file, uint64_t offset, uint64_t bytes) {
    bool fits = offset <= file->size && bytes <= file->size - offset && offset % 8 == 0;
    return fits ? file->data + offset : NULL;
}

static const char *string_at(const object_file *file, size_t section, uint32_t index) {
    uint64_t offset =
        section < file->section_count ? file->sections[section].sh_offset + index : UINT64_MAX;
    return offset < file->size ? file->data + offset : "";
}

static bool find_tables(object_file *file) {
    const Elf64_Ehdr *header = table_at(file, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64) {
        return false;
    }
    file->sections = table_at(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    file->section_count = file->sections ? header->e_shnum : 0;
    file->section_names = header->e_shstrndx;
    for (size_t index = 0; index < file->section_count; index++) {
        const Elf64_Shdr *section = &file->sections[index];
        if (section->sh_type == SHT_SYMTAB) {
            file->symbols = table_at(file, section->sh_offset, section->sh_size);
            file->symbol_count = section->sh_size / sizeof(Elf64_Sym);
            file->symbol_names = section->sh_link;
        }
    }
    return file->symbols != NULL;
}

static const char *symbol_name(const object_file *file, const Elf64_Sym *symbol) {
    return string_at(file, file->symbol_names, symbol->st_name);
}

/* The optimiser has moved the variables that nothing writes to read-only sections. */
static bool is_mutable_global(const object_file *file, const Elf64_Sym *symbol) {
    static const char *const not_the_users[] = {"heddle_", "_ZN6heddle", "_ZZN6heddle", ".L"};
    if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || symbol->st_shndx >= file->section_count) {
        return false;
    }
    for (size_t index = 0; index < COUNT_OF(not_the_users); index++) {
        if (string_starts_with(symbol_name(file, symbol), not_the_users[index])) {
            return false;
        }
    }
    const Elf64_Shdr *section = &file->sections[symbol->st_shndx];
    const char *section_name = string_at(file, file->section_names, section->sh_name);
    return (section->sh_flags & SHF_WRITE) && !string_starts_with(section_name, ".data.rel.ro");
}

static void define_as(const object_file *file, const Elf64_Sym *shared) {
    for (Elf64_Sym *symbol = file->symbols; symbol < file->symbols + file->symbol_count; symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) == STT_TLS && symbol->st_shndx == SHN_UNDEF) {
            symbol->st_shndx = shared->st_shndx;
            symbol->st_value = shared->st_value;
            symbol->st_size = shared->st_size;
            symbol->st_other = STV_HIDDEN;
        }
    }
}

heddle_status object_complete(arena *memory, const char *path, bool *has_mutable_globals) {
    blob contents;
    TRY(file_read(memory, path, &contents));
    object_file file = {.data = arena_copy(memory, contents.data, contents.size + 1),
                        .size = contents.size};
    if (!find_tables(&file)) {
        return FAIL(
            HEDDLE_ERROR_COMPILE,
            "the C++ compiler did not write a 64-bit ELF object; set HEDDLE_CXX to g++ or clang++");
    }
    *has_mutable_globals = false;
    for (const Elf64_Sym *symbol = file.symbols; symbol < file.symbols + file.symbol_count;
         symbol++) {
        *has_mutable_globals |= is_mutable_global(&file, symbol);
        if (string_equal(symbol_name(&file, symbol), "heddle_dynamic_shared")) {
            define_as(&file, symbol);
        }
    }
    return file_write(path, file.data, file.size);
}
