/* heddle-decompose LIBRARY: runs CoACD, which prints, throws and may end its process. Its standard
 * input is a file that holds a coacd_request, and it adds the answer to that file. */
#include "scene/physics/coacd.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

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

typedef coacd_meshes (*coacd_run)(const coacd_mesh *mesh, double concavity, int most_pieces,
                                  int repair, int repair_resolution, int samples, int search_nodes,
                                  int search_iterations, int search_depth, bool aligns, bool merges,
                                  bool decimates, int most_points, bool extrudes, double margin,
                                  int makes_boxes, unsigned seed, bool is_in_meters);

static coacd_meshes split(coacd_run run, const coacd_request *request) {
    const double *points = (const double *)(request + 1);
    coacd_mesh mesh = {points, request->point_count,
                       (const int *)(points + 3 * request->point_count), request->triangle_count};
    /* CoACD's own defaults, but for fewer samples and a shorter search; the key of the cache
     * numbers them. */
    return run(&mesh, request->concavity, (int)request->most_pieces, 0, 50, 1000, 20, 60, 2, false,
               true, false, 256, false, 0.01, 0, 0, false);
}

/* The host finds out whether all of it arrived. */
static void answer(FILE *file, coacd_meshes pieces) {
    bool is_whole = fwrite(&pieces.count, sizeof pieces.count, 1, file) == 1;
    for (uint64_t index = 0; is_whole && index < pieces.count; index++) {
        const coacd_mesh *piece = &pieces.items[index];
        is_whole =
            fwrite(&piece->point_count, sizeof piece->point_count, 1, file) == 1 &&
            fwrite(piece->points, sizeof(vector3d), piece->point_count, file) == piece->point_count;
    }
}

int main(int count, char **arguments) {
    /* It ends with its host, which decides what Ctrl-C means. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_IGN);
    /* With more threads, the order of the pieces would vary. */
    setenv("OMP_NUM_THREADS", "1", true);
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user may choose the library */
    void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    coacd_run run;
    *(void **)&run = library ? dlsym(library, "CoACD_run") : NULL;
    off_t bytes = run ? lseek(STDIN_FILENO, 0, SEEK_END) : 0;
    const void *request =
        bytes > 0 ? mmap(NULL, (size_t)bytes, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0) : MAP_FAILED;
    FILE *file = request != MAP_FAILED ? fdopen(STDIN_FILENO, "a") : NULL;
    if (!file) {
        fputs("This program is a part of libheddle, which runs it.\n", stderr);
        return EXIT_FAILURE;
    }
    answer(file, split(run, request));
    _exit(fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
