/* Lua numbers to and from the lanes of a kernel's values. Hosts are little-endian, as CUDA is. */
#include <math.h>
#include <string.h>

#include "nodes/half.h"
#include "nodes/script/internal.h"

/* A long double holds every double, int64 and uint64 exactly. */
static void store_real(lua_State *lua, long double number, element_type type, void *lane) {
    bool is_infinite = false;
    if (type.bits == 64) {
        memcpy(lane, &(double){(double)number}, sizeof(double));
    } else if (type.bits == 32) {
        float single = (float)number;
        is_infinite = isinf(single);
        memcpy(lane, &single, sizeof single);
    } else {
        uint16_t half = half_from_double((double)number);
        is_infinite = isinf(half_to_double(half));
        memcpy(lane, &half, sizeof half);
    }
    if (is_infinite && !isinf(number)) {
        sandbox_report(
            lua, HEDDLE_LOG_WARNING,
            "a number too large for cuda.%s became infinite; use a wider dtype, or math.huge",
            element_script_name(type).text);
    }
}

static void log_wrap(lua_State *lua, lua_Integer number, element_type type) {
    script *program = script_of(lua);
    if (!program->has_logged_wrap) {
        sandbox_report(lua, HEDDLE_LOG_WARNING,
                       "%lld is outside cuda.%s, and wraps round; if that is meant, write & 0x%llX",
                       number, element_script_name(type).text, (1ULL << type.bits) - 1);
        program->has_logged_wrap = true;
    }
}

/* `number` is the value at `index`. */
static uint64_t integer_bits(lua_State *lua, int index, long double number, element_type type) {
    long double half_span = (long double)(UINT64_C(1) << (type.bits - 1U));
    long double least = type.code == kDLInt ? -half_span : 0;
    long double most = least + 2 * half_span - 1;
    bool is_integer = lua_isinteger(lua, index);
    if (number > least - 1 && number < most + 1) {
        if (is_integer) {
            return (uint64_t)lua_tointeger(lua, index);
        }
        return number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    }
    if (!is_integer || type.code == kDLInt) {
        sandbox_fail(lua, "%.20Lg does not fit cuda.%s; give a number from %.0Lf to %.0Lf", number,
                     element_script_name(type).text, least, most);
    }
    /* A negative integer is Lua's only way to write the upper half of uint64. */
    if (type.bits < 64) {
        log_wrap(lua, lua_tointeger(lua, index), type);
    }
    return (uint64_t)lua_tointeger(lua, index);
}

void lane_store(lua_State *lua, int index, bool is_unsigned, element_type type, void *lane) {
    long double number = 0;
    if (lua_isinteger(lua, index)) {
        lua_Integer integer = lua_tointeger(lua, index);
        number = is_unsigned ? (long double)(uint64_t)integer : (long double)integer;
    } else if (lua_type(lua, index) == LUA_TNUMBER) {
        number = lua_tonumber(lua, index);
    } else if (lua_isboolean(lua, index)) {
        number = lua_toboolean(lua, index);
    } else {
        sandbox_fail(lua, "cuda.%s was given %s; give it numbers or booleans",
                     element_script_name(type).text, describe(lua, index));
    }
    if (type.code == kDLFloat) {
        store_real(lua, number, type, lane);
        return;
    }
    uint64_t bits = type.code == kDLBool ? number != 0 : integer_bits(lua, index, number, type);
    memcpy(lane, &bits, type.bits / 8);
}

void lane_push(lua_State *lua, element_type type, const void *lane) {
    union {
        uint64_t bits;
        uint16_t half;
        float single;
        double real;
    } stored = {0};
    memcpy(&stored, lane, type.bits / 8);
    if (type.code == kDLBool) {
        lua_pushboolean(lua, stored.bits != 0);
    } else if (type.code != kDLFloat) {
        uint64_t sign = type.code == kDLInt ? UINT64_C(1) << (type.bits - 1U) : 0;
        lua_pushinteger(lua, (lua_Integer)((stored.bits ^ sign) - sign));
    } else if (type.bits == 16) {
        lua_pushnumber(lua, half_to_double(stored.half));
    } else {
        lua_pushnumber(lua, type.bits == 32 ? stored.single : stored.real);
    }
}
