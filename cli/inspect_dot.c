/* heddle inspect --dot: the passes, and the tensors between them, for Graphviz. */
#include <stdio.h>

#include "inspection.h"

static void escape(unsigned code) {
    printf(code == '"' || code == '\\' ? "\\%c" : "\\\\x%02x", code);
}

static void print_start(const options *chosen) {
    (void)chosen;
    puts("digraph heddle {\n  rankdir=LR;");
}

static bool is_among(size_t wanted, const size_t *indices, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (indices[index] == wanted) {
            return true;
        }
    }
    return false;
}

/* Nodes go by number, since names may repeat. */
static void print_tensor(const heddle_outline *outline, size_t index) {
    const heddle_outline_tensor *tensor = outline->tensors[index];
    bool is_shown = !tensor->is_internal;
    for (size_t number = 0; number < outline->pass_count; number++) {
        const heddle_outline_pass *pass = outline->passes[number];
        if (is_among(index, pass->reads, pass->read_count)) {
            printf("  tensor%zu -> pass%zu;\n", index, number);
            is_shown = true;
        }
        if (is_among(index, pass->writes, pass->write_count)) {
            printf("  pass%zu -> tensor%zu;\n", number, index);
            is_shown = true;
        }
    }
    if (is_shown) {
        printf("  tensor%zu [%slabel=\"", index, tensor->is_internal ? "style=dashed, " : "");
        print_escaped(tensor->name, escape);
        fputs("\\n", stdout);
        print_dtype(tensor->dtype);
        putchar(' ');
        print_shape(tensor);
        puts("\"];");
    }
}

static void print_outline(const options *chosen, const heddle_outline *outline) {
    (void)chosen;
    for (size_t index = 0; index < outline->pass_count; index++) {
        printf("  pass%zu [shape=box, label=\"", index);
        print_escaped(outline->passes[index]->name, escape);
        printf("\\n%s\"];\n", outline->passes[index]->stage);
    }
    for (size_t index = 0; index < outline->tensor_count; index++) {
        print_tensor(outline, index);
    }
}

static void print_finish(const char *error) {
    (void)error;
    puts("}");
}

const inspection_form dot_form = {
    .start = print_start, .outline = print_outline, .finish = print_finish};
