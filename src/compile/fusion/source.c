/* Each user's text goes into a namespace of its own, with its macros put back afterwards. */
#include "compile/fusion/source.h"

#include <inttypes.h>
#include <string.h>

#include "compile/fusion/names.h"
#include "compile/user/arguments.h"

typedef struct fused_source {
    const fused_plan *fused;
    const entry_request *entry;
    text code;
    ARRAY(embedded_file) carried;
} fused_source;

void fused_entry_describe(const fused_plan *fused, int architecture, int envs_per_thread,
                          fused_entry *entry) {
    for (const fused_call *call = fused->calls; call < fused->calls + fused->call_count; call++) {
        user_kernel_facts facts = call->facts;
        for (int index = 0; index < call->argument_count; index++) {
            entry->parameters[call->first_argument + index] =
                facts.probe->signature.parameters[index];
            entry->baked[call->first_argument + index] = facts.made_for->baked[index];
        }
    }
    entry->signature =
        (kernel_signature){.count = fused->plan.argument_count, .parameters = entry->parameters};
    entry->request = (entry_request){.architecture = architecture,
                                     .tier = TIER_COARSENED,
                                     .envs_per_thread = envs_per_thread,
                                     .signature = &entry->signature,
                                     .plan = &fused->plan,
                                     .resources = fused->resources,
                                     .baked = entry->baked,
                                     .grid_is_baked = true};
}

static user_kernel_facts facts_of(const fused_source *source, int call) {
    return source->fused->calls[call].facts;
}

/* `format` has the name for each "%1$s". */
static void append_each(text *code, const string_list *names, const char *format) {
    for (size_t index = 0; index < names->count; index++) {
        text_append(code, format, names->items[index]);
    }
}

static void add_distinct(arena *memory, string_list *all, const string_list *more) {
    for (size_t index = 0; index < more->count; index++) {
        if (!string_list_contains(all, more->items[index])) {
            ARRAY_PUSH(memory, all, more->items[index]);
        }
    }
}

/* Headers cannot stand in a namespace, so every source gets all of them. One that would then take
 * another branch of an #if, or keep a macro that a header replaces, stops the compiler. */
static void append_headers(fused_source *source) {
    text *code = &source->code;
    string_list headers = {0}, tested = {0};
    for (int call = 0; call < source->fused->call_count; call++) {
        add_distinct(code->memory, &headers, &facts_of(source, call).names->headers);
    }
    for (int call = 0; call < source->fused->call_count; call++) {
        const source_names *names = facts_of(source, call).names;
        if (names->headers.count < headers.count || names->has_late_header) {
            add_distinct(code->memory, &tested, &names->tested);
        }
        if (names->has_late_header) {
            add_distinct(code->memory, &tested, &names->macros);
        }
    }
    append_each(code, &tested, "#ifdef %1$s\n#define HEDDLE_HAD_%1$s\n#endif\n");
    append_each(code, &headers, "#include <%1$s>\n");
    append_each(code, &tested,
                "#if defined(%1$s) != defined(HEDDLE_HAD_%1$s)\n#error %1$s\n#endif\n");
}

/* A file that two sources include is two files, or the second would get none of it. */
static const char *with_own_aliases(arena *memory, const char *original, int call) {
    text copy = {.memory = memory};
    for (const char *mark = strstr(original, INCLUDED_ALIAS); mark;
         mark = strstr(original, INCLUDED_ALIAS)) {
        text_append(&copy, "%.*s" INCLUDED_ALIAS "%d-", (int)(mark - original), original, call);
        original = mark + strlen(INCLUDED_ALIAS);
    }
    text_append(&copy, "%s", original);
    return copy.data;
}

static void append_text(fused_source *source, int call) {
    arena *memory = source->code.memory;
    const user_source *user = facts_of(source, call).source;
    for (const embedded_file *file = user->includes.copies; file->name; file++) {
        /* GCC takes files with equal bytes for one. */
        const char *contents =
            string_format(memory, "%s\n// %d\n", with_own_aliases(memory, file->text, call), call);
        ARRAY_PUSH(memory, &source->carried,
                   (embedded_file){with_own_aliases(memory, file->name, call), contents});
    }
    text_append(&source->code, "#line 1 ");
    text_append_quoted(&source->code, user->path);
    text_append(&source->code, "\n%s\n\n#line 1 \"heddle-entry\"\n",
                with_own_aliases(memory, user->includes.aliased_text, call));
}

static void append_indices(text *code, const launch_shape *shape) {
    static const char format[] = "#undef %1$s\n#define %1$s heddle::own_%2$s<%3$u, %4$u>(0)\n";
    text_append(code, format, "threadIdx", "thread", shape->block[0], shape->block[1]);
    text_append(code, format, "blockIdx", "block", shape->block[0], shape->block[1]);
    text_append(code, format, "blockDim", "extent", shape->block[0], shape->block[1]);
    text_append(code, format, "gridDim", "extent", shape->grid[0], shape->grid[1]);
}

static void append_source(fused_source *source, int call) {
    text *code = &source->code;
    user_kernel_facts facts = facts_of(source, call);
    /* A kernel has C linkage, which no namespace keeps apart. */
    string_list kernels = {0}, helpers = {0}, macros = {0};
    ARRAY_PUSH(code->memory, &kernels, facts.source->function);
    add_distinct(code->memory, &kernels, &facts.probe->declared.kernels);
    for (size_t index = 0; index < facts.names->functions.count; index++) {
        if (!string_list_contains(&kernels, facts.names->functions.items[index])) {
            ARRAY_PUSH(code->memory, &helpers, facts.names->functions.items[index]);
        }
    }
    add_distinct(code->memory, &macros, &kernels);
    add_distinct(code->memory, &macros, &facts.names->macros);
    append_indices(code, &source->fused->calls[call].shape);
    /* A helper would hide the built-in functions of its name, where it used to overload them. */
    append_each(code, &helpers, "__device__ void %1$s(heddle::never &);\n");
    /* So would a type, which cannot overload them. This fails to compile if the name is taken. */
    append_each(code, &facts.names->types, "namespace %1$s {}\n");
    text_append(code, "namespace heddle_node%d {\n", call);
    append_each(code, &helpers, "using ::%1$s;\n");
    append_each(code, &macros, "#pragma push_macro(\"%1$s\")\n");
    append_each(code, &kernels,
                string_format(code->memory, "#define %%1$s heddle_node%d_%%1$s\n", call));
    append_text(source, call);
    append_each(code, &macros, "#undef %1$s\n#pragma pop_macro(\"%1$s\")\n");
    text_append(code,
                "}\nusing heddle_kernel%1$d = decltype(&heddle_node%1$d::heddle_node%1$d_%2$s);\n",
                call, facts.source->function);
}

/* It has a namespace within its prelude's, which a macro names. */
static void append_shader(fused_source *source, int call) {
    text *code = &source->code;
    const char *kernel = facts_of(source, call).source->function;
    append_indices(code, &source->fused->calls[call].shape);
    text_append(code, "#define HEDDLE_SHADER node%1$d\n#define %2$s heddle_node%1$d_%2$s\n", call,
                kernel);
    append_text(source, call);
    text_append(code,
                "namespace heddle_node%1$d {\nusing ::%2$s;\n}\n"
                "using heddle_kernel%1$d = decltype(&%2$s);\n#undef %2$s\n#undef HEDDLE_SHADER\n",
                call, kernel);
}

static void append_handle(text *code, const fused_source *source, int call, int index) {
    int resource = source->fused->plan.arguments[index].resource;
    text_append(code, "heddle::fused_handle{");
    append_argument(code, source->entry, index, "", 0);
    if (source->fused->routes[resource] == ROUTE_MEMORY) {
        text_append(code, ", nullptr, 0}");
    } else {
        text_append(code, ", &heddle_held%d, %d}", resource,
                    call + (source->fused->writers[resource] == call));
    }
}

static void append_call(text *code, const fused_source *source, int call) {
    const fused_call *made = &source->fused->calls[call];
    user_kernel_facts facts = facts_of(source, call);
    const launch_shape *own = &made->shape, *whole = &source->fused->plan.shape;
    for (int axis = 0; axis < 2; axis++) {
        uint32_t threads = own->grid[axis] * own->block[axis];
        if (threads < whole->grid[axis] * whole->block[axis]) {
            text_append(code, "if (heddle::%s() < %uU) ", axis ? "row" : "column", threads);
        }
    }
    text_append(code, "heddle_node%1$d::heddle_node%1$d_%2$s(", call, facts.source->function);
    const char *kernel_type = string_format(code->memory, "heddle_kernel%d", call);
    for (int position = 0; position < made->argument_count; position++) {
        int index = made->first_argument + position;
        text_append(code, "%s", position ? ",\n    " : "");
        if (argument_is_handle(&source->fused->plan.arguments[index])) {
            append_handle(code, source, call, index);
        } else {
            append_argument(code, source->entry, index, kernel_type, position);
        }
    }
    text_append(code, ");\n");
}

static void append_calls(text *code, const fused_source *source, const char *is_inside) {
    const fused_plan *fused = source->fused;
    text_append(code, "{\n");
    for (int resource = 0; resource < fused->resource_count; resource++) {
        if (fused->routes[resource] != ROUTE_MEMORY) {
            text_append(code, "heddle::held_texel heddle_held%d = {%s, %s};\n", resource, is_inside,
                        fused->routes[resource] == ROUTE_BOTH ? "true" : "false");
        }
    }
    for (int call = 0; call < fused->call_count; call++) {
        append_call(code, source, call);
    }
    text_append(code, "}\n");
}

/* Threads beyond the image run the kernels too, which as a rule compiles to nothing. */
static const char *generate_calls(const fused_source *source) {
    const fused_plan *fused = source->fused;
    text code = {.memory = source->code.memory};
    const launch_shape *shape = &fused->plan.shape;
    text_append(&code, "heddle::assume_extent(%uU, %uU);\n", shape->grid[0] * shape->block[0],
                shape->grid[1] * shape->block[1]);
    const int64_t size[] = {fused->width, fused->height};
    for (int axis = 0; axis < 2; axis++) {
        if ((int64_t)shape->grid[axis] * shape->block[axis] > size[axis]) {
            text_append(&code, "if (heddle::%s() >= %" PRId64 "U)\n", axis ? "row" : "column",
                        size[axis]);
            append_calls(&code, source, "false");
            text_append(&code, "else\n");
        }
    }
    append_calls(&code, source, "true");
    return code.data;
}

static void append_prelude(fused_source *source) {
    text *code = &source->code;
    const uint32_t *block = source->fused->plan.shape.block;
    text_append(code, "%s#define HEDDLE_BLOCK_WIDTH %uU\n#define HEDDLE_BLOCK_HEIGHT %uU\n",
                entry_definitions(code->memory, source->entry), block[0], block[1]);
    text_append(code, "#define HEDDLE_CUTS");
    for (int cut = 1; cut < source->fused->call_count; cut++) {
        text_append(code, " HEDDLE_CUT(%d)", cut);
    }
    text_append(code, "\n#include \"compile/prelude/fusion.cuh\"\n");
    append_headers(source);
    text_append(code, "#define cudaTextureObject_t heddle::fused_handle\n"
                      "#define cudaSurfaceObject_t heddle::fused_handle\n");
    for (int call = 0; call < source->fused->call_count; call++) {
        if (facts_of(source, call).source->is_shader) { /* before the indices are redefined */
            text_append(code, "#include \"compile/prelude/shader/shader.cuh\"\n");
        }
    }
}

build_request fused_source_generate(arena *memory, const fused_plan *fused,
                                    const entry_request *entry) {
    fused_source source = {.fused = fused, .entry = entry, .code.memory = memory};
    append_prelude(&source);
    text included = {.memory = memory};
    string_list paths = {0};
    for (int call = 0; call < fused->call_count; call++) {
        (facts_of(&source, call).source->is_shader ? append_shader : append_source)(&source, call);
        text_append(&included, "%s", facts_of(&source, call).source->includes.summary);
        ARRAY_PUSH(memory, &paths, facts_of(&source, call).source->path);
    }
    ARRAY_PUSH(memory, &source.carried, (embedded_file){0});
    /* The proof needs every helper inlined, and GCC has to be told. */
    text_append(&source.code, "#ifdef HEDDLE_HOST\n#undef HEDDLE_EXPORT\n"
                              "#define HEDDLE_EXPORT HEDDLE_FLAT_EXPORT\n#endif\n");
    entry_append(&source.code, entry, generate_calls(&source));
    text label = {.memory = memory};
    for (size_t index = 0; index < paths.count; index++) {
        text_append(&label, "%s%s", index ? " + " : "", paths.items[index]);
    }
    return (build_request){.architecture = entry->architecture,
                           .label = label.data,
                           .source = source.code.data,
                           .headers = compile_embedded_files,
                           .carried = source.carried.items,
                           .included = included.data};
}
