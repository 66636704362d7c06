/* The outline of a layer: its header, prims and variants. */
#include <stdlib.h>

#include "usd/scene_path.h"
#include "usd/usda/parser.h"
#include "usd/usda/usda.h"

/* Each prim holds its whole path, so a long one costs memory for every prim beneath it. */
enum { PATH_BYTES_LIMIT = 8192, NEWEST_MINOR_VERSION = 4 };

static heddle_status parse_body(parser *reader, spec *prim);

static bool at_specifier(const parser *reader, specifier *found) {
    for (*found = SPECIFIER_OVER; *found <= SPECIFIER_CLASS; ++*found) {
        if (parser_at_word(reader, specifier_words[*found])) {
            return true;
        }
    }
    return false;
}

/* Reads a quoted name, and adds its spec to `siblings`. */
static heddle_status parse_new_spec(parser *reader, spec_kind kind, name_table *siblings,
                                    spec **created) {
    token start = reader->current;
    usd_place place = parser_place(reader);
    const char *name;
    TRY(kind == SPEC_PRIM ? parser_expect_text(reader, TOKEN_STRING, "a quoted name", &name)
                          : parse_variant_name(reader, &name));
    if (kind == SPEC_PRIM && (!name[0] || *skip_identifier(name))) {
        return PARSER_FAIL(reader, &start,
                           "\"%s\" is not a valid prim name; use letters, digits and '_', and do "
                           "not start with a digit",
                           name);
    }
    *created = name_table_find(siblings, name);
    if (!*created) {
        *created = spec_create(reader->memory, kind, name, place);
        name_table_add(reader->memory, siblings, *created);
    } else if (kind == SPEC_PRIM) {
        return PARSER_FAIL(reader, &start,
                           "duplicate prim %s, first written on line %d; merge the two, or rename "
                           "one",
                           (*created)->prim.path, (*created)->place.line);
    }
    return HEDDLE_OK;
}

/* Such as "Mesh" or "Studio.Rig"; "" if there is none, which "__AnyType__" also means. */
static const char *parse_prim_type(parser *reader) {
    text type_name = {.memory = reader->memory};
    while (reader->current.kind == TOKEN_NAME) {
        const token *part = &reader->current;
        text_append_bytes(&type_name, part->start, (size_t)(part->end - part->start));
        parser_advance(reader);
        if (!parser_accept(reader, '.')) {
            break;
        }
        text_append(&type_name, ".");
    }
    return type_name.data && !string_equal(type_name.data, "__AnyType__") ? type_name.data : "";
}

static heddle_status parse_prim(parser *reader, specifier keyword, spec *parent) {
    parser_advance(reader);
    const char *type_name = parse_prim_type(reader);
    token name = reader->current;
    spec *prim;
    TRY(parse_new_spec(reader, SPEC_PRIM, &parent->prim.children, &prim));
    prim->type_name = type_name;
    prim->prim.specifier = keyword;
    prim->prim.path = scene_path_child(reader->memory, parent->prim.path, prim->name);
    if (strlen(prim->prim.path) > PATH_BYTES_LIMIT) {
        return PARSER_FAIL(reader, &name,
                           "the prim's path is beyond the limit of %d bytes; shorten the names",
                           PATH_BYTES_LIMIT);
    }
    return parse_body(reader, prim);
}

static heddle_status parse_variant_set(parser *reader, spec *prim) {
    spec *set;
    TRY(parse_new_spec(reader, SPEC_VARIANT_SET, &prim->prim.variant_sets, &set));
    TRY(parser_expect(reader, '='));
    TRY(parser_expect(reader, '{'));
    while (!parser_accept(reader, '}')) {
        spec *variant;
        TRY(parse_new_spec(reader, SPEC_VARIANT, &set->prim.children, &variant));
        variant->prim.path = prim->prim.path;
        TRY(parse_body(reader, variant));
    }
    return HEDDLE_OK;
}

/* The "= [...]" of a reorder statement. */
static heddle_status parse_order(parser *reader, spec *prim, const char *field_name) {
    field *order = field_define(reader->memory, &prim->fields, field_name, parser_place(reader));
    TRY(parser_expect(reader, '='));
    return parse_list(reader, FORM_STRINGS, LIST_REORDER, "/", &order->list);
}

static heddle_status parse_statement(parser *reader, spec *prim) {
    specifier keyword;
    if (at_specifier(reader, &keyword)) {
        return parse_prim(reader, keyword, prim);
    }
    if (parser_accept_word(reader, "variantSet")) {
        return parse_variant_set(reader, prim);
    }
    if (reader->current.kind != TOKEN_NAME) {
        return PARSER_EXPECTED(reader, "a property, a prim or the '}' that closes %s (line %d)",
                               prim->prim.path, prim->place.line);
    }
    list_operation operation = parser_accept_operation(reader);
    if (operation == LIST_REORDER && parser_accept_word(reader, "nameChildren")) {
        TRY(parse_order(reader, prim, "primOrder"));
    } else if (operation == LIST_REORDER && parser_accept_word(reader, "properties")) {
        TRY(parse_order(reader, prim, "propertyOrder"));
    } else {
        TRY(parse_property(reader, operation, prim));
    }
    return parser_end_statement(reader, '}');
}

/* The metadata and braces of a prim or a variant. */
static heddle_status parse_body(parser *reader, spec *prim) {
    TRY(parse_metadata(reader, prim->prim.path, prim));
    TRY(parser_enter(reader, '{'));
    while (!parser_accept(reader, '}')) {
        TRY(parse_statement(reader, prim));
    }
    reader->depth--;
    return HEDDLE_OK;
}

static heddle_status parse_root_statement(parser *reader, spec *root) {
    specifier keyword;
    if (at_specifier(reader, &keyword)) {
        return parse_prim(reader, keyword, root);
    }
    if (!parser_accept_word(reader, "reorder")) {
        return PARSER_EXPECTED(reader, "'def', 'over' or 'class'");
    }
    if (!parser_accept_word(reader, "rootPrims")) {
        return PARSER_EXPECTED(reader, "'rootPrims'");
    }
    return parse_order(reader, root, "primOrder");
}

static parser parser_over(arena *memory, arena *scratch, const char *file, const char *source) {
    return (parser){.memory = memory,
                    .file = file,
                    .source = source,
                    .current = token_first(source),
                    .components = {.memory = scratch},
                    .spellings = {.memory = scratch}};
}

/* "#sdf" is the header from before USD was published. */
static heddle_status check_header(const char *source, layer *result) {
    source += strspn(source, " \t\r\n");
    if (!string_starts_with(source, "#usda ")) {
        result->lacks_header = !string_starts_with(source, "#sdf 1.");
        return HEDDLE_OK;
    }
    const char *version = source + strlen("#usda");
    version += strspn(version, " \t");
    char *end;
    if (strtol(version, &end, 10) == 1 && end[0] == '.' && is_digit(end[1]) &&
        strtol(end + 1, NULL, 10) <= NEWEST_MINOR_VERSION) {
        return HEDDLE_OK;
    }
    return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                "%s:1: the header gives the version '%.*s', and Heddle reads 1.0 to 1.%d; save the "
                "file as one of those",
                result->file, (int)strspn(version, "0123456789."), version, NEWEST_MINOR_VERSION);
}

heddle_status usda_read(arena *memory, arena *scratch, const char *source, layer *result) {
    parser reader = parser_over(memory, scratch, result->file, source);
    TRY(check_header(source, result));
    result->root = spec_create(memory, SPEC_PRIM, "", (usd_place){result->file, 1});
    result->root->prim.path = "/";
    result->root->prim.specifier = SPECIFIER_DEF;
    TRY(parse_metadata(&reader, "/", result->root));
    while (reader.current.kind != TOKEN_END) {
        TRY(parse_root_statement(&reader, result->root));
        parser_accept(&reader, ';');
    }
    return HEDDLE_OK;
}

heddle_status usda_read_value(arena *memory, const char *file, const char *type_name,
                              const char *source, const usd_value **value) {
    parser reader = parser_over(memory, memory, file, source);
    declared_type type = declared_type_named(type_name);
    if (!type.element) {
        return FAIL(HEDDLE_ERROR_SCENE, "%s: '%s' is not a known type", file, type_name);
    }
    TRY(parse_value(&reader, &type, value));
    return reader.current.kind == TOKEN_END ? HEDDLE_OK
                                            : PARSER_EXPECTED(&reader, "the end of the value");
}
