/* The labels of a tensor's rows, as JSON. */
#include "batch.h"
#include "files.h"
#include "formats/numbers.h"
#include "inspection.h"

enum { STABLE_ID_BYTES = 16 };

/* A row of an id map starts with the id that an image holds, so it has that pixel's colour. */
static void write_color(FILE *stream, const batch *values, size_t row) {
    size_t bytes =
        values->info.bytes / (size_t)values->info.view.shape[0] / values->info.label_count;
    unsigned char color[3];
    color_of_id(values->data + row * bytes, bytes < STABLE_ID_BYTES ? bytes : STABLE_ID_BYTES,
                color);
    fprintf(stream, ", \"color\": \"#%02x%02x%02x\"", color[0], color[1], color[2]);
}

static bool write_rows(FILE *stream, const void *contents) {
    const batch *values = contents;
    for (size_t row = 0; row < values->info.label_count; row++) {
        write_json_string(stream,
                          row ? ",\n{\"label\": " : "[\n{\"label\": ", values->info.labels[row]);
        if (is_unsigned_of(values->info.view.dtype, 32)) {
            write_color(stream, values, row);
        }
        fputc('}', stream);
    }
    return fputs("\n]\n", stream) >= 0 && !ferror(stream);
}

bool labels_write(const char *path, const batch *values) {
    return file_write(path, write_rows, values);
}
