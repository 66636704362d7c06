#include "support/support.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

static void containers_keep_every_item_as_they_grow(void **state) {
    (void)state;
    string_map map = {0};
    string_list names = {0};
    for (int index = 0; index < 1000; index++) {
        char *name = string_format(test_memory(), "name %d", index);
        ARRAY_PUSH(test_memory(), &names, name);
        string_map_put(test_memory(), &map, name, name);
    }
    assert_int_equal(map.count, 1000);
    assert_ptr_equal(string_map_get(&map, "name 617"), names.items[617]);
    assert_null(string_map_get(&map, "name 1000"));
}

static void running_out_of_memory_jumps_to_the_guard(void **state) {
    (void)state;
    jmp_buf guard;
    memory_guard_exchange(&guard);
    if (setjmp(guard) == 0) {
        arena_allocate(test_memory(), SIZE_MAX / 2, 4);
        fail();
    }
    memory_guard_exchange(NULL);
    assert_non_null(strstr(error_message(), "refused"));
}

static void quoting_leaves_nothing_to_interpret(void **state) {
    (void)state;
    text quoted = {.memory = test_memory()};
    text_append_quoted(&quoted, "a\"b\\c\n%s");
    assert_string_equal(quoted.data, "\"a\\\"b\\\\c\\012%s\"");
    assert_true(string_is_identifier("_blur3"));
    assert_false(string_is_identifier("3blur"));
    assert_false(string_is_identifier("blur();"));
}

static void text_files_are_read_as_people_save_them(void **state) {
    (void)state;
    blob contents;
    assert_ok(
        file_read_text(test_memory(), test_file("a/b/marked", "\xEF\xBB\xBFtext"), &contents));
    assert_string_equal(contents.data, "text");
    assert_ok(file_write(test_path("wide"), "\xFF\xFEt\0", 4));
    assert_fails(file_read_text(test_memory(), test_path("wide"), &contents), HEDDLE_ERROR_IO,
                 "UTF-8");
    assert_fails(file_read(test_memory(), test_path("a"), &contents), HEDDLE_ERROR_IO, "a folder");
    assert_fails(file_read(test_memory(), test_path("none"), &contents), HEDDLE_ERROR_NOT_FOUND,
                 "none does not exist");
}

static void a_matrix_times_its_inverse_is_the_identity(void **state) {
    (void)state;
    matrix4 matrix = {{{0, 2, 0, 0}, {-3, 0, 1, 0}, {0, 1, 4, 0}, {5, 6, 7, 1}}};
    matrix4 inverse;
    assert_true(matrix4_invert(&matrix, &inverse));
    matrix4 product = matrix4_multiply(&matrix, &inverse);
    for (int index = 0; index < 16; index++) {
        assert_float_equal(product.at[index / 4][index % 4], (index % 5 == 0), 1e-6);
    }
    matrix.at[1][0] = 0;
    assert_false(matrix4_invert(&matrix, &inverse));
}

static void count_visits(void *visits, int worker, uint64_t first, uint64_t last) {
    (void)worker;
    for (uint64_t item = first; item < last; item++) {
        atomic_fetch_add((atomic_int *)visits + item, 1);
    }
}

static void a_pool_visits_each_item_once_per_run(void **state) {
    (void)state;
    enum { ITEMS = 1013, RUNS = 50 };
    atomic_int *visits = ARENA_NEW(test_memory(), atomic_int, ITEMS);
    thread_pool *pool = thread_pool_create(5);
    for (int run = 0; run < RUNS; run++) {
        thread_pool_run(pool, count_visits, visits, ITEMS);
    }
    thread_pool_destroy(pool);
    for (int item = 0; item < ITEMS; item++) {
        assert_int_equal(visits[item], RUNS);
    }
}

static void warnings_are_kept_once_or_are_errors(void **state) {
    (void)state;
    diagnostics report = {0};
    assert_ok(diagnostics_warn(&report, "loose %s", "thread"));
    assert_ok(diagnostics_warn(&report, "loose thread"));
    assert_int_equal(report.warnings.count, 1);
    report.strict = true;
    assert_fails(diagnostics_warn(&report, "loose thread"), HEDDLE_ERROR_STRICT, "loose thread");
    diagnostics_free(&report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers_keep_every_item_as_they_grow),
        cmocka_unit_test(running_out_of_memory_jumps_to_the_guard),
        cmocka_unit_test(quoting_leaves_nothing_to_interpret),
        cmocka_unit_test(text_files_are_read_as_people_save_them),
        cmocka_unit_test(a_matrix_times_its_inverse_is_the_identity),
        cmocka_unit_test(a_pool_visits_each_item_once_per_run),
        cmocka_unit_test(warnings_are_kept_once_or_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
