/* The CPU back end. tests/compile/test_host.c runs modules, barriers and warp calls on it. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#include "device/cpu/machine.h"
#include "device/cpu/worker_abi.h"
#include "device/device.h"

typedef struct count_parameters {
    uint64_t item_count;
    uint32_t *counts;
} count_parameters;

KERNEL_FUNCTION void count_item(const count_parameters *parameters, uint64_t item) {
    parameters->counts[item] += (uint32_t)item + 1;
}

KERNEL_DECLARE(count);
KERNEL(count, count_parameters, count_item)

static void always_fault(const void *parameters, const cpu_blocks *blocks) {
    (void)parameters;
    blocks->worker->fault(blocks->worker, &(struct cpu_call){.thread = 23}, "on purpose");
}

static device *open_cpu(void) {
    device *cpu = NULL;
    assert_ok(device_open("cpu", &cpu));
    return cpu;
}

static void it_describes_itself(void **state) {
    (void)state;
    device *cpu = open_cpu();
    const device_facts *facts = device_describe(cpu);
    assert_int_equal(facts->kind, DEVICE_CPU);
    assert_string_equal(facts->label, "cpu");
    assert_true(string_ends_with(facts->name, ", 3 threads"));
    assert_ok(device_kernel_reserve_shared(cpu, (device_kernel){0}, 227 * 1024));
    assert_fails(device_kernel_reserve_shared(cpu, (device_kernel){0}, 227 * 1024 + 1),
                 HEDDLE_ERROR_BINDING, "232448");
    device_close(cpu);
}

static void buffers_are_aligned_and_outlive_the_device(void **state) {
    (void)state;
    device *cpu = open_cpu();
    static const size_t sizes[] = {1, 1000, 20000001};
    device_buffer *buffers[COUNT_OF(sizes)];
    assert_fails(device_allocate(cpu, SIZE_MAX - 9, buffers), HEDDLE_ERROR_OUT_OF_MEMORY,
                 "available");
    for (size_t index = 0; index < COUNT_OF(sizes); index++) {
        assert_ok(device_allocate(cpu, sizes[index], &buffers[index]));
        char *start = buffers[index]->address;
        assert_int_equal((uintptr_t)start % DEVICE_ALIGNMENT, 0);
        assert_ok(device_copy(cpu, start + sizes[index] - 1, "x", 1, COPY_TO_DEVICE, NULL));
    }
    volatile uint32_t *flag = NULL;
    assert_ok(device_allocate_flag(cpu, &flag));
    device_close(cpu);
    assert_int_equal(*flag, 0);
    for (size_t index = 0; index < COUNT_OF(sizes); index++) {
        assert_int_equal(((char *)buffers[index]->address)[sizes[index] - 1], 'x');
        device_buffer_release(buffers[index]);
    }
}

static void every_item_runs_once_even_after_a_fault(void **state) {
    (void)state;
    enum { BLOCKS = 101, ITEMS = BLOCKS * KERNEL_BLOCK_THREADS - 5 };
    device *cpu = open_cpu();
    device_launch launch = {
        .kernel.host = always_fault, .shape = {{BLOCKS, 1, 1}, {2, 3, 4}, 0}, .label = "pass"};
    assert_fails(device_run(cpu, &launch, NULL), HEDDLE_ERROR_DEVICE,
                 "pass: on purpose (environment 0, block [0, 0, 0], thread [1, 2, 3])");
    launch.shape.block[0] = 1U << 30U;
    assert_fails(device_run(cpu, &launch, NULL), HEDDLE_ERROR_ARGUMENT, "1 to 1024 threads");

    count_parameters parameters = {ITEMS, ARENA_NEW(test_memory(), uint32_t, ITEMS + 1)};
    launch = (device_launch){.kernel.host = count,
                             .shape = {{BLOCKS, 1, 1}, {KERNEL_BLOCK_THREADS, 1, 1}, 0},
                             .parameters = &parameters,
                             .parameter_bytes = sizeof parameters};
    assert_ok(device_run(cpu, &launch, NULL));
    for (uint32_t item = 0; item <= ITEMS; item++) {
        assert_int_equal(parameters.counts[item], item < ITEMS ? item + 1 : 0);
    }
    device_close(cpu);
}

static void other_files_are_not_modules(void **state) {
    (void)state;
    device *cpu = open_cpu();
    device_module *module = NULL;
    assert_fails(device_module_load(cpu, (blob){"", 0}, &module), HEDDLE_ERROR_DEVICE,
                 "cannot load");
    static const char header_alone[100] = "\177ELF";
    assert_fails(device_module_load(cpu, (blob){header_alone, sizeof header_alone}, &module),
                 HEDDLE_ERROR_DEVICE, "cannot load");
    assert_null(strstr(error_message(), "/proc"));
    device_close(cpu);
}

static void available_memory_is_the_tightest_limit(void **state) {
    (void)state;
    const char *root = test_path("root");
    test_file("root/proc/meminfo", "MemFree: 1 kB\nMemAvailable:    900 kB\n");
    assert_int_equal(machine_available_bytes(root), 900 * 1024);

    test_file("root/proc/self/cgroup", "4:memory:/old\n0::/outer/inner\n");
    test_file("root/sys/fs/cgroup/outer/inner/memory.max", "max\n");
    test_file("root/sys/fs/cgroup/outer/memory.max", "5000\n");
    test_file("root/sys/fs/cgroup/outer/memory.current", "3000\n");
    test_file("root/sys/fs/cgroup/outer/memory.stat", "anon 2300\ninactive_file 700\n");
    assert_int_equal(machine_available_bytes(root), 5000 - (3000 - 700));

    test_file("root/sys/fs/cgroup/memory/old/memory.limit_in_bytes", "1000\n");
    test_file("root/sys/fs/cgroup/memory/old/memory.usage_in_bytes", "1200\n");
    assert_int_equal(machine_available_bytes(root), 0);
}

int main(void) {
    setenv("HEDDLE_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_describes_itself),
        cmocka_unit_test(buffers_are_aligned_and_outlive_the_device),
        cmocka_unit_test(every_item_runs_once_even_after_a_fault),
        cmocka_unit_test(other_files_are_not_modules),
        cmocka_unit_test(available_memory_is_the_tightest_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
