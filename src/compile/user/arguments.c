#include "compile/user/arguments.h"

#include <inttypes.h>
#include <string.h>

/* An argument's words are its resource's address and bytes per environment, if it has one, and
 * then those of its value that are not baked. */
static size_t resource_words(const plan_argument *argument) {
    return argument_has_resource(argument) ? 2 : 0;
}

static size_t value_words(const entry_request *entry, int index) {
    const plan_argument *argument = &entry->plan->arguments[index];
    switch (argument->kind) {
    case ARGUMENT_VALUE:
        return entry->baked[index] ? 0 : (element_bytes(argument->type) + 7) / 8;
    case ARGUMENT_ENV:
        return 1;
    case ARGUMENT_RANDOM:
        return 2;
    default:
        return 0;
    }
}

size_t argument_first_word(const entry_request *entry, int index) {
    size_t word = 1;
    for (int earlier = 0; earlier < index; earlier++) {
        word += resource_words(&entry->plan->arguments[earlier]) + value_words(entry, earlier);
    }
    return word;
}

static size_t stride_of(const plan_resource *resource) {
    return resource->is_shared ? 0 : layout_bytes(&resource->form);
}

size_t entry_pack(const entry_request *entry, uint64_t words[ENTRY_MAX_WORDS]) {
    size_t count = 1;
    for (int index = 0; index < entry->plan->argument_count; index++) {
        const plan_argument *argument = &entry->plan->arguments[index];
        if (argument_has_resource(argument)) {
            words[count++] = (uintptr_t)entry->resources[argument->resource].address;
            words[count++] = stride_of(&entry->resources[argument->resource]);
        }
        memcpy(&words[count], argument->value, value_words(entry, index) * sizeof words[0]);
        count += value_words(entry, index);
    }
    return count;
}

/* The first argument that passes the same resource. Only that one has a pointer of its own. */
static int owner_of(const entry_request *entry, int index) {
    const plan_argument *arguments = entry->plan->arguments;
    int owner = 0;
    while (!argument_has_resource(&arguments[owner]) ||
           arguments[owner].resource != arguments[index].resource) {
        owner++;
    }
    return owner;
}

static bool has_pointer(const entry_request *entry, int index) {
    return argument_has_resource(&entry->plan->arguments[index]) && owner_of(entry, index) == index;
}

/* A handle's format is baked, so its stride may as well be. */
static void append_stride(text *code, const entry_request *entry, int index) {
    const plan_argument *argument = &entry->plan->arguments[index];
    if (argument_is_handle(argument)) {
        text_append(code, "%zuULL", stride_of(&entry->resources[argument->resource]));
    } else {
        text_append(code, "heddle_words[%zu]", argument_first_word(entry, index) + 1);
    }
}

void append_port_parameters(text *code, const entry_request *entry) {
    for (int index = 0; index < entry->plan->argument_count; index++) {
        if (has_pointer(entry, index)) {
            /* Nothing writes an input. An output may be reached by routes the compiler loses. */
            bool is_output = entry->resources[entry->plan->arguments[index].resource].is_output;
            text_append(code, ", char *%sheddle_port%d", is_output ? "" : "__restrict__ ", index);
        }
    }
}

void append_port_addresses(text *code, const entry_request *entry) {
    for (int index = 0; index < entry->plan->argument_count; index++) {
        if (has_pointer(entry, index)) {
            text_append(code, ",\n        heddle_pointer(heddle_words[%zu]) + heddle_env * ",
                        argument_first_word(entry, index));
            append_stride(code, entry, index);
        }
    }
}

static const char *address_of(arena *memory, const entry_request *entry, int index) {
    text address = {.memory = memory};
    text_append(&address, "heddle_port%d + heddle_step * ", owner_of(entry, index));
    append_stride(&address, entry, index);
    return address.data;
}

/* An expression of the type heddle_value. */
static void append_value(text *code, const entry_request *entry, int index) {
    const plan_argument *argument = &entry->plan->arguments[index];
    size_t first = argument_first_word(entry, index);
    if (argument->kind == ARGUMENT_GATHERED) {
        text_append(code, "heddle_gather<%d, %d>(%s)", argument->type.bits, argument->type.lanes,
                    address_of(code->memory, entry, index));
    } else if (argument->kind == ARGUMENT_ENV) {
        text_append(code, "{{heddle_words[%zu] + heddle_env + heddle_step}}", first);
    } else if (entry->baked[index]) {
        text_append(code, "{{%" PRIu64 "ULL}}", argument->value[0]);
    } else {
        text_append(code, "{{");
        for (size_t word = 0; word < value_words(entry, index); word++) {
            text_append(code, "heddle_words[%zu], ", first + word);
        }
        text_append(code, "}}");
    }
}

void append_argument(text *code, const entry_request *entry, int index, const char *kernel_type,
                     int position) {
    const plan_argument *argument = &entry->plan->arguments[index];
    if (argument_is_handle(argument)) {
        text_append(code, "heddle::make_handle(%s, %d)", address_of(code->memory, entry, index),
                    index + 1);
    } else if (argument->kind == ARGUMENT_ARRAY) {
        bool is_pointer = entry->signature->parameters[index].is_pointer;
        text_append(code, is_pointer ? "heddle_array{%s}" : "heddle_word(%s)",
                    address_of(code->memory, entry, index));
    } else if (argument->kind == ARGUMENT_RANDOM) {
        size_t first = argument_first_word(entry, index) + resource_words(argument);
        const char *stream =
            string_format(code->memory,
                          "heddle_random_for(heddle_words[%zu], heddle_words[%zu] + heddle_env + "
                          "heddle_step, %s)",
                          first, first + 1, address_of(code->memory, entry, index));
        if (argument_is_random_words(argument)) {
            text_append(code, "heddle_as<%s, %d>({{%s.state, heddle_stream(%s, 0).state}})",
                        kernel_type, position, stream, stream);
        } else {
            text_append(code, "%s", stream);
        }
    } else {
        text_append(code, "heddle_as<%s, %d>(", kernel_type, position);
        append_value(code, entry, index);
        text_append(code, ")");
    }
}
