/* The tree of all the paths that a file mentions, which is stored depth first. */
#include <string.h>

#include "usd/crate/reader.h"
#include "usd/scene_path.h"

void crate_check_depth(crate_reader *reader, int levels) {
    if (levels > CRATE_NESTING_LIMIT) {
        crate_fail(reader, HEDDLE_ERROR_SCENE,
                   "prims are nested beyond the limit of %d levels; nest them less",
                   CRATE_NESTING_LIMIT);
    }
}

crate_path *crate_path_at(crate_reader *reader, uint64_t index) {
    if (index >= reader->paths.count) {
        crate_damaged(reader, "a path's number is out of range");
    }
    return crate_ok(reader) ? &reader->paths.items[index] : NULL;
}

static uint64_t child_key(const crate_reader *reader, crate_path *parent,
                          const crate_token *element, bool is_property) {
    uint64_t parent_index = (uint64_t)(parent - reader->paths.items);
    return parent_index << 32U | (uint64_t)element->index << 1U | is_property;
}

crate_path *crate_child(crate_reader *reader, crate_path *parent, const crate_token *element,
                        bool is_property) {
    return number_map_get(&reader->children, child_key(reader, parent, element, is_property));
}

/* The first path is the root, whatever `parent` and `token` are. NULL after a failure. */
static crate_path *define_path(crate_reader *reader, uint64_t index, crate_path *parent,
                               uint64_t token, bool is_property) {
    static const crate_token root_element = {.text = ""};
    crate_path *path = crate_path_at(reader, index);
    if (path && !reader->root) {
        *path = (crate_path){.element = &root_element, .text = "/", .text_length = 1};
        return reader->root = path;
    }
    if (!path || path->element || !parent) {
        crate_damaged(reader, "its paths do not form a tree");
        return NULL;
    }
    /* A property and its target may hang from the deepest prim. */
    crate_check_depth(reader, parent->depth - 1);
    const crate_token *element = crate_token_at(reader, token);
    if (!crate_spend(reader, 1, NUMBER_MAP_ITEM_BYTES)) {
        return NULL;
    }
    *path = (crate_path){.parent = parent,
                         .element = element,
                         .depth = parent->depth + 1,
                         .is_property = is_property};
    number_map_put(reader->scratch, &reader->children,
                   child_key(reader, parent, element, is_property), path);
    return path;
}

static void allocate_paths(crate_reader *reader, uint64_t count, uint64_t most_defined) {
    /* A number with no place in the tree is the empty path. Writers make one, or a few. */
    if (count > 2 * most_defined + 1 || count > UINT32_MAX) {
        crate_damaged(reader, "it counts more paths than it holds");
    }
    reader->paths.items = crate_allocate(reader, reader->scratch, count, sizeof(crate_path));
    reader->paths.count = reader->paths.items ? count : 0;
}

/* A record says whether a child and a sibling follow. With both, the sibling's position does. */
static void read_records(cursor *input, uint64_t count) {
    enum { RECORD_BYTES = 12 };
    typedef struct branch {
        cursor records;
        crate_path *parent;
    } branch;
    crate_reader *reader = input->reader;
    allocate_paths(reader, count, (uint64_t)(input->end - input->at) / RECORD_BYTES);
    ARRAY(branch) waiting = {0};
    branch next = {*input, NULL};
    while (crate_ok(reader)) {
        take_bytes(&next.records, reader->version < CRATE_UNPADDED_RECORDS, 4);
        uint64_t index = take_unsigned(&next.records, 4);
        uint64_t token = take_unsigned(&next.records, 4);
        uint64_t flags = take_unsigned(&next.records, 4);
        bool has_child = flags & 1U, has_sibling = flags & 2U, is_property = flags & 4U;
        crate_path *path = define_path(reader, index, next.parent, token, is_property);
        if (has_child && has_sibling) {
            cursor sibling = cursor_at(reader, take_unsigned(&next.records, 8));
            ARRAY_PUSH(reader->scratch, &waiting, (branch){sibling, next.parent});
        }
        if (has_child) {
            next.parent = path;
        } else if (!has_sibling) {
            if (!waiting.count) {
                return;
            }
            next = waiting.items[--waiting.count];
        }
    }
}

/* Three arrays: each path's number; its element, negated for a property; and a jump, which is the
 * distance to its sibling if it has a child too. */
static void read_arrays(cursor *input, uint64_t path_count) {
    enum { ONLY_SIBLING = 0, ONLY_CHILD = -1 };
    crate_reader *reader = input->reader;
    uint64_t count = take_unsigned(input, 8);
    const uint32_t *indices = take_integer_array(input, count);
    const uint32_t *elements = take_integer_array(input, count);
    const uint32_t *jumps = take_integer_array(input, count);
    allocate_paths(reader, path_count, count);
    crate_path **parents = crate_allocate(reader, reader->scratch, count + 1, sizeof(void *));
    for (size_t entry = 0; crate_ok(reader) && entry < count; entry++) {
        int64_t element = (int32_t)elements[entry];
        int32_t jump = (int32_t)jumps[entry];
        crate_path *path = define_path(reader, indices[entry], parents[entry],
                                       element < 0 ? -element : element, element < 0);
        if (jump > 0 && entry + jump < count) {
            parents[entry + jump] = parents[entry];
        }
        if (jump >= ONLY_CHILD) {
            parents[entry + 1] = jump == ONLY_SIBLING ? parents[entry] : path;
        }
    }
}

void crate_read_paths(cursor *input) {
    uint64_t count = take_unsigned(input, 8);
    if (input->reader->version >= CRATE_COMPRESSED_SECTIONS) {
        read_arrays(input, count);
    } else {
        read_records(input, count);
    }
}

const char *crate_path_text(crate_reader *reader, crate_path *path) {
    if (!path || !path->element || !crate_ok(reader)) {
        return "";
    }
    if (path->text) {
        return path->text;
    }
    const char *parent = crate_path_text(reader, path->parent);
    const char *element = crate_name(reader, path->element);
    if (element[0] == '{' && !path->is_property) {
        path->text_length = path->parent->text_length;
        return path->text = parent;
    }
    const char *separator = "/";
    if (path->is_property) {
        separator = ".";
    } else if (path->parent->text_length == 1 || element[0] == '[' || element[0] == '.') {
        separator = "";
    }
    path->text_length = path->parent->text_length + strlen(separator) + path->element->length;
    char *joined = crate_allocate(reader, reader->memory, path->text_length + 1, 1);
    if (!joined) {
        return "";
    }
    stpcpy(stpcpy(stpcpy(joined, parent), separator), element);
    return path->text = joined;
}

const char *take_path(cursor *input) {
    crate_reader *reader = input->reader;
    crate_path *path = crate_path_at(reader, take_unsigned(input, 4));
    const char *spelled = crate_path_text(reader, path);
    if (spelled[0] && crate_spend(reader, path->text_length, 1) &&
        !scene_path_absolute(reader->memory, "/", spelled)) {
        crate_fail(reader, HEDDLE_ERROR_SCENE, "<%.200s> is not a valid path; correct it", spelled);
    }
    return crate_ok(reader) ? spelled : "";
}
