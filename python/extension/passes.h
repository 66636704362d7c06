/* The Session's methods on buffers and passes. A pass is known by its handle, as an integer. */
#ifndef PASSES_H
#define PASSES_H

#include "extension.h"

PyObject *session_create_buffer(session *self, PyObject *arguments);
PyObject *session_close_buffer(session *self, PyObject *arguments);
PyObject *session_create_pass(session *self, PyObject *arguments);
PyObject *session_run_pass(session *self, PyObject *arguments);
PyObject *session_set_constants(session *self, PyObject *arguments);
PyObject *session_close_pass(session *self, PyObject *arguments);

#define PASS_METHOD(name) {#name, (PyCFunction)session_##name, METH_VARARGS, NULL}
#define PASS_METHODS                                                                               \
    PASS_METHOD(create_buffer), PASS_METHOD(close_buffer), PASS_METHOD(create_pass),               \
        PASS_METHOD(run_pass), PASS_METHOD(set_constants), PASS_METHOD(close_pass)

#endif
