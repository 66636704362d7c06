/* Feeding a sensor's output that is not an image, from an array of its own shape. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "feed/feeds.h"
#include "formats/numbers.h"

shape_text describe_shape(const int64_t *shape, int rank) {
    shape_text made = {""};
    for (int axis = 0; axis < rank; axis++) {
        size_t length = strlen(made.text);
        snprintf(made.text + length, sizeof made.text - length, "%s%" PRId64, axis ? ", " : "",
                 shape[axis]);
    }
    return made;
}

static bool check_shape(const array_file *file, const heddle_tensor_info *target) {
    const DLTensor *view = &target->view;
    if (file->format != ARRAY_NPY) {
        return FAIL("--feed %s: it is not an image; give it an .npy file", target->name);
    }
    int skipped = view->ndim - file->rank;
    bool fits = skipped == 0 || skipped == 1;
    for (int axis = 0; fits && axis < file->rank; axis++) {
        bool serves_all = axis + skipped == 0 && file->shape[0] == 1;
        fits = serves_all || file->shape[axis] == view->shape[axis + skipped];
    }
    return fits || FAIL("%s has the shape [%s]; %s takes [%s], or that without its axis of "
                        "environments",
                        file->path, describe_shape(file->shape, file->rank).text, target->name,
                        describe_shape(view->shape, view->ndim).text);
}

/* Where the file has the number that comes at `position` when the last axis varies fastest. */
static size_t find_in_file(const array_file *file, size_t position) {
    size_t found = 0;
    for (int axis = file->rank - 1; file->is_fortran_order && axis >= 0 && axis < ARRAY_MAX_AXES;
         axis--) {
        found = found * (size_t)file->shape[axis] + position % (size_t)file->shape[axis];
        position /= (size_t)file->shape[axis];
    }
    return file->is_fortran_order ? found : position;
}

static bool convert(const array_file *file, const heddle_tensor_info *target, unsigned char *out) {
    DLDataType type = target->view.dtype;
    size_t size = type.bits / 8U, count = 1;
    for (int axis = 0; axis < file->rank; axis++) {
        count *= (size_t)file->shape[axis];
    }
    for (size_t index = 0; index < count; index++) {
        const unsigned char *lane = file->data + find_in_file(file, index) * (file->type.bits / 8U);
        if (file->type.code == type.code && file->type.bits == type.bits) {
            memcpy(out + index * size, lane, size);
        } else if (!number_write(type, number_read(file->type, lane), out + index * size)) {
            return FAIL("%s holds %g, and %s takes %s; convert the file", file->path,
                        number_read(file->type, lane), target->name, name_dtype(type).text);
        }
    }
    for (size_t done = count * size; done < target->bytes; done += count * size) {
        memcpy(out + done, out, count * size);
    }
    return true;
}

bool feed_array(const array_file *file, heddle_runtime *runtime, const heddle_tensor_info *target) {
    if (!check_shape(file, target)) {
        return false;
    }
    const DLTensor data = {.data = malloc(target->bytes),
                           .device = {kDLCPU, 0},
                           .ndim = target->view.ndim,
                           .dtype = target->view.dtype,
                           .shape = target->view.shape};
    const heddle_source_desc source = {.struct_size = sizeof source, .data = &data};
    bool is_sent = (data.data || FAIL("the host has no memory for %s; free some", file->path)) &&
                   convert(file, target, data.data) &&
                   (heddle_feed(runtime, target->name, &source) == HEDDLE_OK ||
                    FAIL("--feed %s", heddle_last_error()));
    free(data.data);
    return is_sent;
}
