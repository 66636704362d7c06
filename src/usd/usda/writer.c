#include "usd/usda/writer.h"

#include <string.h>

#include "usd/scene_path.h"
#include "usd/usda/number.h"

void write_text(writer *out, const char *string) {
    text_append_bytes(out->output, string, strlen(string));
}

void write_line_break(writer *out) {
    write_text(out, "\n");
    for (int level = 0; level < out->depth; level++) {
        write_text(out, "    ");
    }
}

void write_open(writer *out, const char *bracket) {
    write_text(out, bracket);
    out->depth++;
}

void write_close(writer *out, const char *bracket) {
    out->depth--;
    write_line_break(out);
    write_text(out, bracket);
}

void write_number(writer *out, double number, int bits) {
    char digits[NUMBER_TEXT_CAPACITY];
    text_append_bytes(out->output, digits, (size_t)number_format(digits, number, bits));
}

/* The length of the well-formed UTF-8 character of several bytes that starts here, or 0. */
static size_t wide_character_length(const unsigned char *at) {
    size_t length = at[0] < 0xC2 || at[0] > 0xF4 ? 0 : 2U + (at[0] >= 0xE0) + (at[0] >= 0xF0);
    unsigned lowest = at[0] == 0xE0 ? 0xA0 : at[0] == 0xF0 ? 0x90 : 0x80;
    unsigned highest = at[0] == 0xED ? 0x9F : at[0] == 0xF4 ? 0x8F : 0xBF;
    for (size_t index = 1; index < length; index++) {
        if (at[index] < (index == 1 ? lowest : 0x80) || at[index] > (index == 1 ? highest : 0xBF)) {
            return 0;
        }
    }
    return length;
}

void write_quoted(writer *out, const char *string) {
    static const char special[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    write_text(out, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        const char *found = strchr(special, *at);
        size_t length = *at >= ' ' && *at < 0x7F ? 1 : wide_character_length(at);
        if (found) {
            text_append(out->output, "\\%c", letters[found - special]);
        } else if (length) {
            text_append_bytes(out->output, at, length);
        } else {
            text_append(out->output, "\\x%02x", *at);
        }
        at += length ? length : 1;
    }
    write_text(out, "\"");
}

void write_name(writer *out, const char *name, const char *separators) {
    const char *end = skip_identifier(name);
    while (end > name && strspn(end, separators) && is_name_start(end[strspn(end, separators)])) {
        end = skip_identifier(end + strspn(end, separators));
    }
    if (end == name || *end) {
        writer_refuse(out, "the name", name);
    }
    write_text(out, name);
}

void write_scene_path(writer *out, const char *path) {
    if (strchr(path, '>') || has_control_character(path)) {
        writer_refuse(out, "the path", path);
    }
    text_append(out->output, "<%s>", path);
}

void writer_require_version(writer *out, int minor_version) {
    out->minor_version = minor_version > out->minor_version ? minor_version : out->minor_version;
}

void writer_refuse(writer *out, const char *what, const char *string) {
    if (out->status == HEDDLE_OK) {
        out->status = FAIL_AT(HEDDLE_ERROR_SCENE, out->place,
                              "text USD cannot hold %s '%.200s'; change it", what, string);
    }
}
