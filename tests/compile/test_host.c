/* Users' CUDA through the host's compiler and onto the CPU device. */
#include "support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compile/host.h"
#include "device/device.h"

enum { OUTPUT_COUNT = 4096, GRID_DEPTH = 2 };

static device *cpu;
static int out[OUTPUT_COUNT];

#define KERNEL_HEAD "extern \"C\" __global__ void kernel(int *out, int environment) "

/* The request's source defines that kernel. */
static heddle_status compile_with(host_request request, host_output *output) {
    request.source = string_format(
        test_memory(),
        "#include \"compile/prelude/host/cuda.hpp\"\n"
        "#line 1 \"/scene/user.cu\"\n%s\n"
        "#line 1 \"heddle entry\"\n"
        "HEDDLE_EXPORT int heddle_calls = 0;\n"
        "HEDDLE_EXPORT void heddle_entry(const void *parameters, const cpu_blocks *blocks) {\n"
        "    heddle::run_blocks(blocks, %d, [&](unsigned batch) {\n"
        "        kernel(*(int *const *)parameters, batch);\n"
        "    });\n"
        "}\n",
        request.source, GRID_DEPTH);
    host_compiler compiler;
    TRY(host_compiler_find(test_memory(), &compiler));
    return host_compile(test_memory(), &compiler, &request, output);
}

static heddle_status compile(const char *source) {
    return compile_with((host_request){.source = source}, &(host_output){0});
}

static device_module *load(host_request request) {
    host_output output = {0};
    assert_ok(compile_with(request, &output));
    device_module *module = NULL;
    assert_ok(device_module_load(cpu, output.library, &module));
    return module;
}

static heddle_status run(device_module *module, launch_shape shape) {
    int *address = out;
    device_launch launch = {.shape = shape,
                            .parameters = (const void *)&address,
                            .parameter_bytes = sizeof address,
                            .label = "/Graph/Node"};
    TRY(device_module_kernel(cpu, module, "heddle_entry", &launch.kernel));
    return device_run(cpu, &launch, NULL);
}

static void run_once(const char *source, launch_shape shape) {
    memset(out, 0, sizeof out);
    device_module *module = load((host_request){.source = source});
    assert_ok(run(module, shape));
    device_module_unload(cpu, module);
}

static const launch_shape one_thread = {{1, 1, 1}, {1, 1, 1}, 0};

static void each_thread_runs_once_with_its_indices(void **state) {
    (void)state;
    /* Only later threads wait, so the loop is handed over in the middle of a block. */
    run_once("__device__ int flat(uint3 at, dim3 size) {\n"
             "    return (at.z * size.y + at.y) * size.x + at.x;\n"
             "}\n"
             "__device__ __noinline__ int own() { return flat(threadIdx, blockDim); }\n" KERNEL_HEAD
             "{\n"
             "    if (own() >= 17 && blockIdx.x != 1) __syncthreads();\n"
             "    int index = ((environment * 12) + flat(blockIdx, gridDim)) * 60 + own();\n"
             "    atomicAdd(out + index, index + gridDim.z);\n"
             "}",
             (launch_shape){{3, 2, GRID_DEPTH * 5}, {5, 3, 4}, 0});
    for (int index = 0; index < OUTPUT_COUNT; index++) {
        assert_int_equal(out[index], index < 5 * 12 * 60 ? index + GRID_DEPTH : 0);
    }
}

static void a_full_block_keeps_its_locals_across_barriers(void **state) {
    (void)state;
    run_once("extern __shared__ int words[];\n"
             "constexpr int LAST = 227 * 256 - 1;\n"
             "template <class T> __device__ T mirror(T *__restrict__ cell, T value) {\n"
             "    extern __shared__ T typed[];\n"
             "    *cell = value; __syncthreads(); return typed[LAST - 1023 + threadIdx.x];\n"
             "}\n" KERNEL_HEAD "{\n"
             "    volatile int local[2000];\n"
             "    for (int i = 0; i < 2000; i++) local[i] = i + threadIdx.x;\n"
             "    int other = mirror(&words[LAST - threadIdx.x], int(threadIdx.x));\n"
             "    out[blockIdx.x * 1024 + threadIdx.x] = local[other] + blockIdx.x;\n"
             "}",
             (launch_shape){{4, 1, 1}, {1024, 1, 1}, 227 * 1024});
    for (int index = 0; index < OUTPUT_COUNT; index++) {
        assert_int_equal(out[index], 1023 + index / 1024);
    }
}

static void a_thread_may_poll_for_a_later_one(void **state) {
    (void)state;
    run_once(KERNEL_HEAD
             "{\n"
             "    if (threadIdx.x == 0) while (!atomicAdd(out + 1, 0)) {}\n"
             "    if (threadIdx.x == 1) while (!*(volatile int *)(out + 2)) __nanosleep(10);\n"
             "    out[threadIdx.x] = 1 + out[threadIdx.x + 1];\n"
             "}",
             (launch_shape){{1, 1, 1}, {3, 1, 1}, 0});
    assert_memory_equal(out, ((int[]){3, 2, 1}), 3 * sizeof(int));
}

static void faults_name_the_place_and_spare_the_process(void **state) {
    (void)state;
    device_module *module = load((host_request){
        .source = "__device__ int lacks(int x) { if (x) return 1; }\n" KERNEL_HEAD "{\n"
                  "    int mode = out[0], is_it = environment && blockIdx.x - blockIdx.z == 2 && "
                  "threadIdx.y == 3;\n"
                  "    if (out[1]) __syncthreads();\n"
                  "    assert(!(mode == 1 && is_it));\n"
                  "    if (mode == 2 && is_it) __trap();\n"
                  "    if (mode == 3 && is_it) out[2] = 7 / out[3];\n"
                  "    if (mode == 4 && is_it) __syncwarp();\n"
                  "    if (mode == 5 && is_it) __shfl_sync(1, 0, 0);\n"
                  "    if (mode == 6 && is_it) out[2] = lacks(out[3]);\n"
                  "    atomicAdd(out + 4, __syncthreads_count(1));\n"
                  "}"});
    static const char *const messages[] = {
        ("/Graph/Node: /scene/user.cu:5: assertion failed: !(mode == 1 && is_it) (environment 1, "
         "block [2, 0, 0], thread [0, 3, 0])"),
        "/scene/user.cu:6: the kernel called __trap()",
        "/scene/user.cu:7: integer division by zero",
        ("/scene/user.cu:8: __syncwarp with mask 0xffffffff can never finish: lane 0 waits in "
         "__syncthreads_count at /scene/user.cu:11"),
        "/scene/user.cu:9: lane 12 calls __shfl_sync with mask 0x00000001",
        "/scene/user.cu:1: a function ended without returning its value"};
    const launch_shape shape = {{3, 1, 2 * GRID_DEPTH}, {4, 10, 1}, 0};
    for (size_t index = 0; index < 2 * COUNT_OF(messages); index++) {
        memset(out, 0, sizeof out);
        out[0] = (int)index / 2 + 1;
        out[1] = (int)index % 2; /* whether the fault is on a fiber */
        assert_fails(run(module, shape), HEDDLE_ERROR_DEVICE, messages[index / 2]);
        out[0] = out[4] = 0;
        assert_ok(run(module, shape));
        assert_int_equal(out[4], 12 * 40 * 40);
    }
    device_module_unload(cpu, module);
}

static void each_load_has_its_own_globals(void **state) {
    (void)state;
    host_output output = {0};
    assert_ok(compile_with(
        (host_request){.source =
                           "template <int> struct box { static inline int count; };\n" KERNEL_HEAD
                           "{ out[0] = ++box<0>::count; }"},
        &output));
    assert_true(output.has_mutable_globals);
    device_module *modules[2];
    for (int round = 0; round < 2; round++) {
        for (int index = 0; index < 2; index++) {
            assert_ok(device_module_load(cpu, output.library, &modules[index]));
            assert_ok(run(modules[index], one_thread));
            assert_int_equal(out[0], 1);
        }
        assert_ok(run(modules[0], one_thread));
        assert_int_equal(out[0], 2);
        void *address = NULL;
        assert_ok(device_module_variable(cpu, modules[0], "heddle_calls", &address));
        assert_fails(device_module_variable(cpu, modules[0], "absent", &address),
                     HEDDLE_ERROR_NOT_FOUND, "absent");
        device_module_unload(cpu, modules[0]);
        device_module_unload(cpu, modules[1]);
    }
    output.library.size /= 2;
    assert_fails(device_module_load(cpu, output.library, modules), HEDDLE_ERROR_DEVICE,
                 "not a whole");
}

static void a_module_that_stays_loaded_is_not_mistaken_for_the_next(void **state) {
    (void)state;
    device_module *first = load((host_request){.source = KERNEL_HEAD "{ out[0] = 1; }"});
    run_once(KERNEL_HEAD "{ out[0] = 2; }", one_thread);
    assert_int_equal(out[0], 2);
    assert_ok(run(first, one_thread));
    assert_int_equal(out[0], 1);
    device_module_unload(cpu, first);
}

static bool has_mutable_globals(const char *source) {
    host_output output = {0};
    assert_ok(compile_with((host_request){.source = source}, &output));
    return output.has_mutable_globals;
}

static void only_written_variables_are_mutable(void **state) {
    assert_true(has_mutable_globals(KERNEL_HEAD "{ static int calls; out[0] = calls++; }"));
    assert_true(has_mutable_globals("__device__ int sum;" KERNEL_HEAD "{ atomicAdd(&sum, 1); }"));
    assert_false(
        has_mutable_globals("const char *const names[] = {\"a\", \"b\"};\n" KERNEL_HEAD "{\n"
                            "    __shared__ int cells[8]; cells[out[0]] = 1; __syncthreads();\n"
                            "    out[1] = *names[cells[out[2]]] / out[3];\n"
                            "}"));
    /* Clang cannot be told that it sees the whole program. */
    if (string_equal(*state, "g++")) {
        assert_false(has_mutable_globals("__constant__ int table[3] = {4, 5, 7};\n" KERNEL_HEAD
                                         "{ out[0] = table[out[1]]; }"));
    }
}

static void assert_rejected(const char *source, const char *place, const char *fragment) {
    heddle_status status = compile(source);
    assert_fails(status, HEDDLE_ERROR_COMPILE, place);
    assert_fails(status, HEDDLE_ERROR_COMPILE, fragment);
    assert_null(strstr(error_message(), test_path("temporary")));
    assert_null(strstr(error_message(), "prelude"));
}

static void errors_name_the_users_line(void **state) {
    (void)state;
    assert_rejected(KERNEL_HEAD "{\n\n out[0] = min(out); }", "/scene/user.cu:3", "min");
    assert_rejected(KERNEL_HEAD "{\n asm volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(out[0])); }",
                    "/scene/user.cu:2", "#ifdef HEDDLE_HOST");
    assert_rejected("__device__ int missing(float);\n" KERNEL_HEAD "{\n out[0] = missing(1); }",
                    "/scene/user.cu:3", "missing(float)");
    assert_rejected("\n#include <vector>", "/scene/user.cu:2", "vector");
}

static void includes_come_from_the_users_folder(void **state) {
    (void)state;
    test_file("odd $(name); folder/first.cuh", "#include \"deeper/second.cuh\"\n");
    test_file("odd $(name); folder/deeper/second.cuh", "#define ANSWER 42\n");
    device_module *module = load((host_request){
        .source = "#include <first.cuh>\n#include <cuda_runtime.h>\n" KERNEL_HEAD
                  "{ __syncthreads(); out[0] = ANSWER; }",
        .include_folders = {(const char *[]){test_path("odd $(name); folder")}, 1, 1},
        .quick = true});
    assert_ok(run(module, one_thread));
    assert_int_equal(out[0], 42);
    device_module_unload(cpu, module);
}

static void the_host_may_ignore_its_children(void **state) {
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    heddle_status good = compile(KERNEL_HEAD "{}");
    heddle_status bad = compile(KERNEL_HEAD "{ mistake; }");
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(good, HEDDLE_OK);
    assert_fails(bad, HEDDLE_ERROR_COMPILE, "mistake");
}

static void a_missing_or_changed_compiler_is_noticed(void **state) {
    (void)state;
    host_compiler before;
    host_compiler after;
    setenv("HEDDLE_CXX", "g++ -O2", 1);
    assert_fails(host_compiler_find(test_memory(), &before), HEDDLE_ERROR_UNAVAILABLE,
                 "HEDDLE_CXX is 'g++ -O2'");
    unsetenv("HEDDLE_CXX");
    setenv("PATH", test_path("bin"), 1);
    assert_fails(host_compiler_find(test_memory(), &before), HEDDLE_ERROR_UNAVAILABLE,
                 "sudo apt-get install g++");

    chmod(test_file("bin/clang++", "#!/bin/sh\n"), 0700);
    assert_ok(host_compiler_find(test_memory(), &before));
    assert_fails(compile(""), HEDDLE_ERROR_COMPILE, "failed without a message");
    chmod(test_file("bin/clang++", "not a program\n"), 0700);
    assert_ok(host_compiler_find(test_memory(), &after));
    assert_string_not_equal(before.identity, after.identity);
    assert_fails(compile(""), HEDDLE_ERROR_UNAVAILABLE, "cannot run");
}

static void no_temporary_file_is_left(void **state) {
    (void)state;
    assert_int_equal(rmdir(test_path("temporary")), 0);
}

static int name_compiler(void **state) {
    *state = getenv("HEDDLE_CXX");
    return 0;
}

int main(void) {
    const struct CMUnitTest with_each_compiler[] = {
        cmocka_unit_test(each_thread_runs_once_with_its_indices),
        cmocka_unit_test(a_full_block_keeps_its_locals_across_barriers),
        cmocka_unit_test(a_thread_may_poll_for_a_later_one),
        cmocka_unit_test(faults_name_the_place_and_spare_the_process),
        cmocka_unit_test(each_load_has_its_own_globals),
        cmocka_unit_test(a_module_that_stays_loaded_is_not_mistaken_for_the_next),
        cmocka_unit_test(only_written_variables_are_mutable),
        cmocka_unit_test(errors_name_the_users_line),
        cmocka_unit_test(includes_come_from_the_users_folder),
        cmocka_unit_test(the_host_may_ignore_its_children),
    };
    const struct CMUnitTest afterwards[] = {
        cmocka_unit_test(a_missing_or_changed_compiler_is_noticed),
        cmocka_unit_test(no_temporary_file_is_left),
    };
    setenv("HEDDLE_THREADS", "3", 1);
    setenv("TMPDIR", test_path("temporary"), 1);
    if (mkdir(test_path("temporary"), 0700) != 0 || device_open("cpu", &cpu) != HEDDLE_OK) {
        return EXIT_FAILURE;
    }
    static const char *const compilers[] = {"g++", "clang++"};
    int failures = 0;
    for (size_t index = 0; index < COUNT_OF(compilers); index++) {
        setenv("HEDDLE_CXX", compilers[index], 1);
        if (host_compiler_find(test_memory(), &(host_compiler){0}) == HEDDLE_OK) {
            failures += cmocka_run_group_tests_name(compilers[index], with_each_compiler,
                                                    name_compiler, NULL);
        }
    }
    failures += cmocka_run_group_tests(afterwards, NULL, NULL);
    device_close(cpu);
    return failures;
}
