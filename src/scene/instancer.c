/* PointInstancers: each prototype is walked once, and its shapes are repeated at the points. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "scene/binding.h"
#include "scene/point_motion.h"
#include "scene/primvar.h"

/* A primvar that a shape's material reads, and that the instancer has for it. */
typedef struct supplied_primvar {
    uint32_t part, input;
    primvar values;
} supplied_primvar;

typedef struct supply {
    ARRAY(supplied_primvar) primvars;
    scene_part *run; /* a copy of the shape's, to change */
} supply;

/* The shapes of a prototype, in the space of a point. */
typedef struct prototype {
    bool is_read;
    scene_instance *shapes;
    supply *supplies; /* [count] */
    size_t count;
    size_t parent_length; /* of the part of their paths that is above the prototype */
} prototype;

typedef struct instancer {
    const visit *at;
    size_t count; /* points */
    const usd_value *indices, *positions, *orientations, *scales, *ids;
    point_motion motion;
    primvar colors;
    const usd_prim *color_source;
    const string_list *paths;
    prototype *prototypes; /* [paths->count] */
    int64_t *hidden;       /* ids, ascending */
    size_t hidden_count;
} instancer;

/* ---- The arrays ---- */

/* An empty array counts as none. */
static heddle_status check_length(const instancer *self, const char *name,
                                  const usd_value **array) {
    *array = *array && (*array)->count ? *array : NULL;
    if (*array && (*array)->count != self->count) {
        return USD_FAIL(self->at->prim, name, "%s has %zu values, but there are %zu protoIndices",
                        name, (*array)->count, self->count);
    }
    return HEDDLE_OK;
}

static heddle_status read_per_point(const instancer *self, const char *name, int components,
                                    const usd_value **array) {
    TRY(usd_read_array(self->at->prim, name, components, array));
    TRY(check_length(self, name, array));
    return *array ? check_finite(self->at->prim, name, *array) : HEDDLE_OK;
}

static int64_t id_at(const usd_value *ids, size_t index) {
    return ids->scalar == USD_SCALAR_INT64 ? ((const int64_t *)ids->data)[index]
                                           : ((const int32_t *)ids->data)[index];
}

static int compare_ids(const void *left, const void *right) {
    int64_t first = *(const int64_t *)left;
    int64_t second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

static heddle_status read_hidden_ids(loader *load, instancer *self) {
    const usd_value *invisible = NULL;
    TRY(read_integers(self->at->prim, "invisibleIds", &invisible));
    string_list inactive = usd_prim_metadata_list(self->at->prim, "inactiveIds", &load->scratch);
    self->hidden_count = inactive.count + (invisible ? invisible->count : 0);
    self->hidden = ARENA_NEW(&load->scratch, int64_t, self->hidden_count);
    for (size_t index = 0; index < self->hidden_count; index++) {
        self->hidden[index] = index < inactive.count ? strtoll(inactive.items[index], NULL, 10)
                                                     : id_at(invisible, index - inactive.count);
    }
    qsort(self->hidden, self->hidden_count, sizeof *self->hidden, compare_ids);
    return HEDDLE_OK;
}

static heddle_status check_primvar(loader *load, const instancer *self, const usd_prim *owner,
                                   primvar *read) {
    read->rate = read->rate == PER_PRIM ? PER_PRIM : PER_POINT;
    return primvar_check(load, owner, read, read->rate == PER_PRIM ? 1 : self->count);
}

static heddle_status read_colors(loader *load, instancer *self) {
    const visit *at = self->at;
    const usd_prim *source = has_value(at->prim, DISPLAY_COLOR) ? at->prim : at->color_source;
    TRY(source ? primvar_read(load, source, DISPLAY_COLOR, PER_PRIM, &self->colors) : HEDDLE_OK);
    self->color_source = source;
    return check_primvar(load, self, source, &self->colors);
}

static heddle_status read_points(loader *load, instancer *self) {
    const usd_prim *prim = self->at->prim;
    TRY(check_indices(prim, "protoIndices", self->indices, self->paths->count, "prototypes"));
    TRY(read_per_point(self, "positions", 3, &self->positions));
    if (!self->positions) {
        return USD_FAIL(prim, "positions", "a PointInstancer needs a position for each point");
    }
    TRY(read_per_point(self, "orientationsf", 4, &self->orientations));
    const char *turns = self->orientations ? "orientationsf" : "orientations";
    TRY(self->orientations ? HEDDLE_OK : read_per_point(self, turns, 4, &self->orientations));
    TRY(read_per_point(self, "scales", 3, &self->scales));
    const char *names[] = {"positions", turns, "scales"};
    const usd_value *starts[] = {self->positions, self->orientations, self->scales};
    TRY(read_point_motion(load, self->at, names, starts, &self->motion));
    TRY(read_integers(prim, "ids", &self->ids));
    TRY(check_length(self, "ids", &self->ids));
    TRY(read_hidden_ids(load, self));
    return read_colors(load, self);
}

static int64_t id_of(const instancer *self, size_t point) {
    return self->ids ? id_at(self->ids, point) : (int64_t)point;
}

/* The point's prototype, or NULL if it is invisible or inactive. */
static prototype *prototype_at(const instancer *self, size_t point) {
    int64_t id = id_of(self, point);
    return bsearch(&id, self->hidden, self->hidden_count, sizeof id, compare_ids)
               ? NULL
               : &self->prototypes[(size_t)usd_value_number(self->indices, point)];
}

/* As in OpenUSD, the quaternion is not normalised. */
static matrix4 point_transform(const instancer *self, size_t point) {
    double turn[4] = {1, 0, 0, 0};
    for (int part = 0; self->orientations && part < 4; part++) {
        turn[part] = usd_value_number(self->orientations, point * 4 + part);
    }
    const double *imaginary = turn + 1;
    matrix4 made = matrix4_identity();
    for (int row = 0; row < 3; row++) {
        int next = (row + 1) % 3;
        int last = (row + 2) % 3;
        double size = self->scales ? usd_value_number(self->scales, point * 3 + row) : 1;
        made.at[row][row] =
            size *
            (1 - 2 * (imaginary[next] * imaginary[next] + imaginary[last] * imaginary[last]));
        made.at[row][next] =
            size * 2 * (imaginary[row] * imaginary[next] + turn[0] * imaginary[last]);
        made.at[row][last] =
            size * 2 * (imaginary[row] * imaginary[last] - turn[0] * imaginary[next]);
        made.at[3][row] = usd_value_number(self->positions, point * 3 + row);
    }
    return made;
}

/* ---- Prototypes ---- */

heddle_status count_instanced(loader *load, const usd_prim *prim, size_t count) {
    load->instanced += count;
    if (load->instanced > SCENE_MAX_INSTANCED) {
        return USD_FAIL(prim, NULL,
                        "the scene's PointInstancers make over %d shapes and prototype prims; use "
                        "fewer points, or merge each prototype's meshes",
                        SCENE_MAX_INSTANCED);
    }
    return HEDDLE_OK;
}

static heddle_status read_supply(loader *load, const instancer *self, const scene_instance *shape,
                                 supply *read) {
    const scene_part *run = &load->model->parts.items[shape->first_part];
    for (uint32_t index = 0; index < run->run * MATERIAL_LINK_COUNT; index++) {
        supplied_primvar found = {.part = index / MATERIAL_LINK_COUNT,
                                  .input = index % MATERIAL_LINK_COUNT};
        const scene_part *part = &run[found.part];
        const scene_link *wanted = &load->model->materials.items[part->material].links[found.input];
        bool is_lacking = wanted->primvar && part->sources[found.input].kind == FROM_NOWHERE;
        const usd_prim *owner = is_lacking ? primvar_owner(self->at->prim, wanted->primvar) : NULL;
        TRY(owner ? primvar_read_any(load, owner, wanted->primvar, &found.values) : HEDDLE_OK);
        TRY(check_primvar(load, self, owner, &found.values));
        if (found.values.values) {
            ARRAY_PUSH(&load->scratch, &read->primvars, found);
        }
    }
    read->run =
        read->primvars.count ? arena_copy(&load->scratch, run, run->run * sizeof *run) : NULL;
    return HEDDLE_OK;
}

static heddle_status read_prototype(loader *load, const instancer *self, prototype *read) {
    const char *path = self->paths->items[read - self->prototypes];
    read->is_read = true;
    visit root = {.prim = usd_stage_prim(load->stage, path),
                  .transform = matrix4_identity(),
                  .is_guide = self->at->is_guide,
                  .visibility = MOTION_NONE,
                  .instancer = self->at};
    if (!root.prim || !usd_prim_parent(root.prim)) {
        omit(load, self->at->prim, "the points of a prototype that names no prim are not drawn");
        return HEDDLE_OK;
    }
    scene *model = load->model;
    size_t first = model->instances.count;
    TRY(ancestors_bindings(load, root.prim, &root.bindings));
    TRY(read_subtree(load, &root));
    read->parent_length = (size_t)(strrchr(path, '/') - path);
    read->count = model->instances.count - first;
    if (read->count) {
        read->shapes = arena_copy(&load->scratch, model->instances.items + first,
                                  read->count * sizeof *read->shapes);
    }
    model->instances.count = first;
    read->supplies = ARENA_NEW(&load->scratch, supply, read->count);
    for (size_t index = 0; index < read->count; index++) {
        TRY(read_supply(load, self, &read->shapes[index], &read->supplies[index]));
    }
    return HEDDLE_OK;
}

static heddle_status check_nesting(const visit *at) {
    int depth = 1;
    for (const visit *outer = at->instancer; outer; outer = outer->instancer) {
        if (outer->prim == at->prim) {
            return USD_FAIL(at->prim, "prototypes",
                            "the PointInstancer is inside its own prototypes; move it out");
        }
        depth++;
    }
    if (depth > SCENE_MAX_INSTANCER_DEPTH) {
        return USD_FAIL(at->prim, "prototypes",
                        "PointInstancers are nested over %d deep; flatten some of them",
                        SCENE_MAX_INSTANCER_DEPTH);
    }
    return HEDDLE_OK;
}

/* ---- Repeating ---- */

static size_t element_of(const primvar *values, size_t point) {
    return values->rate == PER_PRIM ? 0 : point;
}

/* Gives a copy the point's primvars, where it has none of its own. */
static void paint_copy(loader *load, const instancer *self, size_t point, const supply *given,
                       scene_instance *made) {
    if (!made->color_source && self->colors.values) {
        made->color_source = self->color_source;
        for (int channel = 0; channel < 3; channel++) {
            made->color[channel] =
                primvar_number(&self->colors, element_of(&self->colors, point), channel);
        }
    }
    for (size_t index = 0; index < given->primvars.count; index++) {
        const supplied_primvar *one = &given->primvars.items[index];
        given->run[one->part].sources[one->input] =
            primvar_source(&one->values, element_of(&one->values, point));
    }
    made->first_part = given->run ? store_parts(load, given->run) : made->first_part;
}

static heddle_status add_point(loader *load, const instancer *self, size_t point,
                               const prototype *source) {
    const visit *at = self->at;
    scene *model = load->model;
    matrix4 placed = point_transform(self, point);
    scene_motion moving = {.start = matrix4_multiply(&placed, &at->transform)};
    TRY(self->motion.plays ? add_point_steps(load, &self->motion, point, &moving.step) : HEDDLE_OK);
    for (size_t index = 0; index < source->count; index++) {
        scene_instance made = source->shapes[index];
        matrix4 local = matrix4_multiply(&made.transform, &placed);
        made.transform = matrix4_multiply(&local, &at->transform);
        TRY(check_transform(at->prim, "positions", &made.transform));
        made.holder = at->prim;
        made.mount = mount_of(at);
        if (self->motion.plays) {
            moving.offset = source->shapes[index].transform;
            made.mount.motion = arena_copy(&model->memory, &moving, sizeof moving);
        } else if (at->motion) {
            scene_motion *own = arena_copy(&model->memory, at->motion, sizeof *own);
            own->offset = matrix4_multiply(&local, &at->motion->offset);
            made.mount.motion = own;
        }
        made.path = string_format(&model->memory, "%s[%" PRId64 "]%s", usd_prim_path(at->prim),
                                  id_of(self, point), made.path + source->parent_length);
        repeat_meaning(load, at, &placed, &source->shapes[index], &made);
        paint_copy(load, self, point, &source->supplies[index], &made);
        ARRAY_PUSH(&model->memory, &model->instances, made);
    }
    return HEDDLE_OK;
}

heddle_status read_instancer(loader *load, const visit *at) {
    static const unread_attribute unread[] = {
        {"velocities", 0}, {"angularVelocities", 0}, {"primvars:displayOpacity", 1}, {NULL, 0}};
    instancer self = {.at = at,
                      .paths = usd_property_targets(usd_prim_property(at->prim, "prototypes"))};
    TRY(check_nesting(at));
    TRY(read_integers(at->prim, "protoIndices", &self.indices));
    self.count = self.indices ? self.indices->count : 0;
    if (!self.count) {
        omit(load, at->prim, "a PointInstancer without protoIndices draws nothing");
        return HEDDLE_OK;
    }
    TRY(read_points(load, &self));
    omit_attributes(load, at->prim, unread);
    self.prototypes = ARENA_NEW(&load->scratch, prototype, self.paths->count);
    size_t total = 0;
    for (size_t point = 0; point < self.count; point++) {
        prototype *source = prototype_at(&self, point);
        TRY(source && !source->is_read ? read_prototype(load, &self, source) : HEDDLE_OK);
        total += source ? source->count : 0;
    }
    TRY(count_instanced(load, at->prim, total > self.count ? total : self.count));
    scene *model = load->model;
    model->instances.items =
        array_reserve(&model->memory, model->instances.items, &model->instances.capacity,
                      model->instances.count + total, sizeof(scene_instance));
    for (size_t point = 0; point < self.count; point++) {
        const prototype *source = prototype_at(&self, point);
        TRY(source ? add_point(load, &self, point, source) : HEDDLE_OK);
    }
    return HEDDLE_OK;
}
