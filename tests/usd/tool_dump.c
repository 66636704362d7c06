/* Prints a composed stage as JSON, for comparison with OpenUSD.
 *
 * usd_dump FILE...            one line for each file
 * usd_dump --count FILE...    the number of prims in place of their contents */
#include <math.h>
#include <stdio.h>

#include "usd/usd.h"

static void print_string(const char *string) {
    putchar('"');
    for (; *string; string++) {
        if ((unsigned char)*string < ' ' || *string == '"' || *string == '\\') {
            printf("\\u%04x", *string);
        } else {
            putchar(*string);
        }
    }
    putchar('"');
}

static void print_member(const char *key, const char *string) {
    printf(",\"%s\":", key);
    if (string) {
        print_string(string);
    } else {
        printf("null");
    }
}

static void print_list(const char *key, const string_list *strings) {
    printf(",\"%s\":[", key);
    for (size_t index = 0; index < strings->count; index++) {
        printf("%s", index ? "," : "");
        print_string(strings->items[index]);
    }
    putchar(']');
}

/* Python's reader takes these three names. */
static void print_number(double number) {
    if (isfinite(number)) {
        printf("%.17g", number);
    } else if (isnan(number)) {
        printf("NaN");
    } else {
        printf("%sInfinity", number < 0 ? "-" : "");
    }
}

static void print_component(const usd_value *value, size_t index) {
    if (!usd_value_is_numeric(value)) {
        print_string(((const char *const *)value->data)[index]);
    } else if (value->scalar == USD_SCALAR_INT64) {
        printf("%lld", (long long)((const int64_t *)value->data)[index]);
    } else if (value->scalar == USD_SCALAR_UINT64) {
        printf("%llu", (unsigned long long)((const uint64_t *)value->data)[index]);
    } else {
        print_number(usd_value_number(value, index));
    }
}

/* As a flat list of components. */
static void print_value(const char *key, const usd_value *value) {
    printf(",\"%s\":%s", key, value ? "[" : "null");
    for (size_t index = 0; value && index < value->count * (size_t)value->components; index++) {
        printf("%s", index ? "," : "");
        print_component(value, index);
    }
    printf("%s", value ? "]" : "");
}

static void print_property(const usd_property *property) {
    print_string(usd_property_name(property));
    printf(":{\"type\":");
    print_string(usd_property_type(property));
    print_value("value", usd_property_value(property));
    print_list("targets", usd_property_targets(property));
    print_member("interpolation", usd_property_metadata_text(property, "interpolation"));
    putchar('}');
}

static void print_transform(const usd_prim *prim) {
    matrix4 transform;
    bool resets;
    if (usd_local_transform(prim, &transform, &resets) != HEDDLE_OK) {
        print_member("transform_error", error_message());
        return;
    }
    usd_value value = {.scalar = USD_SCALAR_DOUBLE,
                       .is_array = false,
                       .components = 16,
                       .count = 1,
                       .data = transform.at};
    print_value("transform", &value);
    printf(",\"resets\":%d", resets);
}

static void print_prims(const usd_prim *prim) {
    printf("%s{\"path\":", usd_prim_parent(prim) ? "," : "");
    print_string(usd_prim_path(prim));
    print_member("type", usd_prim_type(prim));
    printf(",\"concrete\":%d,\"instanceable\":%d", usd_prim_is_concrete(prim),
           usd_prim_is_instanceable(prim));
    print_list("schemas", usd_prim_api_schemas(prim));
    print_transform(prim);
    printf(",\"properties\":{");
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        printf("%s", index ? "," : "");
        print_property(usd_prim_property_at(prim, index));
    }
    printf("}}");
    for (size_t index = 0; index < usd_prim_child_count(prim); index++) {
        print_prims(usd_prim_child(prim, index));
    }
}

static size_t count_descendants(const usd_prim *prim) {
    size_t count = usd_prim_child_count(prim);
    for (size_t index = 0; index < usd_prim_child_count(prim); index++) {
        count += count_descendants(usd_prim_child(prim, index));
    }
    return count;
}

static void print_stage(const char *path, bool only_count) {
    diagnostics report = {0};
    usd_stage *stage;
    heddle_status status = usd_stage_open(path, &report, &stage);
    printf("{\"status\":%d", status);
    print_list("warnings", &report.warnings);
    if (status != HEDDLE_OK) {
        print_member("error", error_message());
    } else if (only_count) {
        printf(",\"count\":%zu", count_descendants(usd_stage_root(stage)));
    } else {
        printf(",\"meters_per_unit\":%.17g,\"up_axis\":\"%c\",\"prims\":[",
               usd_stage_meters_per_unit(stage), usd_stage_up_axis(stage));
        print_prims(usd_stage_root(stage));
        putchar(']');
    }
    puts("}");
    usd_stage_close(stage);
    diagnostics_free(&report);
}

int main(int count, char **arguments) {
    bool only_count = count > 1 && string_equal(arguments[1], "--count");
    for (int index = 1 + only_count; index < count; index++) {
        print_stage(arguments[index], only_count);
    }
    return 0;
}
