/* Reads every branch of every #if, and gives up on whatever could hide a name from it. */
#include "compile/fusion/names.h"

#include <string.h>

#include "compile/fusion/tokens.h"

/* These show which threads run together, in which order, or under which name. */
static const char unfusable_names[] =
    " __shared__ __sync* __barrier* __shfl* __ballot* __any* __all* __uni_sync __activemask "
    "__match* __reduce* __threadfence* __nanosleep asm __asm* _Pragma printf vprintf clock clock64 "
    "malloc new __COUNTER__ __func__ __FUNCTION__ __PRETTY_FUNCTION__ __has_include ";
static const char not_functions[] =
    " __launch_bounds__ __maxnreg__ __align__ __builtin_align__ __attribute__ __declspec alignas "
    "alignof sizeof decltype noexcept static_assert operator void bool char short int long float "
    "double signed unsigned auto const ";
static const char plain_headers[] =
    " cuda_fp16.h cuda_runtime.h device_launch_parameters.h math_constants.h vector_types.h "
    "vector_functions.h assert.h cassert float.h cfloat limits.h climits math.h cmath stddef.h "
    "cstddef stdint.h cstdint stdio.h cstdio ";

enum { MOST_NESTING = 200 }; /* as in compilers */

typedef struct macro_use {
    const char *macro, *name; /* which is in its body */
} macro_use;

typedef struct name_scan {
    arena *memory;
    source_names found;
    const embedded_file *copies; /* of the user's included files */
    string_list files_read;
    int nesting;
    ARRAY(macro_use) uses;
    string_list code_macros; /* whose bodies have statements or parameters, and so may declare */
    string_list template_calls;
    string_list handles, measured; /* a fused handle has another size */
    string_list outer_names;       /* every name outside functions, types and initialisers */
    int depth;                     /* in brackets of any kind, but for those of namespaces */
    int namespaces;
    bool opens_namespace, is_in_initialiser, is_in_using, is_in_template;
    bool is_past_top; /* where headers are sure to be read, and before any macro */
} name_scan;

static const char *copy_of(name_scan *scan, token name) {
    return string_copy_length(scan->memory, name.start, name.length);
}

static void note(name_scan *scan, string_list *list, token name) {
    for (size_t index = 0; index < list->count; index++) {
        if (token_is(name, list->items[index])) {
            return;
        }
    }
    ARRAY_PUSH(scan->memory, list, copy_of(scan, name));
}

static void refuse(name_scan *scan, const char *verb, token name) {
    if (!scan->found.obstacle) {
        scan->found.obstacle = string_format(scan->memory, "it %s %s", verb, copy_of(scan, name));
    }
}

static void follow_handles(name_scan *scan, token next) {
    token after = token_after(next);
    if (token_is_among(next, " cudaTextureObject_t cudaSurfaceObject_t ")) {
        note(scan, &scan->handles, next);
        note(scan, &scan->handles, after.kind == TOKEN_NAME ? after : next);
    } else if (token_is(next, "sizeof")) {
        note(scan, &scan->measured, token_is(after, "(") ? token_after(after) : after);
    }
}

static void screen(name_scan *scan, token previous, token next) {
    follow_handles(scan, next);
    const char *end = next.start + next.length;
    bool ends_template = token_is(previous, ">") && previous.start + 1 == next.start;
    bool is_global =
        token_is(next, "::") && !ends_template &&
        (previous.kind != TOKEN_NAME || token_is_among(previous, " return else using "));
    if (next.kind == TOKEN_NAME && token_is_among(next, unfusable_names)) {
        refuse(scan, "uses", next);
    } else if (is_global) {
        refuse(scan, "names the global", token_after(next));
    } else if (next.kind == TOKEN_NAME && end[0] == '"' && end[-1] == 'R') {
        refuse(scan, "has a raw string after", previous);
    } else if (next.kind == TOKEN_NAME && string_starts_with(end, "\\\n") &&
               token_after(next).start == end + 2 && token_after(next).kind != TOKEN_SYMBOL) {
        refuse(scan, "breaks a line within the name", next);
    }
}

static void read_file(name_scan *scan, const char *source);

/* Once, and where it is first included, since the order of declarations counts. */
static void read_copy(name_scan *scan, token alias) {
    const embedded_file *file = scan->copies;
    while (file->name && !token_is(alias, file->name)) {
        file++;
    }
    if (scan->nesting == MOST_NESTING) {
        refuse(scan, "nests too many files in", alias);
    } else if (file->name && !string_list_contains(&scan->files_read, file->name)) {
        ARRAY_PUSH(scan->memory, &scan->files_read, file->name);
        scan->nesting++;
        read_file(scan, file->text);
        scan->nesting--;
    }
}

static void read_include(name_scan *scan, token first) {
    token name = {TOKEN_NAME, first.start + 1,
                  *first.start ? strcspn(first.start + 1, "\">\n") : 0};
    if (token_is_among(name, plain_headers)) {
        note(scan, &scan->found.headers, name);
        scan->found.has_late_header |= scan->is_past_top;
    } else if (token_is_among(name, " " INCLUDED_ALIAS "* ")) {
        read_copy(scan, name);
    } else {
        refuse(scan, "includes", name);
    }
}

static void read_macro_token(name_scan *scan, token macro, token previous, token next) {
    bool has_parameters =
        token_is(next, "(") && !token_is(previous, "(") && !token_is_among(previous, not_functions);
    if (has_parameters || token_is_among(next, " { } ; ")) {
        note(scan, &scan->code_macros, macro);
    } else if (next.kind == TOKEN_NAME && next.start != macro.start) {
        ARRAY_PUSH(scan->memory, &scan->uses,
                   (macro_use){copy_of(scan, macro), copy_of(scan, next)});
    }
}

/* Returns the end of the directive's line. */
static token read_directive(name_scan *scan, token directive) {
    token first = token_after(directive);
    if (directive.kind == TOKEN_LINE_END || directive.kind == TOKEN_END) {
        return directive;
    }
    bool defines = token_is_among(directive, " define undef ") && first.kind == TOKEN_NAME;
    scan->is_past_top = scan->is_past_top || defines || token_is_among(directive, " if* ");
    if (defines) {
        note(scan, &scan->found.macros, first);
    }
    if (defines && token_is_among(first, " __* CUDA_* HEDDLE_CUT* heddle* ")) {
        refuse(scan, "defines", first);
    } else if (token_is(directive, "include")) {
        read_include(scan, first);
    } else if (token_is(directive, "pragma") &&
               !token_is_among(first, " once unroll nounroll nv_diag* ")) {
        refuse(scan, "has #pragma", first);
    }
    token previous = directive;
    token next = first;
    for (; next.kind > TOKEN_LINE_END; previous = next, next = token_after(next)) {
        screen(scan, previous, next);
        if (token_is_among(directive, " if* elif* ") && next.kind == TOKEN_NAME &&
            !token_is(next, "defined")) {
            note(scan, &scan->found.tested, next);
        }
        if (defines) {
            read_macro_token(scan, first, previous, next);
        }
    }
    return next;
}

/* A template finds a later function through the namespace of its arguments' types. That is the
 * global one for CUDA's vectors, and the function is no longer there. */
static void follow_templates(name_scan *scan, token previous, token next) {
    bool is_operator = token_is(next, "operator");
    if (is_operator || (token_is(next, "(") && previous.kind == TOKEN_NAME)) {
        token name = is_operator ? next : previous;
        if (scan->is_in_template && (scan->depth > 0 || is_operator)) {
            note(scan, &scan->template_calls, name);
        } else if (scan->depth == 0 && !token_is_among(name, " void decltype sizeof __* ") &&
                   string_list_contains(&scan->template_calls, copy_of(scan, name))) {
            refuse(scan, "has a template before another overload of", name);
        }
    }
    bool ends = scan->depth == 0 ? token_is(next, ";") : scan->depth == 1 && token_is(next, "}");
    scan->is_in_template = token_is(next, "template") || (scan->is_in_template && !ends);
}

static void read_outer_token(name_scan *scan, token earlier, token previous, token next) {
    if (next.kind == TOKEN_NAME && !scan->is_in_initialiser) {
        note(scan, &scan->outer_names, next);
        scan->opens_namespace |= token_is(next, "namespace");
        scan->is_in_using |= token_is(next, "using");
    }
    bool declares = token_is(next, "(") && !token_is_among(earlier, " :: operator ");
    bool imports = token_is(next, ";") && scan->is_in_using && !scan->opens_namespace;
    if ((declares || imports) && previous.kind == TOKEN_NAME && !scan->is_in_initialiser &&
        !token_is_among(previous, not_functions)) {
        note(scan, &scan->found.functions, previous);
    }
    if (token_is_among(next, " { : ") && previous.kind == TOKEN_NAME &&
        token_is_among(earlier, " struct class union ")) {
        note(scan, &scan->found.types, previous);
    }
    if (declares && token_is(previous, ")") && earlier.kind == TOKEN_NAME) {
        refuse(scan, "has brackets around the name", earlier);
    }
    if (token_is(next, "=") && previous.kind != TOKEN_SYMBOL) {
        scan->is_in_initialiser = !token_is(previous, "operator");
    } else if (token_is_among(next, " ; > ")) { /* the second ends a template's defaults */
        scan->is_in_initialiser = false;
    }
    if (token_is(next, ";")) {
        scan->opens_namespace = scan->is_in_using = false;
    }
}

static void follow_brackets(name_scan *scan, token previous, token next) {
    if (scan->depth == 0 && token_is(next, "{") &&
        (scan->opens_namespace || token_is(previous, "\"C\""))) {
        scan->opens_namespace = false;
        scan->namespaces++;
    } else if (token_is_among(next, " ( [ { ")) {
        scan->depth++;
    } else if (token_is_among(next, " ) ] } ") &&
               --*(scan->depth ? &scan->depth : &scan->namespaces) < 0) {
        refuse(scan, "has an unmatched", next);
    }
}

static void read_file(name_scan *scan, const char *source) {
    token earlier = {.start = source};
    token previous = earlier;
    bool starts_line = true;
    int depth = scan->depth, namespaces = scan->namespaces;
    for (token next = token_after(previous); next.kind != TOKEN_END; next = token_after(next)) {
        if (starts_line && token_is(next, "#")) {
            next = read_directive(scan, token_after(next));
        }
        starts_line = next.kind <= TOKEN_LINE_END;
        if (starts_line) {
            continue;
        }
        screen(scan, previous, next);
        follow_templates(scan, previous, next);
        if (scan->depth == 0) {
            read_outer_token(scan, earlier, previous, next);
        }
        follow_brackets(scan, previous, next);
        earlier = previous;
        previous = next;
    }
    if (scan->depth != depth || scan->namespaces != namespaces) {
        refuse(scan, "has an unmatched bracket before", previous);
    }
}

static const char *find_common(const string_list *left, const string_list *right) {
    for (size_t index = 0; index < left->count; index++) {
        if (string_list_contains(right, left->items[index])) {
            return left->items[index];
        }
    }
    return NULL;
}

/* What a macro names stands wherever the macro does. */
static void expand_outer_names(name_scan *scan) {
    for (size_t index = 0; index < scan->outer_names.count; index++) {
        for (size_t number = 0; number < scan->uses.count; number++) {
            const macro_use *use = &scan->uses.items[number];
            if (string_equal(use->macro, scan->outer_names.items[index])) {
                note(scan, &scan->outer_names, (token){TOKEN_NAME, use->name, strlen(use->name)});
            }
        }
    }
}

/* A lowered shader declares nothing outside its namespace. Whatever involves other threads has a
 * name that starts with an underscore, and so do a few harmless things. */
static void screen_shader(name_scan *scan, const char *kernel) {
    static const char harmless[] = " _S* _slang_* _MatrixStorage* _elementCount* _stride* __half* "
                                   "__ldg __device__ __global__ ";
    for (token next = token_after((token){.start = kernel}); next.kind != TOKEN_END;
         next = token_after(next)) {
        if (token_is_among(next, " _* printf clock clock64 ") && !token_is_among(next, harmless)) {
            scan->found.obstacle = "it uses group-shared memory, barriers, waves or printing";
        }
    }
}

source_names source_names_find(arena *memory, const user_source *source) {
    name_scan scan = {.memory = memory, .copies = source->includes.copies};
    if (source->is_shader) {
        screen_shader(&scan, source->text);
        return scan.found;
    }
    read_file(&scan, source->includes.aliased_text);
    expand_outer_names(&scan);
    const char *hiding = find_common(&scan.found.functions, &scan.found.macros);
    hiding = hiding ? hiding : find_common(&scan.code_macros, &scan.outer_names);
    if (hiding) {
        refuse(&scan, "declares something through the macro",
               (token){TOKEN_NAME, hiding, strlen(hiding)});
    }
    const char *measured = find_common(&scan.handles, &scan.measured);
    if (measured) {
        refuse(&scan, "takes the size of", (token){TOKEN_NAME, measured, strlen(measured)});
    }
    return scan.found;
}
