/* The Session's methods on bindings. */
#ifndef EXTENSION_BINDINGS_H
#define EXTENSION_BINDINGS_H

#include "extension.h"

PyObject *session_bind(session *self, PyObject *arguments);
PyObject *session_read_binding(session *self, PyObject *arguments);
PyObject *session_write_binding(session *self, PyObject *arguments);

#define BINDING_METHODS                                                                            \
    {"bind", (PyCFunction)session_bind, METH_VARARGS, NULL},                                       \
        {"read_binding", (PyCFunction)session_read_binding, METH_VARARGS, NULL}, {                 \
        "write_binding", (PyCFunction)session_write_binding, METH_VARARGS, NULL                    \
    }

#endif
