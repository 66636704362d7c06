/* Opens stages from text, for the USD layer's tests. */
#ifndef TESTS_USD_STAGE_HELPERS_H
#define TESTS_USD_STAGE_HELPERS_H

#include <string.h>

#include "support/support.h"
#include "usd/usd.h"

typedef struct opened {
    diagnostics report;
    usd_stage *stage;
} opened;

/* Writes the header on line 1, so `body` starts on line 2. */
static inline const char *write_layer(const char *name, const char *body) {
    return test_file(name, string_format(test_memory(), "#usda 1.0\n%s", body));
}

static inline opened open_text(const char *body) {
    opened scene = {0};
    assert_ok(usd_stage_open(write_layer("scene.usda", body), &scene.report, &scene.stage));
    return scene;
}

static inline void close_scene(opened *scene) {
    usd_stage_close(scene->stage);
    diagnostics_free(&scene->report);
}

/* Opens and closes. */
static inline heddle_status try_file(const char *path) {
    opened scene = {0};
    heddle_status status = usd_stage_open(path, &scene.report, &scene.stage);
    assert_true((status == HEDDLE_OK) == (scene.stage != NULL));
    close_scene(&scene);
    return status;
}

static inline heddle_status try_text(const char *body) {
    return try_file(write_layer("scene.usda", body));
}

static inline const usd_prim *prim_at(const opened *scene, const char *path) {
    const usd_prim *prim = usd_stage_prim(scene->stage, path);
    assert_non_null(prim);
    return prim;
}

/* -1 if the attribute has no value. */
static inline double number_at(const opened *scene, const char *path, const char *name) {
    double number = -1;
    assert_ok(usd_read_numbers(prim_at(scene, path), name, 1, &number));
    return number;
}

static inline void assert_contains(const char *string, const char *fragment) {
    if (!strstr(string, fragment)) {
        fail_msg("\"%s\" lacks \"%s\"", string, fragment);
    }
}

static inline const char *repeated(const char *string, int count) {
    text result = {.memory = test_memory()};
    while (count--) {
        text_append(&result, "%s", string);
    }
    return result.data;
}

/* A file in tests/usd/scenes. */
static inline const char *sample_path(const char *name) {
    return string_format(test_memory(), "%s/scenes/%s", path_folder(test_memory(), __FILE__), name);
}

#endif
