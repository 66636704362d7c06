/* Paths of prims and properties, as strings: "/World/Box" and "/World/Box.size". */
#ifndef USD_SCENE_PATH_H
#define USD_SCENE_PATH_H

#include "usd/usd.h"

/* Every character beyond ASCII counts as a letter. */
static inline bool is_name_start(char character) {
    unsigned char byte = (unsigned char)character;
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
           byte >= 0x80;
}

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* The end of the identifier at `start`, which is `start` if there is none. */
const char *skip_identifier(const char *start);
/* The same for identifiers joined by colons. */
const char *skip_namespaced_name(const char *start);

const char *scene_path_child(arena *memory, const char *parent, const char *name);
/* Whether `path` is the prim `prefix`, or a prim or property beneath it. */
bool scene_path_has_prefix(const char *path, const char *prefix);
/* Whether an absolute path names a prim: neither a property nor the pseudo-root. */
bool scene_path_is_prim(const char *path);

/* `path`, which has the prefix `from`, with `to` in its place. It may return an argument. */
const char *scene_path_move(arena *memory, const char *path, const char *from, const char *to);
/* The length of the path of a prim's parent, which is 0 for "/". */
size_t scene_path_parent_length(const char *path);
/* Of a prim, not of "/". */
const char *scene_path_parent(arena *memory, const char *path);
/* How many names and variant selections it holds. */
int scene_path_length(const char *path);
/* "/Car/Door" for "/Car/{paint=red}/Door". It may return `path`. */
const char *scene_path_without_variants(arena *memory, const char *path);

#endif
