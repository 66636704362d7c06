/* The header, and the tables that it leads to. Each table names items of those before it. */
#include <string.h>

#include "usd/crate/reader.h"

enum { SIGNATURE_BYTES = 8, SECTION_NAME_BYTES = 16 };

static bool is_compressed(const cursor *input) {
    return input->reader->version >= CRATE_COMPRESSED_SECTIONS;
}

static void read_tokens(cursor *input) {
    crate_reader *reader = input->reader;
    uint64_t count = take_unsigned(input, 8);
    uint64_t bytes = take_unsigned(input, 8);
    cursor stored = is_compressed(input) ? take_block(input, bytes) : *input;
    const uint8_t *texts = take_bytes(&stored, bytes, 1);
    if (count > bytes || count > INT32_MAX) {
        crate_damaged(reader, "there are more names than bytes for them");
    }
    char *next = crate_allocate(reader, reader->memory, bytes + 1, 1);
    crate_token *tokens = crate_allocate(reader, reader->scratch, count, sizeof *tokens);
    reader->tokens.items = crate_allocate(reader, reader->scratch, count, sizeof(crate_token *));
    if (!crate_ok(reader)) {
        return;
    }
    const char *end = mempcpy(next, texts, bytes);
    for (; reader->tokens.count < count && next < end; next += tokens++->length + 1) {
        *tokens = (crate_token){
            .text = next, .length = strlen(next), .index = (uint32_t)reader->tokens.count};
        crate_token *first = string_map_get(&reader->tokens_by_text, next);
        if (!first) {
            string_map_put(reader->scratch, &reader->tokens_by_text, next, tokens);
        }
        reader->tokens.items[reader->tokens.count++] = first ? first : tokens;
    }
}

static void read_strings(cursor *input) {
    crate_reader *reader = input->reader;
    for (size_t left = take_count(input, 4); left; left--) {
        ARRAY_PUSH(reader->scratch, &reader->strings, take_token(input));
    }
}

static void read_fields(cursor *input) {
    crate_reader *reader = input->reader;
    uint64_t count = is_compressed(input) ? take_unsigned(input, 8) : take_count(input, 16);
    const uint32_t *names = is_compressed(input) ? take_integer_array(input, count) : NULL;
    cursor stored = is_compressed(input) ? take_block(input, count * 8) : *input;
    reader->fields.items = crate_allocate(reader, reader->scratch, count, sizeof(crate_field));
    for (size_t index = 0; crate_ok(reader) && index < count; index++) {
        /* The old record has padding, then the name. */
        uint64_t name = names ? names[index] : take_unsigned(&stored, 8) >> 32U;
        reader->fields.items[reader->fields.count++] = (crate_field){
            .name = crate_token_at(reader, name), .handle = take_unsigned(&stored, 8)};
    }
}

static void read_field_sets(cursor *input) {
    crate_reader *reader = input->reader;
    if (is_compressed(input)) {
        reader->field_sets.count = take_unsigned(input, 8);
        reader->field_sets.items = take_integer_array(input, reader->field_sets.count);
        return;
    }
    for (size_t left = take_count(input, 4); left; left--) {
        ARRAY_PUSH(reader->scratch, &reader->field_sets, (uint32_t)take_unsigned(input, 4));
    }
}

static void add_spec(crate_reader *reader, uint64_t path_index, uint32_t field_set, uint32_t type) {
    crate_path *path = crate_path_at(reader, path_index);
    if (path && type <= UINT8_MAX) {
        path->field_set = field_set;
        path->spec_type = (uint8_t)type;
    }
}

static void read_specs(cursor *input) {
    crate_reader *reader = input->reader;
    if (is_compressed(input)) {
        uint64_t count = take_unsigned(input, 8);
        const uint32_t *paths = take_integer_array(input, count);
        const uint32_t *field_sets = take_integer_array(input, count);
        const uint32_t *types = take_integer_array(input, count);
        for (size_t index = 0; crate_ok(reader) && index < count; index++) {
            add_spec(reader, paths[index], field_sets[index], types[index]);
        }
        return;
    }
    for (size_t left = take_count(input, 12); left; left--) {
        take_bytes(input, reader->version < CRATE_UNPADDED_RECORDS, 4);
        uint64_t path = take_unsigned(input, 4);
        uint32_t field_set = (uint32_t)take_unsigned(input, 4);
        add_spec(reader, path, field_set, (uint32_t)take_unsigned(input, 4));
    }
}

/* Returns the table of contents. */
static cursor read_header(crate_reader *reader) {
    cursor input = cursor_at(reader, SIGNATURE_BYTES);
    const uint8_t *version = take_bytes(&input, 8, 1);
    if (version && (version[0] || version[1] > CRATE_NEWEST_VERSION)) {
        crate_fail(reader, HEDDLE_ERROR_UNSUPPORTED,
                   "the file is binary USD of version %d.%d.%d, and Heddle reads up to 0.%d; "
                   "convert it to text with `usdcat -o text.usda`, or update Heddle",
                   version[0], version[1], version[2], CRATE_NEWEST_VERSION);
    }
    reader->version = version ? version[1] : 0;
    return cursor_at(reader, take_unsigned(&input, 8));
}

static cursor find_section(cursor contents, const char *wanted) {
    cursor found = {.reader = contents.reader};
    for (size_t left = take_count(&contents, SECTION_NAME_BYTES + 16); left; left--) {
        const char *name = (const char *)take_bytes(&contents, SECTION_NAME_BYTES, 1);
        uint64_t start = take_unsigned(&contents, 8);
        uint64_t bytes = take_unsigned(&contents, 8);
        if (name && !found.at && strncmp(name, wanted, SECTION_NAME_BYTES) == 0) {
            cursor whole = cursor_at(contents.reader, start);
            found = take_part(&whole, bytes);
        }
    }
    if (!found.at) {
        crate_damaged(contents.reader, "one of its tables is missing");
    }
    return found;
}

void crate_read_sections(crate_reader *reader) {
    static const struct {
        const char *name;
        void (*read)(cursor *input);
    } sections[] = {
        {"TOKENS", read_tokens},        {"STRINGS", read_strings},   {"FIELDS", read_fields},
        {"FIELDSETS", read_field_sets}, {"PATHS", crate_read_paths}, {"SPECS", read_specs},
    };
    cursor contents = read_header(reader);
    for (size_t index = 0; index < COUNT_OF(sections); index++) {
        cursor section = find_section(contents, sections[index].name);
        if (crate_ok(reader)) {
            sections[index].read(&section);
        }
    }
}
