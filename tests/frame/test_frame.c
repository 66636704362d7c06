/* Scheduling, replay and storage, with passes that copy one tensor to another. */
#include "support/support.h"

#include <string.h>

#include "frame/frame.h"
#include "frame/gather.kernel.h"

enum { ENVS = 3, LENGTH = 4 };

/* Copies `from` to `to`, backwards if `reversed`. */
typedef struct copier {
    tensor *from, *to;
    device_kernel kernel;
    bool reversed, fails;
    int64_t length;
    int plans;
} copier;

typedef struct fixture {
    device *target;
    diagnostics report;
    frame *owner;
    tensor *tensors[3]; /* a chain, each copied to the next */
    copier copiers[2];
} fixture;

static const engine_kernel gather_kernel = {"gather", gather, "frame/gather.kernel.c",
                                            frame_embedded_files, NULL};

static layout bytes_layout(int64_t length) {
    return (layout){.element = {kDLUInt, 8, 1}, .rank = 1, .shape = {length}};
}

static heddle_status plan_copy(void *state, frame *owner) {
    copier *self = state;
    self->plans++;
    layout form = bytes_layout(self->length);
    TRY(frame_reshape(owner, self->to, &form));
    if (self->fails) {
        return FAIL(HEDDLE_ERROR_SCRIPT, "planning failed");
    }
    gather_parameters parameters = {.item_count = (uint64_t)(ENVS * self->length),
                                    .destination = tensor_address(self->to),
                                    .source = (uint8_t *)tensor_address(self->from) +
                                              (self->reversed ? self->length - 1 : 0),
                                    .run_bytes = 1,
                                    .rank = 2,
                                    .shape = {ENVS, self->length},
                                    .strides = {self->from->shape[1], self->reversed ? -1 : 1}};
    return frame_emit_items(owner, self->kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}

static int set_up(void **state) {
    static const char *const names[] = {"/a/first", "/a/twin", "/b/twin"};
    fixture *test = *state = ARENA_NEW(test_memory(), fixture, 1);
    assert_ok(device_open(test_device(), &test->target));
    test->owner =
        frame_create(&(frame_desc){.device = test->target, .report = &test->report, .envs = ENVS});
    for (int index = 0; index < 3; index++) {
        test->tensors[index] =
            frame_add_tensor(test->owner, &(tensor_desc){.name = names[index],
                                                         .form = bytes_layout(LENGTH),
                                                         .initial = index ? NULL : "warp",
                                                         .published = true});
    }
    /* Added last stage first, to show that stages decide the order. */
    for (int index = 1; index >= 0; index--) {
        copier *added = &test->copiers[index];
        *added = (copier){test->tensors[index], test->tensors[index + 1], .length = LENGTH};
        assert_ok(frame_load_kernel(test->owner, &gather_kernel, &added->kernel));
        frame_add_pass(test->owner, &(pass_desc){.name = "copy",
                                                 .stage = index ? STAGE_NODES : STAGE_SENSORS,
                                                 .reads = &added->from,
                                                 .read_count = 1,
                                                 .writes = &added->to,
                                                 .write_count = 1,
                                                 .plan = plan_copy,
                                                 .state = added});
    }
    assert_ok(frame_allocate(test->owner));
    return 0;
}

static int tear_down(void **state) {
    fixture *test = *state;
    frame_destroy(test->owner);
    assert_int_equal(device_allocated_bytes(test->target), 0);
    device_close(test->target);
    return 0;
}

static heddle_status step_for(fixture *test, int wanted) {
    return frame_step(test->owner, &(tensor_list){&test->tensors[wanted], 1, 1}, NULL);
}

static const char *contents(fixture *test, int index) {
    const device_buffer *buffer = test->tensors[index]->buffer;
    char *copy = ARENA_NEW(test_memory(), char, buffer->bytes + 1);
    assert_ok(device_copy(test->target, copy, buffer->address, buffer->bytes, COPY_TO_HOST, NULL));
    return copy;
}

static void only_the_needed_passes_run(void **state) {
    fixture *test = *state;
    assert_ok(step_for(test, 1));
    assert_string_equal(contents(test, 1), "warpwarpwarp");
    assert_string_equal(contents(test, 2), "");
    test->tensors[1]->fed = true;
    assert_ok(step_for(test, 2));
    assert_string_equal(contents(test, 2), "warpwarpwarp");
    assert_int_equal(test->copiers[0].plans, 1);
}

static void a_replay_follows_changed_parameters(void **state) {
    fixture *test = *state;
    for (int step = 0; step < 4; step++) {
        test->copiers[0].reversed = step % 2;
        assert_ok(step_for(test, 2));
        assert_string_equal(contents(test, 2), step % 2 ? "prawprawpraw" : "warpwarpwarp");
    }
}

static void a_failed_step_leaves_the_last_frame_whole(void **state) {
    fixture *test = *state;
    assert_ok(step_for(test, 2));
    const void *address = tensor_address(test->tensors[1]);
    test->copiers[0].length = test->copiers[1].length = 2;
    test->copiers[1].fails = true;
    assert_fails(step_for(test, 2), HEDDLE_ERROR_SCRIPT, "planning failed");
    assert_ptr_equal(tensor_address(test->tensors[1]), address);
    assert_int_equal(test->tensors[1]->generation, 0);
    assert_string_equal(contents(test, 1), "warpwarpwarp");

    test->copiers[1].fails = false;
    assert_ok(step_for(test, 2));
    assert_int_equal(test->tensors[2]->generation, 1);
    assert_string_equal(contents(test, 2), "wawawa");
}

static void a_tensor_too_large_is_refused_with_its_size(void **state) {
    fixture *test = *state;
    test->copiers[0].length = INT64_C(1) << 50;
    assert_fails(step_for(test, 1), HEDDLE_ERROR_OUT_OF_MEMORY,
                 "3.0 PiB of memory (3377699720527872 bytes)");
}

static void a_short_name_must_be_unique(void **state) {
    fixture *test = *state;
    tensor *found;
    assert_ok(frame_find_tensor(test->owner, "first", &found));
    assert_ptr_equal(found, test->tensors[0]);
    assert_fails(frame_find_tensor(test->owner, "twin", &found), HEDDLE_ERROR_ARGUMENT,
                 "/a/twin, /b/twin");
    assert_fails(frame_find_tensor(test->owner, "frist", &found), HEDDLE_ERROR_NOT_FOUND,
                 "/a/first");
}

static void imports_honour_strides_and_offset(void **state) {
    fixture *test = *state;
    DLTensor source = {.data = "..abcdefghijkl",
                       .device = {kDLCPU, 0},
                       .ndim = 2,
                       .dtype = {kDLUInt, 8, 1},
                       .shape = (int64_t[]){ENVS, LENGTH},
                       .strides = (int64_t[]){-1, ENVS},
                       .byte_offset = 4};
    assert_ok(frame_copy_in(test->owner, test->tensors[0], &source, NULL));
    assert_string_equal(contents(test, 0), "cfilbehkadgj");
    source.device = (DLDevice){kDLCUDA, 99};
    assert_fails(frame_copy_in(test->owner, test->tensors[0], &source, NULL), HEDDLE_ERROR_ARGUMENT,
                 "cuda:99");
}

static void a_captured_step_cannot_allocate(void **state) {
    fixture *test = *state;
    const tensor_list wanted = {&test->tensors[2], 1, 1};
    const device_buffer *before = test->tensors[1]->buffer;
    device_set_call_captured(test->target, true);
    assert_ok(frame_step(test->owner, &wanted, NULL));
    test->copiers[0].length = LENGTH - 1;
    assert_fails(frame_step(test->owner, &wanted, NULL), HEDDLE_ERROR_UNSUPPORTED,
                 "/a/twin: this needs new memory");
    assert_ptr_equal(test->tensors[1]->buffer, before);
    assert_fails(device_wait(test->target, NULL), HEDDLE_ERROR_UNSUPPORTED, "before capturing");
    device_set_call_captured(test->target, false);
}

static void a_pass_runs_always_or_at_once_until_it_is_removed(void **state) {
    fixture *test = *state;
    tensor *late = frame_add_tensor(
        test->owner,
        &(tensor_desc){.name = "late", .form = bytes_layout(LENGTH), .published = true});
    assert_ok(frame_allocate(test->owner));
    copier extra = {test->tensors[1], late, test->copiers[0].kernel, .length = LENGTH};
    pass_desc desc = {.name = "extra",
                      .stage = STAGE_AFTER_SENSORS,
                      .reads = &extra.from,
                      .read_count = 1,
                      .writes = &late,
                      .write_count = 1,
                      .plan = plan_copy,
                      .state = &extra,
                      .always = true};
    assert_ok(frame_run_pass(test->owner, &desc, NULL));
    assert_int_equal(test->copiers[0].plans, 0);
    frame_pass *added = frame_add_pass(test->owner, &desc);
    assert_ok(step_for(test, 0));
    test->tensors[2] = late;
    assert_string_equal(contents(test, 2), "warpwarpwarp");

    assert_fails(frame_remove_tensor(test->owner, late), HEDDLE_ERROR_BINDING, "extra uses late");
    frame_remove_pass(test->owner, added);
    assert_ok(frame_remove_tensor(test->owner, late));
    assert_ok(step_for(test, 0));
    assert_int_equal(extra.plans, 2);
    assert_fails(frame_find_tensor(test->owner, "late", &late), HEDDLE_ERROR_NOT_FOUND, "/a/first");
    assert_null(frame_published_tensor(test->owner, 3));
}

static void a_shared_tensor_has_no_environment_axis(void **state) {
    fixture *test = *state;
    test->tensors[0] = frame_add_tensor(test->owner, &(tensor_desc){.name = "one",
                                                                    .form = bytes_layout(LENGTH),
                                                                    .initial = "weft",
                                                                    .is_shared = true});
    assert_ok(frame_allocate(test->owner));
    assert_int_equal(tensor_view(test->tensors[0]).ndim, 1);
    assert_string_equal(contents(test, 0), "weft");
}

static void a_borrowed_mask_is_dense_and_apart_from_the_tensors(void **state) {
    fixture *test = *state;
    DLTensor source = {.data = "a.b.c",
                       .device = {kDLCPU, 0},
                       .ndim = 1,
                       .dtype = {kDLBool, 8, 1},
                       .shape = (int64_t[]){ENVS},
                       .strides = (int64_t[]){2}};
    const uint8_t *mask;
    char seen[ENVS + 1] = "";
    assert_ok(frame_borrow_mask(test->owner, ENVS, &source, NULL, &mask));
    assert_ok(device_copy(test->target, seen, mask, ENVS, COPY_TO_HOST, NULL));
    assert_string_equal(seen, "abc");
    assert_fails(frame_borrow_mask(test->owner, 2, &source, NULL, &mask), HEDDLE_ERROR_ARGUMENT,
                 "the mask: it takes bool [2], but the data is bool [3]");

    source.data = tensor_address(test->tensors[0]);
    source.device = tensor_view(test->tensors[0]).device;
    source.strides = NULL;
    assert_ok(frame_borrow_mask(test->owner, ENVS, &source, NULL, &mask));
    assert_ptr_not_equal(mask, source.data);
    assert_ok(device_copy(test->target, seen, mask, ENVS, COPY_TO_HOST, NULL));
    assert_string_equal(seen, "war");
}

static void the_kernels_compile_for_gpus(void **state) {
    fixture *test = *state;
    for (const embedded_file *file = frame_embedded_files; file->name; file++) {
        engine_kernel kernel = {.file = file->name, .files = frame_embedded_files};
        build_request request = engine_request(test_memory(), &kernel, 90);
        build_output output;
        heddle_status status = build(test_memory(), frame_builder(test->owner), &request, &output);
        if (status == HEDDLE_ERROR_UNAVAILABLE) {
            skip();
        }
        assert_ok(status);
        assert_memory_equal(output.code.data, "\177ELF", 4);
    }
}

#define FRAME_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        FRAME_TEST(only_the_needed_passes_run),
        FRAME_TEST(a_replay_follows_changed_parameters),
        FRAME_TEST(a_failed_step_leaves_the_last_frame_whole),
        FRAME_TEST(a_tensor_too_large_is_refused_with_its_size),
        FRAME_TEST(a_captured_step_cannot_allocate),
        FRAME_TEST(a_short_name_must_be_unique),
        FRAME_TEST(imports_honour_strides_and_offset),
        FRAME_TEST(a_pass_runs_always_or_at_once_until_it_is_removed),
        FRAME_TEST(a_shared_tensor_has_no_environment_axis),
        FRAME_TEST(a_borrowed_mask_is_dense_and_apart_from_the_tensors),
        FRAME_TEST(the_kernels_compile_for_gpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
