/* The shapes that a prim may show in place of its own. */
#include "scene/mesh.h"

/* Reads it where it stands, for its materials and labels, and then takes it off the stage. */
static heddle_status read_shape(loader *load, const usd_prim *prim, scene_shape shape,
                                uint32_t *index) {
    ARRAY(const usd_prim *) lineage = {0};
    for (const usd_prim *next = prim; usd_prim_parent(next); next = usd_prim_parent(next)) {
        ARRAY_PUSH(&load->scratch, &lineage, next);
    }
    visit at = {.is_invisible = true, .visibility = MOTION_NONE};
    while (lineage.count) {
        at.prim = lineage.items[--lineage.count];
        at.transform = matrix4_identity();
        TRY(inherit_state(load, &at));
    }
    matrix4 level = matrix4_identity();
    for (int entry = 0; entry < 9; entry++) {
        if (fabs(at.transform.at[entry / 3][entry % 3] - level.at[entry / 3][entry % 3]) > 1e-6) {
            omit(load, prim,
                 "as one of " MESHES_ATTRIBUTE " a prim loses its rotation and scale, and takes "
                 "the transform of the prim that shows it");
        }
    }
    at.transform = level;
    at.motion = NULL;
    scene *model = load->model;
    size_t count = model->instances.count;
    TRY(read_gprim(load, &at, shape));
    *index = (uint32_t)model->alternatives.count;
    ARRAY_PUSH(&model->memory, &model->alternatives, model->instances.items[count]);
    model->instances.count = count;
    return HEDDLE_OK;
}

static heddle_status find_option(loader *load, string_map *known, const usd_prim *chooser,
                                 const char *path, uint32_t *option) {
    const usd_prim *prim = usd_stage_prim(load->stage, path);
    scene_shape shape;
    if (!prim || !find_shape(prim, &shape)) {
        return USD_FAIL(chooser, MESHES_ATTRIBUTE,
                        MESHES_ATTRIBUTE
                        " names %s, which is %s; name a Mesh or a shape such as a Cube",
                        path, prim ? "not geometry itself" : "not on the stage");
    }
    const mesh_source *mesh = NULL;
    TRY(shape == SCENE_MESH ? find_mesh(load, prim, &mesh) : HEDDLE_OK);
    if (shape == SCENE_MESH && !mesh) {
        return USD_FAIL(prim, NULL,
                        "it is one of a prim's " MESHES_ATTRIBUTE
                        ", and has no faces; to show nothing, bind visibility");
    }
    uint32_t *index = string_map_get(known, path);
    if (!index && prim != chooser) {
        index = ARENA_NEW(&load->scratch, uint32_t, 1);
        TRY(read_shape(load, prim, shape, index));
        string_map_put(&load->scratch, known, path, index);
    }
    *option = prim == chooser ? SCENE_NONE : *index;
    return HEDDLE_OK;
}

static heddle_status read_mesh_choice(loader *load, string_map *known, const usd_prim *prim,
                                      const string_list *paths) {
    scene *model = load->model;
    double chosen = 0;
    TRY(read_finite(prim, MESH_ATTRIBUTE, 1, &chosen));
    if (chosen < 0 || chosen >= (double)paths->count || chosen != floor(chosen)) {
        return USD_FAIL(prim, MESH_ATTRIBUTE,
                        MESH_ATTRIBUTE
                        " must be a whole number from 0 to %zu, since " MESHES_ATTRIBUTE
                        " lists %zu",
                        paths->count - 1, paths->count);
    }
    const scene_choice made = {prim, (uint32_t)model->options.count, (uint32_t)paths->count,
                               (uint32_t)chosen};
    for (size_t index = 0; index < paths->count; index++) {
        uint32_t option;
        TRY(find_option(load, known, prim, paths->items[index], &option));
        ARRAY_PUSH(&model->memory, &model->options, option);
    }
    ARRAY_PUSH(&model->memory, &model->choices, made);
    return HEDDLE_OK;
}

static const string_list *meshes_of(const usd_prim *prim) {
    return usd_property_targets(usd_prim_property(prim, MESHES_ATTRIBUTE));
}

bool lists_meshes(const usd_prim *prim) {
    return meshes_of(prim)->count > 0;
}

void omit_idle_choice(loader *load, const usd_prim *prim) {
    scene_shape shape;
    if (lists_meshes(prim) ? !find_shape(prim, &shape) : has_value(prim, MESH_ATTRIBUTE)) {
        omit(load, prim,
             "only a Mesh or a shape that has `rel " MESHES_ATTRIBUTE "` chooses its mesh");
    }
}

heddle_status read_alternatives(loader *load) {
    scene *model = load->model;
    string_map known = {0}, choices = {0};
    for (size_t row = 0; row < model->instances.count; row++) {
        const usd_prim *prim = model->instances.items[row].prim;
        if (!lists_meshes(prim)) {
            continue;
        }
        uint32_t *number = string_map_get(&choices, usd_prim_path(prim));
        if (!number) { /* an instancer's copies choose together */
            TRY(read_mesh_choice(load, &known, prim, meshes_of(prim)));
            number = arena_copy(&load->scratch, &(uint32_t){(uint32_t)model->choices.count},
                                sizeof *number);
            string_map_put(&load->scratch, &choices, usd_prim_path(prim), number);
        }
        model->instances.items[row].choice = *number;
    }
    for (size_t index = 0; model->physics.bodies.count && index < model->physics.colliders.count;
         index++) {
        const usd_prim *prim = model->physics.colliders.items[index].prim;
        if (string_map_get(&choices, usd_prim_path(prim))) {
            omit(load, prim,
                 MESH_ATTRIBUTE
                 " changes only what sensors see; the prim collides with its own shape");
        }
    }
    return HEDDLE_OK;
}
