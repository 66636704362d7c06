/* Damaged files either open or fail with a place. The sanitizers catch everything else. */
#include "stage_helpers.h"
#include "usd/usda/usda.h"

enum { MUTATIONS = 1500 };

static const char *const samples[] = {"syntax.usda", "composition.usda"};

static blob read_sample(const char *name) {
    blob contents;
    assert_ok(file_read(test_memory(), sample_path(name), &contents));
    return contents;
}

static int copy_dependencies(void **state) {
    (void)state;
    test_file("parts/arm.usda", read_sample("parts/arm.usda").data);
    test_file("parts/base.usda", read_sample("parts/base.usda").data);
    return 0;
}

static bool opens(const char *data, size_t size) {
    const char *path = test_path("damaged.usda");
    assert_ok(file_write(path, data, size));
    if (try_file(path) == HEDDLE_OK) {
        return true;
    }
    assert_contains(error_message(), ".usda:");
    return false;
}

static void every_truncation_is_survived(void **state) {
    (void)state;
    for (size_t index = 0; index < COUNT_OF(samples); index++) {
        blob whole = read_sample(samples[index]);
        size_t refused = 0;
        for (size_t size = 0; size < whole.size; size++) {
            refused += !opens(whole.data, size);
        }
        assert_true(refused > whole.size / 2);
        assert_true(opens(whole.data, whole.size));
    }
}

static size_t next_random(uint64_t *seed, size_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33U) % bound;
}

/* Fills `changed` with the sample and one flaw. */
static void mutate(blob whole, char *changed, uint64_t *seed) {
    static const char replacements[] = "(){}[]<>@\"'\\/.,:;=#*&-e09 \n\r\x01\xff";
    memcpy(changed, whole.data, whole.size + 1);
    char *at = changed + next_random(seed, whole.size - 8);
    if (next_random(seed, 3)) {
        *at = replacements[next_random(seed, sizeof replacements - 1)];
    } else {
        const char *splice = whole.data + next_random(seed, whole.size - 8);
        memcpy(at, splice, 1 + next_random(seed, 8));
    }
}

static void mutations_are_survived(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t index = 0; index < COUNT_OF(samples); index++) {
        blob whole = read_sample(samples[index]);
        char *changed = ARENA_NEW(test_memory(), char, whole.size + 1);
        int accepted = 0;
        for (int round = 0; round < MUTATIONS; round++) {
            mutate(whole, changed, &seed);
            accepted += opens(changed, whole.size);
        }
        assert_in_range(accepted, 1, MUTATIONS - 1);
    }
}

static heddle_status rewrite(const char *source, text *output) {
    layer parsed = {.file = "/folder/damaged.usda"};
    TRY(usda_read(output->memory, output->memory, source, &parsed));
    return usda_write(&parsed, "/folder", output);
}

static void what_is_saved_reads_back_the_same(void **state) {
    (void)state;
    blob whole = read_sample("grammar.usda");
    char *changed = ARENA_NEW(test_memory(), char, whole.size + 1);
    uint64_t seed = 2;
    int saved = 0;
    for (int round = 0; round < MUTATIONS; round++) {
        arena memory = {0};
        text first = {.memory = &memory};
        text second = first;
        mutate(whole, changed, &seed);
        if (rewrite(changed, &first) == HEDDLE_OK) {
            assert_ok(rewrite(first.data, &second));
            assert_string_equal(first.data, second.data);
            saved++;
        } else {
            assert_contains(error_message(), "damaged.usda:");
        }
        arena_free(&memory);
    }
    assert_in_range(saved, MUTATIONS / 10, MUTATIONS - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_survived),
        cmocka_unit_test(mutations_are_survived),
        cmocka_unit_test(what_is_saved_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, copy_dependencies, NULL);
}
