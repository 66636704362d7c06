/* heddle_profile, for a Session. */
#include "extension.h"

static void append_time(void *list, const heddle_pass_time *time) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *entry = PyErr_Occurred() ? NULL
                                       : Py_BuildValue("Ndn", decode_text(time->name),
                                                       time->seconds, (Py_ssize_t)time->launches);
    if (entry) {
        PyList_Append(list, entry);
        Py_DECREF(entry);
    }
    PyGILState_Release(state);
}

static bool profile(session *self, const heddle_step_desc *desc, PyObject *list) {
    if (!session_enter(self)) {
        return false;
    }
    heddle_status status;
    WITHOUT_GIL(status = heddle_profile(self->runtime, desc, append_time, list));
    return session_leave(self, status);
}

PyObject *session_profile(session *self, PyObject *arguments) {
    heddle_step_desc desc = {.struct_size = sizeof desc};
    long long substeps;
    PyObject *products;
    if (!PyArg_ParseTuple(arguments, "dLOO&", &desc.dt, &substeps, &products, convert_stream,
                          &desc.stream)) {
        return NULL;
    }
    desc.substeps = substeps;
    desc.products = products == Py_None ? NULL : borrow_strings(products, &desc.product_count);
    PyObject *list = PyErr_Occurred() ? NULL : PyList_New(0);
    if (list && !profile(self, &desc, list)) {
        Py_CLEAR(list);
    }
    PyMem_Free((void *)desc.products);
    return list;
}
