/* usd_expression LAYER: evaluates each line of input with the expressionVariables of a text layer.
 * Prints a line for each: "=" and the string, "None", or "!" and the error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "usd/expression.h"
#include "usd/usda/usda.h"

int main(int count, char **arguments) {
    arena memory = {0};
    blob source;
    layer parsed = {.file = count > 1 ? arguments[1] : ""};
    if (file_read(&memory, parsed.file, &source) != HEDDLE_OK ||
        usda_read(&memory, &memory, source.data, &parsed) != HEDDLE_OK) {
        fprintf(stderr, "%s\n", error_message());
        return 1;
    }
    const field *variables = spec_field(parsed.root, "expressionVariables");
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *result;
        const char *expression = string_copy_length(&memory, line, strcspn(line, "\n"));
        if (expression_evaluate(&memory, expression, &variables->entries, &result) != HEDDLE_OK) {
            printf("!%s\n", error_message());
        } else {
            printf("%s%s\n", result ? "=" : "None", result ? result : "");
        }
    }
    free(line);
    arena_free(&memory);
    return 0;
}
