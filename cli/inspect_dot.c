/* heddle inspect --dot: the passes, and the tensors between them, for Graphviz. */
#include <stdio.h>

#include "inspection.h"

enum { NOTE_COLUMNS = 36 };

static void escape(unsigned code) {
    printf(code == '"' || code == '\\' ? "\\%c" : "\\\\x%02x", code);
}

static void print_start(const options *chosen) {
    (void)chosen;
    puts("digraph heddle {\n"
         "  graph [fontname=Helvetica, fontsize=12, color=gray60, style=rounded, labeljust=l, "
         "ranksep=0.3];\n"
         "  node [fontname=Helvetica, fontsize=11, shape=box];\n"
         "  edge [color=gray35];");
}

static bool is_among(size_t wanted, const size_t *indices, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (indices[index] == wanted) {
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
    size_t users = 0;
    for (size_t number = 0; number < outline->pass_count; number++) {
        const heddle_outline_pass *pass = outline->passes[number];
        bool is_used = is_among(index, pass->reads, pass->read_count) ||
                       is_among(index, pass->writes, pass->write_count);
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
    print_escaped(name, escape);
    fputs("\", label=\"", stdout);
    print_escaped(last_name(name), escape);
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
        print_escaped(line, escape);
        text += length + (text[length] != '\0');
    }
}

/* Graphviz's nodes go by number, since names may repeat. */
static void print_pass(const heddle_outline_pass *pass, size_t index) {
    printf("  pass%zu [style=filled, fillcolor=\"%s\", ", index,
           is_node(pass) ? "#ffe2a8" : "#e4e4e4");
    print_name(pass->name);
    if (pass->note) {
        print_wrapped(pass->note);
    } else if (!is_node(pass)) {
        printf("\\n(%s)", pass->stage);
    }
    puts("\"];");
}

static void print_tensor(const heddle_outline_tensor *tensor, size_t index) {
    printf("  tensor%zu [style=\"rounded,%s\", fillcolor=\"#d5e8fa\", ", index,
           tensor->is_internal ? "dashed" : "filled");
    print_name(tensor->name);
    fputs("\\n", stdout);
    print_dtype(tensor->dtype);
    putchar(' ');
    print_shape(tensor);
    puts("\"];");
}

static void print_edges(const heddle_outline *outline, size_t index) {
    for (size_t number = 0; number < outline->pass_count; number++) {
        const heddle_outline_pass *pass = outline->passes[number];
        if (is_among(index, pass->reads, pass->read_count)) {
            printf("  tensor%zu -> pass%zu;\n", index, number);
        }
        if (is_among(index, pass->writes, pass->write_count)) {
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
    print_escaped(product, escape);
    fputs("\";\n   ", stdout);
    for (size_t index = 0; index < outline->pass_count; index++) {
        if (is_within(outline->passes[index]->name, product)) {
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
        if (is_among(writer->writes[index], reader->reads, reader->read_count) &&
            !is_drawn(outline, writer->writes[index])) {
            return true;
        }
    }
    return false;
}

static void print_outline(const options *chosen, const heddle_outline *outline) {
    (void)chosen;
    for (size_t index = 0; index < outline->pass_count; index++) {
        print_pass(outline->passes[index], index);
        for (size_t earlier = 0; earlier < index; earlier++) {
            if (has_hidden_link(outline, outline->passes[earlier], outline->passes[index])) {
                printf("  pass%zu -> pass%zu [style=dotted];\n", earlier, index);
            }
        }
    }
    for (size_t index = 0; index < outline->tensor_count; index++) {
        if (is_drawn(outline, index)) {
            print_tensor(outline->tensors[index], index);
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
