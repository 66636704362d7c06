#include "watch/watched.h"

#include <dirent.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>

#include "files.h"
#include "signals.h"
#include "stage_values.h"

enum {
    QUIET_MILLISECONDS = 25, /* files that stay the same this long are taken to be saved */
    MOST_WAITS = 20          /* for that, or for a file that has gone to come back */
};

void pause_for(int milliseconds) {
    nanosleep(&(struct timespec){0, milliseconds * 1000000L}, NULL);
}

/* ---- Finding them ---- */

static bool add_new(text_list *list, const char *text) {
    return text_list_contains(list, text) || text_list_add(list, text);
}

/* "a.usdz[b.usda]" is watched as "a.usdz". */
static bool add_file(watched_files *files, text_list *group, const char *asset) {
    file_path path;
    struct stat facts;
    size_t length = strlen(asset);
    if (length == 0 || length >= sizeof path.text || strstr(asset, "://")) {
        return true;
    }
    memcpy(path.text, asset, length + 1);
    for (char *bracket = strrchr(path.text, '[');
         bracket && asset[length - 1] == ']' && stat(path.text, &facts) != 0;
         bracket = strrchr(path.text, '[')) {
        *bracket = '\0';
        group = &files->scene;
    }
    if (!add_new(group, path.text)) {
        return false;
    }
    path.text[last_name(path.text) - path.text] = '\0';
    return add_new(&files->folders, path.text[0] ? path.text : "./");
}

static bool add_shader(watched_files *files, heddle_stage *stage, const char *prim) {
    heddle_prim_info info = {.struct_size = sizeof info};
    if (heddle_stage_describe_prim(stage, prim, &info) != HEDDLE_OK) {
        return FAIL("%s", heddle_last_error());
    }
    for (size_t index = 0; index < info.authored_count; index++) {
        heddle_value value;
        if (!stage_value(stage, prim, info.properties[index], &value) ||
            value.scalar != HEDDLE_SCALAR_TEXT || strcmp(value.type, "asset") != 0) {
            continue;
        }
        const char *asset = *(const char *const *)value.data;
        bool is_source = starts_with(info.properties[index], "info:");
        file_path script;
        if (!add_file(files, is_source ? &files->sources : &files->scene, asset) ||
            (is_source && !(path_format(&script, "%s.lua", asset) &&
                            add_file(files, &files->sources, script.text)))) {
            return false;
        }
    }
    return true;
}

static bool add_stage(watched_files *files, heddle_stage *stage) {
    text_list shaders = {0};
    heddle_stage_info info = {.struct_size = sizeof info};
    bool is_added = stage_find_prims(stage, "Shader", &shaders) &&
                    heddle_stage_describe(stage, &info) == HEDDLE_OK;
    for (size_t index = 0; is_added && index < info.layer_count; index++) {
        is_added = add_file(files, &files->scene, info.layers[index]);
    }
    for (size_t index = 0; is_added && index < shaders.count; index++) {
        is_added = add_shader(files, stage, shaders.items[index]);
    }
    text_list_free(&shaders);
    return is_added;
}

/* A load that failed cannot list its layers or includes, but it names the one at fault, as in
 * "/a/b.cuh:3" or "/a/b.cuh(3)". */
static bool add_named_files(watched_files *files, const char *error) {
    for (const char *start = strchr(error, '/'); start; start = strchr(start + 1, '/')) {
        file_path path;
        struct stat facts;
        snprintf(path.text, sizeof path.text, "%.*s", (int)strcspn(start, ":(\"\n"), start);
        if ((start == error || strchr(" \"\n", start[-1])) && stat(path.text, &facts) == 0 &&
            S_ISREG(facts.st_mode) && !add_file(files, &files->sources, path.text)) {
            return false;
        }
    }
    return true;
}

/* ---- Stamps ---- */

typedef struct survey {
    uint64_t hash;
    size_t missing;
    struct timespec newest; /* change of contents or name */
} survey;

static bool is_later(struct timespec left, struct timespec right) {
    return left.tv_sec != right.tv_sec ? left.tv_sec > right.tv_sec : left.tv_nsec > right.tv_nsec;
}

/* Hashes are summed, so the order of a folder's entries does not matter. */
static void stamp_file(int folder, const char *name, survey *found) {
    struct stat facts;
    if (fstatat(folder, name, &facts, 0) != 0) {
        found->missing++;
        return;
    }
    const uint64_t parts[] = {facts.st_ino,          facts.st_size,        facts.st_mtim.tv_sec,
                              facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
    uint64_t hash = 0;
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        hash = (hash ^ (hash >> 32U) ^ parts[index]) * 0x9E3779B97F4A7C15U;
    }
    found->hash += hash;
    found->newest = is_later(facts.st_ctim, found->newest) ? facts.st_ctim : found->newest;
}

/* Logs and editors' own files change too, and must not count. */
static bool looks_like_source(const char *name) {
    static const char *const extensions[] = {
        ".cu",   ".cuh",   ".h",   ".hpp", ".inl",  ".inc",  ".slang", ".slang-module",
        ".hlsl", ".hlsli", ".lua", ".usd", ".usda", ".usdc", ".usdz"};
    const char *extension = strrchr(name, '.');
    for (size_t index = 0; extension && name[0] != '.' && index < COUNT_OF(extensions); index++) {
        if (strcasecmp(extension, extensions[index]) == 0) {
            return true;
        }
    }
    return false;
}

static void stamp_folder(const char *path, survey *found) {
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    int descriptor = dirfd(folder);
    for (const struct dirent *entry = readdir(folder); entry && descriptor >= 0;
         entry = readdir(folder)) {
        if (looks_like_source(entry->d_name)) {
            stamp_file(descriptor, entry->d_name, found);
        }
    }
    closedir(folder);
}

static survey stamp_files(const text_list *paths) {
    survey found = {0};
    for (size_t index = 0; index < paths->count; index++) {
        stamp_file(AT_FDCWD, paths->items[index], &found);
    }
    return found;
}

/* A group that has changed since `start`, if that is given, gets a stamp that no poll will match.
 */
static file_stamps take_stamps(const watched_files *files, const struct timespec *start) {
    survey scene = stamp_files(&files->scene), nearby = stamp_files(&files->sources);
    size_t missing = scene.missing + nearby.missing;
    for (size_t index = 0; index < files->folders.count; index++) {
        stamp_folder(files->folders.items[index], &nearby);
    }
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    /* A file server's clock may be ahead, and then its times say nothing. */
    scene.hash += start && is_later(scene.newest, *start) && !is_later(scene.newest, now);
    nearby.hash += start && is_later(nearby.newest, *start) && !is_later(nearby.newest, now);
    return (file_stamps){scene.hash, nearby.hash, missing};
}

static bool differ(file_stamps left, file_stamps right) {
    return left.scene != right.scene || left.nearby != right.nearby;
}

bool watched_add(watched_files *files, const options *chosen, heddle_stage *stage,
                 const char *error, struct timespec start) {
    bool is_added = add_file(files, &files->scene, chosen->subject) &&
                    (!error || add_named_files(files, error)) &&
                    (!stage || add_stage(files, stage));
    for (size_t index = 0; is_added && index < chosen->feeds.count; index++) {
        is_added = add_new(&files->scene, chosen->feeds.items[index].value);
    }
    for (size_t index = 0; is_added && index < chosen->schema_count; index++) {
        is_added = add_file(files, &files->scene, chosen->schemas[index]);
    }
    files->seen = take_stamps(files, &start);
    return is_added;
}

void watched_free(watched_files *files) {
    text_list_free(&files->scene);
    text_list_free(&files->sources);
    text_list_free(&files->folders);
}

file_changes watched_poll(watched_files *files) {
    file_stamps before = files->seen, now = take_stamps(files, NULL);
    for (int waits = 0; (differ(before, now) || now.missing > files->seen.missing) &&
                        waits < MOST_WAITS && !signals_stop_request();
         waits++) {
        pause_for(QUIET_MILLISECONDS);
        before = now;
        now = take_stamps(files, NULL);
    }
    const file_changes changes = {now.scene != files->seen.scene, now.nearby != files->seen.nearby};
    files->seen = now;
    return changes;
}
