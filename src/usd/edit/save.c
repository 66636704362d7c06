/* Writing the top layer out. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "usd/edit/editor.h"
#include "usd/usda/usda.h"

heddle_status usd_editor_text(usd_editor *editor, text *output) {
    return usda_write(editor->document->top, NULL, output);
}

/* Whether the asset is the file, or lies inside it. */
static bool is_in_file(arena *memory, const char *asset, const struct stat *file) {
    size_t length = string_ends_with(asset, "]") ? strcspn(asset, "[") : strlen(asset);
    struct stat facts;
    return stat(string_copy_length(memory, asset, length), &facts) == 0 &&
           facts.st_dev == file->st_dev && facts.st_ino == file->st_ino;
}

/* Whether an arc names the file, even in a variant that is not selected. */
static bool names_file(arena *memory, const spec *prim, const struct stat *file) {
    for (size_t index = 0; index < prim->fields.count; index++) {
        const list_edit *list = ((const field *)prim->fields.items[index])->list;
        for (int operation = 0; list && operation < LIST_OPERATION_COUNT; operation++) {
            for (size_t position = 0; position < list->items[operation].count; position++) {
                const list_item *item = list->items[operation].items[position];
                if (item->asset && is_in_file(memory, item->asset, file)) {
                    return true;
                }
            }
        }
    }
    const name_table *tables[] = {&prim->prim.variant_sets, &prim->prim.children};
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (size_t index = 0; index < tables[table]->count; index++) {
            if (names_file(memory, tables[table]->items[index], file)) {
                return true;
            }
        }
    }
    return false;
}

static heddle_status check_independent(usd_editor *editor, const char *path,
                                       const struct stat *file) {
    arena *memory = &editor->scratch;
    bool is_needed = names_file(memory, editor->document->top->root, file);
    string_list files = layer_files(editor, memory);
    for (size_t index = 0; index < files.count && !is_needed; index++) {
        const layer *source = string_map_get(&editor->document->layers, files.items[index]);
        is_needed =
            is_in_file(memory, source->file, file) || names_file(memory, source->root, file);
    }
    if (is_needed) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s is a layer of this stage, and the saved file holds only the edits that lie "
                    "over it; save under another name",
                    path);
    }
    return HEDDLE_OK;
}

/* `prim` is a copy, but its lists are shared, so they are replaced. */
static void name_copies(arena *memory, spec *prim, const string_map *copies) {
    field *arcs = name_table_find(&prim->fields, prim->name[0] ? "references" : "subLayers");
    if (arcs && arcs->list) {
        arcs->list = arena_copy(memory, arcs->list, sizeof *arcs->list);
        for (int operation = 0; operation < LIST_OPERATION_COUNT; operation++) {
            name_table shared = arcs->list->items[operation];
            arcs->list->items[operation] = (name_table){0};
            for (size_t index = 0; index < shared.count; index++) {
                list_item *item = arena_copy(memory, shared.items[index], sizeof *item);
                const char *copy = item->asset ? string_map_get(copies, item->asset) : NULL;
                if (copy) {
                    item->asset = copy;
                    item->spelling = NULL;
                }
                name_table_add(memory, &arcs->list->items[operation], item);
            }
        }
    }
    for (size_t index = 0; index < prim->prim.children.count; index++) {
        name_copies(memory, prim->prim.children.items[index], copies);
    }
}

static layer layer_to_save(usd_editor *editor, const heddle_save_desc *desc) {
    arena *memory = &editor->scratch;
    layer top = *editor->document->top;
    string_map copies = {0};
    for (size_t index = 0; index < desc->copy_count; index++) {
        const char *copy = usd_document_anchor(editor->document, memory, desc->copies[index].copy);
        string_map_put(memory, &copies, desc->copies[index].layer, (void *)copy);
    }
    if (copies.count) {
        top.root = copy_spec(memory, top.root);
        name_copies(memory, top.root, &copies);
    }
    return top;
}

/* Unlike file_write, which is for caches, this leaves permissions to the umask or the old file, and
 * sees the data onto the disk before that is replaced. */
static heddle_status replace_file(arena *memory, const char *path, const struct stat *old,
                                  const text *contents) {
    enum { ATTEMPTS = 100, ORDINARY = 0666, PERMISSIONS = 0777 };
    const char *draft = NULL;
    int descriptor = -1;
    for (int attempt = 0; descriptor < 0; attempt++) {
        draft = string_format(memory, "%s/.heddle-%ld-%d", path_folder(memory, path),
                              (long)getpid(), attempt);
        descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, ORDINARY);
        if (descriptor < 0 && (errno != EEXIST || attempt == ATTEMPTS)) {
            return FAIL(HEDDLE_ERROR_IO,
                        "cannot write %s: %s; choose a folder that exists and is "
                        "writable",
                        path, strerror(errno));
        }
    }
    if (old) {
        fchmod(descriptor, old->st_mode & (mode_t)PERMISSIONS);
    }
    bool written =
        file_write_all(descriptor, contents->data, contents->length) && fsync(descriptor) == 0;
    written = close(descriptor) == 0 && written;
    if (!written || rename(draft, path) != 0) {
        error_set("cannot write %s: %s", path, strerror(errno));
        unlink(draft);
        return HEDDLE_ERROR_IO;
    }
    return HEDDLE_OK;
}

heddle_status usd_editor_save(usd_editor *editor, const heddle_save_desc *desc) {
    arena *memory = &editor->scratch;
    const char *path = usd_document_anchor(editor->document, memory, desc->path);
    if (path[0] != '/' || !(string_ends_with(path, ".usda") || string_ends_with(path, ".usd"))) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "cannot save as \"%s\": a stage is saved as text; name a local .usda file",
                    desc->path);
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || access(path, W_OK) != 0)) {
        return FAIL(HEDDLE_ERROR_IO, "%s is %s; save under another name", path,
                    S_ISREG(old.st_mode) ? "read-only" : "not a regular file");
    }
    TRY(exists ? check_independent(editor, path, &old) : HEDDLE_OK);
    layer top = layer_to_save(editor, desc);
    text contents = {.memory = memory};
    TRY(usda_write(&top, path_folder(memory, path), &contents));
    char linked[PATH_MAX];
    return replace_file(memory, exists && realpath(path, linked) ? linked : path,
                        exists ? &old : NULL, &contents);
}
