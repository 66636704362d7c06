/* The `layout` of a block's value: where the script says that it goes. */
#include "nodes/script/internal.h"

static matrix_order read_order(lua_State *lua, int index) {
    const char *name = key_at(lua, index);
    if (string_equal(name, "row_major")) {
        return ORDER_ROW_MAJOR;
    }
    if (!string_equal(name, "column_major")) {
        sandbox_fail(lua, "a layout's order is %s; give slang.row_major or slang.column_major",
                     describe(lua, index));
    }
    return ORDER_COLUMN_MAJOR;
}

static uint32_t read_bytes(lua_State *lua, int index, const char *what) {
    return (uint32_t)check_whole_number(lua, index, what, 0, INT32_MAX);
}

/* The list is at the top of the stack. */
static void read_strides(lua_State *lua, placement *place) {
    int count = check_list(lua, -1, "a layout's strides");
    if (count > SHADER_MAX_AXES) {
        sandbox_fail(lua, "a layout has %d strides; give at most %d", count, SHADER_MAX_AXES);
    }
    place->stride_count = (uint8_t)count;
    for (int axis = 0; axis < count; axis++) {
        lua_rawgeti(lua, -1, axis + 1);
        place->strides[axis] = read_bytes(lua, -1, "a stride");
        lua_pop(lua, 1);
    }
}

static void read_table(lua_State *lua, int index, placement *place) {
    bool is_deprecated = false;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        const char *key = key_at(lua, -2);
        if (string_equal(key, "offset")) {
            place->has_offset = true;
            place->offset = read_bytes(lua, -1, "a layout's offset");
        } else if (string_equal(key, "strides")) {
            read_strides(lua, place);
        } else if (string_equal(key, "order")) {
            place->order = read_order(lua, -1);
            is_deprecated = true;
        } else if (string_equal(key, "stride")) {
            place->major_stride = read_bytes(lua, -1, "a layout's stride");
            is_deprecated = true;
        } else {
            sandbox_fail(lua, "a layout has the key '%s'; write {offset = n, strides = {...}}",
                         luaL_tolstring(lua, -2, NULL));
        }
    }
    if (is_deprecated) {
        sandbox_report(lua, HEDDLE_LOG_WARNING,
                       "a layout's order and stride are deprecated; leave them out, or write "
                       "strides = {4, 16} for column-major and {16, 4} for row-major");
    }
}

placement placement_read(lua_State *lua, int index) {
    placement place = {.is_given = !lua_isnoneornil(lua, index)};
    if (lua_istable(lua, index)) {
        read_table(lua, lua_absindex(lua, index), &place);
    } else if (place.is_given) {
        place.has_offset = true;
        place.offset = read_bytes(lua, index, "the layout, an offset in bytes,");
    }
    return place;
}

static bool strides_differ(const placement *place, const shader_field *field) {
    bool differ = place->stride_count > field->axis_count;
    for (int axis = 0; !differ && axis < place->stride_count; axis++) {
        differ = place->strides[axis] && place->strides[axis] != field->axes[axis].declared_stride;
    }
    return differ;
}

static bool older_form_differs(const placement *place, const shader_field *field) {
    uint32_t major = field->axis_count ? field->axes[0].declared_stride : place->major_stride;
    if (field->is_matrix && field->axis_count >= 2) {
        uint32_t rows = field->axes[field->axis_count - 2].declared_stride;
        uint32_t columns = field->axes[field->axis_count - 1].declared_stride;
        if (place->order == (rows > columns ? ORDER_COLUMN_MAJOR : ORDER_ROW_MAJOR)) {
            return true;
        }
        major = rows > columns ? rows : columns;
    }
    return place->major_stride && place->major_stride != major;
}

void placement_compare(lua_State *lua, const placement *place, int position,
                       const shader_field *field) {
    if ((!place->has_offset || place->offset == field->declared_offset) &&
        !strides_differ(place, field) && !older_form_differs(place, field)) {
        return;
    }
    lua_pushliteral(lua, "");
    for (int axis = 0; axis < field->axis_count; axis++) {
        lua_pushfstring(lua, "%s%d", axis ? ", " : "", (int)field->axes[axis].declared_stride);
        lua_concat(lua, 2);
    }
    sandbox_report(lua, HEDDLE_LOG_WARNING,
                   "the layout of value %d of slang.ParameterBlock is not that of its field '%s', "
                   "so the shader's is used: {offset = %u, strides = {%s}}; write that, or none",
                   position, field->name, field->declared_offset, lua_tostring(lua, -1));
    lua_pop(lua, 1);
}
