/* The VALUE of --set PATH=VALUE, in USD's spelling or with plain commas. */
#ifndef CLI_LITERAL_H
#define CLI_LITERAL_H

#include "options.h"

typedef struct literal {
    heddle_value value;
    void *items; /* numbers, or pointers into `text` */
    char *text;
} literal;

/* Reads the value as one of USD's `type`, or with NULL as whatever it looks like. Numbers stay in
 * the order written. Prints the error; free the result even then. */
bool literal_parse(const assignment *setting, const char *type, literal *parsed);
void literal_free(literal *parsed);

/* From x, y, z, w to USD's w, x, y, z. */
void literal_put_real_part_first(literal *parsed);

#endif
