#include "base/nearest.h"

#include <string.h>

enum { SUGGESTIONS = 3, COMPARED_LENGTH = 96 };

static const char *ending(const char *string) {
    size_t length = strlen(string);
    return string + (length > COMPARED_LENGTH ? length - COMPARED_LENGTH : 0);
}

static size_t fewest(size_t left, size_t right) {
    return left < right ? left : right;
}

static size_t edit_distance(const char *from, const char *to) {
    size_t length = strlen(to);
    size_t row[COMPARED_LENGTH + 1];
    for (size_t index = 0; index <= length; index++) {
        row[index] = index;
    }
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t index = 1; index <= length; index++) {
            size_t replaced = diagonal + (*from != to[index - 1]);
            diagonal = row[index];
            row[index] = fewest(replaced, fewest(row[index], row[index - 1]) + 1);
        }
    }
    return row[length];
}

const char *list_nearest(arena *memory, const char *wanted, const char *const *candidates,
                         size_t count) {
    /* Sorted, with a spare place for one that drops off the end. */
    const char *nearest[SUGGESTIONS + 1] = {0};
    size_t distances[SUGGESTIONS + 1] = {0};
    for (size_t index = 0; index < count; index++) {
        size_t distance = edit_distance(ending(wanted), ending(candidates[index]));
        size_t place = fewest(index, SUGGESTIONS);
        for (; place > 0 && distances[place - 1] > distance; place--) {
            nearest[place] = nearest[place - 1];
            distances[place] = distances[place - 1];
        }
        nearest[place] = candidates[index];
        distances[place] = distance;
    }
    return string_join(memory, nearest, fewest(count, SUGGESTIONS));
}

const char *find_misspelt(const char *wanted, const char *const *candidates, size_t count) {
    size_t allowed = fewest(strlen(wanted) / 4, 2);
    for (size_t index = 0; index < count; index++) {
        if (edit_distance(ending(wanted), ending(candidates[index])) <= allowed) {
            return candidates[index];
        }
    }
    return NULL;
}
