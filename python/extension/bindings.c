/* The Session's methods on bindings. A binding is a capsule that keeps its session alive. */
#include "bindings.h"

#include <stdlib.h>

enum { MAX_ARRAYS = 6 };

static const char capsule_name[] = "heddle.binding";

/* Inside one of the runtime's own calls it cannot lock, and leaves the binding to the runtime. */
static void destroy_binding(PyObject *capsule) {
    session *self = PyCapsule_GetContext(capsule);
    PyObject *raised[3];
    PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
    if (session_enter(self)) {
        heddle_binding *binding = PyCapsule_GetPointer(capsule, capsule_name);
        WITHOUT_GIL(heddle_binding_destroy(binding));
        session_leave(self, HEDDLE_OK);
    }
    PyErr_Restore(raised[0], raised[1], raised[2]);
    Py_DECREF(self);
}

static int convert_binding(PyObject *capsule, void *binding) {
    *(heddle_binding **)binding = PyCapsule_GetPointer(capsule, capsule_name);
    return *(heddle_binding **)binding != NULL;
}

static PyObject *build_strings(const char *const *strings, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t index = 0; tuple && index < count; index++) {
        PyTuple_SetItem(tuple, (Py_ssize_t)index, decode_text(strings[index]));
    }
    return tuple;
}

static PyObject *build_description(const heddle_binding_info *info) {
    const DLTensor *first = &info->arrays[0];
    return Py_BuildValue(
        "{ss sL sN sN sN s(ii) s(ii) sN sN sN sN sN sN sn sn sN}", "type", info->type, "count",
        (long long)info->count, "readable", PyBool_FromLong(info->readable), "writable",
        PyBool_FromLong(info->writable), "shape", build_shape(first), "dtype", first->dtype.code,
        first->dtype.bits, "device", (int)first->device.device_type, first->device.device_id,
        "tensor_names", build_strings(info->tensor_names, info->array_count), "paths",
        build_strings(info->paths, info->path_count), "filter_paths",
        build_strings(info->filter_paths, info->path_count * info->filter_count), "body_names",
        build_strings(info->body_names, info->body_count), "joint_names",
        build_strings(info->joint_names, info->joint_count), "dof_names",
        build_strings(info->dof_names, info->dof_count), "fixed_tendon_count",
        (Py_ssize_t)info->fixed_tendon_count, "spatial_tendon_count",
        (Py_ssize_t)info->spatial_tendon_count, "is_fixed_base",
        PyBool_FromLong(info->is_fixed_base));
}

static PyObject *create_binding(session *self, const heddle_binding_desc *desc) {
    if (!session_enter(self)) {
        return NULL;
    }
    heddle_binding *binding;
    heddle_binding_info info = {.struct_size = sizeof info};
    heddle_status status;
    WITHOUT_GIL(status = heddle_binding_create(self->runtime, desc, &binding));
    status = status == HEDDLE_OK ? heddle_binding_describe(binding, &info) : status;
    PyObject *description = status == HEDDLE_OK ? build_description(&info) : NULL;
    PyObject *capsule =
        session_leave(self, status) ? PyCapsule_New(binding, capsule_name, destroy_binding) : NULL;
    if (!capsule) {
        Py_XDECREF(description);
        return NULL;
    }
    PyCapsule_SetContext(capsule, Py_NewRef((PyObject *)self));
    return Py_BuildValue("NN", capsule, description);
}

PyObject *session_bind(session *self, PyObject *arguments) {
    heddle_binding_desc desc = {.struct_size = sizeof desc};
    PyObject *paths;
    PyObject *filters;
    int allow_empty;
    long long capacity;
    if (!PyArg_ParseTuple(arguments, "zzzOpOL", &desc.type, &desc.attribute, &desc.pattern, &paths,
                          &allow_empty, &filters, &capacity)) {
        return NULL;
    }
    desc.allow_empty = allow_empty;
    desc.capacity = capacity;
    desc.filters = borrow_strings(filters, &desc.filter_count);
    if (desc.filters && !desc.pattern) {
        desc.paths = borrow_strings(paths, &desc.path_count);
    }
    PyObject *created = PyErr_Occurred() ? NULL : create_binding(self, &desc);
    PyMem_Free((void *)desc.paths);
    PyMem_Free((void *)desc.filters);
    return created;
}

/* The arrays of one call, which the runtime releases together. */
typedef struct loan {
    heddle_source_desc arrays[MAX_ARRAYS];
} loan;

static void release_loan(void *owner) {
    loan *lent = owner;
    for (size_t index = 0; index < MAX_ARRAYS; index++) {
        if (lent->arrays[index].release) {
            lent->arrays[index].release(lent->arrays[index].owner);
        }
    }
    free(lent);
}

/* Consumes a tuple of DLPack capsules and Nones, and then enters the session. */
static loan *enter_with_loan(session *self, PyObject *capsules) {
    loan *lent = calloc(1, sizeof *lent);
    if (!lent) {
        PyErr_NoMemory();
        return NULL;
    }
    bool is_whole = true;
    for (Py_ssize_t index = 0; is_whole && index < MAX_ARRAYS && index < PyTuple_Size(capsules);
         index++) {
        PyObject *capsule = PyTuple_GetItem(capsules, index);
        is_whole = capsule == Py_None || capsule_consume(capsule, &lent->arrays[index]);
    }
    if (is_whole && session_enter(self)) {
        return lent;
    }
    release_loan(lent);
    return NULL;
}

static bool is_fit_for_output(PyObject *capsule) {
    static const char name[] = "dltensor_versioned";
    const DLManagedTensorVersioned *managed =
        PyCapsule_IsValid(capsule, name) ? PyCapsule_GetPointer(capsule, name) : NULL;
    if (capsule == Py_None || (managed && managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY)) {
        raise_error(HEDDLE_ERROR_ARGUMENT, "the output is read-only; pass an array to fill");
        return false;
    }
    return true;
}

PyObject *session_read_binding(session *self, PyObject *arguments) {
    heddle_binding *binding;
    PyObject *capsules;
    heddle_read_desc desc = {.struct_size = sizeof desc, .release = release_loan};
    if (!PyArg_ParseTuple(arguments, "O&O!O&", convert_binding, &binding, &PyTuple_Type, &capsules,
                          convert_stream, &desc.stream)) {
        return NULL;
    }
    desc.output_count = (size_t)PyTuple_Size(capsules);
    for (size_t index = 0; index < desc.output_count; index++) {
        if (!is_fit_for_output(PyTuple_GetItem(capsules, (Py_ssize_t)index))) {
            return NULL;
        }
    }
    loan *lent = enter_with_loan(self, capsules);
    if (!lent) {
        return NULL;
    }
    DLTensor outputs[MAX_ARRAYS];
    for (size_t index = 0; index < MAX_ARRAYS && lent->arrays[index].data; index++) {
        outputs[index] = *lent->arrays[index].data;
    }
    desc.outputs = desc.output_count ? outputs : NULL;
    desc.owner = lent;
    heddle_status status;
    WITHOUT_GIL(status = heddle_binding_read(binding, &desc));
    return session_leave(self, status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *session_write_binding(session *self, PyObject *arguments) {
    heddle_binding *binding;
    PyObject *capsules;
    heddle_write_desc desc = {.struct_size = sizeof desc, .release = release_loan};
    if (!PyArg_ParseTuple(arguments, "O&O!O&", convert_binding, &binding, &PyTuple_Type, &capsules,
                          convert_stream, &desc.stream)) {
        return NULL;
    }
    loan *lent = enter_with_loan(self, capsules);
    if (!lent) {
        return NULL;
    }
    desc.values = lent->arrays[0].data;
    desc.indices = lent->arrays[1].data;
    desc.mask = lent->arrays[2].data;
    desc.owner = lent;
    heddle_status status;
    WITHOUT_GIL(status = heddle_binding_write(binding, &desc));
    return session_leave(self, status) ? Py_NewRef(Py_None) : NULL;
}
