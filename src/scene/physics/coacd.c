/* CoACD prints, throws and may end the process, so it runs in a forked one. */
#include "scene/physics/coacd.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compile/compile.h"

enum { PROGRESS_MILLISECONDS = 2000, MOST_SECONDS = 600 };

typedef struct coacd_mesh {
    const double *points;
    uint64_t point_count;
    const int *triangles;
    uint64_t triangle_count;
} coacd_mesh;

typedef struct coacd_meshes {
    const coacd_mesh *items;
    uint64_t count;
} coacd_meshes;

typedef struct coacd_library {
    const char *path;
    coacd_meshes (*run)(const coacd_mesh *mesh, double concavity, int most_pieces, int repair,
                        int repair_resolution, int samples, int search_nodes, int search_iterations,
                        int search_depth, bool aligns, bool merges, bool decimates, int most_points,
                        bool extrudes, double margin, int makes_boxes, unsigned seed,
                        bool is_in_meters);
    void (*set_threads)(int count); /* NULL without OpenMP */
} coacd_library;

static const char *find_library(arena *memory) {
    static const char own_address;
    const char *in_environment = "lib/python3*/site-packages/coacd/lib_coacd*.so";
    const char *own_folder = path_folder(memory, search_object_path(memory, &own_address));
    const char *places[] = {
        environment_setting("HEDDLE_COACD"),
        search_under(memory, own_folder, "../../coacd/lib_coacd*.so"),
        search_under(memory, environment_setting("VIRTUAL_ENV"), in_environment),
        search_under(memory, environment_setting("CONDA_PREFIX"), in_environment)};
    for (size_t index = 0; index < COUNT_OF(places); index++) {
        if (places[index]) {
            return places[index];
        }
    }
    return "lib_coacd.so";
}

static heddle_status load_library(arena *memory, coacd_library *library) {
    library->path = find_library(memory);
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user may choose the library */
    void *handle = dlopen(library->path, RTLD_NOW | RTLD_LOCAL);
    *(void **)&library->run = handle ? dlsym(handle, "CoACD_run") : NULL;
    if (!library->run) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                    "CoACD, which splits concave meshes, was not found; run pip install "
                    "'heddle-sim[decompose]', or set HEDDLE_COACD to the path of lib_coacd.so");
    }
    *(void **)&library->set_threads = dlsym(handle, "omp_set_num_threads");
    return HEDDLE_OK;
}

heddle_status scene_survey_decomposer(arena *memory, const char **description) {
    coacd_library library;
    TRY(load_library(memory, &library));
    *description = library.path;
    return HEDDLE_OK;
}

/* ---- The child. It writes the count of pieces, and then each one's count and points. ---- */

static void give_up(void) {
    _exit(EXIT_FAILURE);
}

static void send(int output, const void *data, size_t bytes) {
    for (const char *next = data; next < (const char *)data + bytes;) {
        ssize_t written = write(output, next, (size_t)((const char *)data + bytes - next));
        if (written < 0 && errno != EINTR) {
            give_up();
        }
        next += written > 0 ? written : 0;
    }
}

/* None of the host's handlers may run here, and nothing may reach its terminal. */
static void leave_host(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < SIGRTMIN; number++) {
        signal(number, SIG_DFL);
    }
    atexit(give_up);
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
}

static void split_in_child(const coacd_library *library, const welded_surface *surface,
                           int most_pieces, int output) {
    leave_host();
    /* With more threads, the order of the pieces would vary. */
    if (library->set_threads) {
        library->set_threads(1);
    }
    coacd_mesh mesh = {surface->points->at, surface->point_count, surface->triangles,
                       surface->triangle_count};
    /* An open surface becomes a rough shell of voxels, which would take minutes to follow. */
    double concavity = surface->is_closed ? 0.05 : 0.1;
    /* CoACD's own defaults, but for fewer samples and a shorter search; the key of the cache
     * numbers them. */
    coacd_meshes pieces = library->run(&mesh, concavity, most_pieces, 0, 50, 1000, 20, 60, 2, false,
                                       true, false, 256, false, 0.01, 0, 0, false);
    send(output, &pieces.count, sizeof pieces.count);
    for (const coacd_mesh *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        send(output, &piece->point_count, sizeof piece->point_count);
        send(output, piece->points, piece->point_count * sizeof(vector3d));
    }
    _exit(EXIT_SUCCESS);
}

/* ---- The host ---- */

static heddle_status receive(int input, diagnostics *report, const char *name, text *answer) {
    for (int waited = 0; waited < 1000 * MOST_SECONDS; waited += PROGRESS_MILLISECONDS) {
        TRY(diagnostics_progress(report, "splitting %s into convex pieces", name));
        while (poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, PROGRESS_MILLISECONDS)) {
            char part[4096];
            ssize_t bytes = read(input, part, sizeof part);
            if (bytes == 0 || (bytes < 0 && errno != EINTR && errno != EAGAIN)) {
                return HEDDLE_OK;
            }
            text_append_bytes(answer, part, bytes > 0 ? (size_t)bytes : 0);
        }
    }
    return FAIL(HEDDLE_ERROR_UNSUPPORTED, "CoACD took over %d s; simplify the mesh", MOST_SECONDS);
}

static heddle_status run_child(const coacd_library *library, const welded_surface *surface,
                               int most_pieces, diagnostics *report, const char *name,
                               text *answer) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE, "CoACD cannot be started: %s", strerror(errno));
    }
    pid_t child = fork();
    if (child == 0) {
        split_in_child(library, surface, most_pieces, ends[1]);
    }
    heddle_status status =
        child < 0 ? FAIL(HEDDLE_ERROR_UNAVAILABLE, "CoACD cannot be started: %s", strerror(errno))
                  : HEDDLE_OK;
    close(ends[1]);
    if (child > 0) {
        status = receive(ends[0], report, name, answer);
        if (status != HEDDLE_OK) {
            kill(child, SIGKILL);
        }
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    close(ends[0]);
    return status;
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
    coacd_library library;
    TRY(load_library(memory, &library));
    struct stat facts = {0};
    stat(library.path, &facts);
    text key = {.memory = memory};
    text_append(&key, "CoACD of %lld bytes, settings 1, %d pieces, %zu points",
                (long long)facts.st_size, most_pieces, surface->point_count);
    text_append_bytes(&key, surface->points, surface->point_count * sizeof *surface->points);
    text_append_bytes(&key, surface->triangles, 3 * surface->triangle_count * sizeof(int));
    blob cached;
    if (cache_load(memory, (blob){key.data, key.length}, &cached) &&
        parse_pieces(memory, cached, pieces)) {
        return HEDDLE_OK;
    }
    text answer = {.memory = memory};
    TRY(run_child(&library, surface, most_pieces, report, name, &answer));
    if (!parse_pieces(memory, (blob){answer.data, answer.length}, pieces)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED, "CoACD failed on it; repair it, or split it by hand");
    }
    cache_store((blob){key.data, key.length}, (blob){answer.data, answer.length}, report);
    return HEDDLE_OK;
}
