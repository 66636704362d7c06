#include "compile/shader/edits.h"

#include <stdint.h>
#include <stdlib.h>

void edit_add(mender *self, edit change) {
    for (size_t index = 0; index < self->edits.count; index++) {
        const edit *earlier = &self->edits.items[index];
        if (earlier->place == change.place && string_equal(earlier->words, change.words)) {
            return;
        }
    }
    change.order = self->edits.count;
    ARRAY_PUSH(self->files->memory, &self->edits, change);
}

void edit_replace(mender *self, const shader_file *file, const token *first, const token *last,
                  const char *words) {
    size_t erased = (size_t)(last->start - first->start) + last->length;
    edit_add(self, (edit){.file = file, .place = first->start, .erased = erased, .words = words});
}

void edit_insert(mender *self, const char *place, const char *words) {
    edit_add(self, (edit){.file = self->message->file, .place = place, .words = words});
}

void edit_surround(mender *self, const token *first, const token *end, const char *before,
                   const char *after) {
    for (size_t index = 0; index < self->edits.count; index++) {
        const edit *earlier = &self->edits.items[index];
        if (earlier->file == self->message->file && earlier->place >= first->start &&
            earlier->place <= end->start) {
            return; /* the two could cross, so this waits for the next attempt */
        }
    }
    edit_insert(self, first->start, before);
    edit_insert(self, end[-1].start + end[-1].length, after);
}

static int compare_places(const void *left, const void *right) {
    const edit *first = left;
    const edit *second = right;
    if (first->place == second->place) {
        return first->order < second->order ? -1 : 1;
    }
    return (uintptr_t)first->place < (uintptr_t)second->place ? -1 : 1;
}

/* Makes the edits of one file, and gives the first that is in another. */
static const edit *apply_to_file(shader_files *files, const edit *next, const edit *end) {
    shader_file *file = string_map_get(&files->by_path, next->file->path);
    const char *rest = shader_file_text(file).data;
    text mended = {.memory = files->memory};
    for (; next < end && next->file == file; next++) {
        if (next->place < rest) {
            continue; /* in what is erased */
        }
        text_append(&mended, "%.*s%s", (int)(next->place - rest), rest, next->words);
        for (rest = next->place; rest < next->place + next->erased; rest++) {
            text_append(&mended, "%s", *rest == '\n' ? "\n" : "");
        }
    }
    text_append(&mended, "%s", rest);
    file->mended = (blob){mended.data, mended.length};
    return next;
}

bool edits_apply(mender *self) {
    if (!self->edits.count) {
        return false;
    }
    qsort(self->edits.items, self->edits.count, sizeof(edit), compare_places);
    const edit *end = self->edits.items + self->edits.count;
    for (const edit *next = self->edits.items; next < end;) {
        next = apply_to_file(self->files, next, end);
    }
    return true;
}
