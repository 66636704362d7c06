/* The outline of a layer: its header, prims, variants and properties. */
#include "usd/usda/usda.h"
#include "usd/usda/writer.h"

static void write_prim(writer *out, const spec *prim, int level);

/* Starts a statement. `rest` follows the name. */
static void write_declaration(writer *out, list_operation operation, const spec *property,
                              const char *rest) {
    bool is_uniform = property->property.is_uniform;
    write_operation(out, operation);
    write_text(out, property->property.is_custom ? "custom " : "");
    if (property->kind == SPEC_RELATIONSHIP) {
        write_text(out, is_uniform ? "rel " : "varying rel ");
    } else {
        write_text(out, is_uniform ? "uniform " : "");
        write_type(out, property->type_name);
    }
    write_name(out, property->name, ":");
    write_text(out, rest);
}

static const char *raw_text(const spec *property, const char *name) {
    const field *found = spec_field(property, name);
    return found ? found->raw : NULL;
}

static void write_samples(writer *out, const spec *attribute) {
    write_declaration(out, LIST_EXPLICIT, attribute, ".timeSamples = ");
    if (raw_text(attribute, "timeSamples")) {
        write_text(out, raw_text(attribute, "timeSamples"));
        return;
    }
    write_open(out, "{");
    for (size_t index = 0; index < attribute->property.samples.count; index++) {
        const time_sample *sample = &attribute->property.samples.items[index];
        write_line_break(out);
        write_number(out, sample->time, 64);
        write_text(out, ": ");
        write_value(out, attribute->type_name, sample->value);
        write_text(out, ",");
    }
    write_close(out, "}");
}

static void write_targets(writer *out, const spec *property) {
    const list_edit *targets = property->property.targets;
    for (list_operation operation = 0; operation < LIST_OPERATION_COUNT; operation++) {
        if (list_edit_says(targets, operation)) {
            write_declaration(out, operation, property,
                              property->kind == SPEC_ATTRIBUTE ? ".connect = " : " = ");
            write_items(out, FORM_TARGETS, &targets->items[operation]);
        }
    }
}

static void write_default(writer *out, const spec *property) {
    const char *raw = raw_text(property, "default");
    if (property->kind == SPEC_RELATIONSHIP) {
        if (raw) {
            write_declaration(out, LIST_EXPLICIT, property, ".default = ");
            write_text(out, raw);
        }
    } else if (property->property.blocks_animation || property->property.has_default) {
        write_declaration(out, LIST_EXPLICIT, property, " = ");
        if (raw || !property->property.has_default) {
            write_text(out, property->property.has_default ? raw : "AnimationBlock");
        } else {
            write_value(out, property->type_name, property->property.default_value);
        }
    }
}

static void write_property(writer *out, const spec *property) {
    size_t start = out->output->length;
    out->place = property->place;
    write_default(out, property);
    if (has_metadata(property) &&
        (out->output->length == start || property->kind == SPEC_RELATIONSHIP)) {
        write_declaration(out, LIST_EXPLICIT, property, "");
    }
    write_metadata(out, " (", property);
    if (property->property.has_samples || property->property.samples.count) {
        write_samples(out, property);
    }
    if (property->property.spline) {
        write_declaration(out, LIST_EXPLICIT, property, ".spline = ");
        write_spline(out, property->type_name, property->property.spline);
    }
    write_targets(out, property);
    if (out->output->length == start) {
        write_declaration(out, LIST_EXPLICIT, property, "");
    }
}

static void write_order(writer *out, const spec *prim, const char *field_name, const char *word) {
    const list_edit *order = spec_list(prim, field_name);
    if (list_edit_says(order, LIST_REORDER)) {
        write_operation(out, LIST_REORDER);
        text_append(out->output, "%s = ", word);
        write_items(out, FORM_STRINGS, &order->items[LIST_REORDER]);
    }
}

/* A blank line, unless this is the first thing in its block. */
static void start_paragraph(writer *out) {
    write_text(out, out->output->data[out->output->length - 1] == '{' ? "" : "\n");
    write_line_break(out);
}

static void write_variant_set(writer *out, const spec *set, int level) {
    start_paragraph(out);
    write_text(out, "variantSet ");
    write_quoted(out, set->name);
    if (!set->prim.children.count) {
        write_text(out, " = {}"); /* OpenUSD takes no line break here */
        return;
    }
    write_open(out, " = {");
    for (size_t index = 0; index < set->prim.children.count; index++) {
        write_prim(out, set->prim.children.items[index], level);
    }
    write_close(out, "}");
}

/* A variant too. */
static void write_prim(writer *out, const spec *prim, int level) {
    out->place = prim->place;
    if (level > NESTING_LIMIT) {
        writer_refuse(out, "more than 256 levels of nesting, at", prim->name);
        return;
    }
    start_paragraph(out);
    if (prim->kind == SPEC_PRIM) {
        text_append(out->output, "%s ", specifier_words[prim->prim.specifier]);
    }
    if (prim->kind == SPEC_PRIM && prim->type_name[0]) {
        write_name(out, prim->type_name, ".:");
        write_text(out, " ");
    }
    write_quoted(out, prim->name);
    write_metadata(out, " (", prim);
    write_line_break(out);
    write_open(out, "{");
    write_order(out, prim, "primOrder", "nameChildren");
    write_order(out, prim, "propertyOrder", "properties");
    for (size_t index = 0; index < prim->prim.properties.count; index++) {
        write_property(out, prim->prim.properties.items[index]);
    }
    for (size_t index = 0; index < prim->prim.children.count; index++) {
        write_prim(out, prim->prim.children.items[index], level + 1);
    }
    for (size_t index = 0; index < prim->prim.variant_sets.count; index++) {
        write_variant_set(out, prim->prim.variant_sets.items[index], level + 1);
    }
    write_close(out, "}");
}

heddle_status usda_write(const layer *source, const char *folder, text *output) {
    const spec *root = source->root;
    writer out = {.output = output,
                  .folder = folder ? absolute_file_path(output->memory, folder) : NULL,
                  .place = root->place};
    write_text(&out, "#usda 1.0");
    size_t version_digit = output->length - 1;
    write_metadata(&out, "\n(", root);
    write_order(&out, root, "primOrder", "rootPrims");
    for (size_t index = 0; index < root->prim.children.count; index++) {
        write_prim(&out, root->prim.children.items[index], 1);
    }
    write_text(&out, "\n");
    output->data[version_digit] = (char)('0' + out.minor_version);
    return out.status;
}
