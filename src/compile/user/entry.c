#include "compile/user/entry.h"

#include <inttypes.h>
#include <string.h>

static size_t word_count(const entry_request *entry, int index) {
    const plan_argument *argument = &entry->plan->arguments[index];
    if (argument->kind != ARGUMENT_VALUE) {
        return 2;
    }
    return entry->baked[index] ? 0 : (element_bytes(argument->type) + 7) / 8;
}

static size_t first_word(const entry_request *entry, int index) {
    size_t word = 1;
    for (int earlier = 0; earlier < index; earlier++) {
        word += word_count(entry, earlier);
    }
    return word;
}

size_t entry_pack(const entry_request *entry, uint64_t words[ENTRY_MAX_WORDS]) {
    size_t count = 1;
    for (int index = 0; index < entry->plan->argument_count; index++) {
        const plan_argument *argument = &entry->plan->arguments[index];
        if (argument->kind == ARGUMENT_VALUE) {
            memcpy(&words[count], argument->value, word_count(entry, index) * sizeof words[0]);
        } else {
            words[count] = (uintptr_t)entry->resources[argument->resource].address;
            words[count + 1] = layout_bytes(&entry->resources[argument->resource].form);
        }
        count += word_count(entry, index);
    }
    return count;
}

static bool is_handle(const plan_argument *argument) {
    return argument->kind == ARGUMENT_TEXTURE || argument->kind == ARGUMENT_SURFACE;
}

/* The first argument that passes the same port. Only that one has a pointer of its own. */
static int owner_of(const entry_request *entry, int index) {
    const plan_argument *arguments = entry->plan->arguments;
    int owner = 0;
    while (arguments[owner].kind == ARGUMENT_VALUE ||
           arguments[owner].resource != arguments[index].resource) {
        owner++;
    }
    return owner;
}

static bool has_pointer(const entry_request *entry, int index) {
    return entry->plan->arguments[index].kind != ARGUMENT_VALUE && owner_of(entry, index) == index;
}

/* A handle's format is baked, so its stride may as well be. */
static void append_stride(text *code, const entry_request *entry, int index) {
    const plan_argument *argument = &entry->plan->arguments[index];
    if (is_handle(argument)) {
        text_append(code, "%zuULL", layout_bytes(&entry->resources[argument->resource].form));
    } else {
        text_append(code, "heddle_words[%zu]", first_word(entry, index) + 1);
    }
}

static const char *generate_definitions(arena *memory, const entry_request *entry) {
    text code = {.memory = memory};
    if (entry->tier != TIER_SERIAL) {
        text_append(&code, "#define HEDDLE_GRID_DEPTH %uU\n", entry->plan->shape.grid[2]);
    }
    text_append(&code, "#define HEDDLE_IMAGES");
    for (int index = 0; index < entry->plan->argument_count; index++) {
        const plan_argument *argument = &entry->plan->arguments[index];
        if (is_handle(argument)) {
            const plan_resource *image = &entry->resources[argument->resource];
            element_type type = image->form.element;
            text_append(&code, " HEDDLE_IMAGE(%d, %" PRId64 ", %" PRId64 ", %d, %d, %d, %s)",
                        index + 1, image->form.shape[1], image->form.shape[0], type.code, type.bits,
                        type.lanes, image->is_output ? "true" : "false");
        }
    }
    text_append(&code, "\n");
    return code.data;
}

static void append_value(text *code, const entry_request *entry, int index) {
    text_append(code, "heddle_as<heddle_kernel, %d>({{", index);
    if (entry->baked[index]) {
        text_append(code, "%" PRIu64 "ULL", entry->plan->arguments[index].value[0]);
    }
    for (size_t word = 0; word < word_count(entry, index); word++) {
        text_append(code, "heddle_words[%zu], ", first_word(entry, index) + word);
    }
    text_append(code, "}})");
}

static void append_port(text *code, const entry_request *entry, int index) {
    text address = {.memory = code->memory};
    text_append(&address, "heddle_port%d + heddle_step * ", owner_of(entry, index));
    append_stride(&address, entry, index);
    if (is_handle(&entry->plan->arguments[index])) {
        text_append(code, "heddle::make_handle(%s, %d)", address.data, index + 1);
    } else if (entry->signature->parameters[index].is_pointer) {
        text_append(code, "heddle_array{%s}", address.data);
    } else {
        text_append(code, "heddle_word(%s)", address.data);
    }
}

/* heddle_call<N> runs the kernel for N environments in a row. Every call sees the same thread and
 * block indices, so the index arithmetic is shared and the loads overlap. */
static void append_call(text *code, const entry_request *entry, const char *function) {
    text_append(code, "using heddle_kernel = decltype(&%s);\n", function);
    text_append(code, "template <unsigned heddle_count>\n"
                      "HEDDLE_INLINE void heddle_call(const heddle_word *heddle_words");
    for (int index = 0; index < entry->plan->argument_count; index++) {
        if (has_pointer(entry, index)) {
            /* Nothing writes an input. An output may be reached by routes the compiler loses. */
            bool is_output = entry->resources[entry->plan->arguments[index].resource].is_output;
            text_append(code, ", char *%sheddle_port%d", is_output ? "" : "__restrict__ ", index);
        }
    }
    text_append(code,
                ") {\n#pragma unroll\n"
                "    for (unsigned heddle_step = 0; heddle_step < heddle_count; heddle_step++) {\n"
                "        %s(",
                function);
    for (int index = 0; index < entry->plan->argument_count; index++) {
        text_append(code, "%s", index ? ",\n            " : "");
        bool is_value = entry->plan->arguments[index].kind == ARGUMENT_VALUE;
        (is_value ? append_value : append_port)(code, entry, index);
    }
    text_append(code, ");\n    }\n}\n");
}

/* What lies between the device's way of calling and the user's kernel. */
typedef struct entry_frame {
    const launch_shape *shape;
    bool grid_is_baked;
    size_t word_count;
    const char *body; /* statements, given heddle_words and heddle_batch */
} entry_frame;

static entry_frame frame_environments(arena *memory, const entry_request *entry, int count) {
    text code = {.memory = memory};
    text_append(&code,
                "    const heddle_word heddle_env = heddle_words[0] + heddle_batch * %dU;\n"
                "    heddle_call<%d>(heddle_words",
                count, count);
    for (int index = 0; index < entry->plan->argument_count; index++) {
        if (has_pointer(entry, index)) {
            text_append(&code, ",\n        heddle_pointer(heddle_words[%zu]) + heddle_env * ",
                        first_word(entry, index));
            append_stride(&code, entry, index);
        }
    }
    text_append(&code, ");\n");
    return (entry_frame){&entry->plan->shape, entry->grid_is_baked,
                         first_word(entry, entry->plan->argument_count), code.data};
}

static void append_gpu_entry(text *code, const char *name, entry_frame entry) {
    const uint32_t *block = entry.shape->block;
    text_append(code,
                "HEDDLE_ENTRY(%u) void %s(const heddle_parameters<%zu> heddle_given) {\n"
                "    heddle::assume_shape<%u, %u, %u, %u, %u>();\n"
                "    const heddle_word *heddle_words = heddle_given.heddle_words;\n"
                "    const unsigned heddle_batch = heddle::batch_index();\n%s}\n",
                block[0] * block[1] * block[2], name, entry.word_count, block[0], block[1],
                block[2], entry.grid_is_baked ? entry.shape->grid[0] : 0,
                entry.grid_is_baked ? entry.shape->grid[1] : 0, entry.body);
}

static void append_entry(text *code, int architecture, entry_frame entry) {
    if (architecture != ARCHITECTURE_HOST) {
        append_gpu_entry(code, ENTRY_NAME, entry);
        return;
    }
    text_append(
        code,
        "HEDDLE_EXPORT void " ENTRY_NAME
        "(const void *heddle_packed, const cpu_blocks *heddle_blocks) {\n"
        "  const auto heddle_given = *(const heddle_parameters<%zu> *)heddle_packed;\n"
        "  const heddle_word *heddle_words = heddle_given.heddle_words;\n"
        "  heddle::run_blocks(heddle_blocks, %uU, [&](unsigned heddle_batch) {\n%s  });\n}\n",
        entry.word_count, entry.shape->grid[2], entry.body);
}

build_request entry_generate(arena *memory, const user_source *source, const entry_request *entry) {
    text code = {.memory = memory};
    append_call(&code, entry, source->function);
    append_entry(&code, entry->architecture, frame_environments(memory, entry, 1));
    if (entry->envs_per_thread > 1) {
        append_gpu_entry(&code, COARSE_ENTRY_NAME,
                         frame_environments(memory, entry, entry->envs_per_thread));
    }
    return wrap_user_source(memory, source, entry->architecture,
                            generate_definitions(memory, entry), code.data);
}

build_request entry_generate_for_pass(arena *memory, const user_source *source,
                                      const pass_entry_request *entry) {
    text call = {.memory = memory};
    text_append(&call, "    %s(", source->function);
    for (int index = 0; index < entry->signature->count; index++) {
        size_t offset = entry->offsets[index];
        text_append(&call, "%s", index ? ",\n        " : "");
        if (entry->signature->parameters[index].is_pointer) {
            text_append(&call, "heddle_array{heddle_pointer(heddle_words[%zu])}", offset);
        } else if (entry->is_indirect[index]) {
            text_append(&call, "*(const heddle_word *)heddle_pointer(heddle_words[%zu])", offset);
        } else {
            text_append(&call, "heddle_at<heddle_kernel, %d>(heddle_words + %zu)", index, offset);
        }
    }
    text_append(&call, ");\n");
    text code = {.memory = memory};
    text_append(&code, "using heddle_kernel = decltype(&%s);\n", source->function);
    append_entry(
        &code, entry->architecture,
        (entry_frame){entry->shape, false, entry->offsets[entry->signature->count], call.data});
    return wrap_user_source(memory, source, entry->architecture, "#define HEDDLE_IMAGES\n",
                            code.data);
}
