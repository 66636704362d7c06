/* Which pointers a kernel's text shows to be only read. */
#include "compile/user/source.h"
#include "support/support.h"

static bool only_reads(const char *before, const char *body) {
    user_source source = {.function = "k", .includes.summary = ""};
    source.text =
        string_format(test_memory(), "%s\n__global__ void k(float *a, int *b) {%s}", before, body);
    return scan_declarations(test_memory(), &source).is_only_read[0];
}

static void reads_are_recognised(void **state) {
    (void)state;
    assert_true(only_reads("", "b[0] = a[1];"));
    assert_true(only_reads("#define N 4", "if (n && a[b[1]] == 2) b[0] += f(a[N].x) - -a[2];"));
    assert_true(only_reads("", "float area = a [0]; /* a[0] = 1 */ b[0] = area <= a[1];"));
}

static void whatever_may_write_counts_as_a_write(void **state) {
    (void)state;
    static const char *const bodies[] = {" a[0] = 1;",      " a[b[0]].x *= 2;",
                                         " ++a[0];",        " a[0] --;",
                                         " *a = 1;",        " f(a);",
                                         " f(a + 1);",      " f(&a[0]);",
                                         " f(&(a[0]));",    " (a[0]) = 1;",
                                         " a[0][1] <<= 1;", " a[0].clear();",
                                         "a[0] = 1;",       " float &r = a[0]; r = 1;"};
    for (size_t index = 0; index < COUNT_OF(bodies); index++) {
        assert_false(only_reads("", bodies[index]));
    }
    assert_false(only_reads("void bump(float &x) { x++; }", " bump(a[0]);"));
    assert_false(only_reads("#define BUMP(x) x++", " BUMP(a[0]);"));
    assert_false(only_reads("#define FIRST a[0]", " FIRST = a[1];"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_are_recognised),
                                       cmocka_unit_test(whatever_may_write_counts_as_a_write)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
