#include "compile/shader/slang_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "compile/shader/slang_find.h"

enum { OLDEST_YEAR = 2026, OLDEST_RELEASE = 12 };

/* Recursive, since a host's resolver is called under it. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
/* Never unloaded: a session takes longer to make than most shaders take to compile. */
static slang_library loaded;
static bool is_in_use;

/* The thread that held the lock is not in the child, and has left the session half changed. */
static void recover_from_fork(void) {
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    loaded.session = is_in_use ? NULL : loaded.session;
    is_in_use = false;
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, recover_from_fork);
}

/* A build from a checkout has no number, and is given the benefit of the doubt. */
static bool is_too_old(const char *version) {
    char *rest;
    long year = strtol(version + (*version == 'v'), &rest, 10);
    long release = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    return year > 2000 && (year < OLDEST_YEAR || (year == OLDEST_YEAR && release < OLDEST_RELEASE));
}

/* Gives `lack` if there is no such function, unless there is an earlier fault. */
static const char *find_function(void *handle, const char *symbol, void *member, const char *lack,
                                 const char *fault) {
    if (fault) {
        return fault;
    }
    *(void **)member = dlsym(handle, symbol);
    return *(void **)member ? NULL : lack;
}

static heddle_status open_library(const char *path, slang_library *library) {
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user may choose the library */
    *library = (slang_library){.handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)};
    const char *fault = library->handle ? NULL : dlerror();
#define FIND(member, symbol, result, parameters)                                                   \
    fault = find_function(library->handle, #symbol, (void *)&library->member, "it lacks " #symbol, \
                          fault);
    SLANG_FUNCTIONS(FIND)
#undef FIND
    if (!fault && !is_too_old(library->version())) {
        return HEDDLE_OK;
    }
    return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                "%s is not Slang %d.%d or later (%s); %srun pip install 'heddle-sim[slang]'", path,
                OLDEST_YEAR, OLDEST_RELEASE, fault ? fault : library->version(),
                environment_setting("HEDDLE_SLANG") ? "correct HEDDLE_SLANG, or unset it and "
                                                    : "");
}

static heddle_status start_session(const char *path) {
    TRY(open_library(path, &loaded));
    loaded.session = loaded.create_session(NULL);
    if (!loaded.session) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                    "the Slang compiler at %s does not start; reinstall it", path);
    }
    METHOD(loaded.session, GLOBAL_SESSION_SET_PRELUDE, void, (void *, int, const char *))
    (loaded.session, SOURCE_CUDA, "");
    return HEDDLE_OK;
}

static heddle_status work_guarded(slang_work *work, void *context) {
    jmp_buf guard;
    jmp_buf *outer = memory_guard_exchange(&guard);
    if (setjmp(guard) != 0) {
        memory_guard_exchange(outer);
        return HEDDLE_ERROR_OUT_OF_MEMORY; /* whoever jumped has set the message */
    }
    heddle_status status = work(&loaded, context);
    memory_guard_exchange(outer);
    return status;
}

heddle_status slang_use(arena *memory, slang_work *work, void (*tidy)(void *context),
                        void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    slang_location found;
    TRY(slang_find(memory, &found));
    pthread_once(&once, watch_for_forks);
    pthread_mutex_lock(&lock);
    bool was_in_use = is_in_use;
    is_in_use = true;
    heddle_status status = loaded.session ? HEDDLE_OK : start_session(found.path);
    if (status == HEDDLE_OK) {
        status = work_guarded(work, context);
        tidy(context);
    }
    is_in_use = was_in_use;
    pthread_mutex_unlock(&lock);
    return status;
}

heddle_status slang_describe(arena *memory, const char **description) {
    slang_location found;
    slang_library library;
    TRY(slang_find(memory, &found));
    TRY(open_library(found.path, &library));
    *description = string_format(memory, "%s at %s", library.version(), found.path);
    return HEDDLE_OK;
}
