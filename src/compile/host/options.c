#include "compile/host/options.h"

#include <string.h>

static void add(arena *memory, string_list *options, const char *words) {
    char *rest = NULL;
    for (char *word = strtok_r(string_copy(memory, words), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        ARRAY_PUSH(memory, options, word);
    }
}

/* Named one by one, unlike -march=native, so that a cache can be shared between machines. FMA is
 * left out because some versions of GCC fuse in vector code even with contraction off. */
static const char *processor_options(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        return "-mavx2 -mbmi2 -mpopcnt";
    }
#endif
    return "";
}

void options_add_compile(arena *memory, string_list *options, bool is_clang, bool is_quick) {
    add(memory, options, "-c -pipe -std=c++17 -nostdinc -fPIC -fvisibility=hidden -fdata-sections");
    add(memory, options, "-fno-exceptions -fno-rtti -fno-threadsafe-statics");
    /* CUDA code leans on these, and a GPU has neither errno nor floating-point traps. */
    add(memory, options,
        "-fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno -fno-trapping-math");
    /* The prelude turns these checks into faults. */
    add(memory, options, "-fsanitize=integer-divide-by-zero,return -fno-sanitize-recover=all");
    add(memory, options, "-fno-stack-protector -fstack-clash-protection");
    add(memory, options, "-w -fdiagnostics-color=never");
    add(memory, options, is_quick ? "-O0" : "-O3");
    add(memory, options, processor_options());
    if (is_clang) {
        add(memory, options,
            "-ferror-limit=5 -Wno-c++11-narrowing -Wno-register -fno-strict-float-cast-overflow");
    } else {
        add(memory, options, "-fmax-errors=5 -Wno-narrowing -ftrack-macro-expansion=0");
        /* GCC cannot saturate such casts as a GPU does, so the prelude reports them. */
        add(memory, options,
            "-fsanitize=float-cast-overflow -fsanitize-recover=float-cast-overflow");
        /* The whole program shows which variables are never written. */
        add(memory, options,
            "-fwhole-program -finline-limit=1000 -fno-extern-tls-init -fno-gnu-unique");
    }
}

/* AddressSanitizer's form for kernels needs no library, and can make each access a call. */
void options_add_checks(arena *memory, string_list *options, bool is_clang) {
    add(memory, options, "-DHEDDLE_CHECKS_BOUNDS -O1 -gdwarf-4 -g1");
    add(memory, options, "-fno-omit-frame-pointer -fno-optimize-sibling-calls");
    add(memory, options,
        "-fsanitize=kernel-address,alignment,object-size -fsanitize-recover=kernel-address");
    add(memory, options,
        is_clang ? "-fsanitize=array-bounds -mllvm -asan-instrumentation-with-call-threshold=0 "
                   "-mllvm -asan-stack=0 -mllvm -asan-globals=0 -mllvm -enable-tail-merge=0"
                 : "-fsanitize=bounds --param=asan-instrumentation-with-call-threshold=0 "
                   "--param=asan-stack=0 --param=asan-globals=0");
}

void options_add_checked_link(arena *memory, string_list *options) {
    add(memory, options, "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset");
}

void options_add_link(arena *memory, string_list *options) {
    add(memory, options,
        "-shared -Wl,-z,defs,--gc-sections,-Bsymbolic -nodefaultlibs -lm -lgcc -lc");
}
