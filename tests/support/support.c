#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FOLDER_LIMIT = 16 };

static arena memory;
static char folder[] = "/tmp/heddle-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

__attribute__((constructor)) static void set_up(void) {
    if (!mkdtemp(folder)) {
        abort();
    }
    /* Tests neither read nor fill the user's kernel cache. */
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 0);
}

__attribute__((destructor)) static void tear_down(void) {
    nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
    arena_free(&memory);
}

void check_status(heddle_status actual, heddle_status expected, const char *fragment,
                  const char *file, int line) {
    const char *message = actual == HEDDLE_OK ? "" : error_message();
    if (actual != expected || !strstr(message, fragment)) {
        print_error("expected status %d with \"%s\", got %d: %s\n", expected, fragment, actual,
                    message);
        _fail(file, line);
    }
}

arena *test_memory(void) {
    return &memory;
}

const char *test_path(const char *name) {
    return path_resolve(&memory, folder, name);
}

const char *test_file(const char *name, const char *contents) {
    const char *path = test_path(name);
    assert_ok(file_write(path, contents, strlen(contents)));
    return path;
}

const char *test_device(void) {
    const char *chosen = getenv("HEDDLE_TEST_DEVICE");
    return chosen ? chosen : "cpu";
}
