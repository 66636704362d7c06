/* The pass that renders a product's images. */
#include "sensors/camera/camera.h"

#include "sensors/camera/picture.h"
#include "sensors/lenses/lenses.h"
#include "sensors/lights/lights.h"
#include "sensors/looks/looks.h"
#include "sensors/world/world.h"

static const struct {
    const char *source_name;
    element_type element;
} image_kinds[IMAGE_KIND_COUNT] = {
    [IMAGE_COLOR] = {"LdrColor", {kDLUInt, 8, 4}},
    [IMAGE_HDR] = {"HdrColor", {kDLFloat, 16, 4}},
    [IMAGE_DISTANCE] = {"DistanceToCameraSD", {kDLFloat, 32, 1}},
    [IMAGE_DEPTH] = {"DistanceToImagePlaneSD", {kDLFloat, 32, 1}},
    [IMAGE_INSTANCE] = {"InstanceIndex", {kDLUInt, 32, 1}},
};

typedef struct camera_pass {
    const sensors *shared;
    tensor_list images[IMAGE_KIND_COUNT];
    const scene_product *product;
    uint32_t kinds;    /* a bit for each kind of image that its kernels are made for */
    frame_pass *added; /* NULL while the product renders other kinds */
    lighting lights;   /* zeros unless it shades */
    tensor *views;
    fast_mode *fast;
} camera_pass;

static heddle_status find_image_kind(const char *source_name, int *kind) {
    const char *names[IMAGE_KIND_COUNT];
    for (*kind = 0; *kind < IMAGE_KIND_COUNT; ++*kind) {
        names[*kind] = image_kinds[*kind].source_name;
        if (string_equal(source_name, names[*kind])) {
            return HEDDLE_OK;
        }
    }
    arena memory = {0};
    error_set("the camera does not render \"%s\"; it renders %s", source_name,
              string_join(&memory, names, IMAGE_KIND_COUNT));
    arena_free(&memory);
    return HEDDLE_ERROR_UNSUPPORTED;
}

heddle_status camera_image_layout(const scene_product *product, const char *source_name,
                                  layout *form) {
    int kind;
    TRY(find_image_kind(source_name, &kind));
    *form = (layout){.element = image_kinds[kind].element,
                     .is_image = true,
                     .rank = 2,
                     .shape = {product->height, product->width}};
    if (kind == IMAGE_HDR && product->has_float_hdr) {
        form->element.bits = 32;
    }
    return HEDDLE_OK;
}

heddle_status camera_check_source(const char *source_name) {
    int kind;
    return find_image_kind(source_name, &kind);
}

heddle_status camera_describe_output(const scene *model, const scene_product *product,
                                     const char *source_name, arena *memory,
                                     output_form *described) {
    (void)model;
    (void)memory;
    *described = (output_form){0};
    return camera_image_layout(product, source_name, &described->form);
}

static bool has_kind(const camera_pass *pass, uint32_t kind) {
    return pass->kinds >> kind & 1U;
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

static heddle_status emit_tile(const camera_pass *pass, size_t tile, const camera_images *images) {
    const sensors *shared = pass->shared;
    picture drawn = describe_picture(pass, tile);
    drawn.view = world_view(shared);
    drawn.paint = looks_view(shared);
    drawn.lights = lights_view(shared, &pass->lights);
    drawn.images = *images;
    drawn.views = tensor_address(pass->views);
    drawn.mask = frame_sensor_mask(shared->owner);
    return fast_emit(pass->fast, &drawn);
}

/* The address of the next wanted image from `*position` on, or NULL. */
static void *next_wanted(const tensor_list *images, size_t *position) {
    while (*position < images->count) {
        const tensor *image = images->items[(*position)++];
        if (tensor_is_wanted(image)) {
            return tensor_address(image);
        }
    }
    return NULL;
}

/* One launch for each camera, unless the product lists a kind of image more than once. */
static heddle_status plan_camera(void *state, frame *owner) {
    camera_pass *pass = state;
    (void)owner;
    camera_images images = {.has_float_hdr = pass->product->has_float_hdr};
    size_t positions[IMAGE_KIND_COUNT] = {0};
    for (;;) {
        bool is_wanted = false;
        for (int kind = 0; kind < IMAGE_KIND_COUNT; kind++) {
            images.at[kind] = next_wanted(&pass->images[kind], &positions[kind]);
            is_wanted = is_wanted || images.at[kind] != NULL;
        }
        if (!is_wanted) {
            return HEDDLE_OK;
        }
        for (size_t index = 0; index < pass->product->tiles.count; index++) {
            TRY(emit_tile(pass, index, &images));
        }
    }
}

/* A pass that an edit has replaced is kept for the next, so edits take no more and more memory. */
static heddle_status find_pass(sensors *shared, const scene_product *product, uint32_t kinds,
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
    if (has_kind(pass, IMAGE_COLOR) || has_kind(pass, IMAGE_HDR)) {
        TRY(looks_prepare(shared, LOOKS_COLORS));
        TRY(lights_prepare(shared, product, &pass->lights));
    }
    TRY(lenses_find_views(shared, product, &pass->views));
    TRY(fast_create(shared, product, &pass->fast));
    for (size_t tile = 0; tile < product->tiles.count; tile++) {
        const picture drawn = describe_picture(pass, tile);
        TRY(fast_request(pass->fast, &drawn, kinds));
    }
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

static heddle_status add_pass(camera_pass *pass, const sensor_output *images, size_t image_count) {
    const sensors *shared = pass->shared;
    for (int kind = 0; kind < IMAGE_KIND_COUNT; kind++) {
        pass->images[kind].count = 0;
    }
    for (size_t index = 0; index < image_count; index++) {
        int kind;
        TRY(find_image_kind(images[index].source_name, &kind));
        ARRAY_PUSH(frame_memory(shared->owner), &pass->images[kind], images[index].filled);
    }
    arena scratch = {0};
    tensor_list reads = {0}, writes = {0};
    for (size_t index = 0; index < image_count; index++) {
        ARRAY_PUSH(&scratch, &writes, images[index].filled);
    }
    list_tensor(&scratch, &reads, pass->views);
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
                                 const sensor_output *images, size_t image_count) {
    if (image_count && !product->tiles.count) {
        return USD_FAIL(product->prim, "camera",
                        "the product has no camera; add `rel camera = </path/to/Camera>`");
    }
    uint32_t kinds = 0;
    for (size_t index = 0; index < image_count; index++) {
        int kind;
        TRY(find_image_kind(images[index].source_name, &kind));
        kinds |= 1U << (uint32_t)kind;
    }
    camera_pass *pass = NULL;
    TRY(kinds ? find_pass(shared, product, kinds, &pass) : HEDDLE_OK);
    remove_pass(shared, product);
    return pass ? add_pass(pass, images, image_count) : HEDDLE_OK;
}
