/* When mirrors are opened, packed and applied. The mirror here is a plain copy of its state, and a
 * log has a letter for each thing planned: Open, Show, Apply, Links, Reader and Writer. */
#include "support/support.h"

#include <string.h>

#include "frame/frame.h"
#include "frame/gather.kernel.h"

enum { ENVS = 3, ROWS = 2, WORDS = ENVS * ROWS };

typedef struct fixture {
    device *target;
    diagnostics report;
    frame *owner;
    tensor *state, *buffer, *key;
    mirror *shown;
    device_kernel copy;
    bool fails_to_open;
    char log[32];
} fixture;

static void note(fixture *test, char letter) {
    test->log[strlen(test->log)] = letter;
}

#define assert_log(test, expected)                                                                 \
    do {                                                                                           \
        assert_string_equal((test)->log, expected);                                                \
        memset((test)->log, 0, sizeof(test)->log);                                                 \
    } while (0)

static heddle_status emit_copy(fixture *test, char letter, const tensor *to, const tensor *from) {
    note(test, letter);
    gather_parameters parameters = {.item_count = WORDS,
                                    .destination = tensor_address(to),
                                    .source = tensor_address(from),
                                    .run_bytes = sizeof(uint32_t),
                                    .rank = 1,
                                    .shape = {WORDS},
                                    .strides = {sizeof(uint32_t)}};
    return frame_emit_items(test->owner, test->copy, WORDS, &parameters, sizeof parameters);
}

static heddle_status open_copy(mirror *self) {
    fixture *test = self->desc.state;
    note(test, 'O');
    return test->fails_to_open ? FAIL(HEDDLE_ERROR_COMPILE, "no kernel") : HEDDLE_OK;
}

static heddle_status pack_copy(mirror *self) {
    fixture *test = self->desc.state;
    return emit_copy(test, 'S', test->key, test->state);
}

static heddle_status apply_copy(mirror *self) {
    fixture *test = self->desc.state;
    return emit_copy(test, 'A', test->state, test->key);
}

static void place(void *state) {
    note(state, 'L');
    frame_note_physics(((fixture *)state)->owner);
}

static heddle_status plan_reading(void *state, frame *owner) {
    (void)owner;
    fixture *test = state;
    return emit_copy(test, 'R', test->buffer, test->key);
}

static heddle_status plan_writing(void *state, frame *owner) {
    (void)owner;
    fixture *test = state;
    return emit_copy(test, 'W', test->key, test->buffer);
}

static heddle_status plan_writing_state(void *state, frame *owner) {
    (void)owner;
    fixture *test = state;
    return emit_copy(test, 'W', test->state, test->buffer);
}

static pass_desc pass_of(fixture *test, heddle_status (*plan)(void *, frame *)) {
    bool reads = plan == plan_reading;
    tensor **written = plan == plan_writing ? &test->key : &test->state;
    return (pass_desc){.name = "a pass",
                       .reads = reads ? &test->key : &test->buffer,
                       .read_count = 1,
                       .writes = reads ? &test->buffer : written,
                       .write_count = 1,
                       .plan = plan,
                       .state = test,
                       .always = true};
}

static frame_pass *schedule(fixture *test, heddle_status (*plan)(void *, frame *)) {
    pass_desc desc = pass_of(test, plan);
    return frame_add_pass(test->owner, &desc);
}

static int set_up(void **state) {
    static const char *const labels[] = {"/A", "/B"};
    static const char *const reasons[] = {"it is first", "it is second"};
    static const uint32_t authored[] = {1, 2};
    static const uint32_t given[] = {7, 8};
    fixture *test = *state = ARENA_NEW(test_memory(), fixture, 1);
    assert_ok(device_open(test_device(), &test->target));
    frame *owner = test->owner =
        frame_create(&(frame_desc){.device = test->target, .report = &test->report, .envs = ENVS});
    layout form = mirror_layout(kDLUInt, ROWS, 1);
    test->state = frame_add_tensor(
        owner,
        &(tensor_desc){.name = "state", .form = form, .initial = authored, .moves_links = true});
    test->buffer = frame_add_tensor(
        owner,
        &(tensor_desc){.name = "buffer", .form = form, .initial = given, .is_users_own = true});
    test->shown = frame_add_mirror(
        owner, &(mirror_desc){.keys = {{.name = "key", .form = form, .labels = labels}},
                              .open = open_copy,
                              .pack = pack_copy,
                              .apply = apply_copy,
                              .state = test,
                              .reasons = reasons,
                              .reason_count = COUNT_OF(reasons)});
    test->key = test->shown->keys[0];
    frame_set_placer(owner, place, test);
    engine_kernel wanted = {"gather", gather, "frame/gather.kernel.c", frame_embedded_files, NULL};
    assert_ok(frame_load_kernel(owner, &wanted, &test->copy));
    assert_ok(frame_allocate(owner));
    return frame_start_mirrors(owner);
}

static int tear_down(void **state) {
    fixture *test = *state;
    frame_destroy(test->owner);
    device_close(test->target);
    diagnostics_free(&test->report);
    return 0;
}

static fixture *bound(void **state) {
    fixture *test = *state;
    assert_ok(tensor_bind(test->key));
    assert_log(test, "OS");
    return test;
}

static void step(fixture *test) {
    assert_ok(frame_step(test->owner, &(tensor_list){0}, NULL));
}

static void assert_words(const fixture *test, const tensor *source, const uint32_t *expected) {
    uint32_t words[WORDS];
    assert_ok(
        device_copy(test->target, words, tensor_address(source), sizeof words, COPY_TO_HOST, NULL));
    assert_memory_equal(words, expected, sizeof words);
}

static void a_failure_to_open_leaves_no_memory_and_can_be_mended(void **state) {
    fixture *test = *state;
    uint64_t bytes = device_allocated_bytes(test->target);
    size_t count = frame_tensor_count(test->owner);
    tensor *found;
    test->fails_to_open = true;
    assert_int_equal(frame_find_tensor(test->owner, "key", &found), HEDDLE_ERROR_COMPILE);
    assert_true(tensor_is_dormant(test->key) && !test->key->buffer);
    assert_int_equal(frame_tensor_count(test->owner), count);
    assert_int_equal(device_allocated_bytes(test->target), bytes);
    test->fails_to_open = false;
    assert_ok(frame_find_tensor(test->owner, "key", &found));
    assert_ok(frame_find_tensor(test->owner, "key", &found));
    assert_log(test, "OOS");
    assert_words(test, found, (const uint32_t[]){1, 2, 1, 2, 1, 2});
}

static void readers_share_a_packing_and_closing_them_ends_it(void **state) {
    fixture *test = bound(state);
    frame_pass *readers[] = {schedule(test, plan_reading), schedule(test, plan_reading)};
    step(test);
    step(test);
    assert_log(test, "SRRSRR");
    frame_remove_pass(test->owner, readers[0]);
    frame_remove_pass(test->owner, readers[1]);
    step(test);
    assert_ok(frame_take_view_writes(test->owner, NULL));
    assert_ok(frame_update_views(test->owner, NULL));
    assert_log(test, "");
}

static void a_write_takes_effect_before_the_next_pass(void **state) {
    fixture *test = bound(state);
    schedule(test, plan_writing);
    schedule(test, plan_reading);
    step(test);
    assert_log(test, "SWASR");
    assert_words(test, test->state, (const uint32_t[]){7, 8, 7, 8, 7, 8});
}

static void links_are_placed_after_a_write_that_moves_them(void **state) {
    fixture *test = bound(state);
    test->shown->desc.moves_links = true;
    pass_desc writer = pass_of(test, plan_writing);
    assert_ok(frame_run_pass(test->owner, &writer, NULL));
    assert_log(test, "SWAL");
    schedule(test, plan_writing);
    schedule(test, plan_writing_state);
    step(test);
    assert_log(test, "SWALW");
}

static void links_are_placed_before_they_are_shown(void **state) {
    fixture *test = bound(state);
    test->shown->desc.shows_links = true;
    schedule(test, plan_writing_state);
    schedule(test, plan_reading);
    step(test);
    assert_log(test, "WLSR");
    assert_words(test, test->key, (const uint32_t[]){7, 8, 7, 8, 7, 8});
}

static void a_copy_and_a_view_take_effect(void **state) {
    fixture *test = *state;
    uint32_t words[] = {1, 2, 3, 4, 5, 6};
    DLTensor source = {.data = words,
                       .device = {kDLCPU, 0},
                       .ndim = 2,
                       .dtype = {kDLUInt, 32, 1},
                       .shape = test->key->shape};
    assert_ok(frame_copy_in(test->owner, test->key, &source, NULL));
    assert_log(test, "OSSA");
    assert_words(test, test->state, words);
    assert_ok(tensor_prepare_view(test->key));
    assert_ok(mirror_fill(test->shown, test->key, words, (const uint32_t[]){10, 0}));
    assert_ok(frame_take_view_writes(test->owner, NULL));
    assert_ok(frame_update_views(test->owner, NULL));
    assert_log(test, "AS");
    assert_words(test, test->state, (const uint32_t[]){1, 2, 11, 2, 21, 2});
}

static void each_reason_for_a_refusal_warns_once_with_its_place(void **state) {
    fixture *test = bound(state);
    const uint64_t slots[] = {5, 2, UINT32_MAX};
    for (uint32_t index = 0; index < COUNT_OF(slots); index++) {
        mirror_refuse(test->shown->alarm, index / 2, slots[index]);
        assert_ok(frame_report_mirrors(test->owner));
    }
    assert_int_equal(test->report.warnings.count, 2);
    assert_string_equal(test->report.warnings.items[0],
                        "key: a write for /B in environment 2 had no effect: it is first");
    assert_string_equal(test->report.warnings.items[1], "key: a write had no effect: it is second");
    test->report.strict = true;
    mirror_refuse(test->shown->alarm, 0, 0);
    assert_int_equal(frame_report_mirrors(test->owner), HEDDLE_ERROR_STRICT);
    assert_ok(frame_report_mirrors(test->owner));
}

#define MIRROR_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        MIRROR_TEST(a_failure_to_open_leaves_no_memory_and_can_be_mended),
        MIRROR_TEST(readers_share_a_packing_and_closing_them_ends_it),
        MIRROR_TEST(a_write_takes_effect_before_the_next_pass),
        MIRROR_TEST(links_are_placed_after_a_write_that_moves_them),
        MIRROR_TEST(links_are_placed_before_they_are_shown),
        MIRROR_TEST(a_copy_and_a_view_take_effect),
        MIRROR_TEST(each_reason_for_a_refusal_warns_once_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
