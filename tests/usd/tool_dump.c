/* Prints a composed stage as JSON, for comparison with OpenUSD.
 *
 * usd_dump FILE...                  one line for each file
 * usd_dump --count FILE...          the number of prims in place of their contents
 * usd_dump --times 1,2.5 FILE...    also reads whatever is animated at these times */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "usd/usd.h"

/* Longer lists of numbers are printed as bytes, once however many prims share them. */
enum { LONGEST_LIST = 64 };
/* Of the samples of one attribute or transform, about this many are visited. */
enum { VISITED_SAMPLES = 8 };

typedef struct dumper {
    arena memory; /* keeps every value, so that an address names one */
    string_map printed;
    usd_time_list given_times;
    double start_time;
} dumper;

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

/* In base 64. */
static void print_bytes(const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t first = 0; first < size; first += 3) {
        uint32_t group = 0;
        for (size_t index = first; index < first + 3; index++) {
            group = group * 256 + (index < size ? bytes[index] : 0);
        }
        for (size_t digit = 0; digit < 4; digit++) {
            putchar_unlocked(first + digit > size ? '=' : digits[(group >> (18 - 6 * digit)) % 64]);
        }
    }
}

static void print_long_array(dumper *out, const usd_value *value) {
    static const char *const numpy_types[] = {
        [USD_SCALAR_BOOL] = "u1",   [USD_SCALAR_INT] = "i4",   [USD_SCALAR_INT64] = "i8",
        [USD_SCALAR_UINT64] = "u8", [USD_SCALAR_FLOAT] = "f4", [USD_SCALAR_DOUBLE] = "f8"};
    char *key = string_format(&out->memory, "%p", (const void *)value);
    printf("{\"array\":\"%s\"", key);
    if (!string_map_get(&out->printed, key)) {
        string_map_put(&out->memory, &out->printed, key, key);
        printf(",\"dtype\":\"%s\",\"bytes\":\"", numpy_types[value->scalar]);
        print_bytes(value->data, usd_value_bytes(value));
        putchar('"');
    }
    putchar('}');
}

/* As a flat list of components. */
static void print_value(dumper *out, const usd_value *value) {
    size_t count = value ? value->count * (size_t)value->components : 0;
    if (count > LONGEST_LIST && usd_value_is_numeric(value)) {
        print_long_array(out, value);
        return;
    }
    printf("%s", value ? "[" : "null");
    for (size_t index = 0; index < count; index++) {
        printf("%s", index ? "," : "");
        print_component(value, index);
    }
    printf("%s", value ? "]" : "");
}

static void print_numbers(const double *numbers, size_t count) {
    putchar('[');
    for (size_t index = 0; index < count; index++) {
        printf("%s", index ? "," : "");
        print_number(numbers[index]);
    }
    putchar(']');
}

/* Adds times before, on, between and after the samples. A spline has none, and gets a fixed set. */
static void add_times(dumper *out, const usd_property *property, usd_time_list *times) {
    static const double spread[] = {-7.25, 0, 0.5, 1, 2.75, 5, 10, 17.5, 33, 100};
    usd_time_list samples = usd_property_sample_times(property, &out->memory);
    for (size_t index = 0; !samples.count && index < COUNT_OF(spread); index++) {
        ARRAY_PUSH(&out->memory, times, spread[index]);
    }
    if (samples.count) {
        ARRAY_PUSH(&out->memory, times, samples.items[0] - 1.5);
        ARRAY_PUSH(&out->memory, times, samples.items[samples.count - 1]);
        ARRAY_PUSH(&out->memory, times, samples.items[samples.count - 1] + 1.5);
    }
    size_t stride = divide_up(samples.count, VISITED_SAMPLES);
    for (size_t index = 0; index + 1 < samples.count; index += stride) {
        ARRAY_PUSH(&out->memory, times, samples.items[index]);
        ARRAY_PUSH(&out->memory, times,
                   0.7 * samples.items[index] + 0.3 * samples.items[index + 1]);
    }
}

static usd_time_list copy_times(dumper *out, const usd_time_list *times) {
    size_t count = times->count;
    return (usd_time_list){arena_copy(&out->memory, times->items, count * sizeof(double)), count,
                           count};
}

static void print_animation(dumper *out, const usd_property *property) {
    usd_time_list samples = usd_property_sample_times(property, &out->memory);
    if (!samples.count && !usd_property_is_animated(property)) {
        return;
    }
    printf(",\"animated\":%d,\"sample_times\":", usd_property_is_animated(property));
    print_numbers(samples.items, samples.count);
    usd_time_list times = copy_times(out, &out->given_times);
    add_times(out, property, &times);
    printf(",\"values\":[");
    for (size_t index = 0; index < times.count; index++) {
        printf("%s[", index ? "," : "");
        print_number(times.items[index]);
        putchar(',');
        print_value(out, usd_property_value_at(property, times.items[index], &out->memory));
        putchar(']');
    }
    putchar(']');
}

/* "value" is for the start time, and for the default time too unless "default" follows. */
static void print_property(dumper *out, const usd_property *property) {
    print_string(usd_property_name(property));
    printf(":{\"type\":");
    print_string(usd_property_type(property));
    printf(",\"value\":");
    print_value(out, usd_property_value(property));
    const usd_value *at_default = usd_property_value_at(property, USD_DEFAULT_TIME, &out->memory);
    if (at_default != usd_property_value(property)) {
        printf(",\"default\":");
        print_value(out, at_default);
    }
    print_animation(out, property);
    print_list("targets", usd_property_targets(property));
    print_member("interpolation", usd_property_metadata_text(property, "interpolation"));
    putchar('}');
}

/* A prim with animated ops is read at times of its own, and any other at its parent's. */
static usd_time_list transform_times(dumper *out, const usd_prim *prim, usd_time_list inherited) {
    if (!usd_transform_is_animated(prim)) {
        return inherited;
    }
    usd_time_list times = copy_times(out, &out->given_times);
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const usd_property *property = usd_prim_property_at(prim, index);
        if (string_starts_with(usd_property_name(property), "xformOp:") &&
            usd_property_is_animated(property)) {
            add_times(out, property, &times);
        }
    }
    return times;
}

/* Pairs of a time, which is NaN for the default one, and a matrix or a message. */
static void print_world_transforms(dumper *out, const usd_prim *prim, usd_time_list times) {
    times = copy_times(out, &times);
    ARRAY_PUSH(&out->memory, &times, out->start_time);
    ARRAY_PUSH(&out->memory, &times, USD_DEFAULT_TIME);
    printf(",\"world\":[");
    for (size_t index = 0; index < times.count; index++) {
        printf("%s[", index ? "," : "");
        print_number(times.items[index]);
        putchar(',');
        matrix4 transform;
        if (usd_world_transform(prim, times.items[index], &transform) == HEDDLE_OK) {
            print_numbers((const double *)&transform, 16);
        } else {
            print_string(error_message());
        }
        putchar(']');
    }
    putchar(']');
}

static void print_variant_sets(const usd_prim *prim) {
    printf(",\"variant_sets\":[");
    for (size_t index = 0; index < usd_prim_variant_set_count(prim); index++) {
        const usd_variant_set *set = usd_prim_variant_set(prim, index);
        printf("%s{\"name\":", index ? "," : "");
        print_string(set->name);
        print_member("selection", set->selection);
        print_list("variants", &set->variants);
        putchar('}');
    }
    putchar(']');
}

static void print_prims(dumper *out, const usd_prim *prim, usd_time_list times) {
    printf("%s{\"path\":", usd_prim_parent(prim) ? "," : "");
    print_string(usd_prim_path(prim));
    print_member("type", usd_prim_type(prim));
    printf(",\"concrete\":%d,\"instanceable\":%d,\"instance\":%d", usd_prim_is_concrete(prim),
           usd_prim_is_instanceable(prim), usd_prim_is_instance(prim));
    print_list("schemas", usd_prim_api_schemas(prim));
    print_variant_sets(prim);
    times = transform_times(out, prim, times);
    print_world_transforms(out, prim, times);
    printf(",\"properties\":{");
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        printf("%s", index ? "," : "");
        print_property(out, usd_prim_property_at(prim, index));
    }
    printf("}}");
    for (size_t index = 0; index < usd_prim_child_count(prim); index++) {
        print_prims(out, usd_prim_child(prim, index), times);
    }
}

static size_t count_descendants(const usd_prim *prim) {
    size_t count = usd_prim_child_count(prim);
    for (size_t index = 0; index < usd_prim_child_count(prim); index++) {
        count += count_descendants(usd_prim_child(prim, index));
    }
    return count;
}

static void print_contents(const usd_stage *stage, const char *times) {
    dumper out = {.start_time = usd_stage_start_time(stage)};
    for (char *end; *times; times = end + (*end != 0)) {
        ARRAY_PUSH(&out.memory, &out.given_times, strtod(times, &end));
    }
    printf(",\"meters_per_unit\":%.17g,\"up_axis\":\"%c\"", usd_stage_meters_per_unit(stage),
           usd_stage_up_axis(stage));
    printf(",\"time_codes_per_second\":%.17g,\"start_time\":%.17g,\"prims\":[",
           usd_stage_time_codes_per_second(stage), out.start_time);
    print_prims(&out, usd_stage_root(stage), (usd_time_list){0});
    putchar(']');
    arena_free(&out.memory);
}

static void print_stage(const char *path, bool only_count, const char *times) {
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
        print_contents(stage, times);
    }
    puts("}");
    usd_stage_close(stage);
    diagnostics_free(&report);
}

int main(int count, char **arguments) {
    bool only_count = count > 1 && string_equal(arguments[1], "--count");
    bool has_times = count > 2 && string_equal(arguments[1], "--times");
    for (int index = 1 + only_count + 2 * has_times; index < count; index++) {
        print_stage(arguments[index], only_count, has_times ? arguments[2] : "");
    }
    return 0;
}
