#include "usd/scene_path.h"

#include <string.h>

const char *skip_identifier(const char *start) {
    if (is_name_start(*start)) {
        while (is_name_start(*start) || is_digit(*start)) {
            start++;
        }
    }
    return start;
}

const char *skip_namespaced_name(const char *start) {
    const char *end = skip_identifier(start);
    while (end > start && end[0] == ':' && is_name_start(end[1])) {
        end = skip_identifier(end + 1);
    }
    return end;
}

/* ".name", and perhaps a bracketed target, which is kept as written. */
static bool is_property_part(const char *part) {
    if (part[0] != '.' || !is_name_start(part[1])) {
        return false;
    }
    const char *end = skip_namespaced_name(part + 1);
    return !*end || (*end == '[' && strchr(end, ']'));
}

static bool is_prims_then_property(const char *path) {
    const char *end = skip_identifier(path);
    while (end > path && end[0] == '/' && is_name_start(end[1])) {
        end = skip_identifier(end + 1);
    }
    return !*end || is_property_part(end);
}

const char *scene_path_absolute(arena *memory, const char *anchor, const char *path) {
    if (path[0] == '/') {
        return path[1] != '.' && is_prims_then_property(path + 1) ? path : NULL;
    }
    if (string_equal(path, ".")) {
        return anchor;
    }
    int kept = string_equal(anchor, "/") ? 0 : (int)strlen(anchor);
    while (string_equal(path, "..") || (string_starts_with(path, "../") && path[3])) {
        if (!kept) {
            return NULL;
        }
        while (anchor[--kept] != '/') {
        }
        path += path[2] ? 3 : 2;
    }
    if (!is_prims_then_property(path) || (!kept && path[0] == '.')) {
        return NULL;
    }
    bool needs_slash = is_name_start(path[0]) || !kept;
    return string_format(memory, "%.*s%s%s", kept, anchor, needs_slash ? "/" : "", path);
}

const char *scene_path_child(arena *memory, const char *parent, const char *name) {
    size_t parent_length = parent[1] ? strlen(parent) : 0;
    size_t name_size = strlen(name) + 1;
    char *path = ARENA_NEW(memory, char, parent_length + 1 + name_size);
    char *slash = mempcpy(path, parent, parent_length);
    *slash = '/';
    memcpy(slash + 1, name, name_size);
    return path;
}

bool scene_path_has_prefix(const char *path, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(path, prefix, length) == 0 &&
           (length == 1 || !path[length] || path[length] == '/' || path[length] == '.');
}

bool scene_path_is_prim(const char *path) {
    return path[0] == '/' && path[1] && !strchr(path, '.');
}

const char *scene_path_move(arena *memory, const char *path, const char *from, const char *to) {
    const char *rest = from[1] || !path[1] ? path + strlen(from) : path;
    if (!rest[0] || !to[1]) {
        return rest[0] ? rest : to;
    }
    size_t length = strlen(to);
    size_t rest_size = strlen(rest) + 1;
    char *moved = ARENA_NEW(memory, char, length + rest_size);
    memcpy(mempcpy(moved, to, length), rest, rest_size);
    return moved;
}

size_t scene_path_parent_length(const char *path) {
    return (size_t)(strrchr(path, '/') - path);
}

const char *scene_path_parent(arena *memory, const char *path) {
    size_t length = scene_path_parent_length(path);
    return length ? string_copy_length(memory, path, length) : "/";
}

int scene_path_length(const char *path) {
    int length = 0;
    for (; path[0] && path[1]; path++) {
        length += *path == '/';
    }
    return length;
}

const char *scene_path_without_variants(arena *memory, const char *path) {
    if (!strchr(path, '{')) {
        return path;
    }
    char *plain = string_copy(memory, path);
    char *output = plain;
    while (*path) {
        size_t length = 1 + strcspn(path + 1, "/");
        output = path[1] == '{' ? output : mempcpy(output, path, length);
        path += length;
    }
    *output = '\0';
    return plain;
}
