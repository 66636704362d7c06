/* The arrays and values that one run of a lone node is given. */
#include "runtime/lone.h"

#include <string.h>

enum { MAX_LANES = 4, MAX_IMAGE_RANK = 3, SIZE_WITHOUT_IMAGES = 64 };

static bool is_known_scalar(DLDataType type) {
    bool is_wide = type.bits == 16 || type.bits == 32 || type.bits == 64;
    if (type.code == kDLInt || type.code == kDLUInt) {
        return is_wide || type.bits == 8;
    }
    return type.code == kDLFloat ? is_wide : type.code == kDLBool && type.bits == 8;
}

static heddle_status check_array(const heddle_node *node, const DLTensor *data) {
    if (data->dtype.lanes != 1 || !is_known_scalar(data->dtype)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "nodes take no %s; convert it to bool, integers or floats",
                    element_array_name(data->dtype).text);
    }
    if (data->ndim < 0 || (data->ndim > 0 && !data->shape)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the data has no shape; fill in its DLTensor");
    }
    for (int axis = 0; axis < data->ndim; axis++) {
        if (data->shape[axis] < 1) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "axis %d has length %lld; pass at least one element",
                        axis, (long long)data->shape[axis]);
        }
    }
    if (node->desc.envs && (data->ndim == 0 || data->shape[0] != node->desc.envs)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "envs is %lld, so give it a first axis of that length",
                    (long long)node->desc.envs);
    }
    return HEDDLE_OK;
}

/* `rank` and `last` are the number of one environment's axes, and the length of the last. */
static bool can_be_image(int image_rank, int rank, int64_t last) {
    return image_rank >= 1 && image_rank <= MAX_IMAGE_RANK &&
           (rank == image_rank || (rank == image_rank + 1 && last <= MAX_LANES));
}

heddle_status lone_choose_layout(const heddle_node *node, const heddle_node_input *given,
                                 layout *form) {
    const DLTensor *data = given->data;
    int buffer_lanes = given->buffer_lanes;
    int image_rank = given->image_rank ? given->image_rank : 2;
    TRY(check_array(node, data));
    int first = node->desc.envs ? 1 : 0;
    int rank = data->ndim - first;
    int64_t last = rank ? data->shape[data->ndim - 1] : 0;
    if (buffer_lanes < 0 || buffer_lanes > MAX_LANES ||
        (buffer_lanes > 1 && last != buffer_lanes)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "it cannot be a buffer with %d lanes; use 1, or a last axis of 2 to %d",
                    buffer_lanes, MAX_LANES);
    }
    *form = (layout){.element = data->dtype, .rank = rank};
    form->is_image = !buffer_lanes && can_be_image(image_rank, rank, last);
    if (given->image_rank && !form->is_image) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "it cannot be an image of rank %d; give it that many axes, of 1 to 3, or "
                    "one more for up to %d lanes, and do not call it a buffer too",
                    image_rank, MAX_LANES);
    }
    if (buffer_lanes > 1 || (form->is_image && rank > image_rank)) {
        form->element.lanes = (uint16_t)last;
        form->rank--;
    }
    if (form->rank > LAYOUT_MAX_RANK) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "it has %d axes; reshape it to %d at most", form->rank,
                    LAYOUT_MAX_RANK);
    }
    for (int axis = 0; axis < form->rank; axis++) {
        form->shape[axis] = data->shape[first + axis];
        if (form->is_image && form->shape[axis] > PLAN_MAX_IMAGE_EXTENT) {
            return FAIL(HEDDLE_ERROR_ARGUMENT,
                        "an image has %d pixels on a side at most; for a "
                        "buffer, name it in `buffers`, or in C set buffer_lanes",
                        PLAN_MAX_IMAGE_EXTENT);
        }
    }
    return HEDDLE_OK;
}

static lone_input *find_input(const lone_input_list *inputs, const char *name) {
    for (size_t index = 0; index < inputs->count; index++) {
        if (string_equal(inputs->items[index].name, name)) {
            return &inputs->items[index];
        }
    }
    return NULL;
}

static heddle_status read_argument(const heddle_node *node, const heddle_node_input *given,
                                   bool is_port, lone_argument *argument) {
    if (argument->is_named) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "it is given twice; give it once");
    }
    *argument = (lone_argument){.is_named = true, .data = given->data};
    if (given->value && (is_port || given->data)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s",
                    is_port ? "it is opaque; give it an array" : "give it data or a value");
    }
    if (!is_port && (given->buffer_lanes || given->image_rank)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "it is a value-input, so do not call it a buffer or an image");
    }
    if (given->value) {
        return read_descriptor(given->value, &argument->value, sizeof argument->value,
                               "heddle_value");
    }
    return is_port && given->data ? lone_choose_layout(node, given, &argument->form) : HEDDLE_OK;
}

static heddle_status read_input(heddle_node *node, const heddle_node_input *given) {
    TRY(check_pointer(given->name, "an input's name"));
    const char *dot = strchr(given->name, '.');
    lone_input *port = find_input(&node->ports, string_copy_length(&node->run_memory, given->name,
                                                                   strcspn(given->name, ".")));
    if (port && dot) {
        TRY_AT(given->name, lone_read_field(node, given, dot + 1, &port->now));
        return HEDDLE_OK;
    }
    lone_input *input = port ? port : find_input(&node->values, given->name);
    if (!input) {
        arena *memory = &node->run_memory;
        return FAIL(HEDDLE_ERROR_NOT_FOUND,
                    "%s has no input '%s'; its opaque inputs are: %s; its value-inputs are: %s",
                    node->shader, given->name,
                    string_join(memory, node->port_names.items, node->port_names.count),
                    string_join(memory, node->value_names.items, node->value_names.count));
    }
    TRY_AT(input->path, read_argument(node, given, port != NULL, &input->now));
    return HEDDLE_OK;
}

static void forget_arguments(lone_input_list *inputs) {
    for (size_t index = 0; index < inputs->count; index++) {
        inputs->items[index].now = (lone_argument){0};
    }
}

heddle_status lone_read_inputs(heddle_node *node, const heddle_node_input *given, size_t count) {
    forget_arguments(&node->ports);
    forget_arguments(&node->values);
    for (size_t index = 0; index < count; index++) {
        heddle_node_input input;
        TRY(read_descriptor(given, &input, sizeof input, "heddle_node_input"));
        TRY(read_input(node, &input));
        given = (const heddle_node_input *)((const char *)given + given->struct_size);
    }
    for (size_t index = 0; index < node->ports.count; index++) {
        const lone_input *port = &node->ports.items[index];
        if (port->now.composite && !lone_has_channel(port->now.composite)) {
            return FAIL(HEDDLE_ERROR_ARGUMENT,
                        "the composite '%s' has no channel; give it an array", port->name);
        }
        if (!port->now.is_named) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "%s lacks its input '%s'; give an array for it",
                        node->shader, port->name);
        }
    }
    return HEDDLE_OK;
}

heddle_value lone_turn_quaternions(arena *memory, const char *type, heddle_value value,
                                   bool is_for_stage) {
    static const size_t scalar_bytes[] = {0, 1, 4, 8, 8, 4, 8}; /* by heddle_scalar */
    size_t count = (value.is_array ? value.count : 1) * (value.components ? value.components : 1);
    if (!string_starts_with(type, "quat") || (size_t)value.scalar >= COUNT_OF(scalar_bytes) ||
        !value.data || count % 4) {
        return value;
    }
    size_t bytes = scalar_bytes[value.scalar];
    char *turned = arena_allocate(memory, count, bytes);
    for (size_t index = 0; index < count; index++) {
        size_t place = (index - (index % 4)) + ((index + (is_for_stage ? 1 : 3)) % 4);
        memcpy(turned + (place * bytes), (const char *)value.data + (index * bytes), bytes);
    }
    value.data = turned;
    return value;
}

/* Gives the data the axes of length one that its tensor has besides. */
heddle_status lone_feed(heddle_node *node, tensor *fed, const DLTensor *given, const layout *form) {
    heddle_runtime *runtime = node->runtime;
    TRY(frame_reshape(runtime->frame, fed, form));
    int64_t strides[TENSOR_MAX_RANK] = {0};
    DLTensor data = *given;
    if (data.strides) {
        memcpy(strides + (node->desc.envs ? 0 : 1), data.strides,
               (size_t)data.ndim * sizeof *strides);
        data.strides = strides;
    }
    data.ndim = fed->rank;
    data.shape = fed->shape;
    TRY(frame_copy_in(runtime->frame, fed, &data, runtime->desc.stream));
    fed->fed = true;
    return HEDDLE_OK;
}

static heddle_status feed_port(heddle_node *node, const char *name, const lone_argument *given) {
    if (given->composite) {
        return lone_feed_composite(node, name, given->composite);
    }
    tensor *fed;
    TRY(frame_find_tensor(node->runtime->frame, name, &fed));
    return lone_feed(node, fed, given->data, &given->form);
}

static heddle_status set_value(heddle_node *node, lone_input *input) {
    bool is_given = input->now.data || input->now.value.scalar != HEDDLE_SCALAR_NONE;
    if (input->now.is_in_scene || (!is_given && !input->is_overridden)) {
        return HEDDLE_OK;
    }
    input->is_overridden = true;
    heddle_value value =
        is_given ? input->now.value
                 : lone_turn_quaternions(&node->run_memory, input->type, input->authored, false);
    value.struct_size = sizeof value;
    heddle_source_desc source = {.struct_size = sizeof source, .data = input->now.data};
    TRY(source.data ? heddle_set_per_env(node->runtime, input->path, &source)
                    : heddle_set(node->runtime, input->path, &value));
    input->is_overridden = is_given;
    return HEDDLE_OK;
}

void lone_measure_product(const heddle_node *node, int size[2]) {
    size[0] = size[1] = SIZE_WITHOUT_IMAGES;
    for (size_t remaining = node->ports.count; remaining > 0; remaining--) {
        const layout *form = &node->ports.items[remaining - 1].now.form;
        for (int axis = 0; form->is_image && form->rank == 2 && axis < 2; axis++) {
            int extent = (int)form->shape[1 - axis];
            size[axis] = extent < SCENE_MAX_RESOLUTION ? extent : SCENE_MAX_RESOLUTION;
        }
    }
}

/* No camera renders it, so only scripts see the change. */
static void resize_product(heddle_node *node) {
    scene_product *product = &node->runtime->model->products.items[0];
    int size[2];
    lone_measure_product(node, size);
    product->width = product->tile_width = size[0];
    product->height = product->tile_height = size[1];
}

heddle_status lone_supply_inputs(heddle_node *node) {
    resize_product(node);
    for (size_t index = 0; index < node->values.count; index++) {
        TRY(set_value(node, &node->values.items[index]));
    }
    for (size_t index = 0; index < node->ports.count; index++) {
        const lone_input *port = &node->ports.items[index];
        if (port->now.data || port->now.composite) {
            TRY_AT(port->path,
                   feed_port(node, lone_input_tensor(&node->run_memory, index), &port->now));
        }
    }
    return HEDDLE_OK;
}
