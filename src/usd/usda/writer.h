/* What the parts of the usda writer share. A failure is recorded in the writer, and those that
 * follow it are not. */
#ifndef USD_USDA_WRITER_H
#define USD_USDA_WRITER_H

#include "usd/usda/fields.h"

typedef struct writer {
    text *output;
    const char *folder; /* absolute; NULL if files are named as they are anchored */
    int depth;          /* of indentation */
    int minor_version;  /* the oldest that can hold what was written */
    usd_place place;    /* of what is being written */
    heddle_status status;
} writer;

/* ---- Words: writer.c ---- */

void write_text(writer *out, const char *string);
/* Ends the line, and indents the next. */
void write_line_break(writer *out);
/* An opening bracket, which indents the lines that follow. */
void write_open(writer *out, const char *bracket);
/* Its closing bracket, on a new line. */
void write_close(writer *out, const char *bracket);
void write_number(writer *out, double number, int bits);
void write_quoted(writer *out, const char *string);
/* A name without quotes. Its parts are joined by any of `separators`. */
void write_name(writer *out, const char *name, const char *separators);
void write_scene_path(writer *out, const char *path);
void writer_require_version(writer *out, int minor_version);
/* `what` is such as "the name". */
void writer_refuse(writer *out, const char *what, const char *string);

/* ---- Asset paths: write_asset.c ---- */

const char *absolute_file_path(arena *memory, const char *path);
/* `spelling` may be NULL. */
void write_asset_path(writer *out, const char *anchored, const char *spelling);

/* ---- Values: write_value.c ---- */

/* Such as "float3[]", and a space. */
void write_type(writer *out, const char *type_name);
/* An edit too; "None" for NULL. `type_name` may be NULL. */
void write_value(writer *out, const char *type_name, const usd_value *value);
void write_spline(writer *out, const char *type_name, const spline *curve);

/* ---- Metadata: write_metadata.c ---- */

void write_dictionary(writer *out, const name_table *entries);
/* Whether an operation needs a statement: it has items, or says that there are none. */
bool list_edit_says(const list_edit *edit, list_operation operation);
/* Starts a line with the operation's keyword. */
void write_operation(writer *out, list_operation operation);
void write_items(writer *out, field_form form, const name_table *items);
bool has_metadata(const spec *owner);
/* `open` and the parenthesised block, if there is any metadata. */
void write_metadata(writer *out, const char *open, const spec *owner);

#endif
