/* usd_rewrite FOLDER FILE...: reads each layer, and prints it as text to be saved in the folder, or
 * else "!" and the error. A zero byte follows each. A folder of "-" is each file's own. */
#include <stdio.h>

#include "usd/crate/crate.h"
#include "usd/usda/usda.h"

static heddle_status rewrite(const char *folder, const char *file, text *output) {
    arena *memory = output->memory;
    blob contents;
    layer parsed = {.file = file};
    TRY(file_read(memory, file, &contents));
    if (crate_has_signature(contents)) {
        TRY(crate_read(memory, memory, contents, &parsed));
    } else {
        TRY(blob_to_text(file, &contents));
        TRY(usda_read(memory, memory, contents.data, &parsed));
    }
    return usda_write(&parsed, string_equal(folder, "-") ? path_folder(memory, file) : folder,
                      output);
}

int main(int count, char **arguments) {
    for (int index = 2; index < count; index++) {
        arena memory = {0};
        text output = {.memory = &memory};
        bool is_written = rewrite(arguments[1], arguments[index], &output) == HEDDLE_OK;
        printf("%s%s%c", is_written ? "" : "!", is_written ? output.data : error_message(), '\0');
        arena_free(&memory);
    }
    return 0;
}
