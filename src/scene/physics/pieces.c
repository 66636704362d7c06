/* A concave mesh as several convex hulls. */
#include "scene/physics/coacd.h"
#include "scene/physics/section.h"
#include "scene/physics/solids.h"
#include "scene/primvar.h"

enum { DEFAULT_PIECES = 32, MOST_PIECES = 2048 };

/* In the mesh's own space, so that all its scales share one. */
typedef struct decomposition {
    point_sets pieces; /* none if the hull has to do */
    const char *flaw;  /* or NULL */
    mass_sum mass;     /* 0 unless the mesh is closed */
} decomposition;

static const decomposition *decompose(physics_reader *reader, const physics_prim *at, size_t mesh,
                                      int most_pieces) {
    const char *key = string_format(reader->scratch, "%zu %d", mesh, most_pieces);
    decomposition *made = string_map_get(&reader->decompositions, key);
    if (made) {
        return made;
    }
    made = ARENA_NEW(reader->scratch, decomposition, 1);
    string_map_put(reader->scratch, &reader->decompositions, key, made);
    welded_surface surface =
        surface_weld(reader->scratch, &reader->load->model->meshes.items[mesh]);
    made->mass = surface.mass;
    if (most_pieces == 1 || !surface.triangle_count || surface_is_convex(&surface)) {
        return made;
    }
    heddle_status status = coacd_split(reader->scratch, &surface, most_pieces, reader->load->report,
                                       usd_prim_path(at->prim), &made->pieces);
    for (size_t index = 0; status == HEDDLE_OK && index < made->pieces.count; index++) {
        status = check_finite(at->prim, "points", &made->pieces.items[index]);
    }
    if (status == HEDDLE_ERROR_CANCELLED) {
        keep_status(reader, status);
    }
    if (status != HEDDLE_OK) {
        made->pieces.count = 0;
        made->flaw = string_copy(reader->scratch, error_message());
    }
    return made;
}

void split_mesh(physics_reader *reader, physics_prim *at, const matrix4 *stretch, mass_sum *mass) {
    section physx =
        open_section(reader, at->collision_source, NULL, "physxConvexDecompositionCollision:");
    double most = section_number(&physx, "maxConvexHulls", ABOVE_ZERO, DEFAULT_PIECES);
    size_t mesh = SIZE_MAX;
    if (reader->status != HEDDLE_OK ||
        !keep_status(reader, read_mesh(reader->load, at->prim, &mesh)) || mesh == SIZE_MAX) {
        return;
    }
    const decomposition *made = decompose(reader, at, mesh, (int)fmin(ceil(most), MOST_PIECES));
    if (made->flaw) {
        omit(reader->load, at->prim, "a convexDecomposition collides as one hull: %s", made->flaw);
    }
    mass_sum total = {0};
    for (size_t index = 0; index < made->pieces.count; index++) {
        const shared_hull *hull = hull_of_points(reader, &made->pieces.items[index], stretch);
        if (hull) {
            ARRAY_PUSH(reader->scratch, &at->pieces, hull->index);
            mass_add(&total, &hull->mass);
        }
    }
    /* Pieces overlap and fill small hollows, so they would weigh too much. */
    if (made->mass.mass > 0) {
        *mass = mass_transformed(&made->mass, stretch);
    } else if (total.mass > 0) {
        *mass = total;
        if (!has_value(at->prim, "physics:mass") && !has_value(at->owner->prim, "physics:mass")) {
            omit(reader->load, at->prim,
                 "a decomposed Mesh that is not closed weighs as a thin shell; set physics:mass");
        }
    }
}
