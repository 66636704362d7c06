/* A message is a row of columns with tabs between them. A row whose severity is "span" says more
 * about the row before it. */
#include "compile/shader/messages.h"

#include <stdlib.h>
#include <string.h>

enum { CODE, SEVERITY, FILE_NAME, LINE, COLUMN, LAST_LINE, LAST_COLUMN, WORDS, COLUMN_COUNT };
enum { MOST_LISTED = 20, NOTE_IMMUTABLE = 30049 };

typedef struct row {
    const char *columns[COLUMN_COUNT];
} row;

typedef ARRAY(row) row_list;

static bool split_row(char *line, row *split) {
    for (int index = 0; index < WORDS; index++) {
        split->columns[index] = strsep(&line, "\t");
    }
    split->columns[WORDS] = line;
    return line != NULL;
}

static const char *with_detail(arena *memory, const char *title, const char *detail) {
    if (!*detail || string_starts_with(detail, title)) {
        return *detail ? detail : title;
    }
    return string_format(memory, "%s: %s", title, detail);
}

static row_list read_rows(arena *memory, const char *output) {
    row_list rows = {0};
    for (char *rest = string_copy(memory, output); rest;) {
        row next;
        if (!split_row(strsep(&rest, "\n"), &next)) {
            continue;
        }
        if (!string_equal(next.columns[SEVERITY], "span")) {
            ARRAY_PUSH(memory, &rows, next);
        } else if (rows.count) {
            const char **words = &rows.items[rows.count - 1].columns[WORDS];
            *words = with_detail(memory, *words, next.columns[WORDS]);
        }
    }
    return rows;
}

static slang_message make_message(const shader_files *files, const char *const *columns) {
    const char *severity = columns[SEVERITY];
    slang_message message = {.code = strtol(columns[CODE] + (columns[CODE][0] == 'E'), NULL, 10),
                             .line = strtol(columns[LINE], NULL, 10),
                             .column = strtol(columns[COLUMN], NULL, 10),
                             .file = string_map_get(&files->by_name, columns[FILE_NAME]),
                             .words = columns[WORDS],
                             .is_error = !string_equal(severity, "warning") &&
                                         !string_equal(severity, "note")};
    const char *place = files->root->path;
    if (message.line > 0 && *columns[FILE_NAME]) {
        place = string_format(files->memory, "%s:%ld:%ld",
                              message.file ? message.file->path : columns[FILE_NAME], message.line,
                              message.column);
    }
    message.lines = string_format(files->memory, "%s: %s: %s", place,
                                  message.is_error ? "error" : severity, message.words);
    return message;
}

slang_messages slang_messages_read(const shader_files *files, const char *output) {
    arena *memory = files->memory;
    row_list rows = read_rows(memory, output);
    slang_messages messages = {0};
    for (size_t index = 0; index < rows.count; index++) {
        const char *const *columns = rows.items[index].columns;
        slang_message next = make_message(files, columns);
        if (!string_equal(columns[SEVERITY], "note")) {
            ARRAY_PUSH(memory, &messages, next);
            continue;
        }
        /* The user cannot look into the compiler's own files. */
        if (string_ends_with(columns[FILE_NAME], ".meta.slang")) {
            continue;
        }
        /* The advice to write [mutating] comes before the error of an assignment. */
        const char *const *after = index + 1 < rows.count ? rows.items[index + 1].columns : NULL;
        if (next.code == NOTE_IMMUTABLE && after && string_equal(after[CODE], "E30011")) {
            rows.items[index + 1].columns[WORDS] = with_detail(memory, after[WORDS], next.words);
        } else if (messages.count) {
            const char **lines = &messages.items[messages.count - 1].lines;
            *lines = string_format(memory, "%s\n%s", *lines, next.lines);
        }
    }
    return messages;
}

bool slang_messages_have(const slang_messages *messages, long code) {
    for (size_t index = 0; index < messages->count; index++) {
        if (messages->items[index].code == code) {
            return true;
        }
    }
    return false;
}

const char *slang_messages_list(arena *memory, const slang_messages *messages, bool errors) {
    text list = {.memory = memory};
    int count = 0;
    for (size_t index = 0; index < messages->count && count < MOST_LISTED; index++) {
        const slang_message *next = &messages->items[index];
        if (next->is_error == errors && next->code != MESSAGE_ENTRY_RENAMED) {
            text_append(&list, "%s%s", count++ ? "\n" : "", next->lines);
        }
    }
    return list.data;
}
