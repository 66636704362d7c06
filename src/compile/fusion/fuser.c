/* Having the compiler prove a fusion, and keeping its code. */
#include <stdlib.h>
#include <string.h>

#include "compile/fusion/source.h"
#include "compile/user/misuse.h"
#include "compile/user/ptx.h"

/* A fused plan that has been put to the compiler. */
typedef struct attempt {
    uint64_t source_hash;
    fusion_proof proof;
    variant code; /* with no module until it is loaded */
    const char *name;
    volatile uint32_t *misuse;
} attempt;

struct fuser {
    fuser_desc desc;
    int architecture;
    arena memory;
    ARRAY(attempt) attempts;
};

fuser *fuser_create(const fuser_desc *desc) {
    fuser *self = heap_allocate(sizeof *self);
    const device_facts *facts = device_describe(desc->device);
    self->desc = *desc;
    self->architecture = facts->kind == DEVICE_CPU ? ARCHITECTURE_HOST : facts->architecture;
    return self;
}

void fuser_forget(fuser *self) {
    for (size_t index = 0; index < self->attempts.count; index++) {
        device_module_unload(self->desc.device, self->attempts.items[index].code.module);
    }
    arena_free(&self->memory);
    *self = (fuser){.desc = self->desc, .architecture = self->architecture};
}

void fuser_stop_compiling(fuser *self) {
    self->desc.only_cached = true;
}

void fuser_destroy(fuser *self) {
    if (self) {
        fuser_forget(self);
        free(self);
    }
}

/* A writer that strays makes its readers stray too, so only the first mark is sure to be needed.
 * But code that was not inlined keeps every mark, and then the calls are shed one at a time. */
static int find_cut(blob code, int call_count) {
    static const char mark[] = "heddle_unproved ";
    unsigned marked = 0; /* a bit for each cut */
    const char *end = code.data + code.size;
    for (const char *next = memmem(code.data, code.size, mark, strlen(mark)); next;
         next = memmem(next + 1, (size_t)(end - next - 1), mark, strlen(mark))) {
        long cut = strtol(next + strlen(mark), NULL, 10);
        marked |= cut >= 1 && cut < call_count ? 1U << (unsigned)cut : 0;
    }
    if (__builtin_popcount(marked) == call_count - 1) {
        return call_count - 1;
    }
    return marked ? __builtin_ctz(marked) : call_count;
}

static build_request request_proof(arena *memory, const fused_plan *fused, int architecture) {
    fused_entry entry;
    fused_entry_describe(fused, architecture, 1, &entry);
    build_request request = fused_source_generate(memory, fused, &entry.request);
    /* A GPU's marks are comments in its PTX. The host's code is the very code that will run. */
    request.is_probe = architecture != ARCHITECTURE_HOST;
    return request;
}

heddle_status fusion_prove(arena *memory, builder *compilers, const fused_plan *fused,
                           int architecture, fusion_proof *proof) {
    build_request request = request_proof(memory, fused, architecture);
    build_output output;
    heddle_status status = build(memory, compilers, &request, &output);
    if (status == HEDDLE_ERROR_COMPILE) {
        diagnostics_log(compilers->report, HEDDLE_LOG_VERBOSE, "%s cannot be fused: %s",
                        request.label, error_message());
        *proof = (fusion_proof){.cut = fused->call_count - 1,
                                .reason = "its source and an earlier one do not compile together"};
        return HEDDLE_OK;
    }
    TRY(status);
    *proof = (fusion_proof){
        .cut = find_cut(output.code, fused->call_count),
        .reason = "a thread may read or write more than its own pixel of an image between them"};
    if (request.is_probe) {
        proof->instructions = ptx_examine(memory, output.code.data, &(string_list){0}).instructions;
    }
    return HEDDLE_OK;
}

static heddle_status find_attempt(arena *memory, fuser *self, const fused_plan *fused,
                                  size_t *index) {
    build_request request = request_proof(memory, fused, self->architecture);
    const char *key = string_format(memory, "%s%s", request.source, request.included);
    uint64_t hash = hash_text(key);
    for (*index = 0; *index < self->attempts.count; ++*index) {
        if (self->attempts.items[*index].source_hash == hash) {
            return HEDDLE_OK;
        }
    }
    fusion_proof proof = {.cut = fused->call_count - 1,
                          .reason = "a reload does not wait for new fusions to compile"};
    if (!self->desc.only_cached || build_is_cached(&request)) {
        TRY(fusion_prove(memory, self->desc.compilers, fused, self->architecture, &proof));
    }
    kernel_probe whole = {.tier = self->architecture == ARCHITECTURE_HOST ? TIER_BATCHED
                                                                          : TIER_COARSENED,
                          .instructions = proof.instructions};
    int envs_per_thread = choose_envs_per_thread(&whole, &fused->plan.shape, self->desc.envs,
                                                 device_describe(self->desc.device)->processors);
    ARRAY_PUSH(
        &self->memory, &self->attempts,
        (attempt){.source_hash = hash, .proof = proof, .code.envs_per_thread = envs_per_thread});
    return HEDDLE_OK;
}

heddle_status fuser_prove(fuser *self, const fused_plan *fused, fusion_proof *proof, size_t *code) {
    arena scratch = {0};
    heddle_status status = find_attempt(&scratch, self, fused, code);
    arena_free(&scratch);
    TRY(status);
    *proof = self->attempts.items[*code].proof;
    return HEDDLE_OK;
}

static heddle_status load(arena *memory, fuser *self, const fused_plan *fused, attempt *proved) {
    TRY_AT(proved->name, device_refuse_capture(self->desc.device, "their kernels fused"));
    fused_entry entry;
    fused_entry_describe(fused, self->architecture, proved->code.envs_per_thread, &entry);
    build_request request = fused_source_generate(memory, fused, &entry.request);
    build_output output;
    TRY(build(memory, self->desc.compilers, &request, &output));
    TRY(device_allocate_flag(self->desc.device, &proved->misuse));
    variant loaded = proved->code;
    TRY(variant_load(&loaded, self->desc.device, output.code, proved->misuse, self->desc.stream));
    proved->code = loaded;
    return HEDDLE_OK;
}

heddle_status fuser_load(fuser *self, const fused_plan *fused, size_t code, const char *name) {
    attempt *proved = &self->attempts.items[code];
    if (!proved->name || !strstr(proved->name, name)) { /* equal chains share their code */
        proved->name = proved->name ? string_format(&self->memory, "%s or %s", proved->name, name)
                                    : string_copy(&self->memory, name);
    }
    arena scratch = {0};
    heddle_status status = proved->code.module ? HEDDLE_OK : load(&scratch, self, fused, proved);
    arena_free(&scratch);
    return status;
}

void fuser_emit(const fuser *self, const fused_plan *fused, size_t code, int64_t first_env,
                launch_sink sink, void *context) {
    const variant *loaded = &self->attempts.items[code].code;
    fused_entry entry;
    fused_entry_describe(fused, self->architecture, loaded->envs_per_thread, &entry);
    entry.request.first_env = first_env;
    variant_emit(loaded, &entry.request, self->desc.envs, sink, context);
}

heddle_status fuser_report_misuse(fuser *self) {
    for (size_t index = 0; index < self->attempts.count; index++) {
        attempt *next = &self->attempts.items[index];
        if (next->code.module) {
            TRY(misuse_report(next->misuse, self->desc.report, next->name, "one of their kernels"));
        }
    }
    return HEDDLE_OK;
}
