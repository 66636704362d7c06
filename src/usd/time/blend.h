/* Arithmetic on values, rounded at the same steps as in OpenUSD. */
#ifndef USD_TIME_BLEND_H
#define USD_TIME_BLEND_H

#include "usd/array_edit.h"
#include "usd/time/mapping.h"

/* What a type's name says that its values do not. */
typedef struct value_traits {
    bool is_half, is_float, is_quaternion;
    bool is_time_code; /* follows a layer's offset and scale */
    bool is_duration;  /* follows the scale alone */
} value_traits;

value_traits value_traits_of(const char *type_name);

/* The value `fraction` of the way to `later`. It is `earlier` itself unless both hold real numbers
 * and have one shape. Either may be NULL. */
const usd_value *value_blend(arena *memory, value_traits traits, const usd_value *earlier,
                             const usd_value *later, double fraction);

/* Time codes and durations in the outer time. Any other value, or NULL, is returned as it is. */
const usd_value *value_retime(arena *memory, value_traits traits, const usd_value *value,
                              time_mapping time);

/* The nearest number that the type holds, and a value of the type that holds it. */
double traits_round(value_traits traits, double number);
const usd_value *value_from_number(arena *memory, value_traits traits, double number);

/* A value shaped like `model`, whose zeroed `*data` the caller fills. */
usd_value *value_like(arena *memory, const usd_value *model, void **data);
/* A copy of an array edit, with other literals. */
const usd_value *edit_with_literals(arena *memory, const array_edit *edit,
                                    const usd_value *literals);
/* Accepts NULL. */
bool values_are_equal(const usd_value *left, const usd_value *right);

#endif
