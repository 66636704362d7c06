/* The right-hand sides of list-edited statements. */
#include "usd/asset/path.h"
#include "usd/scene_path.h"
#include "usd/usda/parser.h"

typedef struct list_target {
    list_kind kind;
    const char *anchor;
    name_table *items;
} list_target;

static heddle_status parse_items(parser *reader, const list_target *list);

static heddle_status parse_path(parser *reader, const list_target *list, const char **path) {
    if (reader->current.kind != TOKEN_PATH) {
        return PARSER_EXPECTED(reader, "a path such as </World/Box>");
    }
    const char *written = token_text(reader->memory, &reader->current);
    *path = written[0] ? scene_path_absolute(reader->memory, list->anchor, written) : NULL;
    if (list->kind == LIST_OF_TARGETS && !*path) {
        return PARSER_EXPECTED(reader, "a path such as </World/Box> or <../Box.size> that stays "
                                       "beneath the root");
    }
    if (list->kind != LIST_OF_TARGETS && !(*path && scene_path_is_prim(*path))) {
        return PARSER_EXPECTED(reader, "the path of a prim, such as </World/Box>");
    }
    if (list->kind == LIST_OF_REFERENCES && written[0] != '/') {
        return PARSER_EXPECTED(reader, "an absolute path, starting with '/'");
    }
    parser_advance(reader);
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
        TRY(is_custom ? parse_dictionary(reader, &(name_table){0})
                      : parse_number(reader, is_offset ? &item->time_offset : &item->time_scale));
        TRY(parser_end_statement(reader, ')'));
    }
    return HEDDLE_OK;
}

/* A sublayer, reference or payload. */
static heddle_status parse_arc(parser *reader, const list_target *list, list_item *item) {
    bool takes_prim = list->kind == LIST_OF_REFERENCES;
    if (reader->current.kind != TOKEN_PATH || !takes_prim) {
        const char *asset;
        TRY(parser_expect_text(reader, TOKEN_ASSET, "an asset path such as @file.usda@", &asset));
        item->asset = asset[0] ? asset_path_anchor(reader->memory, reader->file, asset) : NULL;
    }
    if (takes_prim && reader->current.kind == TOKEN_PATH) {
        if (reader->current.start[1] == '>') {
            parser_advance(reader);
        } else {
            TRY(parse_path(reader, list, &item->prim));
        }
    }
    TRY(parse_time_mapping(reader, item));
    item->text = string_format(reader->memory, "@%s@<%s> %a %a", item->asset ? item->asset : "",
                               item->prim ? item->prim : "", item->time_offset, item->time_scale);
    return HEDDLE_OK;
}

static heddle_status parse_bracketed(parser *reader, const list_target *list, char open,
                                     char close) {
    TRY(parser_enter(reader, open));
    while (!parser_accept(reader, close)) {
        TRY(parse_items(reader, list));
        TRY(parser_end_item(reader, close));
    }
    reader->depth--;
    return HEDDLE_OK;
}

/* Leaves the item's text NULL for a nested construct. */
static heddle_status parse_anything(parser *reader, const list_target *list, list_item *item) {
    if (parser_at(reader, '[')) {
        return parse_bracketed(reader, list, '[', ']');
    }
    if (parser_at(reader, '(')) {
        return parse_bracketed(reader, list, '(', ')');
    }
    if (parser_at(reader, '{')) {
        return parse_dictionary(reader, &(name_table){0});
    }
    token_kind kind = reader->current.kind;
    if (kind == TOKEN_END || kind == TOKEN_SYMBOL || kind == TOKEN_UNCLOSED) {
        return PARSER_EXPECTED(reader, "a value");
    }
    item->text = parser_take(reader);
    return HEDDLE_OK;
}

static heddle_status parse_item(parser *reader, const list_target *list, list_item *item) {
    switch (list->kind) {
    case LIST_OF_STRINGS:
        return parser_expect_text(reader, TOKEN_STRING, "a quoted name", &item->text);
    case LIST_OF_TARGETS:
    case LIST_OF_PRIM_PATHS:
        return parse_path(reader, list, &item->text);
    case LIST_OF_ANYTHING:
        return parse_anything(reader, list, item);
    default:
        return parse_arc(reader, list, item);
    }
}

/* Adds one item, or all those of a nested construct. A repeated target is an error, as in OpenUSD;
 * other repeats are dropped. */
static heddle_status parse_items(parser *reader, const list_target *list) {
    list_item *item = ARENA_NEW(reader->memory, list_item, 1);
    item->place = parser_place(reader);
    token start = reader->current;
    TRY(parse_item(reader, list, item));
    if (item->text && !name_table_find(list->items, item->text)) {
        name_table_add(reader->memory, list->items, item);
    } else if (list->kind == LIST_OF_TARGETS) {
        return PARSER_FAIL(reader, &start, "<%s> is listed twice; remove one", item->text);
    }
    return HEDDLE_OK;
}

heddle_status parse_list(parser *reader, list_kind kind, list_operation operation,
                         const char *anchor, list_edit **edit) {
    if (!*edit) {
        *edit = ARENA_NEW(reader->memory, list_edit, 1);
    }
    list_target list = {kind, anchor, list_edit_begin(*edit, operation)};
    if (parser_accept_word(reader, "None")) {
        return HEDDLE_OK;
    }
    return parser_at(reader, '[') ? parse_bracketed(reader, &list, '[', ']')
                                  : parse_items(reader, &list);
}
