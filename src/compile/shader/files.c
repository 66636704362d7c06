#include "compile/shader/files.h"

#include <string.h>

#include "compile/build.h"
#include "compile/fusion/tokens.h"
#include "compile/shader/hlsl.h"
#include "compile/user/includes.h"

#define BUILT_IN_FOLDER "compile/shader/include/"
/* How the path of a built-in file starts. */
#define BUILT_IN "<heddle>/"
#define NO_FILE "<source>"

/* A resolver may answer for ever new URIs. */
enum { LOOKUP_LIMIT = 16384 };

static bool has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    /* A member of a package ends with a bracket, and a URI may have a query. */
    size_t length = dot ? strcspn(dot, "]?") : 0;
    char own[sizeof ".slang-module"] = {0};
    return dot && length < sizeof own && string_equal_in_any_case(memcpy(own, dot, length), ending);
}

bool shader_is_module(const char *path) {
    return has_ending(path, ".slang-module");
}

const shader_file *shader_files_own(const shader_files *files, size_t index) {
    if (index > files->tried.count) {
        return NULL;
    }
    return index ? files->tried.items[index - 1] : files->root;
}

blob shader_file_text(const shader_file *file) {
    return file->mended.data ? file->mended : file->contents;
}

static const char *choose_name(shader_files *files, const char *path) {
    char *name = string_copy(files->memory, path);
    for (char *next = name; *next; next++) {
        if ((unsigned char)*next < ' ' || *next == '"' || *next == '\\') {
            *next = '_';
        }
    }
    while (string_map_get(&files->by_name, name)) {
        name = string_format(files->memory, "_%s", name);
    }
    return name;
}

static shader_file *add_file(shader_files *files, const char *path) {
    shader_file *file = ARENA_NEW(files->memory, shader_file, 1);
    file->path = file->identity = string_copy(files->memory, path);
    file->name = choose_name(files, path);
    string_map_put(files->memory, &files->by_path, file->path, file);
    string_map_put(files->memory, &files->by_name, file->name, file);
    return file;
}

/* Slang takes a byte of another encoding for the start of a UTF-8 character, and skips what
 * follows: the end of a comment, for instance. */
static const char *without_stray_bytes(arena *memory, const char *source) {
    enum {
        CONTINUATION = 0x80,
        TWO_BYTES = 0xC0,
        THREE_BYTES = 0xE0,
        FOUR_BYTES = 0xF0,
        NONE = 0xF8
    };
    char *result = string_copy(memory, source);
    for (unsigned char *next = (unsigned char *)result; *next;) {
        int wanted = 1 + (*next >= TWO_BYTES) + (*next >= THREE_BYTES) + (*next >= FOUR_BYTES);
        int length = 1;
        while (length < wanted && next[length] >= CONTINUATION && next[length] < TWO_BYTES) {
            length++;
        }
        if (*next >= CONTINUATION && (wanted == 1 || length < wanted || *next >= NONE)) {
            memset(next, '?', (size_t)length);
        }
        next += length;
    }
    return result;
}

/* Slang would overflow the stack. */
static heddle_status check_nesting(const char *path, const char *source) {
    enum { DEEPEST = 256 };
    int depth = 0;
    for (token next = token_after((token){.start = source}); next.kind != TOKEN_END;
         next = token_after(next)) {
        depth += token_is_among(next, " ( [ { ") - (depth && token_is_among(next, " ) ] } "));
        if (depth > DEEPEST) {
            return FAIL(HEDDLE_ERROR_COMPILE,
                        "%s nests brackets more than %d deep; close them, or split the expression",
                        path, DEEPEST);
        }
    }
    return HEDDLE_OK;
}

static heddle_status take_text(shader_files *files, shader_file *file, blob contents) {
    TRY(blob_to_text(file->path, &contents));
    const char *source =
        without_stray_bytes(files->memory, with_plain_line_ends(files->memory, contents.data));
    TRY(check_nesting(file->path, source));
    file->is_hlsl = files->is_hlsl && (file == files->root || !has_ending(file->path, ".slang"));
    if (file->is_hlsl) {
        source = hlsl_respell(files->memory, source);
    }
    file->contents = (blob){source, strlen(source)};
    return HEDDLE_OK;
}

static heddle_status read_file(shader_files *files, shader_file *file) {
    blob contents;
    if (usd_asset_is_file(file->path)) {
        file->exists = file_exists(file->path);
        file->identity = path_real(files->memory, file->path);
    }
    TRY(usd_asset_read(files->document, files->memory, file->path, &contents));
    file->exists = true;
    if (!shader_is_module(file->path)) {
        return take_text(files, file, contents);
    }
    TRY(blob_check_fetched(file->path, contents));
    file->contents = contents;
    return HEDDLE_OK;
}

heddle_status shader_files_start(shader_files *files, const char *path, const char *source) {
    files->root = add_file(files, path ? path : NO_FILE);
    return path ? read_file(files, files->root)
                : take_text(files, files->root, (blob){source, strlen(source)});
}

static void interrupt(shader_files *files, heddle_status status) {
    files->interruption_message = string_copy(files->memory, error_message());
    files->interruption = status;
}

/* Reads a path once, so every compilation of the shader sees the same bytes. */
static const shader_file *try_path(shader_files *files, const char *path) {
    shader_file *file = string_map_get(&files->by_path, path);
    if (file) {
        return file;
    }
    file = add_file(files, path);
    ARRAY_PUSH(files->memory, &files->tried, file);
    heddle_status status = read_file(files, file);
    if (status == HEDDLE_ERROR_CANCELLED) {
        interrupt(files, status);
    } else if (status != HEDDLE_OK &&
               (status != HEDDLE_ERROR_NOT_FOUND || path_respell(files->memory, path))) {
        file->failure = string_copy(files->memory, error_message());
    }
    return file;
}

/* By its path in the folder, which may follow "include/", or else by its file name alone. */
static const shader_file *find_built_in(shader_files *files, const char *wanted) {
    wanted += string_starts_with(wanted, "include/") ? strlen("include/") : 0;
    for (const embedded_file *each = compile_embedded_files; each->name; each++) {
        if (!string_starts_with(each->name, BUILT_IN_FOLDER)) {
            continue;
        }
        const char *inner = each->name + strlen(BUILT_IN_FOLDER);
        if (string_equal(wanted, inner) || string_equal(wanted, path_name(inner))) {
            const char *path = string_format(files->memory, BUILT_IN "%s", inner);
            shader_file *file = string_map_get(&files->by_path, path);
            file = file ? file : add_file(files, path);
            file->contents = (blob){each->text, strlen(each->text)};
            return file;
        }
    }
    return NULL;
}

/* A linked file includes from beside the link, so only its folder is made real. */
static const char *path_in(arena *memory, const char *folder, const char *name) {
    const char *path = path_resolve(memory, folder, name);
    return path_resolve(memory, path_real(memory, path_folder(memory, path)), path_name(path));
}

static const char *path_beside(arena *memory, const char *asset, const char *name) {
    return usd_asset_is_file(asset) ? path_in(memory, path_folder(memory, asset), name)
                                    : usd_asset_beside(memory, asset, name);
}

static string_list list_candidates(shader_files *files, const shader_file *includer,
                                   const char *name) {
    arena *memory = files->memory;
    string_list paths = {0};
    if (name[0] == '/') {
        ARRAY_PUSH(memory, &paths, name);
        return paths;
    }
    const shader_file *neighbours[] = {includer, files->root};
    for (size_t index = 0; index < COUNT_OF(neighbours); index++) {
        if (neighbours[index] && !string_equal(neighbours[index]->path, NO_FILE)) {
            ARRAY_PUSH(memory, &paths, path_beside(memory, neighbours[index]->path, name));
        }
    }
    for (size_t index = 0; index < files->folders.count; index++) {
        ARRAY_PUSH(memory, &paths, path_in(memory, files->folders.items[index], name));
    }
    return paths;
}

static const shader_file *search(shader_files *files, const char *includer, const char *written) {
    arena *memory = files->memory;
    char *name = string_copy(memory, written);
    path_forward_slashes(name);
    if (string_starts_with(name, BUILT_IN)) {
        return find_built_in(files, name + strlen(BUILT_IN));
    }
    const shader_file *from = string_map_get(&files->by_name, includer);
    if (from && string_starts_with(from->path, BUILT_IN)) {
        const char *inner = string_format(memory, "/%s", from->path + strlen(BUILT_IN));
        const shader_file *beside = find_built_in(files, usd_asset_beside(memory, inner, name) + 1);
        return beside ? beside : find_built_in(files, name);
    }
    string_list paths = list_candidates(files, from, name);
    for (size_t index = 0; index < paths.count && !files->interruption; index++) {
        const shader_file *file = try_path(files, paths.items[index]);
        if (file->exists) {
            return file->contents.data ? file : NULL;
        }
    }
    return find_built_in(files, usd_asset_beside(memory, "", name));
}

const shader_file *shader_files_find(shader_files *files, const char *includer,
                                     const char *written) {
    arena *memory = files->memory;
    const char *key = string_format(memory, "%s\n%s", includer, written);
    shader_lookup *lookup = string_map_get(&files->by_lookup, key);
    if (!lookup && !files->interruption && files->lookups.count == LOOKUP_LIMIT) {
        interrupt(files, FAIL(HEDDLE_ERROR_UNSUPPORTED,
                              "%s has more than the limit of %d includes and imports; look for a "
                              "cycle",
                              files->root->path, LOOKUP_LIMIT));
    }
    if (!lookup && !files->interruption) {
        lookup = ARENA_NEW(memory, shader_lookup, 1);
        *lookup = (shader_lookup){string_copy(memory, includer), string_copy(memory, written),
                                  search(files, includer, written)};
        string_map_put(memory, &files->by_lookup, key, lookup);
        ARRAY_PUSH(memory, &files->lookups, lookup);
    }
    return files->interruption ? NULL : lookup->found;
}

const shader_file *shader_files_named(shader_files *files, const char *name) {
    const shader_file *file = string_map_get(&files->by_name, name);
    if ((name[0] == '/' || name[0] == '\\') && (!file || string_equal(name, file->path))) {
        return shader_files_find(files, "", name);
    }
    return file && file->contents.data ? file : NULL;
}
