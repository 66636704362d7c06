/* List edits, and the plain vectors that a layer holds as such. */
#include <string.h>

#include "usd/crate/reader.h"
#include "usd/list_items.h"
#include "usd/scene_path.h"

typedef void item_reader(cursor *input, list_item *item);

static void read_token_item(cursor *input, list_item *item) {
    item->text = crate_name(input->reader, take_token(input));
}

static void read_string_item(cursor *input, list_item *item) {
    item->text = crate_name(input->reader, take_string(input));
}

static void read_path_item(cursor *input, list_item *item) {
    const char *path = take_path(input);
    item->text = path[0] ? path : NULL;
}

static void name_by_number(crate_reader *reader, list_item *item, int64_t number) {
    item->text = string_format(reader->memory, "%lld", (long long)number);
}

static void read_int_item(cursor *input, list_item *item) {
    name_by_number(input->reader, item, take_signed(input, 4));
}

static void read_int64_item(cursor *input, list_item *item) {
    name_by_number(input->reader, item, take_signed(input, 8));
}

static void read_asset(cursor *input, list_item *item) {
    crate_token *asset = take_string(input);
    item->spelling = crate_name(input->reader, asset);
    item->asset = asset->length ? crate_asset(input->reader, asset) : NULL;
    item->time_scale = 1;
}

static void read_target_prim(cursor *input, list_item *item) {
    const char *prim = take_path(input);
    if (prim[0] && !scene_path_is_prim(prim)) {
        crate_fail(input->reader, HEDDLE_ERROR_SCENE,
                   "a reference or payload names <%.200s>; give it the path of a prim", prim);
    }
    item->prim = prim[0] ? prim : NULL;
}

static void read_time_mapping(cursor *input, list_item *item) {
    item->time_offset = take_real(input, 8);
    item->time_scale = take_real(input, 8);
}

static void read_payload(cursor *input, list_item *item) {
    read_asset(input, item);
    read_target_prim(input, item);
    if (input->reader->version >= CRATE_PAYLOAD_OFFSETS) {
        read_time_mapping(input, item);
    }
    item->text = list_item_arc_key(input->reader->memory, item);
}

static void read_reference(cursor *input, list_item *item) {
    read_asset(input, item);
    read_target_prim(input, item);
    read_time_mapping(input, item);
    item->custom_data = take_custom_data(input);
    item->text = list_item_arc_key(input->reader->memory, item);
}

/* Drops a repeat, and an item with no text. */
static void add_item(crate_reader *reader, name_table *items, list_item item, bool may_repeat) {
    item.place = reader->place;
    if (item.text && crate_spend(reader, 1, sizeof item + TABLE_ITEM_BYTES)) {
        crate_count_walk(reader, (item.asset ? WALK_ASSET : WALK_ITEM) + strlen(item.text));
        list_item *kept = arena_copy(reader->memory, &item, sizeof item);
        if (may_repeat) {
            list_item_append(reader->memory, items, kept);
        } else {
            list_item_add(reader->memory, items, kept);
        }
    }
}

static void read_items(cursor *input, item_reader *read_item, name_table *items) {
    for (size_t left = take_count(input, 4); left && crate_ok(input->reader); left--) {
        list_item item = {0};
        read_item(input, &item);
        add_item(input->reader, items, item, false);
    }
}

static list_edit *create_edit(crate_reader *reader, bool is_explicit) {
    crate_spend(reader, 1, sizeof(list_edit));
    list_edit *edit = ARENA_NEW(reader->memory, list_edit, 1);
    edit->is_explicit = is_explicit;
    return edit;
}

static list_edit *read_edit(cursor input, item_reader *read_item) {
    /* In the order they are stored, each with the bit that says it is there. */
    static const struct {
        list_operation operation;
        unsigned bit;
    } parts[] = {{LIST_EXPLICIT, 2}, {LIST_ADD, 4},    {LIST_PREPEND, 32},
                 {LIST_APPEND, 64},  {LIST_DELETE, 8}, {LIST_REORDER, 16}};
    uint64_t bits = take_unsigned(&input, 1);
    list_edit *edit = create_edit(input.reader, bits & 1U);
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        if (bits & parts[index].bit) {
            read_items(&input, read_item, list_edit_begin(edit, parts[index].operation));
        }
    }
    return edit;
}

/* One payload stands for an explicit list of it, and an empty one for an empty list. */
static list_edit *read_single_payload(cursor input) {
    list_edit *edit = create_edit(input.reader, true);
    list_item item = {0};
    read_payload(&input, &item);
    if (item.asset || item.prim) {
        add_item(input.reader, &edit->items[LIST_EXPLICIT], item, false);
    }
    return edit;
}

list_edit *crate_list_edit(crate_reader *reader, crate_handle handle) {
    static item_reader *const readers[] = {
        [CRATE_TOKEN_EDIT] = read_token_item, [CRATE_STRING_EDIT] = read_string_item,
        [CRATE_PATH_EDIT] = read_path_item,   [CRATE_REFERENCE_EDIT] = read_reference,
        [CRATE_INT_EDIT] = read_int_item,     [CRATE_INT64_EDIT] = read_int64_item,
        [CRATE_PAYLOAD_EDIT] = read_payload,
    };
    crate_type type = handle_type(handle);
    if (type == CRATE_PAYLOAD) {
        return read_single_payload(crate_open(reader, handle, type));
    }
    if (type >= COUNT_OF(readers) || !readers[type]) {
        return NULL;
    }
    return read_edit(crate_open(reader, handle, type), readers[type]);
}

list_edit *crate_order(crate_reader *reader, crate_handle names) {
    cursor input = crate_open(reader, names, CRATE_TOKEN_VECTOR);
    list_edit *edit = create_edit(reader, false);
    read_items(&input, read_token_item, &edit->items[LIST_REORDER]);
    return edit;
}

list_edit *crate_sublayers(crate_reader *reader, crate_handle assets, crate_handle offsets) {
    cursor input = crate_open(reader, assets, CRATE_STRING_VECTOR);
    cursor mappings = offsets ? crate_open(reader, offsets, CRATE_OFFSET_VECTOR) : input;
    size_t mapped = offsets ? take_count(&mappings, 16) : 0;
    list_edit *edit = create_edit(reader, true);
    size_t count = take_count(&input, 4);
    for (size_t index = 0; index < count && crate_ok(reader); index++) {
        list_item item = {0};
        read_asset(&input, &item);
        if (index < mapped) {
            read_time_mapping(&mappings, &item);
        }
        item.text = list_item_arc_key(reader->memory, &item);
        add_item(reader, &edit->items[LIST_EXPLICIT], item, true);
    }
    return edit;
}
