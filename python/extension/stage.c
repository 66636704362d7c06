/* The Stage type: its lifetime, and reading. */
#include "stage.h"

PyObject *stage_return(session *self, heddle_status status, PyObject *result) {
    if (!session_leave(self, status)) {
        Py_CLEAR(result);
    }
    return result;
}

int convert_optional_bytes(PyObject *object, void *text) {
    *(const char **)text = NULL;
    return object == Py_None || PyArg_Parse(object, "y", text);
}

heddle_variant *borrow_variants(PyObject *tuple, size_t *count) {
    _Static_assert(sizeof(heddle_variant) == 3 * sizeof(char *), "three strings and no padding");
    const char **words = borrow_strings(tuple, count);
    *count = words ? *count / 3 : 0;
    return (heddle_variant *)words;
}

static PyObject *stage_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    heddle_stage_desc desc = {.struct_size = sizeof desc, .log = forward_log};
    PyObject *variants;
    PyObject *log;
    PyObject *resolver;
    int strict;
    if (!PyArg_ParseTuple(arguments, "O&zO&OpOO", convert_optional_bytes, &desc.path, &desc.text,
                          convert_optional_bytes, &desc.folder, &variants, &strict, &log,
                          &resolver)) {
        return NULL;
    }
    desc.variants = borrow_variants(variants, &desc.variant_count);
    session *self = desc.variants ? session_allocate(type, "stage", log, resolver) : NULL;
    if (self) {
        desc.strict = strict;
        desc.user = self;
        desc.resolver = resolver == Py_None ? NULL : forward_resolver;
        heddle_status status;
        WITHOUT_GIL(status = heddle_stage_open(&desc, &self->stage));
        if (!session_check(self, status)) {
            Py_CLEAR(self);
        }
    }
    PyMem_Free((void *)desc.variants);
    return (PyObject *)self;
}

PyObject *build_text(const char *text) {
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape")
                : Py_NewRef(Py_None);
}

static PyObject *build_list(const char *const *strings, size_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t index = 0; list && index < count; index++) {
        PyObject *item = build_text(strings[index]);
        if (!item || PyList_SetItem(list, (Py_ssize_t)index, item) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *stage_diagnostics(session *self, PyObject *unused) {
    (void)unused;
    if (!session_enter(self)) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    for (size_t index = 0; list && heddle_stage_diagnostic(self->stage, index); index++) {
        PyObject *item = decode_text(heddle_stage_diagnostic(self->stage, index));
        if (!item || PyList_Append(list, item) != 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(item);
    }
    return stage_return(self, HEDDLE_OK, list);
}

static PyObject *build_stage_info(const heddle_stage_info *info) {
    return Py_BuildValue("{sdsdsCsdsdsdsNsN}", "meters_per_unit", info->meters_per_unit,
                         "kilograms_per_unit", info->kilograms_per_unit, "up_axis", info->up_axis,
                         "start_time", info->start_time, "end_time", info->end_time,
                         "time_codes_per_second", info->time_codes_per_second, "default_prim",
                         build_text(info->default_prim), "layers",
                         build_list(info->layers, info->layer_count));
}

static PyObject *stage_describe(session *self, PyObject *unused) {
    (void)unused;
    heddle_stage_info info = {.struct_size = sizeof info};
    RETURN_STAGE_CALL(self, heddle_stage_describe(self->stage, &info), build_stage_info(&info));
}

static PyObject *stage_prims(session *self, PyObject *unused) {
    (void)unused;
    const char *const *paths;
    size_t count;
    RETURN_STAGE_CALL(self, heddle_stage_prims(self->stage, &paths, &count),
                      build_list(paths, count));
}

static PyObject *build_prim_info(const heddle_prim_info *info) {
    PyObject *sets = PyList_New((Py_ssize_t)info->variant_set_count);
    for (size_t index = 0; sets && index < info->variant_set_count; index++) {
        const heddle_variant_set *set = &info->variant_sets[index];
        PyObject *item = Py_BuildValue("NNN", build_text(set->name), build_text(set->selection),
                                       build_list(set->variants, set->variant_count));
        if (!item || PyList_SetItem(sets, (Py_ssize_t)index, item) != 0) {
            Py_CLEAR(sets);
        }
    }
    return Py_BuildValue("{sNsNsNsNsnsN}", "type", build_text(info->type), "is_instance",
                         PyBool_FromLong(info->is_instance), "schemas",
                         build_list(info->schemas, info->schema_count), "properties",
                         build_list(info->properties, info->property_count), "authored_count",
                         (Py_ssize_t)info->authored_count, "variant_sets", sets);
}

static PyObject *stage_describe_prim(session *self, PyObject *arguments) {
    const char *path;
    if (!PyArg_ParseTuple(arguments, "s", &path)) {
        return NULL;
    }
    heddle_prim_info info = {.struct_size = sizeof info};
    RETURN_STAGE_CALL(self, heddle_stage_describe_prim(self->stage, path, &info),
                      build_prim_info(&info));
}

static PyObject *build_value(const heddle_value *value) {
    static const size_t sizes[] = {[HEDDLE_SCALAR_BOOL] = 1,  [HEDDLE_SCALAR_INT32] = 4,
                                   [HEDDLE_SCALAR_INT64] = 8, [HEDDLE_SCALAR_UINT64] = 8,
                                   [HEDDLE_SCALAR_FLOAT] = 4, [HEDDLE_SCALAR_DOUBLE] = 8};
    size_t scalars = value->count * value->components;
    PyObject *data = value->scalar == HEDDLE_SCALAR_TEXT
                         ? build_list(value->data, scalars)
                         : PyByteArray_FromStringAndSize(
                               value->data, (Py_ssize_t)(scalars * sizes[value->scalar]));
    return Py_BuildValue("NiNnNn", build_text(value->type), (int)value->scalar, data,
                         (Py_ssize_t)value->components, PyBool_FromLong(value->is_array),
                         (Py_ssize_t)value->count);
}

static PyObject *stage_get(session *self, PyObject *arguments) {
    const char *path;
    double time;
    if (!PyArg_ParseTuple(arguments, "sd", &path, &time)) {
        return NULL;
    }
    heddle_value value = {.struct_size = sizeof value};
    RETURN_STAGE_CALL(self, heddle_stage_get(self->stage, path, time, &value), build_value(&value));
}

static PyObject *stage_targets(session *self, PyObject *arguments) {
    const char *path;
    if (!PyArg_ParseTuple(arguments, "s", &path)) {
        return NULL;
    }
    const char *const *targets;
    size_t count;
    RETURN_STAGE_CALL(self, heddle_stage_targets(self->stage, path, &targets, &count),
                      build_list(targets, count));
}

static PyObject *stage_world_transform(session *self, PyObject *arguments) {
    const char *path;
    double time;
    if (!PyArg_ParseTuple(arguments, "sd", &path, &time)) {
        return NULL;
    }
    double matrix[16];
    RETURN_STAGE_CALL(self, heddle_stage_world_transform(self->stage, path, time, matrix),
                      PyByteArray_FromStringAndSize((const char *)matrix, sizeof matrix));
}

static PyObject *stage_select_variant(session *self, PyObject *arguments) {
    heddle_variant chosen;
    if (!PyArg_ParseTuple(arguments, "sss", &chosen.prim, &chosen.set, &chosen.selection)) {
        return NULL;
    }
    RETURN_STAGE_CALL(
        self, heddle_stage_select_variant(self->stage, chosen.prim, chosen.set, chosen.selection),
        Py_NewRef(Py_None));
}

#define STAGE_METHOD(name, flags) {#name, (PyCFunction)stage_##name, flags, NULL}

static PyMethodDef methods[] = {
    {"close", (PyCFunction)session_close, METH_NOARGS, NULL},
    STAGE_METHOD(diagnostics, METH_NOARGS),
    STAGE_METHOD(describe, METH_NOARGS),
    STAGE_METHOD(check, METH_VARARGS),
    STAGE_METHOD(inspect, METH_VARARGS),
    STAGE_METHOD(prims, METH_NOARGS),
    STAGE_METHOD(describe_prim, METH_VARARGS),
    STAGE_METHOD(get, METH_VARARGS),
    STAGE_METHOD(targets, METH_VARARGS),
    STAGE_METHOD(world_transform, METH_VARARGS),
    STAGE_METHOD(select_variant, METH_VARARGS),
    STAGE_METHOD(define, METH_VARARGS),
    STAGE_METHOD(set, METH_VARARGS),
    STAGE_METHOD(reference, METH_VARARGS),
    STAGE_METHOD(add_ground, METH_VARARGS),
    STAGE_METHOD(add_light, METH_VARARGS),
    STAGE_METHOD(add_camera, METH_VARARGS),
    STAGE_METHOD(add_lidar, METH_VARARGS),
    STAGE_METHOD(add_imu, METH_VARARGS),
    STAGE_METHOD(text, METH_NOARGS),
    STAGE_METHOD(save, METH_VARARGS),
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)stage_new},
    {Py_tp_dealloc, (void *)session_deallocate},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec stage_spec = {
    .name = "heddle._core.Stage",
    .basicsize = sizeof(session),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
