/* Variable expressions: text between backquotes, such as `"./${SHOT}.usda"` or
 * `if(${RED}, "red", "blue")`, in place of an asset path or a variant selection. */
#ifndef USD_EXPRESSION_H
#define USD_EXPRESSION_H

#include "usd/layer.h"

/* Whether it starts and ends with a backquote. */
bool expression_is(const char *string);

/* `variables` holds field, as the entries of expressionVariables do, and may be NULL. `*result` is
 * NULL for None, and any other result but a string is an error. The message names no place, so add
 * one. An asset path in the result is not anchored yet. */
MUST_CHECK heddle_status expression_evaluate(arena *memory, const char *expression,
                                             const name_table *variables, const char **result);

#endif
