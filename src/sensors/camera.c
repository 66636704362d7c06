/* The pass that renders a product's images. */
#include "sensors/camera.kernel.h"
#include "sensors/world.h"

static const struct {
    const char *source_name;
    element_type element;
} image_kinds[IMAGE_KIND_COUNT] = {
    [IMAGE_COLOR] = {"LdrColor", {kDLUInt, 8, 4}},
    [IMAGE_HDR] = {"HdrColor", {kDLFloat, 16, 4}},
    [IMAGE_DISTANCE] = {"DistanceToCameraSD", {kDLFloat, 32, 1}},
    [IMAGE_DEPTH] = {"DistanceToImagePlaneSD", {kDLFloat, 32, 1}},
    [IMAGE_INSTANCE] = {"NonStableInstanceSegmentation", {kDLUInt, 32, 1}},
};

typedef struct camera_pass {
    const sensors *shared;
    tensor_list images[IMAGE_KIND_COUNT];
    const scene_product *product;
    uint32_t kinds;              /* a bit for each kind of image that its kernels are made for */
    frame_pass *added;           /* NULL while the product renders other kinds */
    camera_parameters constants; /* all but the tensors' addresses, and what differs by camera */
    /* [shades][is orthographic]. The other images cost too little to specialise on. */
    device_kernel kernels[2][2];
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

static bool has_kind(const camera_pass *pass, uint32_t kind) {
    return pass->kinds >> kind & 1U;
}

static void aim_at_tile(const camera_pass *pass, size_t index, camera_parameters *parameters) {
    const scene_product *product = pass->product;
    const scene_tile *tile = &product->tiles.items[index];
    const scene_camera *camera = &pass->shared->model->cameras.items[tile->camera];
    size_t row = index / (size_t)product->tiles_across * parameters->height;
    size_t column = index % (size_t)product->tiles_across * parameters->width;
    parameters->first_pixel = (uint32_t)(row * parameters->image_width + column);
    parameters->camera = (uint32_t)tile->camera;
    parameters->center_x = (float)camera->window_center[0];
    parameters->center_y = (float)camera->window_center[1];
    parameters->pixel_width = (float)(tile->window_size[0] / product->tile_width);
    parameters->pixel_height = (float)(tile->window_size[1] / product->tile_height);
    parameters->near = (float)camera->clipping_range[0];
    parameters->far = (float)fmin(camera->clipping_range[1], HUGE_LENGTH);
    parameters->exposure = (float)camera->exposure;
    parameters->is_orthographic = camera->is_orthographic;
}

static engine_kernel describe_kernel(const camera_pass *pass, bool shades, bool is_orthographic) {
    const camera_parameters *constants = &pass->constants;
    const char *definitions = string_format(
        frame_memory(pass->shared->owner),
        "%s"
        "#define CAMERA_WIDTH %uU\n"
        "#define CAMERA_HEIGHT %uU\n"
        "#define CAMERA_IMAGE_WIDTH %uU\n"
        "#define CAMERA_IMAGE_HEIGHT %uU\n"
        "#define CAMERA_FIRST_PIXEL %s\n"
        "#define CAMERA_IS_ORTHOGRAPHIC %d\n"
        "#define CAMERA_SHADES %d\n"
        "#define CAMERA_HAS_HDR %d\n"
        "#define LIGHTING_DISTANT_COUNT %u\n"
        "#define LIGHTING_DOME_RAYS %u\n"
        "#define LIGHTING_DOME_SETS %u\n",
        pass->shared->definitions, constants->width, constants->height, constants->image_width,
        constants->image_height,
        pass->product->tiles.count > 1 ? "(parameters->first_pixel)" : "0U", is_orthographic,
        shades, has_kind(pass, IMAGE_HDR), constants->lights.distant_count,
        constants->lights.dome_rays, constants->lights.dome_sets);
    return (engine_kernel){.name = "camera_render",
                           .host = camera_render,
                           .file = "sensors/camera.kernel.c",
                           .files = sensors_embedded_files,
                           .definitions = definitions};
}

/* A step that wants no colour from a product that has it needs another kernel. */
static heddle_status emit_tile(camera_pass *pass, const camera_parameters *parameters) {
    frame *owner = pass->shared->owner;
    bool shades = parameters->images[IMAGE_COLOR] || parameters->images[IMAGE_HDR];
    device_kernel *loaded = &pass->kernels[shades][parameters->is_orthographic];
    if (!loaded->host && !loaded->cuda) {
        engine_kernel kernel = describe_kernel(pass, shades, parameters->is_orthographic);
        TRY(frame_load_kernel(owner, &kernel, loaded));
    }
    return frame_emit_items(owner, *loaded, parameters->item_count, parameters, sizeof *parameters);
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
    camera_parameters parameters = pass->constants;
    /* Checked this late because a batch so large nearly always fails first for want of memory. */
    if (parameters.item_count / TILE_PIXELS > UINT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "a RenderProduct may have 2^37 pixels over all environments; use fewer "
                    "environments or a lower resolution");
    }
    parameters.view = sensors_world(pass->shared);
    parameters.transforms = tensor_address(pass->shared->camera_transforms);
    const tensor *lights = pass->shared->light_transforms;
    parameters.lights.transforms = lights ? tensor_address(lights) : NULL;
    parameters.mask = frame_sensor_mask(owner);
    size_t positions[IMAGE_KIND_COUNT] = {0};
    for (;;) {
        bool is_wanted = false;
        for (int kind = 0; kind < IMAGE_KIND_COUNT; kind++) {
            parameters.images[kind] = next_wanted(&pass->images[kind], &positions[kind]);
            is_wanted = is_wanted || parameters.images[kind] != NULL;
        }
        if (!is_wanted) {
            return HEDDLE_OK;
        }
        for (size_t index = 0; index < pass->product->tiles.count; index++) {
            aim_at_tile(pass, index, &parameters);
            TRY(emit_tile(pass, &parameters));
        }
    }
}

static void set_constants(camera_pass *pass, const lighting *lights) {
    const scene_product *product = pass->product;
    uint64_t envs = (uint64_t)frame_describe(pass->shared->owner)->envs;
    uint32_t spacing = tile_spacing(lights->dome_sets);
    uint32_t tiles = tiles_over(product->tile_width, TILE_WIDTH, spacing) *
                     tiles_over(product->tile_height, TILE_HEIGHT, spacing);
    pass->constants =
        (camera_parameters){.item_count = envs * tiles * TILE_PIXELS,
                            .lights = *lights,
                            .camera_count = (uint32_t)pass->shared->model->cameras.count,
                            .width = (uint32_t)product->tile_width,
                            .height = (uint32_t)product->tile_height,
                            .image_width = (uint32_t)product->width,
                            .image_height = (uint32_t)product->height,
                            .has_float_hdr = product->has_float_hdr};
}

static heddle_status request_kernels(camera_pass *pass, bool shades) {
    const scene *model = pass->shared->model;
    bool is_requested[2] = {false, false};
    for (size_t index = 0; index < pass->product->tiles.count; index++) {
        size_t camera = pass->product->tiles.items[index].camera;
        bool is_orthographic = model->cameras.items[camera].is_orthographic;
        if (!is_requested[is_orthographic]) {
            is_requested[is_orthographic] = true;
            engine_kernel kernel = describe_kernel(pass, shades, is_orthographic);
            TRY(frame_request_kernel(pass->shared->owner, &kernel,
                                     &pass->kernels[shades][is_orthographic]));
        }
    }
    return HEDDLE_OK;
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
    lighting lights = {0};
    bool shades = has_kind(pass, IMAGE_COLOR) || has_kind(pass, IMAGE_HDR);
    if (shades) {
        TRY(upload_lighting(shared, product, &lights));
    }
    set_constants(pass, &lights);
    TRY(request_kernels(pass, shades));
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

static heddle_status add_pass(camera_pass *pass, const camera_image *images, size_t image_count) {
    const sensors *shared = pass->shared;
    for (int kind = 0; kind < IMAGE_KIND_COUNT; kind++) {
        pass->images[kind].count = 0;
    }
    for (size_t index = 0; index < image_count; index++) {
        int kind;
        TRY(find_image_kind(images[index].source_name, &kind));
        ARRAY_PUSH(frame_memory(shared->owner), &pass->images[kind], images[index].image);
    }
    arena scratch = {0};
    tensor_list reads = {0}, writes = {0};
    for (size_t index = 0; index < image_count; index++) {
        ARRAY_PUSH(&scratch, &writes, images[index].image);
    }
    tensor *inputs[] = {shared->camera_transforms, shared->placements, shared->top_nodes,
                        shared->light_transforms};
    for (size_t index = 0; index < COUNT_OF(inputs); index++) {
        if (inputs[index]) {
            ARRAY_PUSH(&scratch, &reads, inputs[index]);
        }
    }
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

heddle_status sensors_set_camera(sensors *shared, const scene_product *product,
                                 const camera_image *images, size_t image_count) {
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
