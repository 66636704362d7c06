/* Fills the sieves of a picture. They may hold too much, but never too little. */
#include "sensors/camera/fast.kernel.h"

/* Of a strip, and of the coordinates that place an instance: more than rounding can move them. */
#define STRIP_MARGIN 0.02F
#define PLACE_MARGIN 4e-6F
/* A light's strips are not stretched to hold what is this many times the usual size: a floor. */
#define OUTSIZED 8

/* Where the rays come from. A direction has `spreads` false, and then only its axes count. */
typedef struct viewpoint {
    vector3 eye, axes[2], forward;
    bool spreads;
} viewpoint;

/* What an instance covers along each of a viewpoint's axes: nothing if low > high. */
typedef struct outline {
    float low[2], high[2];
} outline;

/* A box in shape space, grown by `rounding`, and the columns that take it to the world. */
typedef struct hull_of_instance {
    vector3 center, columns[3], half;
    float rounding, margin;
} hull_of_instance;

/* False if rounding would spoil the inverse. */
KERNEL_FUNCTION bool find_hull(const world *view, const placement *placed, hull_of_instance *hull) {
    uint32_t shape = placed->solid.shape;
    box core = {splat(0), vector(1, 1, shape == SHAPE_PLANE ? 0.0F : 1.0F)};
    hull->rounding = shape == SHAPE_SPHERE || shape == SHAPE_CAPSULE ? 1.0F : 0.0F;
    if (shape == SHAPE_MESH) {
        core = kernel_load(&view->cells[placed->solid.root - 1]).bounds;
    } else if (hull->rounding > 0) {
        core.half = vector(0, 0, placed->solid.half_length);
    }
    vector3 a = placed->to_shape.rows[0].linear;
    vector3 b = placed->to_shape.rows[1].linear;
    vector3 c = placed->to_shape.rows[2].linear;
    float determinant = dot(a, cross(b, c));
    hull->columns[0] = scale(cross(b, c), kernel_reciprocal(determinant));
    hull->columns[1] = scale(cross(c, a), kernel_reciprocal(determinant));
    hull->columns[2] = scale(cross(a, b), kernel_reciprocal(determinant));
    vector3 shift = combine(core.center, hull->columns[0], hull->columns[1], hull->columns[2]);
    hull->center = add(affine_translation(&placed->to_shape), shift);
    hull->half = core.half;
    hull->margin = PLACE_MARGIN * (sum(absolute(hull->center)) + 10 * sum(absolute(shift)));
    float size = fabsf(determinant);
    return size > 0.1F * length(a) * length(b) * length(c) && size > 1e-30F && size < 1e30F;
}

/* How far it reaches from its centre, times the length of `direction`. */
KERNEL_FUNCTION float reach_of(const hull_of_instance *hull, vector3 direction) {
    vector3 local = vector(dot(direction, hull->columns[0]), dot(direction, hull->columns[1]),
                           dot(direction, hull->columns[2]));
    return 1.001F * (dot(absolute(local), hull->half) + hull->rounding * length(local)) +
           hull->margin * sum(absolute(direction));
}

KERNEL_FUNCTION outline outline_of(const world *view, const viewpoint *from, uint32_t slot) {
    const outline nothing = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    const outline everything = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}};
    const placement placed = kernel_load(&view->placements[slot]);
    hull_of_instance hull;
    if (placed.solid.shape == SHAPE_HIDDEN) {
        return nothing;
    }
    if (!find_hull(view, &placed, &hull)) {
        return everything;
    }
    hull.margin += PLACE_MARGIN * sum(absolute(from->eye));
    vector3 offset = subtract(hull.center, from->eye);
    vector3 deeper = from->spreads ? from->forward : splat(0);
    float depth = from->spreads ? dot(deeper, offset) : 1;
    float thickness = reach_of(&hull, deeper);
    if (!(depth > 1.01F * thickness)) {
        return depth < -thickness ? nothing : everything;
    }
    outline covered;
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 2; axis++) {
        float middle = dot(from->axes[axis], offset) * kernel_reciprocal(depth);
        float reach = reach_of(&hull, add_scaled(from->axes[axis], deeper, -middle)) *
                      kernel_reciprocal(depth - thickness);
        covered.low[axis] = middle - reach;
        covered.high[axis] = middle + reach;
    }
    vector3 ends = vector(covered.low[0], covered.low[1], covered.high[0] + covered.high[1]);
    return is_bounded(ends) ? covered : everything;
}

/* The slots of one sieve. */
typedef struct sieve_work {
    uint32_t first, count;
    outline outlines[SIEVE_SLOTS];
} sieve_work;

KERNEL_FUNCTION void find_outlines(const world *view, const viewpoint *from, sieve_work *work) {
    KERNEL_ROLLED
    for (uint32_t index = 0; index < work->count; index++) {
        work->outlines[index] = outline_of(view, from, work->first + index);
    }
}

/* A place along the axis is in strip rate * place + start. Nothing is looked up within `unused` of
 * a strip's edges; and `has_ends` if nothing is beyond the outermost. */
KERNEL_FUNCTION void fill_strips(const sieve_work *work, uint32_t axis, float rate, float start,
                                 float unused, bool has_ends, uint32_t *strips) {
    uint32_t changes[SIEVE_STRIPS + 1] = {0};
    KERNEL_ROLLED
    for (uint32_t index = 0; index < work->count; index++) {
        const outline *covered = &work->outlines[index];
        float one = kernel_multiply_add(covered->low[axis], rate, start);
        float other = kernel_multiply_add(covered->high[axis], rate, start);
        float low = kernel_min(one, other) + unused;
        float high = kernel_max(one, other) - unused;
        bool is_outside = has_ends && (high < 0 || low >= SIEVE_STRIPS);
        if (covered->low[axis] <= covered->high[axis] && !is_outside) {
            changes[strip_at(low)] ^= 1U << index;
            changes[strip_at(high) + 1] ^= 1U << index;
        }
    }
    uint32_t present = 0;
    KERNEL_UNROLLED
    for (uint32_t strip = 0; strip < SIEVE_STRIPS; strip++) {
        present ^= changes[strip];
        strips[strip] = present;
    }
}

KERNEL_FUNCTION viewpoint viewpoint_of_camera(const camera_view *camera) {
    const viewpoint from = {camera->origin,
                            {camera->right, camera->up},
                            camera->forward,
                            camera->lens == LENS_PERSPECTIVE};
    return from;
}

KERNEL_FUNCTION void fill_for_camera(const picture *drawn, const camera_view *camera,
                                     const sieve_work *work, sieve *filled) {
    const uint32_t pixels[2] = {drawn->width, drawn->height};
    const uint32_t tile_sizes[2] = {TILE_WIDTH, TILE_HEIGHT};
    const float pixel_sizes[2] = {camera->pixel_width, -camera->pixel_height};
    const float centers[2] = {camera->center_x, camera->center_y};
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 2; axis++) {
        float per_pixel = 1 / (float)strip_size(pixels[axis], tile_sizes[axis]);
        float rate = per_pixel / pixel_sizes[axis];
        float start = 0.5F * (float)pixels[axis] * per_pixel - centers[axis] * rate;
        fill_strips(work, axis, rate, start, 0.4F * per_pixel, true, filled->strips[axis]);
    }
}

/* A lamp looks at the middle of the instances. */
KERNEL_FUNCTION viewpoint viewpoint_of_light(const world *view, const placed_light *light) {
    viewpoint from = {splat(0), {splat(0), splat(0)}, light->place, light->kind != LIGHT_DISTANT};
    if (from.spreads) {
        from.eye = light->place;
        from.forward = splat(0);
        KERNEL_ROLLED
        for (uint32_t slot = 0; slot < view->instance_count; slot++) {
            const placement placed = kernel_load(&view->placements[slot]);
            if (placed.solid.shape != SHAPE_HIDDEN && placed.solid.shape != SHAPE_PLANE) {
                vector3 offset = subtract(affine_translation(&placed.to_shape), from.eye);
                from.forward = add(from.forward, offset);
            }
        }
    }
    from.forward = is_bounded(normalize(from.forward)) ? normalize(from.forward) : vector(0, 0, 1);
    ray_screen screen = screen_of(from.forward);
    from.axes[0] = screen.u;
    from.axes[1] = screen.v;
    return from;
}

KERNEL_FUNCTION float size_of_outline(const outline *covered) {
    return covered->high[0] - covered->low[0] + (covered->high[1] - covered->low[1]);
}

/* Around all but the outsized. The mean of the sizes' bits is about that of their logarithms. */
KERNEL_FUNCTION outline outline_of_most(const sieve_work *work) {
    uint32_t logarithms = 0;
    uint32_t counted = 0;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < work->count; index++) {
        float size = size_of_outline(&work->outlines[index]);
        if (size > 0 && size < HUGE_LENGTH) {
            logarithms += word_of_float(size) / SIEVE_SLOTS;
            counted++;
        }
    }
    float limit = counted ? OUTSIZED * float_of_word(logarithms / counted * SIEVE_SLOTS) : 0;
    outline around = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    KERNEL_ROLLED
    for (uint32_t index = 0; index < work->count; index++) {
        const outline covered = work->outlines[index];
        KERNEL_UNROLLED
        for (uint32_t axis = 0; axis < 2; axis++) {
            if (size_of_outline(&covered) < limit) {
                around.low[axis] = kernel_min(around.low[axis], covered.low[axis]);
                around.high[axis] = kernel_max(around.high[axis], covered.high[axis]);
            }
        }
    }
    return around;
}

/* The outermost strips are left for the space around. */
KERNEL_FUNCTION void fill_for_light(const viewpoint *from, const sieve_work *work, sieve *filled) {
    const outline around = outline_of_most(work);
    const gauge constant = {splat(0), 1};
    const gauge ahead = {from->forward, -dot(from->forward, from->eye)};
    const gauge depth = from->spreads ? ahead : constant;
    filled->depth = depth;
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 2; axis++) {
        float width = around.high[axis] - around.low[axis];
        bool has_width = width > 1 / HUGE_LENGTH;
        float rate = has_width ? (SIEVE_STRIPS - 2 - 4 * STRIP_MARGIN) / width : 1;
        float start = has_width ? 1 + 2 * STRIP_MARGIN - around.low[axis] * rate : 0;
        const gauge across = {add_scaled(scale(from->axes[axis], rate), depth.rate, start),
                              start * depth.start - rate * dot(from->axes[axis], from->eye)};
        filled->across[axis] = across;
        fill_strips(work, axis, rate, start, -STRIP_MARGIN, false, filled->strips[axis]);
    }
}

/* A warp takes one sieve of many environments, so that its threads take the same turns. */
KERNEL_FUNCTION void fill_sieve(const fast_parameters *parameters, uint64_t item) {
    const picture *drawn = &parameters->drawn;
    const sieve_table *table = &drawn->view.sieves;
    uint32_t envs = (uint32_t)(parameters->item_count / ((uint64_t)table->views * table->words));
    uint32_t env = (uint32_t)(item % envs);
    uint32_t own = (uint32_t)(item / envs);
    bool is_camera = own < table->words;
    uint32_t light = own / table->words - 1;
    if (!(is_camera ? camera_is_sieved(table) : light_is_sieved(table, light))) {
        return;
    }
    const world view = world_of_environment(&drawn->view, env);
    const camera_view camera = kernel_load(picture_view(drawn, env));
    viewpoint from = viewpoint_of_camera(&camera);
    if (!is_camera) {
        const placed_light placed =
            kernel_load(TABLE_ROW(placed_light, drawn->lights.placed, env, light));
        from = viewpoint_of_light(&view, &placed);
    }
    sieve_work work;
    work.first = own % table->words * SIEVE_SLOTS;
    work.count = view.instance_count - work.first;
    work.count = work.count < SIEVE_SLOTS ? work.count : SIEVE_SLOTS;
    find_outlines(&view, &from, &work);
    if (is_camera) {
        fill_for_camera(drawn, &camera, &work, &view.sieves.first[own]);
    } else {
        fill_for_light(&from, &work, &view.sieves.first[own]);
    }
}

KERNEL(fill_sieves, fast_parameters, fill_sieve)
