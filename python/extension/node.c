/* The Node type: one node alone. */
#include "stage.h"

static PyObject *node_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    heddle_node_desc desc = {.struct_size = sizeof desc, .log = forward_log};
    long long envs;
    unsigned long long seed;
    int strict;
    int check_bounds;
    PyObject *schemas;
    PyObject *log;
    PyObject *resolver;
    if (!PyArg_ParseTuple(arguments, "yzsLKppOOO", &desc.path, &desc.prim, &desc.device, &envs,
                          &seed, &strict, &check_bounds, &schemas, &log, &resolver)) {
        return NULL;
    }
    desc.schemas = borrow_strings(schemas, &desc.schema_count);
    session *self = desc.schemas ? session_allocate(type, "node", log, resolver) : NULL;
    if (self) {
        desc.envs = envs;
        desc.seed = seed;
        desc.strict = strict;
        desc.check_bounds = check_bounds;
        desc.user = self;
        desc.resolver = resolver == Py_None ? NULL : forward_resolver;
        heddle_status status;
        WITHOUT_GIL(status = heddle_node_create(&desc, &self->node));
        if (!session_check(self, status)) {
            Py_CLEAR(self);
        }
    }
    PyMem_Free((void *)desc.schemas);
    return (PyObject *)self;
}

static PyObject *build_names(const char *const *names, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t index = 0; tuple && index < count; index++) {
        PyTuple_SetItem(tuple, (Py_ssize_t)index, decode_text(names[index]));
    }
    return tuple;
}

static PyObject *node_describe(session *self, PyObject *unused) {
    (void)unused;
    heddle_node_info info = {.struct_size = sizeof info};
    RETURN_STAGE_CALL(self, heddle_node_describe(self->node, &info),
                      Py_BuildValue("sNNNN", info.device,
                                    build_names(info.inputs, info.input_count),
                                    build_names(info.values, info.value_count),
                                    build_names(info.value_types, info.value_count),
                                    build_names(info.outputs, info.output_count)));
}

/* What an input points to, until the run is over. */
typedef struct held_input {
    heddle_source_desc source;
    heddle_value value;
    const char **strings;
} held_input;

/* (name, capsule or None, buffer_lanes, value or None, image_rank) */
static bool borrow_input(PyObject *entry, heddle_node_input *input, held_input *held) {
    PyObject *capsule;
    PyObject *value;
    *input = (heddle_node_input){.struct_size = sizeof *input};
    if (!PyArg_ParseTuple(entry, "sOiOi", &input->name, &capsule, &input->buffer_lanes, &value,
                          &input->image_rank) ||
        (capsule != Py_None && !capsule_consume(capsule, &held->source))) {
        return false;
    }
    input->data = held->source.data;
    input->value = value == Py_None ? NULL : &held->value;
    return value == Py_None || borrow_value(value, &held->value, &held->strings);
}

/* (dtype, shape, bytes) */
static PyObject *build_output(const DLTensor *output) {
    Py_ssize_t bytes = output->dtype.bits / 8;
    for (int axis = 0; axis < output->ndim; axis++) {
        bytes *= output->shape[axis];
    }
    return Py_BuildValue("(ii)NN", output->dtype.code, output->dtype.bits, build_shape(output),
                         PyByteArray_FromStringAndSize(output->data, bytes));
}

static PyObject *build_outputs(heddle_node *node) {
    heddle_node_info info = {.struct_size = sizeof info};
    heddle_status status = heddle_node_describe(node, &info);
    PyObject *outputs = PyTuple_New((Py_ssize_t)info.output_count);
    for (size_t index = 0; outputs && status == HEDDLE_OK && index < info.output_count; index++) {
        DLTensor output;
        status = heddle_node_output(node, info.outputs[index], &output);
        PyTuple_SetItem(outputs, (Py_ssize_t)index,
                        status == HEDDLE_OK ? build_output(&output)
                                            : raise_error(status, heddle_last_error()));
    }
    return outputs;
}

static PyObject *run(session *self, const heddle_node_input *inputs, size_t count) {
    RETURN_STAGE_CALL(self, heddle_node_run(self->node, inputs, count), build_outputs(self->node));
}

static PyObject *node_run(session *self, PyObject *entries) {
    Py_ssize_t count = PyTuple_Size(entries);
    if (count < 0) {
        return NULL;
    }
    heddle_node_input *inputs = PyMem_Calloc((size_t)count + 1, sizeof *inputs);
    held_input *held = PyMem_Calloc((size_t)count + 1, sizeof *held);
    bool is_ready = inputs && held;
    if (!is_ready) {
        PyErr_NoMemory();
    }
    for (Py_ssize_t index = 0; is_ready && index < count; index++) {
        is_ready = borrow_input(PyTuple_GetItem(entries, index), &inputs[index], &held[index]);
    }
    PyObject *outputs = is_ready ? run(self, inputs, (size_t)count) : NULL;
    PyObject *raised[3]; /* releasing an array can run Python code */
    PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
    for (Py_ssize_t index = 0; held && index < count; index++) {
        if (held[index].source.release) {
            held[index].source.release(held[index].source.owner);
        }
        PyMem_Free((void *)held[index].strings);
    }
    PyErr_Restore(raised[0], raised[1], raised[2]);
    PyMem_Free(inputs);
    PyMem_Free(held);
    return outputs;
}

static PyObject *node_reset(session *self, PyObject *unused) {
    (void)unused;
    RETURN_STAGE_CALL(self, heddle_node_reset(self->node), Py_NewRef(Py_None));
}

static PyObject *build_diagnostics(heddle_node *node) {
    size_t count = 0;
    while (heddle_node_diagnostic(node, count)) {
        count++;
    }
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t index = 0; list && index < count; index++) {
        PyList_SetItem(list, (Py_ssize_t)index, decode_text(heddle_node_diagnostic(node, index)));
    }
    return list;
}

static PyObject *node_diagnostics(session *self, PyObject *unused) {
    (void)unused;
    RETURN_STAGE_CALL(self, HEDDLE_OK, build_diagnostics(self->node));
}

static PyMethodDef methods[] = {
    {"close", (PyCFunction)session_close, METH_NOARGS, NULL},
    {"describe", (PyCFunction)node_describe, METH_NOARGS, NULL},
    {"run", (PyCFunction)node_run, METH_O, NULL},
    {"reset", (PyCFunction)node_reset, METH_NOARGS, NULL},
    {"diagnostics", (PyCFunction)node_diagnostics, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)node_new},
    {Py_tp_dealloc, (void *)session_deallocate},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec node_spec = {
    .name = "heddle._core.Node",
    .basicsize = sizeof(session),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
