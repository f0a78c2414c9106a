/* The base class of Counters: one counter set. */
#include "native.h"

#include <errno.h>
#include <ppaml/counters.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    PyObject ob_base;
    ppaml_counters_t *set; /* NULL once closed */
} counters;

static bool is_usable(const counters *self)
{
    if (!self->set)
        PyErr_SetString(PyExc_ValueError, "the counter set is closed");
    return self->set != NULL;
}

static PyObject *none_or_error(int status)
{
    return status ? ppaml_py_raise_counter_error(status) : Py_NewRef(Py_None);
}

static PyObject *counters_close(counters *self, PyObject *Py_UNUSED(none))
{
    PPAML_PY_LOCK(self);
    ppaml_counters_close(self->set);
    self->set = NULL;
    return Py_NewRef(Py_None);
}

static int counters_init(counters *self, PyObject *args, PyObject *Py_UNUSED(keywords))
{
    PPAML_PY_LOCK(self);
    const char *events;
    if (!PyArg_ParseTuple(args, "z", &events))
        return -1;
    ppaml_counters_close(self->set);
    int status = ppaml_counters_open(&self->set, events);
    if (status)
        ppaml_py_raise_counter_error(status);
    return status ? -1 : 0;
}

static void counters_dealloc(counters *self)
{
    ppaml_counters_close(self->set);
    ppaml_py_free(&self->ob_base);
}

static PyObject *counters_start(counters *self, PyObject *Py_UNUSED(none))
{
    PPAML_PY_LOCK(self);
    return is_usable(self) ? none_or_error(ppaml_counters_start(self->set)) : NULL;
}

static PyObject *counters_stop(counters *self, PyObject *Py_UNUSED(none))
{
    PPAML_PY_LOCK(self);
    return is_usable(self) ? none_or_error(ppaml_counters_stop(self->set)) : NULL;
}

static PyObject *counters_clear(counters *self, PyObject *Py_UNUSED(none))
{
    PPAML_PY_LOCK(self);
    return is_usable(self) ? none_or_error(ppaml_counters_clear(self->set)) : NULL;
}

static PyObject *counters_name(counters *self, PyObject *args)
{
    PPAML_PY_LOCK(self);
    Py_ssize_t index;
    if (!PyArg_ParseTuple(args, "n", &index) || !is_usable(self))
        return NULL;
    return Py_BuildValue("z", ppaml_counters_name(self->set, index));
}

static PyObject *counters_read(counters *self, PyObject *args)
{
    PPAML_PY_LOCK(self);
    Py_ssize_t index;
    if (!PyArg_ParseTuple(args, "n", &index) || !is_usable(self))
        return NULL;
    uint64_t count;
    double coverage;
    int status = ppaml_counters_read(self->set, index, &count, &coverage);
    if (status == -ENODATA)
        return Py_BuildValue("Od", Py_None, coverage);
    if (status)
        return ppaml_py_raise_counter_error(status);
    return Py_BuildValue("Kd", (unsigned long long)count, coverage);
}

static PyObject *counters_preset(counters *self, PyObject *args)
{
    PPAML_PY_LOCK(self);
    Py_ssize_t index;
    PyObject *number;
    uint64_t count;
    if (!PyArg_ParseTuple(args, "nO", &index, &number) ||
        !ppaml_py_to_uint64(number, "a count", &count) || !is_usable(self))
        return NULL;
    return none_or_error(ppaml_counters_preset(self->set, index, count));
}

static PyObject *counters_table(counters *self, PyObject *Py_UNUSED(none))
{
    PPAML_PY_LOCK(self);
    if (!is_usable(self))
        return NULL;
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return PyErr_NoMemory();
    int status = ppaml_counters_print(self->set, stream);
    PyObject *table = fclose(stream) != 0 ? PyErr_NoMemory()
                      : status            ? ppaml_py_raise_counter_error(status)
                                          : PyUnicode_FromStringAndSize(text, size);
    free(text);
    return table;
}

static PyMethodDef methods[] = {
    {"start", PPAML_PY_METHOD(counters_start), METH_NOARGS,
     "start($self, /)\n--\n\nCounts on from the present counts."},
    {"stop", PPAML_PY_METHOD(counters_stop), METH_NOARGS, "stop($self, /)\n--\n\nStops counting."},
    {"clear", PPAML_PY_METHOD(counters_clear), METH_NOARGS,
     "clear($self, /)\n--\n\nSets every count to zero."},
    {"close", PPAML_PY_METHOD(counters_close), METH_NOARGS,
     "close($self, /)\n--\n\nFrees the counters now, not when the object is collected."},
    {"_name", PPAML_PY_METHOD(counters_name), METH_VARARGS, NULL},
    {"_read", PPAML_PY_METHOD(counters_read), METH_VARARGS, NULL},
    {"_preset", PPAML_PY_METHOD(counters_preset), METH_VARARGS, NULL},
    {"_table", PPAML_PY_METHOD(counters_table), METH_NOARGS, NULL},
    {0},
};

PyType_Spec ppaml_py_counters_spec = {
    .name = "ppamltracer._native.Counters",
    .basicsize = sizeof(counters),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_init, counters_init},
                             {Py_tp_dealloc, counters_dealloc},
                             {Py_tp_methods, methods},
                             {0}},
};
