/* The tables of schemas. A schema is a heading row, and the rows up to the next heading. It lists
 * only what it adds to, or changes in, its base and its built-in API schemas. */
#ifndef USD_SCHEMA_TABLE_H
#define USD_SCHEMA_TABLE_H

typedef enum row_kind {
    ROW_END,
    ROW_TYPE,     /* a heading: a prim type, with its base as `type` */
    ROW_ABSTRACT, /* the same, for one that defines nothing when a prim names it */
    ROW_API,      /* a heading: an API schema */
    ROW_MULTIPLE, /* the same, applied with an instance name, which replaces "*" in its rows */
    ROW_BUILT_IN, /* an API schema that comes with this one */
    ROW_VARYING,  /* a property; a relationship's type is "rel" */
    ROW_UNIFORM
} row_kind;

typedef struct schema_row {
    row_kind kind;
    const char *name;
    const char *type;     /* "" where it does not apply, like the next */
    const char *fallback; /* as text USD */
} schema_row;

extern const schema_row openusd_rows[], newton_rows[], physx_rows[], sensor_rows[];

#endif
