/* heddle_check, for a Stage. */
#include "stage.h"

static void keep_problem(void *list, const heddle_problem *problem) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *entry = PyErr_Occurred() ? NULL
                                       : Py_BuildValue("sN", heddle_status_name(problem->status),
                                                       decode_text(problem->message));
    if (entry) {
        PyList_Append(list, entry);
        Py_DECREF(entry);
    }
    PyGILState_Release(state);
}

PyObject *stage_check(session *self, PyObject *arguments) {
    heddle_runtime_desc desc = {.struct_size = sizeof desc, .log = forward_log, .user = self};
    long long envs;
    PyObject *schemas;
    if (!PyArg_ParseTuple(arguments, "sLO", &desc.device, &envs, &schemas)) {
        return NULL;
    }
    desc.schemas = borrow_strings(schemas, &desc.schema_count);
    PyObject *problems = desc.schemas ? PyList_New(0) : NULL;
    if (!problems || !session_enter(self)) {
        PyMem_Free((void *)desc.schemas);
        Py_XDECREF(problems);
        return NULL;
    }
    desc.envs = envs;
    desc.stage = self->stage;
    heddle_status status;
    WITHOUT_GIL(status = heddle_check(&desc, keep_problem, problems));
    PyMem_Free((void *)desc.schemas);
    return stage_return(self, PyList_Size(problems) > 0 ? HEDDLE_OK : status, problems);
}
