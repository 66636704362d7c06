/* The Session's methods for resets and snapshots. A snapshot is a capsule that owns it. */
#include "extension.h"

static const char snapshot_name[] = "heddle_snapshot";

typedef heddle_status (*masked_call)(heddle_runtime *, const heddle_source_desc *);

/* (mask, stream[, snapshot]): restores the snapshot if there is one, and else makes the call. */
static PyObject *call_with_mask(session *self, PyObject *arguments, masked_call call) {
    PyObject *capsule;
    PyObject *holder = NULL;
    heddle_source_desc mask = {.struct_size = sizeof mask};
    if (!PyArg_ParseTuple(arguments, call ? "OO&" : "OO&O", &capsule, convert_stream, &mask.stream,
                          &holder)) {
        return NULL;
    }
    const heddle_snapshot *saved = holder ? PyCapsule_GetPointer(holder, snapshot_name) : NULL;
    if (PyErr_Occurred() || !session_enter(self)) {
        return NULL;
    }
    heddle_status status = HEDDLE_OK;
    if (capsule == Py_None || capsule_consume(capsule, &mask)) {
        WITHOUT_GIL(status = call ? call(self->runtime, &mask)
                                  : heddle_snapshot_restore(self->runtime, saved, &mask));
    }
    return session_leave(self, status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *session_reset(session *self, PyObject *arguments) {
    return call_with_mask(self, arguments, heddle_reset);
}

PyObject *session_set_reset_state(session *self, PyObject *arguments) {
    return call_with_mask(self, arguments, heddle_set_reset_state);
}

PyObject *session_refresh(session *self, PyObject *arguments) {
    return call_with_mask(self, arguments, heddle_refresh);
}

PyObject *session_restore(session *self, PyObject *arguments) {
    return call_with_mask(self, arguments, NULL);
}

static void destroy_snapshot(PyObject *holder) {
    heddle_snapshot *saved = PyCapsule_GetPointer(holder, snapshot_name);
    WITHOUT_GIL(heddle_snapshot_destroy(saved));
}

PyObject *session_snapshot(session *self, PyObject *arguments) {
    heddle_stream stream;
    if (!PyArg_ParseTuple(arguments, "O&", convert_stream, &stream) || !session_enter(self)) {
        return NULL;
    }
    heddle_snapshot *saved = NULL;
    heddle_status status;
    WITHOUT_GIL(status = heddle_snapshot_create(self->runtime, stream, &saved));
    PyObject *holder =
        session_leave(self, status) ? PyCapsule_New(saved, snapshot_name, destroy_snapshot) : NULL;
    if (!holder) {
        heddle_snapshot_destroy(saved);
    }
    return holder;
}
