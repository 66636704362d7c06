/* The names of a camera's outputs, and their layouts. */
#include "sensors/camera/camera.h"

#include "sensors/images/boxes.kernel.h"
#include "sensors/images/calibration.kernel.h"
#include "sensors/images/images.h"
#include "sensors/images/maps.kernel.h"

#define PARAMETERS_SOURCE "CameraParams"

typedef struct output_kind {
    const char *name; /* the source's, or the channel's; NULL for what users cannot ask for */
    element_type element;
    int64_t rows, columns; /* of each entry of a table, where it has such an axis */
} output_kind;

static const output_kind output_kinds[OUTPUT_KIND_COUNT] = {
    [IMAGE_COLOR] = {"LdrColor", {kDLUInt, 8, 4}, 0, 0},
    [IMAGE_HDR] = {"HdrColor", {kDLFloat, 16, 4}, 0, 0},
    [IMAGE_DISTANCE] = {"DistanceToCameraSD", {kDLFloat, 32, 1}, 0, 0},
    [IMAGE_DEPTH] = {"DistanceToImagePlaneSD", {kDLFloat, 32, 1}, 0, 0},
    [IMAGE_INSTANCE] = {"InstanceIndex", {kDLUInt, 32, 1}, 0, 0},
    [IMAGE_NORMAL] = {"NormalSD", {kDLFloat, 32, 4}, 0, 0},
    [IMAGE_ALBEDO] = {"DiffuseAlbedoSD", {kDLUInt, 8, 4}, 0, 0},
    [IMAGE_PROJECTED_DEPTH] = {"DepthSD", {kDLFloat, 32, 1}, 0, 0},
    [IMAGE_POSITION] = {"Camera3dPositionSD", {kDLFloat, 32, 4}, 0, 0},
    [IMAGE_MOTION] = {"TargetMotionSD", {kDLFloat, 32, 4}, 0, 0},
    [IMAGE_CLASS] = {"SemanticSegmentation", {kDLUInt, 32, 1}, 0, 0},
    [IMAGE_OBJECT] = {"NonStableInstanceSegmentation", {kDLUInt, 32, 1}, 0, 0},
    [IMAGE_OBJECT_ID] = {"SemanticInstanceSegmentation", {kDLUInt, 32, 4}, 0, 0},
    [IMAGE_STABLE_ID] = {"StableIdSegmentation", {kDLUInt, 32, 4}, 0, 0},
    [IMAGE_SELECTION] = {"SelectionState", {kDLUInt, 16, 4}, 0, 0},
    [OUTPUT_CLASS_MAP] = {"SemanticIdMap", {kDLUInt, 32, 1}, 0, 0},
    [OUTPUT_STABLE_MAP] = {"StableIdMap", {kDLUInt, 32, 1}, 0, 4},
    [OUTPUT_STABLE_CLASS_MAP] = {"StableIdSemanticIdMap", {kDLUInt, 32, 1}, 0, STABLE_CLASS_WORDS},
    [OUTPUT_INSTANCE_MAP] = {"InstanceMap", {kDLUInt, 32, 1}, 0, 0},
    [OUTPUT_OBJECT_MAP] = {"InstanceIdTokenMapSD", {kDLUInt, 32, 1}, 0, 4},
    [OUTPUT_TIGHT_BOXES] = {"BoundingBox2DTightSD", {kDLInt, 32, 1}, 0, FLAT_BOX_WIDTH},
    [OUTPUT_LOOSE_BOXES] = {"BoundingBox2DLooseSD", {kDLInt, 32, 1}, 0, FLAT_BOX_WIDTH},
    [OUTPUT_SOLID_BOXES] = {"BoundingBox3DSD", {kDLFloat, 32, 1}, 0, SOLID_BOX_WIDTH},
    [OUTPUT_OCCLUSION] = {"OcclusionSD", {kDLFloat, 32, 1}, 0, OCCLUSION_WIDTH},
    [OUTPUT_INTRINSICS] = {"CameraIntrinsics", {kDLFloat, 32, 1}, 3, 3},
    [OUTPUT_VIEW] = {"cameraViewTransform", {kDLFloat, 32, 1}, 4, 4},
    [OUTPUT_PROJECTION] = {"cameraProjection", {kDLFloat, 32, 1}, 4, 4},
    [OUTPUT_CLIPPING] = {"cameraNearFar", {kDLFloat, 32, 1}, 0, 2},
    [OUTPUT_RESOLUTION] = {"renderProductResolution", {kDLInt, 32, 1}, 0, 2},
    [OUTPUT_UNIT] = {"metersPerSceneUnit", {kDLFloat, 32, 1}, 0, 1},
    [OUTPUT_FISHEYE] = {"cameraFisheye", {kDLFloat, 32, 1}, 0, FISHEYE_NUMBERS},
    [OUTPUT_LENS] = {"cameraModel", {kDLInt, 32, 1}, 0, 1},
};

static const struct {
    const char *name;
    uint32_t kind;
} other_names[] = {
    {PARAMETERS_SOURCE, OUTPUT_VIEW},
    {"Depth", IMAGE_PROJECTED_DEPTH},
    {"XRDepth", IMAGE_PROJECTED_DEPTH},
    {"SemanticIdMapDeltas", OUTPUT_CLASS_MAP},
    {"StableIdMapDeltas", OUTPUT_STABLE_MAP},
    {"SemanticBoundingBox2DTight", OUTPUT_TIGHT_BOXES},
    {"SemanticBoundingBox2DLoose", OUTPUT_LOOSE_BOXES},
    {"SemanticBoundingBox3D", OUTPUT_SOLID_BOXES},
};

static heddle_status refuse_source(const char *source_name) {
    arena memory = {0};
    text names = {.memory = &memory};
    for (uint32_t kind = 0; kind < OUTPUT_VIEW; kind++) {
        if (output_kinds[kind].name) {
            text_append(&names, "%s, ", output_kinds[kind].name);
        }
    }
    error_set("the camera does not render \"%s\"; it renders %s" PARAMETERS_SOURCE, source_name,
              names.data);
    arena_free(&memory);
    return HEDDLE_ERROR_UNSUPPORTED;
}

heddle_status find_output_kind(const char *source_name, const char *field, uint32_t *kind) {
    uint32_t end = field ? OUTPUT_KIND_COUNT : OUTPUT_VIEW;
    for (*kind = field ? OUTPUT_VIEW : 0; *kind < end; ++*kind) {
        const char *name = output_kinds[*kind].name;
        if (name && string_equal(field ? field : source_name, name)) {
            return HEDDLE_OK;
        }
    }
    for (size_t index = 0; index < COUNT_OF(other_names); index++) {
        if (string_equal(source_name, other_names[index].name)) {
            *kind = other_names[index].kind;
            return HEDDLE_OK;
        }
    }
    return refuse_source(source_name);
}

heddle_status camera_check_source(const char *source_name) {
    uint32_t kind;
    return find_output_kind(source_name, NULL, &kind);
}

/* `entries` is 0 for what has none. Only a product with several cameras has an axis for them. */
static layout layout_of(const scene_product *product, uint32_t kind, size_t entries) {
    const output_kind *described = &output_kinds[kind];
    layout form = {.element = described->element, .is_image = kind < IMAGE_KIND_COUNT};
    bool has_tiles = product->tiles.count > 1 && !(KIND_BIT(kind) & MAP_KINDS);
    const int64_t image_axes[4] = {product->height, product->width};
    const int64_t table_axes[4] = {(int64_t)entries, has_tiles ? (int64_t)product->tiles.count : 0,
                                   described->rows, described->columns};
    for (size_t axis = 0; axis < COUNT_OF(table_axes); axis++) {
        form.shape[form.rank] = (form.is_image ? image_axes : table_axes)[axis];
        form.rank += form.shape[form.rank] != 0;
    }
    if (kind == IMAGE_HDR && product->has_float_hdr) {
        form.element.bits = 32;
    }
    return form;
}

/* No tensor is empty, so a table with nothing to list has one row without a name. */
static string_list name_rows(const scene *model, uint32_t kind, arena *memory) {
    const label_numbers numbers = labels_number(model, memory);
    if (kind == OUTPUT_CLASS_MAP || kind == OUTPUT_OBJECT_MAP) {
        return kind == OUTPUT_CLASS_MAP ? numbers.class_names : numbers.object_paths;
    }
    string_list names = {0};
    if (KIND_BIT(kind) & BOX_KINDS) {
        for (size_t id = FIRST_LABEL; id < numbers.object_paths.count; id++) {
            ARRAY_PUSH(memory, &names, numbers.object_paths.items[id]);
        }
    } else {
        for (size_t index = 0; index < model->instances.count; index++) {
            ARRAY_PUSH(memory, &names, model->instances.items[index].path);
        }
    }
    if (!names.count) {
        ARRAY_PUSH(memory, &names, "");
    }
    return names;
}

static output_form describe_parameters(const scene_product *product, arena *memory) {
    size_t count = OUTPUT_KIND_COUNT - OUTPUT_VIEW;
    output_field *fields = ARENA_NEW(memory, output_field, count);
    for (uint32_t kind = OUTPUT_VIEW; kind < OUTPUT_KIND_COUNT; kind++) {
        fields[kind - OUTPUT_VIEW] =
            (output_field){.name = output_kinds[kind].name, .form = layout_of(product, kind, 0)};
    }
    return (output_form){.fields = fields,
                         .field_count = count,
                         .name = PARAMETERS_SOURCE,
                         .doc = "The view and the lens that the frame was rendered with"};
}

heddle_status camera_describe_output(const scene *model, const scene_product *product,
                                     const char *source_name, arena *memory,
                                     output_form *described) {
    uint32_t kind;
    TRY(find_output_kind(source_name, NULL, &kind));
    if (kind == OUTPUT_VIEW) {
        *described = describe_parameters(product, memory);
        return HEDDLE_OK;
    }
    string_list names = {0};
    if (KIND_BIT(kind) & (MAP_KINDS | BOX_KINDS)) {
        names = name_rows(model, kind, memory);
    }
    *described =
        (output_form){.form = layout_of(product, kind, names.count), .labels = names.items};
    return HEDDLE_OK;
}
