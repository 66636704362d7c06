/* Steps a scene and prints the mean of its gray image.
 *
 *     cc brightness.c $(pkg-config --cflags --libs heddle) -o brightness
 *     ./brightness ../grayscale/scene.usda
 */
#include <stdio.h>
#include <stdlib.h>

#include <heddle/heddle.h>

static heddle_status print_brightness(heddle_runtime *sim) {
    heddle_tensor_info gray = {.struct_size = sizeof gray};
    heddle_status status = heddle_tensor_describe(sim, "LdrGrayscale", &gray);
    if (status != HEDDLE_OK) {
        return status;
    }
    /* gray.view.data is the memory itself, on the runtime's device. This takes a host copy. */
    uint8_t *pixels = malloc(gray.bytes);
    status = heddle_tensor_read(sim, gray.name, pixels, gray.bytes, NULL);
    if (status == HEDDLE_OK) {
        const int64_t *shape = gray.view.shape; /* environments, rows, columns, channels */
        double sum = 0;
        for (uint64_t index = 0; index < gray.bytes; index += (uint64_t)shape[3]) {
            sum += pixels[index];
        }
        printf("%s: %lld images of %lldx%lld, mean %.2f\n", gray.name, (long long)shape[0],
               (long long)shape[2], (long long)shape[1],
               sum * (double)shape[3] / (double)gray.bytes);
    }
    free(pixels);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s SCENE\n", argv[0]);
        return 2;
    }
    heddle_runtime_desc desc = {.struct_size = sizeof desc, .path = argv[1], .envs = 2};
    heddle_runtime *sim;
    heddle_status status = heddle_runtime_create(&desc, &sim);
    if (status == HEDDLE_OK) {
        status = heddle_step(sim, NULL);
    }
    if (status == HEDDLE_OK) {
        status = print_brightness(sim);
    }
    if (status != HEDDLE_OK) {
        fprintf(stderr, "%s\n", heddle_last_error());
    }
    heddle_runtime_destroy(sim);
    return status != HEDDLE_OK;
}
