/* A growing list of strings that it owns. Zeros are an empty list. */
#ifndef CLI_TEXT_LIST_H
#define CLI_TEXT_LIST_H

#include "console.h"

typedef struct text_list {
    char **items;
    size_t count;
} text_list;

/* Adds a copy. Prints the error if there is no memory. */
bool text_list_add(text_list *list, const char *text);
bool text_list_contains(const text_list *list, const char *text);
void text_list_free(text_list *list);

#endif
