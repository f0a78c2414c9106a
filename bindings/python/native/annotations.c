/* What the program knows: amounts, values, marks and tags. A refusal raises nothing, since a
 * program must not fail only when it is traced. */
#include "native.h"

static const char *text_of(PyObject *bytes)
{
    return PyBytes_AsString(bytes);
}

/* A converter for PyArg_ParseTuple. */
static int encode(PyObject *text, PyObject **bytes)
{
    if (!text) {
        Py_CLEAR(*bytes);
        return 1;
    }
    return (*bytes = ppaml_py_encode(text)) ? Py_CLEANUP_SUPPORTED : 0;
}

static int to_amount(PyObject *number, uint64_t *amount)
{
    return ppaml_py_to_uint64(number, "an amount", amount);
}

static PyObject *was_taken(int status, PyObject *bytes)
{
    Py_DECREF(bytes);
    return PyBool_FromLong(status == 0);
}

static PyObject *add(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *name;
    uint64_t amount;
    return PyArg_ParseTuple(args, "O&O&:add", encode, &name, to_amount, &amount)
               ? was_taken(ppaml_add(text_of(name), amount), name)
               : NULL;
}

static PyObject *value(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *name;
    double reading;
    return PyArg_ParseTuple(args, "O&d:value", encode, &name, &reading)
               ? was_taken(ppaml_value(text_of(name), reading), name)
               : NULL;
}

static PyObject *mark(PyObject *Py_UNUSED(module), PyObject *given)
{
    PyObject *text = ppaml_py_encode(given);
    return text ? was_taken(ppaml_mark(text_of(text)), text) : NULL;
}

static PyObject *tag(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *key, *given;
    if (!PyArg_ParseTuple(args, "O&O:tag", encode, &key, &given))
        return NULL;
    PyObject *spelt = PyObject_Str(given), *text = spelt ? ppaml_py_encode(spelt) : NULL;
    PyObject *result = text ? was_taken(ppaml_tag(text_of(key), text_of(text)), text) : NULL;
    Py_XDECREF(spelt);
    Py_DECREF(key);
    return result;
}

PyMethodDef ppaml_py_annotations[] = {
    {"add", add, METH_VARARGS,
     "add(name, amount, /)\n--\n\nCounts work done on this thread, such as bytes. False if it is "
     "refused."},
    {"value", value, METH_VARARGS,
     "value(name, value, /)\n--\n\nRecords a reading at this moment. False if it is refused."},
    {"mark", mark, METH_O, "mark(text, /)\n--\n\nRecords a moment. False if it is refused."},
    {"tag", tag, METH_VARARGS,
     "tag(key, value, /)\n--\n\nRecords str(value) as a fact about the run. False if it is "
     "refused."},
    {0},
};
