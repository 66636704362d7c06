/* A message is a row of columns with tabs between them. A row whose severity is "span" says more
 * about the row before it. */
#include "compile/shader/messages.h"

#include <string.h>

enum { CODE, SEVERITY, FILE_NAME, LINE, COLUMN, LAST_LINE, LAST_COLUMN, WORDS, COLUMN_COUNT };
enum { MOST_ERRORS = 20 };

typedef struct message_reader {
    const shader_files *files;
    text errors, warnings;
    text *current;     /* which takes the notes; NULL while they are dropped */
    const char *title; /* the words of the latest row, if it was kept */
    int error_count;
} message_reader;

static bool split_row(char *row, const char **columns) {
    for (int index = 0; index < WORDS; index++) {
        columns[index] = strsep(&row, "\t");
    }
    columns[WORDS] = row;
    return row != NULL;
}

static void append_row(message_reader *reader, const char *const *columns, const char *severity) {
    const shader_file *file = string_map_get(&reader->files->by_name, columns[FILE_NAME]);
    text *output = reader->current;
    text_append(output, "%s", output->length ? "\n" : "");
    if (*columns[FILE_NAME]) {
        text_append(output, "%s:%s:%s: ", file ? file->path : columns[FILE_NAME], columns[LINE],
                    columns[COLUMN]);
    } else {
        text_append(output, "%s: ", reader->files->root->path);
    }
    text_append(output, "%s: %s", severity, columns[WORDS]);
    reader->title = columns[WORDS];
}

static void append_detail(message_reader *reader, const char *detail) {
    text *output = reader->current;
    if (string_starts_with(detail, reader->title)) {
        text_append(output, "%s", detail + strlen(reader->title));
    } else if (*detail) {
        text_append(output, ": %s", detail);
    }
    reader->title = NULL;
}

static void read_row(message_reader *reader, const char *const *columns) {
    const char *severity = columns[SEVERITY];
    if (string_equal(severity, "span")) {
        if (reader->title) {
            append_detail(reader, columns[WORDS]);
        }
        return;
    }
    reader->title = NULL;
    if (string_equal(severity, "note")) {
        /* The user cannot look into the compiler's own files. */
        if (reader->current && !string_ends_with(columns[FILE_NAME], ".meta.slang")) {
            append_row(reader, columns, severity);
        }
    } else if (string_equal(severity, "warning")) {
        reader->current = &reader->warnings;
        append_row(reader, columns, severity);
    } else if (reader->error_count++ < MOST_ERRORS) {
        reader->current = &reader->errors;
        append_row(reader, columns, "error");
    } else {
        reader->current = NULL;
    }
}

slang_messages slang_messages_read(const shader_files *files, const char *output) {
    message_reader reader = {
        .files = files, .errors.memory = files->memory, .warnings.memory = files->memory};
    for (char *rest = string_copy(files->memory, output ? output : ""); rest;) {
        const char *columns[COLUMN_COUNT];
        if (split_row(strsep(&rest, "\n"), columns)) {
            read_row(&reader, columns);
        }
    }
    return (slang_messages){reader.errors.data, reader.warnings.data};
}
