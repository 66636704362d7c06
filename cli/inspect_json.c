/* heddle inspect --json: one object, with a line for each prim, tensor and pass. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "inspection.h"

static void escape(FILE *stream, unsigned code) {
    fprintf(stream, code == '"' || code == '\\' ? "\\%c" : "\\u%04x", code);
}

void write_json_string(FILE *stream, const char *before, const char *string) {
    fprintf(stream, "%s%s", before, string ? "\"" : "null");
    if (string) {
        print_escaped(stream, string, escape);
        fputc('"', stream);
    }
}

void print_json_string(const char *before, const char *string) {
    write_json_string(stdout, before, string);
}

static void print_strings(const char *key, const char *const *strings, size_t count) {
    printf(", \"%s\": [", key);
    for (size_t index = 0; index < count; index++) {
        print_json_string(index ? ", " : "", strings[index]);
    }
    putchar(']');
}

static void print_number(const char *key, double number) {
    printf(", \"%s\": ", key);
    printf(isfinite(number) ? "%.17g" : "null", number);
}

static void print_flag(const char *key, bool flag) {
    printf(", \"%s\": %s", key, flag ? "true" : "false");
}

static void print_start(const options *chosen) {
    print_json_string("{\"scene\": ", chosen->subject);
    printf(", \"envs\": %" PRId64, chosen->envs);
}

static void print_stage(const heddle_stage_info *info, size_t prim_count) {
    printf(",\n\"stage\": {\"up_axis\": \"%c\"", info->up_axis);
    print_number("meters_per_unit", info->meters_per_unit);
    print_number("kilograms_per_unit", info->kilograms_per_unit);
    print_number("start_time", info->start_time);
    print_number("end_time", info->end_time);
    print_number("time_codes_per_second", info->time_codes_per_second);
    print_json_string(", \"default_prim\": ", info->default_prim);
    putchar('}');
    print_strings("layers", info->layers, info->layer_count);
    printf(",\n\"prims\": [%s", prim_count ? "" : "]");
}

static void print_prim(const char *path, const heddle_prim_info *info, size_t index, size_t count) {
    print_json_string("\n{\"path\": ", path);
    print_json_string(", \"type\": ", info->type);
    print_flag("is_instance", info->is_instance);
    print_strings("schemas", info->schemas, info->schema_count);
    fputs(", \"variant_sets\": [", stdout);
    for (size_t position = 0; position < info->variant_set_count; position++) {
        const heddle_variant_set *set = &info->variant_sets[position];
        print_json_string(position ? ", {\"name\": " : "{\"name\": ", set->name);
        print_json_string(", \"selection\": ", set->selection);
        print_strings("variants", set->variants, set->variant_count);
        putchar('}');
    }
    printf("]}%c", index + 1 < count ? ',' : ']');
}

static void print_uses(const heddle_outline *outline, const char *key, const size_t *indices,
                       size_t count) {
    printf(", \"%s\": [", key);
    for (size_t index = 0; index < count; index++) {
        print_json_string(index ? ", " : "", outline->tensors[indices[index]]->name);
    }
    putchar(']');
}

static void print_outline(const options *chosen, const heddle_outline *outline) {
    (void)chosen;
    fputs(",\n\"tensors\": [", stdout);
    for (size_t index = 0; index < outline->tensor_count; index++) {
        const heddle_outline_tensor *tensor = outline->tensors[index];
        print_json_string(index ? ",\n{\"name\": " : "\n{\"name\": ", tensor->name);
        fputs(", \"dtype\": \"", stdout);
        print_dtype(tensor->dtype);
        fputs("\", \"shape\": ", stdout);
        print_shape(tensor);
        printf(", \"bytes\": %" PRIu64, tensor->bytes);
        print_flag("is_internal", tensor->is_internal);
        print_flag("writable", tensor->writable);
        print_json_string(", \"composite\": ", tensor->composite);
        putchar('}');
    }
    fputs("],\n\"passes\": [", stdout);
    for (size_t index = 0; index < outline->pass_count; index++) {
        const heddle_outline_pass *pass = outline->passes[index];
        print_json_string(index ? ",\n{\"name\": " : "\n{\"name\": ", pass->name);
        print_json_string(", \"stage\": ", pass->stage);
        print_json_string(", \"note\": ", pass->note);
        print_uses(outline, "reads", pass->reads, pass->read_count);
        print_uses(outline, "writes", pass->writes, pass->write_count);
        putchar('}');
    }
    printf("],\n\"memory_bytes\": %" PRIu64, outline->memory_bytes);
}

static void print_finish(const char *error) {
    print_json_string(",\n\"error\": ", error);
    puts("}");
}

const inspection_form json_form = {print_start, print_stage, print_prim, print_outline,
                                   print_finish};
