/* usd_schema: each line of input is a prim type and API schemas, parted by commas. Prints a line of
 * JSON for each: [[applied schemas], {property: [type, is uniform, fallback components]}]. */
#include <stdio.h>
#include <string.h>

#include "usd/schema/schema.h"

static void append_fallback(text *output, const usd_value *value) {
    if (!value) {
        text_append(output, "null");
        return;
    }
    text_append(output, "[");
    for (size_t index = 0; index < value->count * (size_t)value->components; index++) {
        text_append(output, "%s", index ? "," : "");
        if (!usd_value_is_numeric(value)) {
            text_append_quoted(output, ((const char *const *)value->data)[index]);
        } else if (isinf(usd_value_number(value, index))) {
            text_append(output, "%sInfinity", usd_value_number(value, index) < 0 ? "-" : "");
        } else {
            text_append(output, "%.17g", usd_value_number(value, index));
        }
    }
    text_append(output, "]");
}

static void print_definition(arena *memory, char *line) {
    const char *type_name = strsep(&line, ",\n");
    string_list schemas = {0};
    while (line && line[0]) {
        ARRAY_PUSH(memory, &schemas, strsep(&line, ",\n"));
    }
    text output = {.memory = memory};
    text_append(&output, "[[");
    string_list applied = schema_applied(type_name, &schemas, memory);
    for (size_t index = 0; index < applied.count; index++) {
        text_append(&output, "%s\"%s\"", index ? "," : "", applied.items[index]);
    }
    text_append(&output, "],{");
    string_list names = schema_property_names(type_name, &schemas, memory);
    for (size_t index = 0; index < names.count; index++) {
        usd_definition definition = {.type_name = "missing"};
        schema_property(type_name, &schemas, names.items[index], memory, &definition);
        text_append(&output, "%s\"%s\":[\"%s\",%d,", index ? "," : "", names.items[index],
                    definition.type_name, definition.is_uniform);
        append_fallback(&output, definition.fallback);
        text_append(&output, "]");
    }
    printf("%s}]\n", output.data);
}

int main(void) {
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        arena memory = {0};
        print_definition(&memory, line);
        arena_free(&memory);
    }
    return 0;
}
