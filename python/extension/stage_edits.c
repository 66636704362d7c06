/* The Stage type: editing and saving. Each method takes its descriptor's members, in order. */
#include "stage.h"

/* Ends a method that has borrowed strings, which it frees. */
static PyObject *free_strings(const char **strings, PyObject *result) {
    PyMem_Free((void *)strings);
    return result;
}

/* An "O&" converter from None, or the bytes of some doubles, to a `const double *`. */
static int convert_doubles(PyObject *object, void *numbers) {
    *(const char **)numbers = object == Py_None ? NULL : PyBytes_AsString(object);
    return !PyErr_Occurred();
}

static PyObject *define(session *self, const heddle_prim_desc *desc) {
    RETURN_STAGE_CALL(self, heddle_stage_define(self->stage, desc), Py_NewRef(Py_None));
}

PyObject *stage_define(session *self, PyObject *arguments) {
    heddle_prim_desc desc = {.struct_size = sizeof desc};
    PyObject *schemas;
    int active;
    int instanceable;
    if (!PyArg_ParseTuple(arguments, "szOii", &desc.path, &desc.type, &schemas, &active,
                          &instanceable)) {
        return NULL;
    }
    desc.active = (heddle_switch)active;
    desc.instanceable = (heddle_switch)instanceable;
    const char **strings = borrow_strings(schemas, &desc.schema_count);
    desc.schemas = strings;
    return strings ? free_strings(strings, define(self, &desc)) : NULL;
}

static PyObject *set(session *self, const char *path, double time, const heddle_value *value) {
    RETURN_STAGE_CALL(self, heddle_stage_set(self->stage, path, time, value), Py_NewRef(Py_None));
}

bool borrow_value(PyObject *tuple, heddle_value *value, const char ***strings) {
    int scalar;
    PyObject *data;
    Py_ssize_t components;
    int is_array;
    Py_ssize_t count;
    *strings = NULL;
    if (!PyArg_ParseTuple(tuple, "ziOnpn", &value->type, &scalar, &data, &components, &is_array,
                          &count)) {
        return false;
    }
    value->struct_size = sizeof *value;
    value->scalar = (heddle_scalar)scalar;
    value->components = (size_t)components;
    value->is_array = is_array;
    value->count = (size_t)count;
    size_t string_count;
    *strings = PyBytes_Check(data) ? NULL : borrow_strings(data, &string_count);
    value->data = PyBytes_Check(data) ? PyBytes_AsString(data) : (const void *)*strings;
    return value->data != NULL;
}

PyObject *stage_set(session *self, PyObject *arguments) {
    heddle_value value = {0};
    const char *path;
    double time;
    PyObject *members;
    const char **strings;
    if (!PyArg_ParseTuple(arguments, "sdOz", &path, &time, &members, &value.interpolation) ||
        !borrow_value(members, &value, &strings)) {
        return NULL;
    }
    return free_strings(strings, set(self, path, time, &value));
}

PyObject *stage_reference(session *self, PyObject *arguments) {
    const char *path;
    const char *asset;
    const char *prim;
    if (!PyArg_ParseTuple(arguments, "sO&z", &path, convert_optional_bytes, &asset, &prim)) {
        return NULL;
    }
    RETURN_STAGE_CALL(self, heddle_stage_reference(self->stage, path, asset, prim),
                      Py_NewRef(Py_None));
}

PyObject *stage_add_ground(session *self, PyObject *arguments) {
    heddle_ground_desc desc = {.struct_size = sizeof desc};
    if (!PyArg_ParseTuple(arguments, "ddO&", &desc.height, &desc.size, convert_doubles,
                          &desc.color)) {
        return NULL;
    }
    const char *path;
    RETURN_STAGE_CALL(self, heddle_stage_add_ground(self->stage, &desc, &path), build_text(path));
}

PyObject *stage_add_light(session *self, PyObject *arguments) {
    heddle_light_desc desc = {.struct_size = sizeof desc};
    if (!PyArg_ParseTuple(arguments, "dO&O&", &desc.brightness, convert_doubles, &desc.direction,
                          convert_doubles, &desc.color)) {
        return NULL;
    }
    const char *path;
    RETURN_STAGE_CALL(self, heddle_stage_add_light(self->stage, &desc, &path), build_text(path));
}

static PyObject *add_camera(session *self, const heddle_camera_desc *desc) {
    const char *path;
    RETURN_STAGE_CALL(self, heddle_stage_add_camera(self->stage, desc, &path), build_text(path));
}

PyObject *stage_add_camera(session *self, PyObject *arguments) {
    heddle_camera_desc desc = {.struct_size = sizeof desc};
    PyObject *outputs;
    if (!PyArg_ParseTuple(arguments, "zziiddOO&O&O&zd", &desc.prim, &desc.name, &desc.width,
                          &desc.height, &desc.fov, &desc.near_plane, &outputs, convert_doubles,
                          &desc.position, convert_doubles, &desc.look_at, convert_doubles,
                          &desc.orientation, &desc.lens, &desc.fill)) {
        return NULL;
    }
    const char **strings = borrow_strings(outputs, &desc.output_count);
    desc.outputs = strings;
    return strings ? free_strings(strings, add_camera(self, &desc)) : NULL;
}

static PyObject *add_lidar(session *self, const heddle_lidar_desc *desc) {
    const char *path;
    RETURN_STAGE_CALL(self, heddle_stage_add_lidar(self->stage, desc, &path), build_text(path));
}

PyObject *stage_add_lidar(session *self, PyObject *arguments) {
    heddle_lidar_desc desc = {.struct_size = sizeof desc};
    PyObject *channels;
    if (!PyArg_ParseTuple(arguments, "zziiO&dOO&O&", &desc.prim, &desc.name, &desc.columns,
                          &desc.rows, convert_doubles, &desc.elevations, &desc.rate, &channels,
                          convert_doubles, &desc.position, convert_doubles, &desc.orientation)) {
        return NULL;
    }
    const char **strings = borrow_strings(channels, &desc.channel_count);
    desc.channels = strings;
    return strings ? free_strings(strings, add_lidar(self, &desc)) : NULL;
}

PyObject *stage_add_imu(session *self, PyObject *arguments) {
    heddle_imu_desc desc = {.struct_size = sizeof desc};
    if (!PyArg_ParseTuple(arguments, "szO&O&", &desc.prim, &desc.name, convert_doubles,
                          &desc.position, convert_doubles, &desc.orientation)) {
        return NULL;
    }
    const char *path;
    RETURN_STAGE_CALL(self, heddle_stage_add_imu(self->stage, &desc, &path), build_text(path));
}

PyObject *stage_text(session *self, PyObject *unused) {
    (void)unused;
    const char *text;
    RETURN_STAGE_CALL(self, heddle_stage_text(self->stage, &text), build_text(text));
}

static PyObject *save(session *self, const heddle_save_desc *desc) {
    RETURN_STAGE_CALL(self, heddle_stage_save(self->stage, desc), Py_NewRef(Py_None));
}

/* The copies are a flat tuple: a layer, its copy, and so on. */
PyObject *stage_save(session *self, PyObject *arguments) {
    _Static_assert(sizeof(heddle_layer_copy) == 2 * sizeof(char *), "two strings and no padding");
    heddle_save_desc desc = {.struct_size = sizeof desc};
    PyObject *copies;
    if (!PyArg_ParseTuple(arguments, "yO", &desc.path, &copies)) {
        return NULL;
    }
    const char **strings = borrow_strings(copies, &desc.copy_count);
    desc.copies = (const heddle_layer_copy *)strings;
    desc.copy_count /= 2;
    return strings ? free_strings(strings, save(self, &desc)) : NULL;
}
