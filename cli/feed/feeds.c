#include "feed/feeds.h"

#include <inttypes.h>
#include <stdlib.h>

#include "feed/convert.h"
#include "files.h"
#include "formats/numbers.h"
#include "stage_values.h"

bool feeds_read(feed_set *set) {
    const assignment_list *feeds = &set->chosen->feeds;
    set->files = calloc(feeds->count + 1, sizeof *set->files);
    if (!set->files) {
        return FAIL("the host is out of memory; free some");
    }
    for (size_t index = 0; index < feeds->count; index++) {
        if (!array_file_read(feeds->items[index].value, false, &set->files[index])) {
            return false;
        }
    }
    return true;
}

void feeds_free(feed_set *set) {
    for (size_t index = 0; set->files && index < set->chosen->feeds.count; index++) {
        array_file_free(&set->files[index]);
    }
    free(set->files);
}

bool feed_names(const char *given, const char *tensor) {
    return strcmp(given, given[0] == '/' ? tensor : last_name(tensor)) == 0;
}

bool is_fed(const options *chosen, const char *tensor) {
    for (size_t index = 0; index < chosen->feeds.count; index++) {
        if (feed_names(chosen->feeds.items[index].name, tensor)) {
            return true;
        }
    }
    return false;
}

/* ---- Shapes ---- */

/* Three axes are [height, width, channels], unless only [envs, height, width] makes sense. */
static fed_images view_images(const array_file *file, const int64_t *wanted) {
    const int64_t *shape = file->shape;
    bool ends_in_size =
        file->rank == 3 && shape[1] == wanted[AXIS_ROW] && shape[2] == wanted[AXIS_COLUMN];
    bool starts_with_size =
        shape[0] == wanted[AXIS_ROW] && shape[1] == wanted[AXIS_COLUMN] && shape[2] <= 4;
    bool is_batch =
        file->rank == 4 || (file->format == ARRAY_NPY && ends_in_size && !starts_with_size);
    fed_images images = {.file = file, .shape = {1, 1, 1, 1}};
    int64_t stride = file->type.bits / 8;
    for (int step = 0; step < file->rank; step++) {
        int axis = file->is_fortran_order ? step : file->rank - 1 - step;
        images.shape[axis + !is_batch] = shape[axis];
        images.strides[axis + !is_batch] = stride;
        stride *= shape[axis];
    }
    return images;
}

static bool refuse_shape(const array_file *file, const heddle_tensor_info *image) {
    const int64_t *wanted = image->view.shape;
    return FAIL("%s has the shape [%s]; %s takes [height, width, channels] = [%" PRId64 ", %" PRId64
                ", %" PRId64 "], or that after an axis of environments",
                file->path, describe_shape(file->shape, file->rank).text, image->name,
                wanted[AXIS_ROW], wanted[AXIS_COLUMN], wanted[AXIS_CHANNEL]);
}

static bool check_shape(const fed_images *images, const heddle_tensor_info *image) {
    const int64_t *given = images->shape, *wanted = image->view.shape;
    const char *path = images->file->path;
    if (images->file->rank < 2 || given[AXIS_CHANNEL] > 4 || !given[AXIS_ENV] || !given[AXIS_ROW] ||
        !given[AXIS_COLUMN] || !given[AXIS_CHANNEL]) {
        return refuse_shape(images->file, image);
    }
    if (given[AXIS_ROW] != wanted[AXIS_ROW] || given[AXIS_COLUMN] != wanted[AXIS_COLUMN]) {
        /* An image that no product lists is read by the nodes of the product that holds it. */
        const char *product = image->product ? image->product : image->name;
        int length =
            (int)(image->product ? strlen(product) : (size_t)(last_name(product) - 1 - product));
        return FAIL("%s is %" PRId64 " x %" PRId64 " pixels, and %s is %" PRId64 " x %" PRId64
                    "; resize it, or use --set %.*s.resolution=%" PRId64 ",%" PRId64,
                    path, given[AXIS_COLUMN], given[AXIS_ROW], image->name, wanted[AXIS_COLUMN],
                    wanted[AXIS_ROW], length, product, given[AXIS_COLUMN], given[AXIS_ROW]);
    }
    return given[AXIS_ENV] == 1 || given[AXIS_ENV] == wanted[AXIS_ENV] ||
           FAIL("%s holds %" PRId64 " images, and the run has %" PRId64
                " environment%s; use --envs %" PRId64 ", or give one image for all%s",
                path, given[AXIS_ENV], wanted[AXIS_ENV], plural(wanted[AXIS_ENV]), given[AXIS_ENV],
                images->file->rank == 3 ? ", or move the channels to the last axis" : "");
}

/* ---- Feeding ---- */

static bool send(heddle_runtime *runtime, const heddle_tensor_info *image, const fed_images *images,
                 const feed_target *target) {
    const int64_t *shape = image->view.shape;
    int64_t row = shape[AXIS_COLUMN] * shape[AXIS_CHANNEL], lanes = shape[AXIS_ROW] * row;
    /* With a stride of zero, one image serves every environment. */
    int64_t strides[] = {images->shape[AXIS_ENV] > 1 ? lanes : 0, row, shape[AXIS_CHANNEL], 1};
    const DLTensor data = {.data = calloc(images->shape[AXIS_ENV] * lanes, target->type.bits / 8),
                           .device = {kDLCPU, 0},
                           .ndim = AXIS_COUNT,
                           .dtype = target->type,
                           .shape = image->view.shape,
                           .strides = strides};
    const heddle_source_desc source = {.struct_size = sizeof source, .data = &data};
    bool is_sent =
        (data.data || FAIL("the host has no memory for %s; free some", images->file->path)) &&
        feed_convert(images, target, data.data) &&
        (heddle_feed(runtime, image->name, &source) == HEDDLE_OK ||
         FAIL("--feed %s", heddle_last_error()));
    free(data.data);
    return is_sent;
}

static bool feed(array_file *file, heddle_stage *stage, heddle_runtime *runtime,
                 const heddle_tensor_info *image) {
    if (!image->feedable && !strstr(image->name, ".params:")) { /* the library explains those */
        return FAIL("--feed %s: only the renderer's images can be fed; name a RenderVar such as "
                    "LdrColor, which `heddle inspect` lists",
                    image->name);
    }
    if (!image->is_image) {
        return feed_array(file, runtime, image);
    }
    const char *source = stage_text(stage, image->name, "sourceName");
    const feed_target target = {
        .name = image->name,
        .type = image->view.dtype,
        .channels = (int)image->view.shape[AXIS_CHANNEL],
        .is_linear_light = strcmp(source ? source : last_name(image->name), "HdrColor") == 0};
    if (file->is_indexed && target.channels == 1) {
        array_file_free(file);
        if (!array_file_read(file->path, true, file)) {
            return false;
        }
    }
    const fed_images images = view_images(file, image->view.shape);
    if (!check_shape(&images, image) || !send(runtime, image, &images, &target)) {
        return false;
    }
    if (file->format == ARRAY_PNG && target.channels == 1 && target.type.code == kDLFloat) {
        console_log(HEDDLE_LOG_INFO, "%s gets the levels of %s unscaled: level 1000 is 1000 metres",
                    image->name, file->path);
    }
    return true;
}

bool feeds_apply(feed_set *set, heddle_stage *stage, heddle_runtime *runtime) {
    const assignment_list *feeds = &set->chosen->feeds;
    for (size_t index = 0; index < feeds->count; index++) {
        heddle_tensor_info image = {.struct_size = sizeof image};
        if (heddle_tensor_describe(runtime, feeds->items[index].name, &image) != HEDDLE_OK) {
            return FAIL("--feed %s: %s", feeds->items[index].name, heddle_last_error());
        }
        for (size_t earlier = 0; earlier < index; earlier++) {
            if (feed_names(feeds->items[earlier].name, image.name)) {
                return FAIL("%s is fed twice; remove one --feed", image.name);
            }
        }
        if (!feed(&set->files[index], stage, runtime, &image)) {
            return false;
        }
    }
    return true;
}
