/* What runtimes and stages share: taking turns, and the callbacks into Python. */
#include "extension.h"

session *session_allocate(PyTypeObject *type, const char *noun, PyObject *log, PyObject *resolver) {
    session *self = (session *)PyType_GenericAlloc(type, 0);
    if (self) {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
        pthread_mutex_init(&self->lock, &attributes);
        pthread_mutexattr_destroy(&attributes);
        self->noun = noun;
        self->log = Py_NewRef(log);
        self->resolver = Py_NewRef(resolver);
    }
    return self;
}

static void release_contents(session *self) {
    WITHOUT_GIL(heddle_runtime_destroy(self->runtime); heddle_stage_close(self->stage);
                heddle_node_destroy(self->node));
    self->runtime = NULL;
    self->stage = NULL;
    self->node = NULL;
    Py_CLEAR(self->resolver);
}

void session_deallocate(session *self) {
    PyTypeObject *type = Py_TYPE((PyObject *)self);
    /* Releasing fed data can run Python code, which must not see an exception in flight. */
    PyObject *raised[3];
    PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
    release_contents(self);
    PyErr_Restore(raised[0], raised[1], raised[2]);
    pthread_mutex_destroy(&self->lock);
    Py_DECREF(self->log);
    PyObject_Free(self);
    Py_DECREF(type);
}

static bool refuse(const session *self, const char *problem) {
    char message[256];
    snprintf(message, sizeof message, "the %s %s", self->noun, problem);
    raise_error(HEDDLE_ERROR_ARGUMENT, message);
    return false;
}

static bool lock_session(session *self) {
    int result = pthread_mutex_trylock(&self->lock);
    if (result != 0) {
        WITHOUT_GIL(result = pthread_mutex_lock(&self->lock));
    }
    return result == 0 || refuse(self, "was used from inside one of its own calls, such as by a "
                                       "log handler; use it afterwards");
}

bool session_enter(session *self) {
    if (!lock_session(self)) {
        return false;
    }
    if (!self->runtime && !self->stage && !self->node) {
        pthread_mutex_unlock(&self->lock);
        return refuse(self, "is closed; create another");
    }
    return true;
}

/* Consumes the resolver's answer. Its exception becomes the cause of an error that quotes it. */
static bool conclude(PyObject *answer, heddle_status status) {
    if (status != HEDDLE_OK && !PyErr_Occurred()) {
        PyObject *cause = answer ? PyTuple_GetItem(answer, 2) : Py_None;
        bool is_cause = cause != Py_None &&
                        strstr(heddle_last_error(), PyBytes_AsString(PyTuple_GetItem(answer, 1)));
        raise_error(status, heddle_last_error());
        if (is_cause) {
            PyObject *raised[3];
            PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
            PyErr_NormalizeException(&raised[0], &raised[1], &raised[2]);
            PyException_SetCause(raised[1], Py_NewRef(cause));
            PyErr_Restore(raised[0], raised[1], raised[2]);
        }
    }
    Py_XDECREF(answer);
    return !PyErr_Occurred();
}

static PyObject *take_answer(session *self) {
    PyObject *answer = self->answer;
    self->answer = NULL;
    return answer;
}

bool session_check(session *self, heddle_status status) {
    return conclude(take_answer(self), status);
}

bool session_leave(session *self, heddle_status status) {
    PyObject *answer = take_answer(self);
    pthread_mutex_unlock(&self->lock);
    return conclude(answer, status);
}

PyObject *session_close(session *self, PyObject *unused) {
    (void)unused;
    if (!lock_session(self)) {
        return NULL;
    }
    release_contents(self);
    return session_leave(self, HEDDLE_OK) ? Py_NewRef(Py_None) : NULL;
}

/* An exception that escapes a callback stays set, and is raised when the call returns. */
void forward_log(void *user, heddle_log_level level, const char *message) {
    PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred()) {
        Py_XDECREF(
            PyObject_CallFunction(((session *)user)->log, "iN", (int)level, decode_text(message)));
    }
    PyGILState_Release(state);
}

static heddle_status ask_resolver(session *self, const char *uri, heddle_asset *asset) {
    Py_CLEAR(self->answer);
    PyObject *answer = PyObject_CallFunction(self->resolver, "N", decode_text(uri));
    int is_file;
    const char *bytes;
    Py_ssize_t size;
    PyObject *failure;
    if (!answer || !PyArg_ParseTuple(answer, "py#O", &is_file, &bytes, &size, &failure)) {
        Py_XDECREF(answer);
        return HEDDLE_ERROR_CANCELLED;
    }
    self->answer = answer;
    if (failure != Py_None) {
        asset->problem = bytes;
        bool is_missing = PyErr_GivenExceptionMatches(failure, PyExc_FileNotFoundError) ||
                          PyErr_GivenExceptionMatches(failure, PyExc_LookupError);
        return is_missing ? HEDDLE_ERROR_NOT_FOUND : HEDDLE_ERROR_IO;
    }
    *asset = is_file ? (heddle_asset){.file = bytes}
                     : (heddle_asset){.data = bytes, .size = (size_t)size};
    return HEDDLE_OK;
}

heddle_status forward_resolver(void *user, const char *uri, heddle_asset *asset) {
    PyGILState_STATE state = PyGILState_Ensure();
    heddle_status status =
        PyErr_Occurred() ? HEDDLE_ERROR_CANCELLED : ask_resolver(user, uri, asset);
    PyGILState_Release(state);
    return status;
}
