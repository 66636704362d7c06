/* Where a new transform op goes, and the type that it takes. */
#include <string.h>

#include "usd/edit/editor.h"

/* In the order of xformOpOrder. An inverse closes a pivot, so it stays last. */
typedef enum op_rank { RANK_RESET, RANK_MOVE, RANK_TURN, RANK_SCALE, RANK_INVERSE } op_rank;

typedef struct op_family {
    const char *names; /* each between spaces */
    const char *type;
    op_rank rank;
} op_family;

static const op_family families[] = {
    {" translate ", "double3", RANK_MOVE},
    {" translateX translateY translateZ ", "double", RANK_MOVE},
    {" rotateX rotateY rotateZ ", "float", RANK_TURN},
    {" rotateXYZ rotateXZY rotateYXZ rotateYZX rotateZXY rotateZYX ", "float3", RANK_TURN},
    {" orient ", "quatf", RANK_TURN},
    {" transform ", "matrix4d", RANK_TURN},
    {" scale ", "float3", RANK_SCALE},
    {" scaleX scaleY scaleZ ", "float", RANK_SCALE},
};

static const op_family *find_family(const char *name) {
    if (!string_starts_with(name, "xformOp:")) {
        return NULL;
    }
    name += strlen("xformOp:");
    size_t length = strcspn(name, ":");
    for (size_t index = 0; index < COUNT_OF(families); index++) {
        for (const char *at = families[index].names; at[1]; at = strchr(at + 1, ' ')) {
            if (strncmp(at + 1, name, length) == 0 && at[1 + length] == ' ') {
                return &families[index];
            }
        }
    }
    return NULL;
}

const char *transform_op_type(const char *name) {
    const op_family *family = find_family(name);
    return family ? family->type : NULL;
}

static op_rank rank_of(const char *entry) {
    const op_family *family = find_family(entry);
    return family                                     ? family->rank
           : string_starts_with(entry, INVERT_PREFIX) ? RANK_INVERSE
                                                      : RANK_RESET;
}

string_list transform_order_with(arena *memory, const usd_value *value, const char *name) {
    size_t count = value && value->scalar == USD_SCALAR_TEXT ? value->count : 0;
    string_list order = {0};
    const char *waiting = name;
    for (size_t index = 0; index < count; index++) {
        const char *entry = ((const char *const *)value->data)[index];
        if (string_equal(entry, name)) {
            return (string_list){0};
        }
        /* A turn goes before the others, so that it is about the parent's axes. */
        bool goes_here = rank_of(name) == RANK_SCALE ? rank_of(entry) > RANK_SCALE
                                                     : rank_of(entry) >= rank_of(name);
        if (waiting && goes_here) {
            ARRAY_PUSH(memory, &order, waiting);
            waiting = NULL;
        }
        ARRAY_PUSH(memory, &order, string_copy(memory, entry));
    }
    if (waiting) {
        ARRAY_PUSH(memory, &order, waiting);
    }
    return order;
}
