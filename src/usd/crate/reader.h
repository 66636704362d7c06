/* What the parts of the crate reader share.
 *
 * The first failure sets the reader's status and the message. After it every read gives zero, an
 * empty string or NULL, and every count is zero, so callers run out without checking each step. */
#ifndef USD_CRATE_READER_H
#define USD_CRATE_READER_H

#include "usd/crate/format.h"
#include "usd/crate/number_map.h"
#include "usd/layer.h"
#include "usd/value_type.h"

enum {
    CRATE_NESTING_LIMIT = 256,
    TABLE_ITEM_BYTES = 64 /* about what a place in a name_table takes */
};

static inline bool value_kind_is_real(value_kind kind) {
    return kind == VALUE_HALF || kind == VALUE_FLOAT || kind == VALUE_DOUBLE;
}

typedef struct crate_token {
    const char *text; /* in the layer's memory */
    size_t length;
    uint32_t index;
    const char *anchored; /* as an asset path; NULL until it is needed */
} crate_token;

typedef struct crate_path {
    struct crate_path *parent;  /* NULL for the root and for the empty path */
    const crate_token *element; /* "Box", "size", "{color=red}"; NULL for the empty path */
    const char *text;           /* NULL until it is needed */
    size_t text_length;
    uint32_t field_set; /* of its spec */
    uint16_t depth;
    uint8_t spec_type;
    bool is_property;
    bool is_placed; /* its spec is in the layer */
} crate_path;

typedef struct crate_field {
    const crate_token *name;
    crate_handle handle;
    bool is_read;
    uint64_t walk_cost;
    field *metadata; /* then NULL if it is passed over */
} crate_field;

typedef struct crate_reader {
    arena *memory; /* the layer's */
    arena *scratch;
    usd_place place;
    blob contents;
    unsigned version; /* the minor one */
    heddle_status status;
    uint64_t allowance; /* bytes that may still be decoded */
    uint64_t walk_cost; /* so far; see crate_count_walk */

    ARRAY(crate_token *) tokens; /* equal texts share one */
    string_map tokens_by_text;
    ARRAY(crate_token *) strings;
    ARRAY(crate_field) fields;
    ARRAY(uint32_t) field_sets; /* runs of indices of fields, each ended by UINT32_MAX */
    ARRAY(crate_path) paths;
    crate_path *root;
    number_map children; /* of crate_path; see crate_child */

    number_map values, dictionaries; /* by handle, so that each is decoded once */
    number_map models;               /* of opinions, by field set and type of spec */
    ARRAY(uint8_t) unpacked;         /* the latest decompressed block */
} crate_reader;

/* ---- Failure, limits and bounded reading: cursor.c ---- */

static inline bool crate_ok(const crate_reader *reader) {
    return reader->status == HEDDLE_OK;
}

void crate_fail(crate_reader *reader, heddle_status status, const char *format, ...) PRINTF_LIKE(3);
/* Fails for bytes that no writer makes. */
void crate_damaged(crate_reader *reader, const char *problem);
uint64_t crate_allowance(size_t file_bytes);
/* Counts memory, or work in proportion to it, against the limit. False after any failure. */
bool crate_spend(crate_reader *reader, uint64_t count, size_t size);
/* Spends, then allocates. NULL after any failure. */
void *crate_allocate(crate_reader *reader, arena *memory, uint64_t count, size_t size);

/* Whoever walks the layer meets a shared part at each of its uses, so each use counts as well. A
 * part that is kept for reuse records how much `walk_cost` grew while it was read. */
enum { WALK_SAMPLE = 1, WALK_ITEM = 16, WALK_ASSET = 64 };
void crate_count_walk(crate_reader *reader, uint64_t cost);

typedef struct cursor {
    crate_reader *reader;
    const uint8_t *at, *end;
} cursor;

cursor cursor_at(crate_reader *reader, uint64_t position);
/* NULL unless that much is left. */
const uint8_t *take_bytes(cursor *input, uint64_t count, size_t size);
/* The next `bytes` bytes as a cursor of their own. */
cursor take_part(cursor *input, uint64_t bytes);
/* Of 1 to 8 bytes. */
uint64_t take_unsigned(cursor *input, size_t bytes);
int64_t take_signed(cursor *input, size_t bytes);
/* Of 2, 4 or 8 bytes. */
double take_real(cursor *input, size_t bytes);
/* A 64-bit count of items that each take at least `size` of the bytes that are left. */
size_t take_count(cursor *input, size_t size);
/* Follows a 64-bit distance, over values that were written first. */
void take_jump(cursor *input);

crate_token *crate_token_at(crate_reader *reader, uint64_t index);
crate_token *crate_string_at(crate_reader *reader, uint64_t index);
crate_token *take_token(cursor *input);
crate_token *take_string(cursor *input);
/* The token's text, for a use whose cost grows with its length. */
const char *crate_name(crate_reader *reader, const crate_token *token);

/* What a wrapped or an unregistered value holds. */
crate_handle crate_inner(crate_reader *reader, crate_handle handle);
/* Looks inside the handles that only wrap another. */
crate_handle crate_unwrap(crate_reader *reader, crate_handle handle);
/* Where the handle's value is written, if it has the given type. */
cursor crate_open(crate_reader *reader, crate_handle handle, crate_type type);

/* ---- Compression: compression.c ---- */

/* A 64-bit size and LZ4 data, which gives at most `capacity` bytes. The result is good until the
 * next block is taken. */
cursor take_block(cursor *input, uint64_t capacity);

typedef struct integer_stream {
    cursor differences;
    const uint8_t *codes;
    size_t count, next;
    size_t width; /* 4 or 8 bytes */
    uint64_t common, previous;
} integer_stream;

/* A block of `count` integers. The stream's own count is zero after a failure. */
integer_stream take_integers(cursor *input, uint64_t count, size_t width);
/* Only the low `width` bytes count. */
uint64_t integer_stream_next(integer_stream *stream);
/* A block of 32-bit integers, in scratch memory. NULL after a failure. */
uint32_t *take_integer_array(cursor *input, uint64_t count);

/* ---- The tables: sections.c and paths.c ---- */

void crate_read_sections(crate_reader *reader);
void crate_read_paths(cursor *input);
void crate_check_depth(crate_reader *reader, int levels);
crate_path *crate_path_at(crate_reader *reader, uint64_t index);
/* NULL if there is none. */
crate_path *crate_child(crate_reader *reader, crate_path *parent, const crate_token *element,
                        bool is_property);
/* Without variant selections, and not yet known to be well formed. "" for the empty path. */
const char *crate_path_text(crate_reader *reader, crate_path *path);
/* Well formed, or "" for the empty path. */
const char *take_path(cursor *input);

/* ---- Values of the types that attributes have: values.c ---- */

/* Such as "float3[]"; NULL for a handle of any other type. */
const char *crate_value_type_name(crate_handle handle);
/* NULL for a handle of any other type. */
const usd_value *crate_value(crate_reader *reader, crate_handle handle);
/* Counts the walk over its asset paths, if it has any. Accepts NULL. */
void crate_count_assets(crate_reader *reader, const usd_value *value);
const char *crate_asset(crate_reader *reader, crate_token *token);

/* ---- Conversion: convert.c ---- */

/* The value as `type` holds it; NULL if it cannot. */
const usd_value *crate_value_as(crate_reader *reader, crate_handle handle,
                                const declared_type *type);

/* ---- Lists: lists.c ---- */

/* NULL for a handle that is no list edit. */
list_edit *crate_list_edit(crate_reader *reader, crate_handle handle);
list_edit *crate_order(crate_reader *reader, crate_handle names);
/* `offsets` is 0 if there are none. */
list_edit *crate_sublayers(crate_reader *reader, crate_handle assets, crate_handle offsets);

/* ---- Tables of field: dictionaries.c ---- */

name_table crate_dictionary(crate_reader *reader, crate_handle handle);
name_table crate_selections(crate_reader *reader, crate_handle handle);
name_table crate_relocates(crate_reader *reader, crate_handle handle);
/* A dictionary that is stored in place. NULL if it is empty. */
const name_table *take_custom_data(cursor *input);

/* ---- Metadata: metadata.c ---- */

/* Passes over a field of a type that a layer does not hold, or that does not apply to `owner`. */
void crate_add_metadata(crate_reader *reader, crate_field *source, spec *owner);

/* ---- Attributes' values: attributes.c and splines.c ---- */

/* Each handle is 0 if it is unauthored. */
typedef struct attribute_handles {
    crate_handle default_value, samples, spline;
} attribute_handles;

/* `attribute` has its type name as written. `path` is for messages. */
void crate_fill_attribute(crate_reader *reader, crate_path *path, const attribute_handles *handles,
                          spec *attribute);
const spline *crate_spline(crate_reader *reader, crate_handle handle);

/* ---- Specs: opinions.c ---- */

/* What one set of fields says, which many specs may share. */
typedef struct opinions {
    spec *model; /* the first of them, without its path or children */
    crate_handle prims, properties, variant_sets, variants; /* their names; 0 if unauthored */
    uint64_t walk_cost;
} opinions;

const opinions *crate_opinions(crate_reader *reader, crate_path *path, spec_kind kind);

#endif
