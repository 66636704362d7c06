#include "text_list.h"

#include <stdlib.h>

bool text_list_add(text_list *list, const char *text) {
    char **items = (char **)reallocarray((void *)list->items, list->count + 1, sizeof *items);
    list->items = items ? items : list->items;
    char *copy = items ? strdup(text) : NULL;
    if (!copy) {
        return FAIL("the host is out of memory; free some");
    }
    items[list->count++] = copy;
    return true;
}

bool text_list_contains(const text_list *list, const char *text) {
    for (size_t index = 0; index < list->count; index++) {
        if (strcmp(list->items[index], text) == 0) {
            return true;
        }
    }
    return false;
}

void text_list_free(text_list *list) {
    for (size_t index = 0; index < list->count; index++) {
        free(list->items[index]);
    }
    free((void *)list->items);
    *list = (text_list){0};
}
