/* The pass that renders a product's images, and fills its tables. */
#include "sensors/camera/camera.h"

#include "sensors/images/images.h"
#include "sensors/lenses/lenses.h"
#include "sensors/lights/lights.h"
#include "sensors/looks/looks.h"
#include "sensors/path/path.h"
#include "sensors/world/world.h"

#define SHADED_KINDS KIND_BITS(IMAGE_COLOR, IMAGE_HDR)
#define LABELLED_KINDS KIND_BITS(IMAGE_CLASS, IMAGE_TIGHT)
#define EXTRA_KINDS KIND_BITS(IMAGE_NORMAL, IMAGE_TIGHT)
#define DRAWN_KINDS KIND_BITS(IMAGE_COLOR, IMAGE_TIGHT)
#define SURVEYED_KINDS KIND_BITS(IMAGE_SELECTION, IMAGE_COVERAGE)

typedef struct camera_pass {
    const sensors *shared;
    tensor_list outputs[OUTPUT_KIND_COUNT];
    const scene_product *product;
    uint64_t kinds;    /* a bit for each kind of output that it is made for */
    frame_pass *added; /* NULL while the product renders other kinds */
    lighting lights;   /* zeros unless it shades */
    tensor *views;
    /* Each of these is NULL unless one of the kinds needs it. */
    fast_mode *fast;
    path_mode *paths;
    flow_history *history;
    survey *surveyor;
    box_maker *boxes;
    map_maker *maps;
    calibrator *calibration;
} camera_pass;

/* Adds the tallies that boxes are made from. */
static uint64_t with_tallies(uint64_t kinds) {
    uint64_t tight = KIND_BIT(OUTPUT_TIGHT_BOXES);
    return kinds | (kinds & tight ? KIND_BIT(IMAGE_TIGHT) : 0) |
           (kinds & BOX_KINDS & ~tight ? KIND_BIT(IMAGE_COVERAGE) : 0);
}

/* Those that the path-traced mode takes from the fast one. */
static uint64_t traced_kinds(const camera_pass *pass, uint64_t kinds) {
    return pass->product->mode == RENDER_PATH_TRACED ? kinds & SHADED_KINDS : 0;
}

/* All but the addresses. */
static picture describe_picture(const camera_pass *pass, size_t tile) {
    const scene_product *product = pass->product;
    size_t row = tile / (size_t)product->tiles_across * (size_t)product->tile_height;
    size_t column = tile % (size_t)product->tiles_across * (size_t)product->tile_width;
    return (picture){.lights = pass->lights,
                     .tile = (uint32_t)tile,
                     .tile_count = (uint32_t)product->tiles.count,
                     .width = (uint32_t)product->tile_width,
                     .height = (uint32_t)product->tile_height,
                     .image_width = (uint32_t)product->width,
                     .image_height = (uint32_t)product->height,
                     .first_pixel = (uint32_t)(row * (size_t)product->width + column),
                     .lens = lens_of_tile(pass->shared->model, product, tile)};
}

/* ---- Planning ---- */

static camera_images choose_images(const camera_pass *pass, void *const *filled, uint64_t kinds) {
    const scene_product *product = pass->product;
    camera_images images = {.has_float_hdr = product->has_float_hdr,
                            .has_extras = (kinds & EXTRA_KINDS) != 0,
                            .width = (uint32_t)product->tile_width,
                            .height = (uint32_t)product->tile_height,
                            .tile_count = (uint32_t)product->tiles.count,
                            .names = labels_view(pass->shared)};
    for (uint32_t kind = 0; kind < IMAGE_KIND_COUNT; kind++) {
        images.at[kind] = kinds & KIND_BIT(kind) ? filled[kind] : NULL;
    }
    images.object_count = pass->boxes ? object_rows(&pass->shared->labels->numbers) : 0;
    images.before = pass->history ? history_view(pass->history) : images.before;
    return images;
}

static heddle_status emit_tile(const camera_pass *pass, size_t tile, void *const *filled,
                               uint64_t kinds) {
    const sensors *shared = pass->shared;
    picture drawn = describe_picture(pass, tile);
    drawn.view = world_view(shared);
    drawn.paint = looks_view(shared);
    drawn.lights = lights_view(shared, &pass->lights);
    drawn.views = tensor_address(pass->views);
    drawn.mask = frame_sensor_mask(shared->owner);
    uint64_t traced = traced_kinds(pass, kinds);
    if (traced) {
        drawn.images = choose_images(pass, filled, traced);
        TRY(path_emit(pass->paths, &drawn));
        kinds &= ~traced;
    }
    if (kinds & DRAWN_KINDS) {
        drawn.images = choose_images(pass, filled, kinds & DRAWN_KINDS);
        TRY(fast_emit(pass->fast, &drawn));
    }
    if (kinds & SURVEYED_KINDS) {
        drawn.images = choose_images(pass, filled, kinds & SURVEYED_KINDS);
        TRY(survey_emit(pass->surveyor, &drawn));
    }
    return HEDDLE_OK;
}

/* Fills at most one tensor of each kind. `filled` has their addresses. */
static heddle_status emit_outputs(const camera_pass *pass, void **filled, uint64_t kinds) {
    if (kinds & BOX_KINDS) {
        TRY(boxes_begin(pass->boxes, &filled[IMAGE_TIGHT]));
        filled[IMAGE_COVERAGE] = filled[IMAGE_TIGHT];
    }
    for (size_t tile = 0; tile < pass->product->tiles.count; tile++) {
        TRY(emit_tile(pass, tile, filled, with_tallies(kinds)));
    }
    for (uint32_t kind = IMAGE_KIND_COUNT; kind < OUTPUT_KIND_COUNT; kind++) {
        uint64_t wanted = kinds & KIND_BIT(kind);
        TRY(wanted & BOX_KINDS ? boxes_emit(pass->boxes, kind, filled[kind]) : HEDDLE_OK);
        TRY(wanted & MAP_KINDS ? maps_emit(pass->maps, kind, filled[kind]) : HEDDLE_OK);
    }
    return kinds & CALIBRATION_KINDS ? calibration_emit(pass->calibration, filled) : HEDDLE_OK;
}

/* The address of the next wanted tensor from `*position` on, or NULL. */
static void *next_wanted(const tensor_list *outputs, size_t *position) {
    while (*position < outputs->count) {
        tensor *output = outputs->items[(*position)++];
        output->status = COMPOSITE_COMPLETE;
        if (tensor_is_wanted(output)) {
            return tensor_address(output);
        }
    }
    return NULL;
}

/* Each camera is drawn once, unless the product lists a kind of image more than once. */
static heddle_status plan_camera(void *state, frame *owner) {
    const camera_pass *pass = state;
    TRY(pass->history && !frame_is_refresh(owner) ? history_emit(pass->history) : HEDDLE_OK);
    size_t positions[OUTPUT_KIND_COUNT] = {0};
    for (;;) {
        void *filled[OUTPUT_KIND_COUNT];
        uint64_t kinds = 0;
        for (uint32_t kind = 0; kind < OUTPUT_KIND_COUNT; kind++) {
            filled[kind] = next_wanted(&pass->outputs[kind], &positions[kind]);
            kinds |= filled[kind] ? KIND_BIT(kind) : 0;
        }
        if (!kinds) {
            return HEDDLE_OK;
        }
        TRY(emit_outputs(pass, filled, kinds));
    }
}

/* ---- Making the pass ---- */

static heddle_status prepare_drawing(sensors *shared, camera_pass *pass) {
    uint64_t kinds = with_tallies(pass->kinds);
    if (kinds & (SHADED_KINDS | KIND_BIT(IMAGE_ALBEDO))) {
        TRY(looks_prepare(shared, LOOKS_COLORS));
    }
    TRY(kinds & KIND_BIT(IMAGE_NORMAL) ? looks_prepare(shared, LOOKS_NORMALS) : HEDDLE_OK);
    TRY(kinds & SHADED_KINDS ? lights_prepare(shared, pass->product, &pass->lights) : HEDDLE_OK);
    TRY(kinds & LABELLED_KINDS ? labels_prepare(shared) : HEDDLE_OK);
    uint32_t traced = (uint32_t)traced_kinds(pass, kinds);
    uint32_t drawn_kinds = (uint32_t)(kinds & DRAWN_KINDS) & ~traced;
    uint32_t surveyed_kinds = (uint32_t)(kinds & SURVEYED_KINDS);
    TRY(traced ? path_create(shared, pass->product, &pass->paths) : HEDDLE_OK);
    TRY(drawn_kinds ? fast_create(shared, &pass->fast) : HEDDLE_OK);
    TRY(surveyed_kinds ? survey_create(shared, &pass->surveyor) : HEDDLE_OK);
    for (size_t tile = 0; tile < pass->product->tiles.count; tile++) {
        const picture drawn = describe_picture(pass, tile);
        TRY(traced ? path_request(pass->paths, &drawn, traced) : HEDDLE_OK);
        TRY(drawn_kinds ? fast_request(pass->fast, &drawn, drawn_kinds) : HEDDLE_OK);
        TRY(surveyed_kinds ? survey_request(pass->surveyor, &drawn, surveyed_kinds) : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

/* A product's passes share one, so that an edit of its other outputs loses no frame. */
static heddle_status find_history(sensors *shared, camera_pass *pass) {
    for (size_t index = 0; index < shared->cameras.count; index++) {
        const camera_pass *other = shared->cameras.items[index];
        if (other->product == pass->product && other->history) {
            pass->history = other->history;
            return HEDDLE_OK;
        }
    }
    return history_create(shared, pass->views, &pass->history);
}

static heddle_status report_missing_labels(const camera_pass *pass) {
    const sensors *shared = pass->shared;
    if (!(pass->kinds & (KIND_BITS(IMAGE_CLASS, IMAGE_OBJECT_ID) | BOX_KINDS)) ||
        shared->labels->numbers.class_names.count > FIRST_LABEL) {
        return HEDDLE_OK;
    }
    return diagnostics_warn(frame_describe(shared->owner)->report,
                            "%s: no drawn prim has a semantic label, so semantic outputs tell none "
                            "apart; apply SemanticsLabelsAPI, or render InstanceIndex",
                            usd_prim_path(pass->product->prim));
}

static heddle_status prepare_pass(sensors *shared, camera_pass *pass) {
    const scene_product *product = pass->product;
    uint64_t kinds = pass->kinds;
    TRY(lenses_find_views(shared, product, &pass->views));
    TRY(prepare_drawing(shared, pass));
    TRY(report_missing_labels(pass));
    TRY(kinds & KIND_BIT(IMAGE_MOTION) ? find_history(shared, pass) : HEDDLE_OK);
    TRY(kinds & BOX_KINDS ? boxes_create(shared, product, kinds, &pass->boxes) : HEDDLE_OK);
    TRY(kinds & MAP_KINDS ? maps_create(shared, &pass->maps) : HEDDLE_OK);
    return kinds & CALIBRATION_KINDS
               ? calibration_create(shared, product, pass->views, &pass->calibration)
               : HEDDLE_OK;
}

/* A pass that an edit has replaced is kept for the next, so edits take no more and more memory. */
static heddle_status find_pass(sensors *shared, const scene_product *product, uint64_t kinds,
                               camera_pass **found) {
    for (size_t index = 0; index < shared->cameras.count; index++) {
        *found = shared->cameras.items[index];
        if ((*found)->product == product && (*found)->kinds == kinds) {
            return HEDDLE_OK;
        }
    }
    arena *memory = frame_memory(shared->owner);
    camera_pass *pass = *found = ARENA_NEW(memory, camera_pass, 1);
    *pass = (camera_pass){.shared = shared, .product = product, .kinds = kinds};
    TRY(prepare_pass(shared, pass));
    ARRAY_PUSH(memory, &shared->cameras, pass);
    return HEDDLE_OK;
}

static void remove_pass(sensors *shared, const scene_product *product) {
    for (size_t index = 0; index < shared->cameras.count; index++) {
        camera_pass *pass = shared->cameras.items[index];
        if (pass->product == product && pass->added) {
            frame_remove_pass(shared->owner, pass->added);
            pass->added = NULL;
        }
    }
}

static heddle_status add_pass(camera_pass *pass, const sensor_output *outputs, size_t count) {
    const sensors *shared = pass->shared;
    for (uint32_t kind = 0; kind < OUTPUT_KIND_COUNT; kind++) {
        pass->outputs[kind].count = 0;
    }
    for (size_t index = 0; index < count; index++) {
        uint32_t kind;
        TRY(find_output_kind(outputs[index].source_name, outputs[index].field, &kind));
        ARRAY_PUSH(frame_memory(shared->owner), &pass->outputs[kind], outputs[index].filled);
    }
    arena scratch = {0};
    tensor_list reads = {0}, writes = {0};
    for (size_t index = 0; index < count; index++) {
        ARRAY_PUSH(&scratch, &writes, outputs[index].filled);
    }
    list_tensor(&scratch, &reads, pass->views);
    list_tensor(&scratch, &reads, pass->boxes || pass->paths ? shared->instance_transforms : NULL);
    world_list_reads(shared, &scratch, &reads);
    lights_list_reads(shared, &scratch, &reads);
    pass->added =
        frame_add_pass(shared->owner, &(pass_desc){.name = usd_prim_path(pass->product->prim),
                                                   .stage = STAGE_SENSORS,
                                                   .reads = reads.items,
                                                   .read_count = reads.count,
                                                   .writes = writes.items,
                                                   .write_count = writes.count,
                                                   .plan = plan_camera,
                                                   .state = pass});
    arena_free(&scratch);
    return HEDDLE_OK;
}

heddle_status camera_set_outputs(sensors *shared, const scene_product *product,
                                 const sensor_output *outputs, size_t count) {
    if (count && !product->tiles.count) {
        return USD_FAIL(product->prim, "camera",
                        "the product has no camera; add `rel camera = </path/to/Camera>`");
    }
    uint64_t kinds = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t kind;
        TRY(find_output_kind(outputs[index].source_name, outputs[index].field, &kind));
        kinds |= KIND_BIT(kind);
    }
    camera_pass *pass = NULL;
    TRY(kinds ? find_pass(shared, product, kinds, &pass) : HEDDLE_OK);
    remove_pass(shared, product);
    return pass ? add_pass(pass, outputs, count) : HEDDLE_OK;
}
