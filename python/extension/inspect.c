/* heddle_inspect, for a Stage. */
#include "stage.h"

static PyObject *build_indices(const size_t *indices, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t index = 0; tuple && index < count; index++) {
        PyTuple_SetItem(tuple, (Py_ssize_t)index, PyLong_FromSize_t(indices[index]));
    }
    return tuple;
}

static PyObject *build_tensor(const heddle_outline_tensor *tensor) {
    DLTensor view = {.ndim = (int32_t)tensor->rank, .shape = (int64_t *)tensor->shape};
    return Py_BuildValue("N(ii)NKNNz", decode_text(tensor->name), tensor->dtype.code,
                         tensor->dtype.bits, build_shape(&view), (unsigned long long)tensor->bytes,
                         PyBool_FromLong(tensor->is_internal), PyBool_FromLong(tensor->writable),
                         tensor->composite);
}

static PyObject *build_pass(const heddle_outline_pass *pass) {
    return Py_BuildValue("NsNNN", decode_text(pass->name), pass->stage,
                         build_indices(pass->reads, pass->read_count),
                         build_indices(pass->writes, pass->write_count),
                         pass->note ? decode_text(pass->note) : Py_NewRef(Py_None));
}

static PyObject *build_outline(const heddle_outline *outline) {
    PyObject *tensors = PyTuple_New((Py_ssize_t)outline->tensor_count);
    for (size_t index = 0; tensors && index < outline->tensor_count; index++) {
        PyTuple_SetItem(tensors, (Py_ssize_t)index, build_tensor(outline->tensors[index]));
    }
    PyObject *passes = PyTuple_New((Py_ssize_t)outline->pass_count);
    for (size_t index = 0; passes && index < outline->pass_count; index++) {
        PyTuple_SetItem(passes, (Py_ssize_t)index, build_pass(outline->passes[index]));
    }
    return Py_BuildValue("NNK", tensors, passes, (unsigned long long)outline->memory_bytes);
}

static void keep_outline(void *kept, const heddle_outline *outline) {
    PyGILState_STATE state = PyGILState_Ensure();
    *(PyObject **)kept = PyErr_Occurred() ? NULL : build_outline(outline);
    PyGILState_Release(state);
}

PyObject *stage_inspect(session *self, PyObject *arguments) {
    heddle_runtime_desc desc = {.struct_size = sizeof desc, .log = forward_log, .user = self};
    long long envs;
    PyObject *schemas;
    int no_nodes;
    if (!PyArg_ParseTuple(arguments, "sLOp", &desc.device, &envs, &schemas, &no_nodes)) {
        return NULL;
    }
    desc.schemas = borrow_strings(schemas, &desc.schema_count);
    if (!desc.schemas || !session_enter(self)) {
        PyMem_Free((void *)desc.schemas);
        return NULL;
    }
    desc.envs = envs;
    desc.no_nodes = no_nodes;
    desc.stage = self->stage;
    PyObject *outline = NULL;
    heddle_status status;
    WITHOUT_GIL(status = heddle_inspect(&desc, keep_outline, (void *)&outline));
    PyMem_Free((void *)desc.schemas);
    return stage_return(self, status, outline);
}
