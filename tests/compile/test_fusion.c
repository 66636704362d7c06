/* Which pairs of kernels the compilers prove safe to fuse, for the CPU and for a GPU. */
#include <string.h>

#include "compile/compile.h"
#include "support/support.h"

enum { HOPPER = 90 };

typedef struct image_size {
    int64_t width, height;
} image_size;

static const image_size usual_size = {60, 50};

static const char kernel_format[] =
    "%s\nextern \"C\" __global__ void kernel(int width, int height, cudaTextureObject_t in,\n"
    "                                    cudaSurfaceObject_t out) {\n"
    "    int x = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    unsigned y = threadIdx.y + blockDim.y * blockIdx.y;\n    %s\n}\n";

static const char shader_format[] =
    "%s\nuniform int width, height; Texture2D<float4> given; RWTexture2D<float4> made;\n"
    "[numthreads(16, 16, 1)] void kernel(uint2 at: SV_DispatchThreadID, uint2 group: SV_GroupID,\n"
    "                                    uint2 thread: SV_GroupThreadID) {\n"
    "    bool inside = at.x < width && at.y < height;\n    %s\n}\n";

#define INSIDE "if (x >= width || y >= height) return; "
#define READ(where) "uchar4 c = tex2D<uchar4>(in, " where "); c.x ^= c.y; "
#define WRITE "surf2Dwrite(c, out, x * sizeof(uchar4), y);"

typedef struct test_kernel {
    const char *body;
    const char *before; /* the kernel; may be NULL */
    uint32_t block[2];  /* zero for 16 x 16 */
    bool is_shader;
} test_kernel;

static const test_kernel plain = {.body = INSIDE READ("x, y") WRITE};

static const user_source *read_source(const test_kernel *wanted) {
    arena *memory = test_memory();
    lowered_shader *read = ARENA_NEW(memory, lowered_shader, 1);
    const char *code = string_format(memory, wanted->is_shader ? shader_format : kernel_format,
                                     wanted->before ? wanted->before : "", wanted->body);
    static diagnostics report;
    shader_desc desc = {.text = code, .entry = "kernel", .report = &report};
    assert_ok(wanted->is_shader ? shader_open(memory, &desc, read)
                                : user_source_read(memory, NULL, test_file("kernel.cu", code),
                                                   "kernel", &read->source));
    return &read->source;
}

static const char *add_kernel(fused_plan *fused, const test_kernel *wanted, image_size size,
                              int architecture, builder *compilers) {
    static const int identities[FUSION_MAX_CALLS + 1];
    arena *memory = test_memory();
    const user_source *source = read_source(wanted);
    source_names *names = ARENA_NEW(memory, source_names, 1);
    *names = source_names_find(memory, source);
    if (names->obstacle) {
        return names->obstacle;
    }
    kernel_probe *probe = ARENA_NEW(memory, kernel_probe, 1);
    assert_ok(probe_kernel(memory, source, architecture, compilers, probe));
    const layout image = {{kDLUInt, 8, 4}, true, 2, {size.height, size.width}};
    const plan_resource resources[] = {
        {"In", image, .identity = &identities[fused->call_count]},
        {"Out", image, .identity = &identities[fused->call_count + 1], .is_output = true}};
    uint32_t width = wanted->block[0] ? wanted->block[0] : 16;
    uint32_t height = wanted->block[1] ? wanted->block[1] : 16;
    const launch_plan plan = {
        .shape = {{divide_up(size.width, width), divide_up(size.height, height), 1},
                  {width, height, 1},
                  0},
        .argument_count = 4,
        .arguments = {{.type = {kDLInt, 32, 1}, .value = {size.width}},
                      {.type = {kDLInt, 32, 1}, .value = {size.height}},
                      {.kind = ARGUMENT_TEXTURE, .type = image.element, .resource = 0},
                      {.kind = ARGUMENT_SURFACE, .type = image.element, .resource = 1}}};
    specialisation *made_for = ARENA_NEW(memory, specialisation, 2);
    specialisation_follow(made_for + 1, &plan, resources, 2, made_for);
    assert_null(fused_plan_obstacle(fused, &plan, resources));
    fused_plan_add(fused, &(user_kernel_facts){NULL, source, names, probe, made_for, 0}, &plan,
                   resources);
    return NULL;
}

/* "fused", or the reason. */
static const char *try_pair(const test_kernel *first, const test_kernel *second, image_size size,
                            int architecture) {
    diagnostics report = {0};
    builder compilers = {.report = &report};
    fused_plan *fused = ARENA_NEW(test_memory(), fused_plan, 1);
    const char *reason = add_kernel(fused, first, size, architecture, &compilers);
    reason = reason ? reason : add_kernel(fused, second, size, architecture, &compilers);
    if (!reason) {
        fusion_proof proof;
        assert_ok(fusion_prove(test_memory(), &compilers, fused, architecture, &proof));
        reason = proof.cut == 2 ? "fused" : proof.reason;
    }
    diagnostics_free(&report);
    return reason;
}

static void check_sized_pair(test_kernel first, test_kernel second, image_size size,
                             const char *expected) {
    static const int architectures[] = {ARCHITECTURE_HOST, HOPPER};
    for (size_t index = 0; index < COUNT_OF(architectures); index++) {
        const char *reason = try_pair(&first, &second, size, architectures[index]);
        if (!strstr(reason, expected)) {
            fail_msg("for architecture %d and width %d, '%s' and '%s' give '%s', not '%s'",
                     architectures[index], (int)size.width, first.body, second.body, reason,
                     expected);
        }
    }
}

static void check_pair(test_kernel first, test_kernel second, const char *expected) {
    check_sized_pair(first, second, usual_size, expected);
}

static void any_size_fuses_with_any_blocks(void **state) {
    (void)state;
    static const image_size sizes[] = {{64, 64}, {40, 24},  {8, 4},  {1920, 1080},
                                       {5, 2},   {1000, 1}, {32, 7}, {640, 480}};
    static const uint32_t blocks[][2] = {{16, 16}, {8, 4}, {32, 32}, {256, 1}, {7, 3}};
    for (size_t index = 0; index < COUNT_OF(sizes); index++) {
        test_kernel first = plain, second = plain;
        memcpy(first.block, blocks[index % COUNT_OF(blocks)], sizeof first.block);
        memcpy(second.block, blocks[index * index % COUNT_OF(blocks)], sizeof second.block);
        check_sized_pair(first, second, sizes[index], "fused");
    }
}

static void the_usual_ways_to_address_a_pixel_fuse(void **state) {
    (void)state;
    check_pair(plain, plain, "fused");
    check_pair(plain, (test_kernel){.body = INSIDE READ("x + 0.5f, y + 0.5f") WRITE}, "fused");
    check_pair(plain, (test_kernel){.body = INSIDE READ("(float)x, y + 0.5") WRITE}, "fused");
    check_pair(
        (test_kernel){.body = "if (x < width && y < height) {" READ("x + 1, y") WRITE "}",
                      .block = {32, 32}},
        (test_kernel){.body = INSIDE READ("x, y") "x = width - 1 - x;" WRITE, .block = {7, 3}},
        "fused");
    check_pair(plain,
               (test_kernel){.body = INSIDE "uchar4 c = fetch(in, x, y);" WRITE,
                             .before = "#include <cuda_fp16.h>\n"
                                       "__device__ uchar4 fetch(cudaTextureObject_t t, int x, "
                                       "int y) { return tex2D<uchar4>(t, x, y); }"},
               "fused");
}

static void any_other_access_between_two_nodes_does_not(void **state) {
    (void)state;
    static const char *const readers[] = {
        INSIDE READ("x + 1, y") WRITE, INSIDE READ("x + 0.999999f, y") WRITE,
        INSIDE READ("x, x == 59 && y == 49 ? 0 : y") WRITE, READ("x, y") INSIDE WRITE};
    for (size_t index = 0; index < COUNT_OF(readers); index++) {
        check_pair(plain, (test_kernel){.body = readers[index]}, "its own pixel");
    }
    static const char *const writers[] = {
        INSIDE READ("x, y") "x = width - 1 - x;" WRITE, INSIDE READ("x, y") "if (c.w)" WRITE,
        INSIDE READ("x, y") "surf2Dwrite(c.x, out, x * 4, y);", READ("x, y") WRITE,
        INSIDE "uchar4 c = surf2Dread<uchar4>(out, x * 4, y);" WRITE};
    for (size_t index = 0; index < COUNT_OF(writers); index++) {
        check_pair((test_kernel){.body = writers[index]}, plain, "its own pixel");
    }
}

static void a_source_that_could_change_its_meaning_does_not(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"#define MAKE(name) __device__ float name(float a, int) { return a; }\nMAKE(powf)",
         "macro MAKE"},
        {"#define TEXT __device__ int helper() { return 1; }\nTEXT", "macro TEXT"},
        {"__device__ int one() { return 1; } __device__ int two() { return ::one(); }",
         "global one"},
        {"__device__ bool less(int a) { return 2 > ::abs(a); }", "global abs"},
        {"#define HEAD float powf(float a, int)\n#define OWN __device__ HEAD\nOWN { return a; }",
         "macro HEAD"},
        {"__device__ float (powf)(float a, int) { return a; }", "around the name powf"},
        {"__device__ float po\\\nwf(float a, int) { return a; }", "within the name po"},
        {"template <class T> __device__ int size(T) { return 1; }\n"
         "template <class T> __device__ int twice(T t) { return 2 * size(t); }\n"
         "__device__ int size(float2) { return 2; }",
         "overload of size"},
        {"template <class T> __device__ T operator*(T a, T) { return a; }\n"
         "__device__ float2 operator*(float2, float2 b) { return b; }",
         "overload of operator"},
        {"#if 0\n#include <math.h>\n#endif\n#ifndef M_PI\n#define M_PI 3.14f\n#endif",
         "compile together"},
        {"__device__ int size(cudaTextureObject_t t) { return sizeof t; }", "size of t"},
        {"struct sqrtf { float root; };", "compile together"},
        {"struct Point { float x; };", "fused"},
        {"#pragma pack(1)", "#pragma pack"},
        {"#include <cooperative_groups.h>", "includes cooperative_groups.h"},
        {"#define __CUDA_NO_HALF_OPERATORS__", "defines __CUDA_NO_HALF"},
        {"__device__ void wait() { __syncwarp(); }", "uses __syncwarp"},
        {"__device__ int odd(cudaTextureObject_t t) { return t & 1; }", "compile together"}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        check_pair(plain, (test_kernel){.body = plain.body, .before = cases[index][0]},
                   cases[index][1]);
    }
    check_pair(
        (test_kernel){.body = plain.body, .before = "#include <float.h>"},
        (test_kernel){.body = plain.body, .before = "#ifndef FLT_MAX\n#define FLT_MAX 9\n#endif"},
        "compile together");
}

static test_kernel shaded(const char *body) {
    return (test_kernel){.body = body, .is_shader = true};
}

static void shaders_fuse_with_each_other_and_with_cuda(void **state) {
    (void)state;
    test_kernel guarded = shaded("if (inside) made[at] = 1 - given[at];");
    test_kernel overhanging = shaded("int2 own = group * 16 + thread;\n"
                                     "made[own] = given.Load(int3(own, 0)).bgra + inside;");
    check_pair(guarded, overhanging, "fused");
    check_pair(overhanging, plain, "fused");
    check_pair(plain, guarded, "fused");
    check_pair(guarded, shaded("if (inside) made[at] = given[at + uint2(1, 0)];"), "its own pixel");
    check_pair(shaded("if (inside) made[at].y = given[at].x;"), guarded, "its own pixel");
    check_pair(shaded("if (inside) made[at] += given[at];"), guarded, "its own pixel");
    check_pair(guarded, shaded("if (inside) made[at] = given[at] * WaveGetLaneIndex();"), "waves");
}

int main(void) {
    const char *description;
    if (survey_nvrtc(test_memory(), &description) != HEDDLE_OK) {
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shaders_fuse_with_each_other_and_with_cuda),
        cmocka_unit_test(any_size_fuses_with_any_blocks),
        cmocka_unit_test(the_usual_ways_to_address_a_pixel_fuse),
        cmocka_unit_test(any_other_access_between_two_nodes_does_not),
        cmocka_unit_test(a_source_that_could_change_its_meaning_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
