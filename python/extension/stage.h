/* What the files of the Stage type share. */
#ifndef STAGE_H
#define STAGE_H

#include "extension.h"

/* Ends a method: makes the call with the stage locked and the GIL released, and if that succeeds
 * returns `result`, which is built before another thread can change what the call gave. */
#define RETURN_STAGE_CALL(self, call, result)                                                      \
    if (!session_enter(self)) {                                                                    \
        return NULL;                                                                               \
    }                                                                                              \
    heddle_status status;                                                                          \
    WITHOUT_GIL(status = (call));                                                                  \
    return stage_return((self), status, status == HEDDLE_OK && !PyErr_Occurred() ? (result) : NULL)

PyObject *stage_return(session *self, heddle_status status, PyObject *result);

PyObject *stage_check(session *self, PyObject *arguments);
PyObject *stage_inspect(session *self, PyObject *arguments);

/* An "O&" converter from None or bytes to a `const char *`. */
int convert_optional_bytes(PyObject *object, void *text);
/* None for NULL. Bytes that are not UTF-8 are kept as in file names, so that files can be opened.
 */
PyObject *build_text(const char *text);

PyObject *stage_define(session *self, PyObject *arguments);
PyObject *stage_set(session *self, PyObject *arguments);
PyObject *stage_reference(session *self, PyObject *arguments);
PyObject *stage_add_ground(session *self, PyObject *arguments);
PyObject *stage_add_light(session *self, PyObject *arguments);
PyObject *stage_add_camera(session *self, PyObject *arguments);
PyObject *stage_add_lidar(session *self, PyObject *arguments);
PyObject *stage_add_imu(session *self, PyObject *arguments);
PyObject *stage_text(session *self, PyObject *unused);
PyObject *stage_save(session *self, PyObject *arguments);

#endif
