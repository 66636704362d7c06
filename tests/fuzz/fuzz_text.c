/* Text layers. Each header after the first starts another, which the first can name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "usd/usda/usda.h"

enum { MOST_LAYERS = 4 };

/* Whatever is saved must open again. */
static void save_and_read(blob input, arena *memory) {
    layer first = {.file = "fuzz://input/root"}, second = first;
    text saved = {.memory = memory};
    const char *source = string_copy_length(memory, input.data, input.size);
    if (usda_read(memory, memory, source, &first) == HEDDLE_OK &&
        usda_write(&first, NULL, &saved) == HEDDLE_OK &&
        usda_read(memory, memory, saved.data, &second) != HEDDLE_OK) {
        fprintf(stderr, "%s\nin the saved text:\n%s\n", error_message(), saved.data);
        abort();
    }
}

void fuzz_one(blob input, arena *memory) {
    static const char header[] = "\n#usda";
    blob *layers = ARENA_NEW(memory, blob, MOST_LAYERS);
    size_t count = 0;
    while (count < MOST_LAYERS - 1) {
        const char *next = memmem(input.data, input.size, header, strlen(header));
        if (!next) {
            break;
        }
        size_t size = (size_t)(next + 1 - input.data);
        layers[count++] = (blob){input.data, size};
        input = (blob){input.data + size, input.size - size};
    }
    layers[count++] = input;
    fuzz_scene(layers, count);
    save_and_read(layers[0], memory);
}
