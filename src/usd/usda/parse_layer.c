/* The outline of a layer: its header, prims and variants. */
#include "usd/scene_path.h"
#include "usd/usda/parser.h"
#include "usd/usda/usda.h"

static heddle_status parse_body(parser *reader, spec *prim);

static bool at_specifier(const parser *reader, specifier *found) {
    static const char *const keywords[] = {
        [SPECIFIER_OVER] = "over", [SPECIFIER_DEF] = "def", [SPECIFIER_CLASS] = "class"};
    for (*found = SPECIFIER_OVER; *found <= SPECIFIER_CLASS; ++*found) {
        if (parser_at_word(reader, keywords[*found])) {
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
    TRY(parser_expect_text(reader, TOKEN_STRING, "a quoted name", &name));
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
    spec *prim;
    TRY(parse_new_spec(reader, SPEC_PRIM, &parent->prim.children, &prim));
    prim->type_name = type_name;
    prim->prim.specifier = keyword;
    prim->prim.path = scene_path_child(reader->memory, parent->prim.path, prim->name);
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
    return parse_list(reader, LIST_OF_STRINGS, LIST_REORDER, "/", &order->list);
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
    TRY(parse_metadata(reader, prim->prim.path, &prim->fields));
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

heddle_status usda_read(arena *memory, arena *scratch, const char *source, layer *result) {
    parser reader = {.memory = memory,
                     .file = result->file,
                     .source = source,
                     .current = token_first(source),
                     .components = {.memory = scratch}};
    result->lacks_header = !string_starts_with(source, "#usda 1.");
    result->root = spec_create(memory, SPEC_PRIM, "", (usd_place){result->file, 1});
    result->root->prim.path = "/";
    result->root->prim.specifier = SPECIFIER_DEF;
    TRY(parse_metadata(&reader, "/", &result->root->fields));
    while (reader.current.kind != TOKEN_END) {
        TRY(parse_root_statement(&reader, result->root));
        parser_accept(&reader, ';');
    }
    return HEDDLE_OK;
}

heddle_status usda_read_value(arena *memory, const char *file, const char *type_name,
                              const char *source, const usd_value **value) {
    parser reader = {.memory = memory,
                     .file = file,
                     .source = type_name,
                     .current = token_first(type_name),
                     .components = {.memory = memory}};
    declared_type type;
    TRY(parse_type(&reader, &type));
    reader.source = source;
    reader.current = token_first(source);
    TRY(parse_value(&reader, &type, value));
    return reader.current.kind == TOKEN_END ? HEDDLE_OK
                                            : PARSER_EXPECTED(&reader, "the end of the value");
}
