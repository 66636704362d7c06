/* Text layers. Each header after the first starts another, which the first can name. */
#include <string.h>

#include "harness.h"

enum { MOST_LAYERS = 4 };

void fuzz_one(blob input, arena *memory) {
    static const char header[] = "\n#usda";
    blob *layers = ARENA_NEW(memory, blob, MOST_LAYERS);
    size_t count = 0;
    const char *next;
    while (count < MOST_LAYERS - 1 &&
           (next = memmem(input.data, input.size, header, strlen(header)))) {
        size_t size = (size_t)(next + 1 - input.data);
        layers[count++] = (blob){input.data, size};
        input = (blob){input.data + size, input.size - size};
    }
    layers[count++] = input;
    fuzz_scene(layers, count);
}
