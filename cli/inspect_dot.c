/* heddle inspect --dot: the passes, and the tensors between them, for Graphviz. */
#include <stdio.h>

#include "inspection.h"

enum { NOTE_COLUMNS = 36 };

static void escape(FILE *stream, unsigned code) {
    fprintf(stream, code == '"' || code == '\\' ? "\\%c" : "\\\\x%02x", code);
}

static void print_start(const options *chosen) {
    (void)chosen;
    puts("digraph heddle {\n"
         "  graph [fontname=Helvetica, fontsize=12, color=gray60, style=rounded, labeljust=l, "
         "ranksep=0.3];\n"
         "  node [fontname=Helvetica, fontsize=11, shape=box];\n"
         "  edge [color=gray35];");
}

/* A composite is drawn once, as its first field. */
static size_t find_first_field(const heddle_outline *outline, size_t index) {
    for (size_t first = 0; outline->tensors[index]->composite && first < index; first++) {
        if (are_of_one_composite(outline->tensors[first], outline->tensors[index])) {
            return first;
        }
    }
    return index;
}

/* Each field's earlier frame has a pass of its own, and the first one's stands for them all. */
static bool is_repeated(const heddle_outline *outline, const heddle_outline_pass *pass) {
    return pass->write_count == 1 &&
           find_first_field(outline, pass->writes[0]) != pass->writes[0] &&
           strcmp(pass->name, outline->tensors[pass->writes[0]]->name) == 0;
}

static bool is_among(const heddle_outline *outline, size_t wanted, const size_t *indices,
                     size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (indices[index] == wanted ||
            are_of_one_composite(outline->tensors[indices[index]], outline->tensors[wanted])) {
            return true;
        }
    }
    return false;
}

static bool is_node(const heddle_outline_pass *pass) {
    return strcmp(pass->stage, "nodes") == 0;
}

/* The engine's many tensors would bury the nodes. So one is drawn if it is a prim's, if a node uses
 * it, or if it is public and passes from one pass to another. */
static bool is_drawn(const heddle_outline *outline, size_t index) {
    const heddle_outline_tensor *tensor = outline->tensors[index];
    if (tensor->composite) {
        return find_first_field(outline, index) == index;
    }
    size_t users = 0;
    for (size_t number = 0; number < outline->pass_count; number++) {
        const heddle_outline_pass *pass = outline->passes[number];
        bool is_used = is_among(outline, index, pass->reads, pass->read_count) ||
                       is_among(outline, index, pass->writes, pass->write_count);
        if (is_used && is_node(pass)) {
            return true;
        }
        users += is_used;
    }
    return !tensor->is_internal && (tensor->name[0] == '/' || users > 1);
}

/* A label shows the last part of the name, and the tooltip all of it. */
static void print_name(const char *name) {
    fputs("tooltip=\"", stdout);
    print_escaped(stdout, name, escape);
    fputs("\", label=\"", stdout);
    print_escaped(stdout, last_name(name), escape);
}

static void print_wrapped(const char *text) {
    while (*text) {
        size_t length = strcspn(text, " ");
        while (text[length] && length + 1 + strcspn(text + length + 1, " ") <= NOTE_COLUMNS) {
            length += 1 + strcspn(text + length + 1, " ");
        }
        char line[256];
        snprintf(line, sizeof line, "%.*s", (int)length, text);
        fputs("\\n", stdout);
        print_escaped(stdout, line, escape);
        text += length + (text[length] != '\0');
    }
}

/* Graphviz's nodes go by number, since names may repeat. */
static void print_pass(const heddle_outline *outline, size_t index) {
    const heddle_outline_pass *pass = outline->passes[index];
    const heddle_outline_tensor *field =
        pass->write_count ? outline->tensors[pass->writes[0]] : NULL;
    bool is_for_field = field && field->composite && strcmp(field->name, pass->name) == 0;
    printf("  pass%zu [style=filled, fillcolor=\"%s\", ", index,
           is_node(pass) ? "#ffe2a8" : "#e4e4e4");
    print_name(is_for_field ? field->composite : pass->name);
    if (pass->note) {
        print_wrapped(pass->note);
    } else if (!is_node(pass)) {
        printf("\\n(%s)", pass->stage);
    }
    puts("\"];");
}

static void print_layout(const heddle_outline_tensor *tensor) {
    print_dtype(tensor->dtype);
    putchar(' ');
    print_shape(tensor);
}

static void print_fields(const heddle_outline *outline, size_t first) {
    size_t params = 0;
    for (size_t index = first; index < outline->tensor_count; index++) {
        const heddle_outline_tensor *field = outline->tensors[index];
        if (!are_of_one_composite(field, outline->tensors[first])) {
            continue;
        }
        const char *name = field->name + strlen(field->composite) + 1;
        params += starts_with(name, "params:");
        if (!starts_with(name, "params:")) {
            fputs("\\n", stdout);
            print_escaped(stdout, name, escape);
            putchar(' ');
            print_layout(field);
        }
    }
    if (params) {
        printf("\\n%zu param%s", params, plural(params));
    }
}

static void print_tensor(const heddle_outline *outline, size_t index) {
    const heddle_outline_tensor *tensor = outline->tensors[index];
    printf("  tensor%zu [style=\"rounded,%s\", fillcolor=\"#d5e8fa\", ", index,
           tensor->is_internal ? "dashed" : "filled");
    print_name(tensor->composite ? tensor->composite : tensor->name);
    if (tensor->composite) {
        print_fields(outline, index);
    } else {
        fputs("\\n", stdout);
        print_layout(tensor);
    }
    puts("\"];");
}

static void print_edges(const heddle_outline *outline, size_t index) {
    for (size_t number = 0; number < outline->pass_count; number++) {
        const heddle_outline_pass *pass = outline->passes[number];
        if (is_repeated(outline, pass)) {
            continue;
        }
        if (is_among(outline, index, pass->reads, pass->read_count)) {
            printf("  tensor%zu -> pass%zu;\n", index, number);
        }
        if (is_among(outline, index, pass->writes, pass->write_count)) {
            printf("  pass%zu -> tensor%zu;\n", number, index);
        }
    }
}

static bool is_within(const char *path, const char *prim) {
    return starts_with(path, prim) && (!path[strlen(prim)] || path[strlen(prim)] == '/');
}

/* A frame around a product's pass, and all that lies beneath its prim. */
static void print_product(const heddle_outline *outline, size_t number) {
    const char *product = outline->passes[number]->name;
    printf("  subgraph cluster%zu {\n    label=\"", number);
    print_escaped(stdout, product, escape);
    fputs("\";\n   ", stdout);
    for (size_t index = 0; index < outline->pass_count; index++) {
        if (is_within(outline->passes[index]->name, product) &&
            !is_repeated(outline, outline->passes[index])) {
            printf(" pass%zu;", index);
        }
    }
    for (size_t index = 0; index < outline->tensor_count; index++) {
        if (is_within(outline->tensors[index]->name, product) && is_drawn(outline, index)) {
            printf(" tensor%zu;", index);
        }
    }
    puts("\n  }");
}

static bool has_hidden_link(const heddle_outline *outline, const heddle_outline_pass *writer,
                            const heddle_outline_pass *reader) {
    for (size_t index = 0; index < writer->write_count; index++) {
        if (is_among(outline, writer->writes[index], reader->reads, reader->read_count) &&
            !is_drawn(outline, find_first_field(outline, writer->writes[index]))) {
            return true;
        }
    }
    return false;
}

static void print_outline(const options *chosen, const heddle_outline *outline) {
    (void)chosen;
    for (size_t index = 0; index < outline->pass_count; index++) {
        if (is_repeated(outline, outline->passes[index])) {
            continue;
        }
        print_pass(outline, index);
        for (size_t earlier = 0; earlier < index; earlier++) {
            if (has_hidden_link(outline, outline->passes[earlier], outline->passes[index])) {
                printf("  pass%zu -> pass%zu [style=dotted];\n", earlier, index);
            }
        }
    }
    for (size_t index = 0; index < outline->tensor_count; index++) {
        if (is_drawn(outline, index)) {
            print_tensor(outline, index);
            print_edges(outline, index);
        }
    }
    for (size_t index = 0; index < outline->pass_count; index++) {
        const heddle_outline_pass *pass = outline->passes[index];
        if (strcmp(pass->stage, "sensors") == 0 && pass->name[0] == '/') {
            print_product(outline, index);
        }
    }
}

static void print_finish(const char *error) {
    (void)error;
    puts("}");
}

const inspection_form dot_form = {
    .start = print_start, .outline = print_outline, .finish = print_finish};
