/* What the parts that read a node's definition share. */
#ifndef NODES_DEFINITION_READER_H
#define NODES_DEFINITION_READER_H

#include "nodes/definition.h"

typedef struct definition_reader {
    arena *memory;
    const usd_stage *stage;
    const usd_prim *prim;
    diagnostics *report;
    usd_declarations declared; /* by the prim's API schemas, and by the library */
    const char *library_id;    /* as the prim spells it; NULL for a user's own node */
    node_definition *result;
} definition_reader;

/* Sets the source, the script and the function, and completes `declared`. */
MUST_CHECK heddle_status definition_read_source(definition_reader *reader);
/* Declares the ports, defaults and source of the shipped node that `library_id` names. */
MUST_CHECK heddle_status definition_declare_library(definition_reader *reader);
/* Checks that the prim asks nothing of a shipped node that it lacks. */
MUST_CHECK heddle_status definition_check_library(const definition_reader *reader);

/* Warns with the place and name of an attribute, which need not be authored. */
MUST_CHECK heddle_status definition_warn(const definition_reader *reader, const char *attribute,
                                         const char *format, ...) PRINTF_LIKE(3);

#endif
