/* The right-hand sides of list-edited statements. */
#include "usd/asset/path.h"
#include "usd/list_items.h"
#include "usd/scene_path.h"
#include "usd/usda/parser.h"

typedef struct list_target {
    field_form form;
    const char *anchor;
    name_table *items;
} list_target;

/* NULL if the token is not a path that can be used. */
static const char *current_path(parser *reader, const char *anchor) {
    if (reader->current.kind != TOKEN_PATH || reader->current.start[1] == '>') {
        return NULL;
    }
    return scene_path_absolute(reader->memory, anchor,
                               token_text(reader->memory, &reader->current));
}

static heddle_status parse_target(parser *reader, const char *anchor, const char **path) {
    *path = current_path(reader, anchor);
    if (!*path) {
        return PARSER_EXPECTED(reader, "a path such as </World/Box> or <../Box.size> that stays "
                                       "beneath the root");
    }
    parser_advance(reader);
    return HEDDLE_OK;
}

heddle_status parse_prim_path(parser *reader, const char *anchor, const char **path) {
    *path = current_path(reader, anchor);
    if (!*path || !scene_path_is_prim(*path)) {
        return PARSER_EXPECTED(reader, "the path of a prim, such as </World/Box>");
    }
    parser_advance(reader);
    return HEDDLE_OK;
}

heddle_status parse_variant_name(parser *reader, const char **name) {
    token start = reader->current;
    TRY(parser_expect_text(reader, TOKEN_STRING, "a quoted name", name));
    if (!is_variant_name(*name)) {
        return PARSER_FAIL(reader, &start,
                           "\"%s\" is not a valid name for a variant or its set; use letters, "
                           "digits, '_', '-' and '|'",
                           *name);
    }
    return HEDDLE_OK;
}

/* "(offset = 10; scale = 2)", if that is there. */
static heddle_status parse_time_mapping(parser *reader, list_item *item) {
    item->time_scale = 1;
    if (!parser_accept(reader, '(')) {
        return HEDDLE_OK;
    }
    while (!parser_accept(reader, ')')) {
        bool is_offset = parser_at_word(reader, "offset");
        bool is_custom = parser_at_word(reader, "customData");
        if (!is_offset && !is_custom && !parser_at_word(reader, "scale")) {
            return PARSER_EXPECTED(reader, "'offset', 'scale', 'customData' or ')'");
        }
        parser_advance(reader);
        TRY(parser_expect(reader, '='));
        TRY(is_custom ? parse_custom_data(reader, &item->custom_data)
                      : parse_number(reader, is_offset ? &item->time_offset : &item->time_scale));
        TRY(parser_end_statement(reader, ')'));
    }
    return HEDDLE_OK;
}

/* A sublayer, reference or payload. */
static heddle_status parse_arc(parser *reader, const list_target *list, list_item *item) {
    bool takes_prim = list->form == FORM_REFERENCES;
    if (reader->current.kind != TOKEN_PATH || !takes_prim) {
        TRY(parse_asset_path(reader, TOKEN_ASSET, &item->spelling));
        if (item->spelling[0]) {
            item->asset = asset_path_anchor(reader->memory, reader->file, item->spelling);
        }
    }
    if (takes_prim && reader->current.kind == TOKEN_PATH) {
        if (reader->current.start[1] == '>') {
            parser_advance(reader);
        } else if (reader->current.start[1] == '/') {
            TRY(parse_prim_path(reader, "/", &item->prim));
        } else {
            return PARSER_EXPECTED(reader, "an absolute path, starting with '/'");
        }
    }
    TRY(parse_time_mapping(reader, item));
    item->text = list_item_arc_key(reader->memory, item);
    return HEDDLE_OK;
}

static heddle_status parse_item(parser *reader, const list_target *list, list_item *item) {
    int64_t number;
    switch (list->form) {
    case FORM_STRINGS:
        return parser_expect_text(reader, TOKEN_STRING, "a quoted name", &item->text);
    case FORM_VARIANT_SETS:
        return parse_variant_name(reader, &item->text);
    case FORM_INTEGERS:
        TRY(parse_int64(reader, &number));
        item->text = string_format(reader->memory, "%lld", (long long)number);
        return HEDDLE_OK;
    case FORM_TARGETS:
        return parse_target(reader, list->anchor, &item->text);
    case FORM_PRIM_PATHS:
        return parse_prim_path(reader, list->anchor, &item->text);
    case FORM_RAW: {
        token start = reader->current;
        TRY(skip_value(reader));
        item->text = parser_text_since(reader, &start);
        return HEDDLE_OK;
    }
    default:
        return parse_arc(reader, list, item);
    }
}

/* A repeated target is an error, as in OpenUSD. Other repeats but sublayers are dropped. */
static heddle_status add_item(parser *reader, const list_target *list) {
    list_item *item = ARENA_NEW(reader->memory, list_item, 1);
    item->place = parser_place(reader);
    token start = reader->current;
    TRY(parse_item(reader, list, item));
    if (list->form == FORM_SUBLAYERS) {
        list_item_append(reader->memory, list->items, item);
    } else if (!list_item_add(reader->memory, list->items, item) && list->form == FORM_TARGETS) {
        return PARSER_FAIL(reader, &start, "<%s> is listed twice; remove one", item->text);
    }
    return HEDDLE_OK;
}

heddle_status parse_list(parser *reader, field_form form, list_operation operation,
                         const char *anchor, list_edit **edit) {
    if (!*edit) {
        *edit = ARENA_NEW(reader->memory, list_edit, 1);
    }
    list_target list = {form, anchor, list_edit_begin(*edit, operation)};
    if (parser_accept_word(reader, "None")) {
        return HEDDLE_OK;
    }
    if (form == FORM_RAW || !parser_accept(reader, '[')) {
        return add_item(reader, &list);
    }
    while (!parser_accept(reader, ']')) {
        TRY(add_item(reader, &list));
        TRY(parser_end_item(reader, ']'));
    }
    return HEDDLE_OK;
}
