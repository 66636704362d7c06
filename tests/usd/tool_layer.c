/* Prints all that a layer holds but its places, one fact to a line, so that formats can be
 * compared.
 *
 * usd_layer FILE    exits with the status of a failure, and prints its message */
#include <stdio.h>

#include "usd/layer_file.h"

static arena memory;

static const char *within(const char *owner, const char *name) {
    return string_format(&memory, "%s %s", owner, name);
}

static const char *quoted(const char *string) {
    text output = {.memory = &memory};
    text_append_quoted(&output, string ? string : "(none)");
    return output.data;
}

static void print_value(const char *owner, const usd_value *value) {
    const array_edit *edit = value_as_edit(value);
    for (size_t index = 0; edit && index < edit->steps.count; index++) {
        array_step step = edit->steps.items[index];
        printf("%s step %zu: %d %d at %lld", owner, index, step.operation, step.source,
               (long long)step.at);
        usd_value literal = edit->literals;
        if (step.source == ARRAY_FROM_LITERAL) {
            literal.count = 1;
            literal.data = (const char *)literal.data + step.from * usd_value_bytes(&literal);
            print_value("", &literal);
        } else {
            printf(" from %lld\n", step.source == ARRAY_FROM_ELEMENT ? (long long)step.from : 0);
        }
    }
    if (!value) {
        printf("%s = None\n", owner);
        return;
    }
    printf("%s (%d %d %d %d) =", owner, value->scalar, value->is_array, value->is_edit,
           value->components);
    for (size_t index = 0; index < value->count * (size_t)value->components; index++) {
        if (!usd_value_is_numeric(value)) {
            printf(" %s", quoted(((const char *const *)value->data)[index]));
        } else if (value->scalar == USD_SCALAR_INT64 || value->scalar == USD_SCALAR_UINT64) {
            printf(" %lld", (long long)((const int64_t *)value->data)[index]);
        } else {
            printf(" %.17g", usd_value_number(value, index));
        }
    }
    putchar('\n');
}

static void print_fields(const char *owner, const name_table *fields);

static void print_list(const char *owner, const list_edit *list) {
    printf("%s explicit %d\n", owner, list->is_explicit);
    for (int operation = 0; operation < LIST_OPERATION_COUNT; operation++) {
        for (size_t index = 0; index < list->items[operation].count; index++) {
            const list_item *item = list->items[operation].items[index];
            const char *name = string_format(&memory, "%s %d.%zu", owner, operation, index);
            printf("%s %s %s %s %g %g\n", name, quoted(item->text), quoted(item->asset),
                   quoted(item->prim), item->time_offset, item->time_scale);
            print_fields(name, item->custom_data);
        }
    }
}

static void print_fields(const char *owner, const name_table *fields) {
    for (size_t index = 0; fields && index < fields->count; index++) {
        const field *entry = fields->items[index];
        const char *name = within(owner, quoted(entry->name));
        print_value(within(name, quoted(entry->type_name)), entry->value);
        print_fields(name, &entry->entries);
        if (entry->list) {
            print_list(name, entry->list);
        }
    }
}

static void print_spline(const char *owner, const spline *curve) {
    spline_inner_loop loop = curve->inner_loop;
    printf("%s hermite %d loop %g %g %d %d %g\n", owner, curve->is_hermite, loop.start, loop.end,
           loop.loops_before, loop.loops_after, loop.value_offset);
    for (int side = 0; side < 2; side++) {
        spline_extrapolation end = side ? curve->post : curve->pre;
        printf("%s end %d: %d %g %d %g\n", owner, side, end.mode, end.slope, end.has_loop_boundary,
               end.loop_boundary);
    }
    for (size_t index = 0; index < curve->knots.count; index++) {
        spline_knot knot = curve->knots.items[index];
        const char *name = string_format(&memory, "%s knot %g", owner, knot.time);
        printf("%s: %.17g %.17g %d %d\n", name, knot.value, knot.pre_value, knot.is_dual,
               knot.interpolation);
        for (int side = 0; side < 2; side++) {
            spline_tangent tangent = side ? knot.post : knot.pre;
            bool is_written = tangent.algorithm != SPLINE_TANGENT_AUTO_EASE;
            printf("%s tangent %d: %d %g %.17g\n", name, side, tangent.algorithm,
                   is_written ? tangent.width : 0, is_written ? tangent.slope : 0);
        }
        print_fields(name, knot.custom_data);
    }
}

static void print_property(const char *name, const spec *source) {
    printf("%s unknown %d custom %d uniform %d blocks %d samples %d\n", name,
           source->property.has_unknown_type, source->property.is_custom,
           source->property.is_uniform, source->property.blocks_animation,
           source->property.has_samples);
    if (source->property.has_default) {
        print_value(within(name, "default"), source->property.default_value);
    }
    for (size_t index = 0; index < source->property.samples.count; index++) {
        time_sample sample = source->property.samples.items[index];
        print_value(string_format(&memory, "%s sample %zu at %g", name, index, sample.time),
                    sample.value);
    }
    if (source->property.spline) {
        print_spline(within(name, "spline"), source->property.spline);
    }
    if (source->property.targets) {
        print_list(within(name, "targets"), source->property.targets);
    }
}

static void print_spec(const char *owner, size_t position, const spec *source) {
    const char *name = string_format(&memory, "%s/%s", owner, source->name);
    printf("%s number %zu kind %d type %s\n", name, position, source->kind,
           quoted(source->type_name));
    print_fields(name, &source->fields);
    if (source->kind == SPEC_ATTRIBUTE || source->kind == SPEC_RELATIONSHIP) {
        print_property(name, source);
        return;
    }
    printf("%s specifier %d path %s\n", name, source->prim.specifier, quoted(source->prim.path));
    const name_table *tables[] = {&source->prim.children, &source->prim.properties,
                                  &source->prim.variant_sets};
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (size_t index = 0; index < tables[table]->count; index++) {
            print_spec(name, index, tables[table]->items[index]);
        }
    }
}

int main(int count, char **arguments) {
    usd_document *document;
    const layer *opened = NULL;
    const char *path = count > 1 ? arguments[1] : "";
    heddle_status status = usd_document_open(&(usd_document_desc){.path = path}, &document);
    status = status == HEDDLE_OK ? layer_open(document, path, false, &opened) : status;
    if (status == HEDDLE_OK) {
        print_spec("", 0, opened->root);
    } else {
        puts(error_message());
    }
    usd_document_release(document);
    arena_free(&memory);
    return status;
}
