/* The structure behind usd_document. */
#ifndef USD_DOCUMENT_H
#define USD_DOCUMENT_H

#include <stdatomic.h>

#include "usd/asset/asset.h"
#include "usd/layer.h"

struct usd_document {
    atomic_int references; /* its opener's, and one for each stage */
    arena memory;          /* holds every layer; nothing in it is freed before the document */
    arena scratch;         /* emptied after each file is read */
    asset_store assets;
    string_map layers;  /* by anchored asset path, so that each is read once */
    layer *top;         /* the root of the stage's layer stack */
    const char *folder; /* absolute; NULL for the working folder */
    string_map schemas; /* of spec: the registered ones, by name */
    bool has_read_plugins;
    usd_document *original; /* of a copy: it holds the layers and values that the two share */
};

void usd_document_retain(usd_document *document);
/* An asset path that the host gave, anchored and absolute. */
const char *usd_document_anchor(const usd_document *document, arena *memory, const char *asset);
/* Copies all that an edit changes in place. The two share values, lists, dictionaries and variants,
 * which edits only replace. */
spec *copy_spec(arena *memory, const spec *original);

#endif
