/* The Session type: one runtime's lifetime and its steps. */
#include "bindings.h"
#include "extension.h"
#include "passes.h"

static bool lock_session(session *self) {
    int result = pthread_mutex_trylock(&self->lock);
    if (result != 0) {
        WITHOUT_GIL(result = pthread_mutex_lock(&self->lock));
    }
    if (result != 0) {
        raise_error(HEDDLE_ERROR_ARGUMENT, "the runtime was used from inside one of its own calls, "
                                           "such as by a log handler; use it afterwards");
    }
    return result == 0;
}

bool session_enter(session *self) {
    if (!lock_session(self)) {
        return false;
    }
    if (!self->runtime) {
        pthread_mutex_unlock(&self->lock);
        raise_error(HEDDLE_ERROR_ARGUMENT, "the runtime is closed; create another");
        return false;
    }
    return true;
}

bool session_leave(session *self, heddle_status status) {
    pthread_mutex_unlock(&self->lock);
    if (status != HEDDLE_OK) {
        raise_error(status, heddle_last_error());
    }
    return !PyErr_Occurred();
}

/* An exception from either callback stays set, and is raised when the call returns. */
static void forward_log(void *user, heddle_log_level level, const char *message) {
    PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred()) {
        Py_XDECREF(
            PyObject_CallFunction(((session *)user)->log, "iN", (int)level, decode_text(message)));
    }
    PyGILState_Release(state);
}

static int check_for_interrupt(void *user, const char *activity) {
    forward_log(user, HEDDLE_LOG_VERBOSE, activity);
    PyGILState_STATE state = PyGILState_Ensure();
    int stop = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    PyGILState_Release(state);
    return stop;
}

static session *allocate_session(PyTypeObject *type, PyObject *log) {
    session *self = (session *)PyType_GenericAlloc(type, 0);
    if (self) {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
        pthread_mutex_init(&self->lock, &attributes);
        pthread_mutexattr_destroy(&attributes);
        self->log = Py_NewRef(log);
    }
    return self;
}

static PyObject *session_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    heddle_runtime_desc desc = {
        .struct_size = sizeof desc, .log = forward_log, .progress = check_for_interrupt};
    long long envs;
    long long first_env;
    long long max_contacts;
    long long solver_iterations;
    unsigned long long seed;
    int strict;
    PyObject *log;
    if (!PyArg_ParseTuple(arguments, "ysLLKO&pOLL", &desc.path, &desc.device, &envs, &first_env,
                          &seed, convert_stream, &desc.stream, &strict, &log, &max_contacts,
                          &solver_iterations)) {
        return NULL;
    }
    session *self = allocate_session(type, log);
    if (!self) {
        return NULL;
    }
    desc.envs = envs;
    desc.first_env = first_env;
    desc.max_contacts = max_contacts;
    desc.solver_iterations = solver_iterations;
    desc.seed = seed;
    desc.strict = strict;
    desc.user = self;
    heddle_status status;
    WITHOUT_GIL(status = heddle_runtime_create(&desc, &self->runtime));
    if (status != HEDDLE_OK || PyErr_Occurred()) {
        raise_error(status, heddle_last_error());
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void session_deallocate(session *self) {
    PyTypeObject *type = Py_TYPE((PyObject *)self);
    /* Releasing fed data can run Python code, which must not see an exception in flight. */
    PyObject *raised[3];
    PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
    WITHOUT_GIL(heddle_runtime_destroy(self->runtime));
    PyErr_Restore(raised[0], raised[1], raised[2]);
    pthread_mutex_destroy(&self->lock);
    Py_DECREF(self->log);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *session_close(session *self, PyObject *unused) {
    (void)unused;
    if (!lock_session(self)) {
        return NULL;
    }
    WITHOUT_GIL(heddle_runtime_destroy(self->runtime));
    self->runtime = NULL;
    return session_leave(self, HEDDLE_OK) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *session_describe(session *self, PyObject *unused) {
    (void)unused;
    heddle_runtime_info info = {.struct_size = sizeof info};
    if (!session_enter(self)) {
        return NULL;
    }
    heddle_status status = heddle_runtime_describe(self->runtime, &info);
    PyObject *result = status == HEDDLE_OK
                           ? Py_BuildValue("sNK", info.device, decode_text(info.device_name),
                                           (unsigned long long)info.memory_bytes)
                           : NULL;
    return session_leave(self, status) ? result : NULL;
}

const char **borrow_strings(PyObject *tuple, size_t *count) {
    Py_ssize_t size = PyTuple_Size(tuple);
    const char **strings =
        size < 0 ? NULL : (const char **)PyMem_Calloc((size_t)size + 1, sizeof(char *));
    for (Py_ssize_t index = 0; strings && index < size; index++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, index), "s", &strings[index])) {
            PyMem_Free((void *)strings);
            return NULL;
        }
    }
    if (!strings && size >= 0) {
        PyErr_NoMemory();
    }
    *count = (size_t)size;
    return strings;
}

typedef heddle_status (*step_call)(heddle_runtime *, const heddle_step_desc *);

/* (dt[, substeps, products, stream]). A step may take mere microseconds, so this builds no tuple
 * and parses no format. */
static PyObject *run_step(session *self, PyObject *const *arguments, Py_ssize_t count,
                          step_call call) {
    enum { ALL_ARGUMENTS = 4 };
    if (count != 1 && count != ALL_ARGUMENTS) {
        return PyErr_Format(PyExc_TypeError, "a step takes 1 or 4 arguments, not %zd", count);
    }
    heddle_step_desc desc = {.struct_size = sizeof desc, .dt = PyFloat_AsDouble(arguments[0])};
    if (count == ALL_ARGUMENTS && !PyErr_Occurred() && convert_stream(arguments[3], &desc.stream)) {
        desc.substeps = PyLong_AsLongLong(arguments[1]);
        if (arguments[2] != Py_None && !PyErr_Occurred()) {
            desc.products = borrow_strings(arguments[2], &desc.product_count);
        }
    }
    bool stepped = !PyErr_Occurred() && session_enter(self);
    if (stepped) {
        heddle_status status;
        WITHOUT_GIL(status = call(self->runtime, &desc));
        stepped = session_leave(self, status);
    }
    if (desc.products) {
        PyMem_Free((void *)desc.products);
    }
    return stepped ? Py_NewRef(Py_None) : NULL;
}

static PyObject *session_step(session *self, PyObject *const *arguments, Py_ssize_t count) {
    return run_step(self, arguments, count, heddle_step);
}

static PyObject *session_step_physics(session *self, PyObject *const *arguments, Py_ssize_t count) {
    return run_step(self, arguments, count, heddle_step_physics);
}

static PyObject *session_step_sensors(session *self, PyObject *const *arguments, Py_ssize_t count) {
    return run_step(self, arguments, count, heddle_step_sensors);
}

static PyObject *session_sync(session *self, PyObject *unused) {
    (void)unused;
    if (!session_enter(self)) {
        return NULL;
    }
    heddle_status status;
    WITHOUT_GIL(status = heddle_sync(self->runtime));
    return session_leave(self, status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *session_list(session *self, const char *(*item)(heddle_runtime *, size_t)) {
    if (!session_enter(self)) {
        return NULL;
    }
    size_t count = 0;
    while (item(self->runtime, count)) {
        count++;
    }
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t index = 0; list && index < count; index++) {
        PyList_SetItem(list, (Py_ssize_t)index, decode_text(item(self->runtime, index)));
    }
    if (!session_leave(self, HEDDLE_OK)) {
        Py_CLEAR(list);
    }
    return list;
}

static PyObject *session_diagnostics(session *self, PyObject *unused) {
    (void)unused;
    return session_list(self, heddle_diagnostic);
}

static PyMethodDef methods[] = {
    {"close", (PyCFunction)session_close, METH_NOARGS, NULL},
    {"describe", (PyCFunction)session_describe, METH_NOARGS, NULL},
    {"step", (PyCFunction)(void (*)(void))session_step, METH_FASTCALL, NULL},
    {"step_physics", (PyCFunction)(void (*)(void))session_step_physics, METH_FASTCALL, NULL},
    {"step_sensors", (PyCFunction)(void (*)(void))session_step_sensors, METH_FASTCALL, NULL},
    {"reset", (PyCFunction)session_reset, METH_VARARGS, NULL},
    {"set_reset_state", (PyCFunction)session_set_reset_state, METH_VARARGS, NULL},
    {"refresh", (PyCFunction)session_refresh, METH_VARARGS, NULL},
    {"snapshot", (PyCFunction)session_snapshot, METH_VARARGS, NULL},
    {"restore", (PyCFunction)session_restore, METH_VARARGS, NULL},
    {"sync", (PyCFunction)session_sync, METH_NOARGS, NULL},
    {"diagnostics", (PyCFunction)session_diagnostics, METH_NOARGS, NULL},
    {"tensor_names", (PyCFunction)session_tensor_names, METH_NOARGS, NULL},
    {"describe_tensor", (PyCFunction)session_describe_tensor, METH_VARARGS, NULL},
    {"export", (PyCFunction)session_export, METH_VARARGS, NULL},
    {"read", (PyCFunction)session_read, METH_VARARGS, NULL},
    {"write", (PyCFunction)session_write, METH_VARARGS, NULL},
    {"feed", (PyCFunction)session_feed, METH_VARARGS, NULL},
    PASS_METHODS,
    BINDING_METHODS,
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)session_new},
    {Py_tp_dealloc, (void *)session_deallocate},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec session_spec = {
    .name = "heddle._core.Session",
    .basicsize = sizeof(session),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
