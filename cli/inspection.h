/* The forms in which `heddle inspect` prints a scene. All write to standard output. */
#ifndef CLI_INSPECTION_H
#define CLI_INSPECTION_H

#include <stdio.h>

#include "options.h"

/* They are called in this order. A failure skips the rest, but for `finish`. */
typedef struct inspection_form {
    void (*start)(const options *chosen);
    void (*stage)(const heddle_stage_info *info, size_t prim_count);
    void (*prim)(const char *path, const heddle_prim_info *info, size_t index, size_t count);
    void (*outline)(const options *chosen, const heddle_outline *outline);
    void (*finish)(const char *error); /* NULL after a success */
} inspection_form;

extern const inspection_form text_form, json_form, dot_form;

/* Such as "float32". */
void print_dtype(DLDataType dtype);
/* Such as "[4, 64, 64]". */
void print_shape(const heddle_outline_tensor *tensor);

/* Whether both are fields of one composite. */
bool are_of_one_composite(const heddle_outline_tensor *left, const heddle_outline_tensor *right);

/* Prints `string` as valid UTF-8, with U+FFFD for each stray byte. Control characters, quotes and
 * the backslash go through `escape`. */
void print_escaped(FILE *stream, const char *string, void (*escape)(FILE *stream, unsigned code));
/* Prints `before` as it is, and then a JSON string, or null for NULL. */
void write_json_string(FILE *stream, const char *before, const char *string);
void print_json_string(const char *before, const char *string);
/* A name in a stranger's scene must not steer the terminal. */
void print_for_terminal(const char *name);

#endif
