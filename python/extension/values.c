/* The Session's methods that set attributes. */
#include "extension.h"

PyObject *session_set(session *self, PyObject *arguments) {
    heddle_value value = {.struct_size = sizeof value};
    const char *path;
    PyObject *packed;
    const char **strings;
    if (!PyArg_ParseTuple(arguments, "sO", &path, &packed) ||
        !borrow_value(packed, &value, &strings)) {
        return NULL;
    }
    bool is_set = session_enter(self);
    if (is_set) {
        heddle_status status;
        WITHOUT_GIL(status = heddle_set(self->runtime, path, &value));
        is_set = session_leave(self, status);
    }
    PyMem_Free((void *)strings);
    return is_set ? Py_NewRef(Py_None) : NULL;
}

PyObject *session_set_per_env(session *self, PyObject *arguments) {
    const char *path;
    PyObject *capsule;
    heddle_source_desc source = {.struct_size = sizeof source};
    if (!PyArg_ParseTuple(arguments, "sOO&", &path, &capsule, convert_stream, &source.stream) ||
        !session_enter(self)) {
        return NULL;
    }
    heddle_status status = HEDDLE_OK;
    if (capsule_consume(capsule, &source)) {
        WITHOUT_GIL(status = heddle_set_per_env(self->runtime, path, &source));
    }
    return session_leave(self, status) ? Py_NewRef(Py_None) : NULL;
}
