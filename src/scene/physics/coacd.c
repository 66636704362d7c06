/* Has coacd.program.c split a mesh. A fork would not do: it runs the handlers of the host's
 * libraries, and that of OpenBLAS hangs any thread that is multiplying matrices. */
#include "scene/physics/coacd.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "compile/compile.h"

enum { LOOKS_PER_SECOND = 50, MOST_SECONDS = 600 };

static const char *own_folder(arena *memory) {
    static const char own_address;
    return path_folder(memory, search_object_path(memory, &own_address));
}

static const char *find_library(arena *memory) {
    const char *in_environment = "lib/python3*/site-packages/coacd/lib_coacd*.so";
    const char *places[] = {
        environment_setting("HEDDLE_COACD"),
        search_under(memory, own_folder(memory), "../../coacd/lib_coacd*.so"),
        search_under(memory, environment_setting("VIRTUAL_ENV"), in_environment),
        search_under(memory, environment_setting("CONDA_PREFIX"), in_environment)};
    for (size_t index = 0; index < COUNT_OF(places); index++) {
        if (places[index]) {
            return places[index];
        }
    }
    return "lib_coacd.so";
}

heddle_status scene_survey_decomposer(arena *memory, const char **description) {
    const char *path = find_library(memory);
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user may choose the library */
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *entry = handle ? dlsym(handle, "CoACD_run") : NULL;
    if (!entry) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                    "CoACD, which splits concave meshes, was not found; run pip install "
                    "'heddle-sim[decompose]', or set HEDDLE_COACD to the path of lib_coacd.so");
    }
    *description = search_object_path(memory, entry);
    return HEDDLE_OK;
}

/* ---- The program ---- */

static heddle_status start_program(arena *memory, const char *library, int file, pid_t *child) {
    const char *program = search_own_program(memory, "heddle-decompose");
    if (!program) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                    "the program heddle-decompose is not beside libheddle; install Heddle anew");
    }
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, file, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    const char *arguments[] = {program, library, NULL};
    int error = posix_spawn(child, program, &files, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    return error ? FAIL(HEDDLE_ERROR_UNAVAILABLE, "%s cannot be run: %s", program, strerror(error))
                 : HEDDLE_OK;
}

/* waitpid fails once the child has ended, if the host ignores SIGCHLD. */
static heddle_status await_program(pid_t child, diagnostics *report, const char *name) {
    for (int look = 0; look < MOST_SECONDS * LOOKS_PER_SECOND; look++) {
        if (look % LOOKS_PER_SECOND == 0) {
            TRY(diagnostics_progress(report, "splitting %s into convex pieces", name));
        }
        struct timespec rest = {0, 1000000000 / LOOKS_PER_SECOND};
        while (nanosleep(&rest, &rest) != 0) {
        }
        if (waitpid(child, NULL, WNOHANG) != 0) {
            return HEDDLE_OK;
        }
    }
    return FAIL(HEDDLE_ERROR_UNSUPPORTED, "CoACD took over %d s; simplify the mesh", MOST_SECONDS);
}

static heddle_status exchange(const char *library, int file, const text *request,
                              diagnostics *report, const char *name, text *answer) {
    if (file < 0 || write(file, request->data, request->length) != (ssize_t)request->length) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE, "CoACD cannot be given the mesh: %s",
                    strerror(errno));
    }
    pid_t child = 0;
    TRY(start_program(answer->memory, library, file, &child));
    heddle_status status = await_program(child, report, name);
    if (status != HEDDLE_OK) {
        kill(child, SIGKILL);
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
        }
        return status;
    }
    char part[4096];
    ssize_t bytes;
    while ((bytes = pread(file, part, sizeof part, (off_t)(request->length + answer->length))) >
           0) {
        text_append_bytes(answer, part, (size_t)bytes);
    }
    return HEDDLE_OK;
}

/* ---- Requests and answers ---- */

static text make_request(arena *memory, const welded_surface *surface, int most_pieces) {
    /* An open surface becomes a rough shell of voxels, which would take minutes to follow. */
    coacd_request head = {surface->point_count, surface->triangle_count, (uint64_t)most_pieces,
                          surface->is_closed ? 0.05 : 0.1};
    text request = {.memory = memory};
    text_append_bytes(&request, &head, sizeof head);
    text_append_bytes(&request, surface->points, surface->point_count * sizeof *surface->points);
    text_append_bytes(&request, surface->triangles, 3 * surface->triangle_count * sizeof(int));
    return request;
}

static bool take_count(blob *rest, uint64_t *count) {
    if (rest->size < sizeof *count) {
        return false;
    }
    memcpy(count, rest->data, sizeof *count);
    *rest = (blob){rest->data + sizeof *count, rest->size - sizeof *count};
    return true;
}

/* False unless the answer is whole. */
static bool parse_pieces(arena *memory, blob rest, point_sets *pieces) {
    uint64_t count = 0;
    uint64_t points = 0;
    *pieces = (point_sets){0};
    take_count(&rest, &count);
    while (take_count(&rest, &points) && points <= rest.size / sizeof(vector3d)) {
        size_t bytes = points * sizeof(vector3d);
        ARRAY_PUSH(memory, pieces,
                   (usd_value){.scalar = USD_SCALAR_DOUBLE,
                               .is_array = true,
                               .components = 3,
                               .count = points,
                               .data = arena_copy(memory, rest.data, bytes)});
        rest = (blob){rest.data + bytes, rest.size - bytes};
    }
    return count && pieces->count == count;
}

heddle_status coacd_split(arena *memory, const welded_surface *surface, int most_pieces,
                          diagnostics *report, const char *name, point_sets *pieces) {
    const char *library;
    TRY(scene_survey_decomposer(memory, &library));
    struct stat facts = {0};
    stat(library, &facts);
    const text request = make_request(memory, surface, most_pieces);
    text key = {.memory = memory};
    text_append(&key, "CoACD of %lld bytes, settings 1", (long long)facts.st_size);
    text_append_bytes(&key, request.data, request.length);
    blob cached;
    if (cache_load(memory, (blob){key.data, key.length}, &cached) &&
        parse_pieces(memory, cached, pieces)) {
        return HEDDLE_OK;
    }
    text answer = {.memory = memory};
    int file = memfd_create("heddle-decompose", MFD_CLOEXEC);
    heddle_status status = exchange(library, file, &request, report, name, &answer);
    if (file >= 0) {
        close(file);
    }
    TRY(status);
    if (!parse_pieces(memory, (blob){answer.data, answer.length}, pieces)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED, "CoACD failed on it; repair it, or split it by hand");
    }
    cache_store((blob){key.data, key.length}, (blob){answer.data, answer.length}, report);
    return HEDDLE_OK;
}
