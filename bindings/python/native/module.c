/* The extension module, and its conversions to and from Python. */
#include "native.h"

#include <string.h>

/* Where load() looks for ppaml-trace if it is not on PATH. */
#ifndef PPAML_BINDIR
#define PPAML_BINDIR "/usr/local/bin"
#endif

static PyObject *raise_with(const char *class_name, int errnum)
{
    /* First, as the import may run Python code that calls the library. */
    const char *text = ppaml_last_error();
    PyObject *message = PyUnicode_DecodeUTF8(text, strlen(text), "backslashreplace");
    PyObject *errors = message ? PyImport_ImportModule("ppamltracer._errors") : NULL;
    PyObject *error = !errors  ? NULL
                      : errnum ? PyObject_CallMethod(errors, class_name, "iO", errnum, message)
                               : PyObject_CallMethod(errors, class_name, "O", message);
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return NULL;
}

PyObject *ppaml_py_raise(const char *class_name)
{
    return raise_with(class_name, 0);
}

PyObject *ppaml_py_raise_counter_error(int status)
{
    return raise_with("CounterError", -status);
}

PyObject *ppaml_py_encode(PyObject *name)
{
    if (!PyUnicode_Check(name))
        return PyErr_Format(PyExc_TypeError, "a name must be a str, not %R", Py_TYPE(name));
    PyObject *bytes = PyUnicode_AsEncodedString(name, "utf-8", "surrogateescape");
    if (bytes && strlen(PyBytes_AsString(bytes)) != (size_t)PyBytes_Size(bytes)) {
        Py_DECREF(bytes);
        return PyErr_Format(PyExc_ValueError, "a name cannot hold a NUL character: %.80R", name);
    }
    return bytes;
}

bool ppaml_py_to_uint64(PyObject *number, const char *what, uint64_t *value)
{
    PyObject *integer = PyNumber_Index(number);
    if (integer) {
        *value = PyLong_AsUnsignedLongLong(integer);
        Py_DECREF(integer);
        if (*value != UINT64_MAX || !PyErr_Occurred())
            return true;
    } else if (!PyErr_ExceptionMatches(PyExc_TypeError)) {
        return false;
    }
    PyErr_Clear();
    PyErr_Format(integer ? PyExc_ValueError : PyExc_TypeError,
                 "%s must be an integer from 0 to 2**64 - 1, not %.80R", what, number);
    return false;
}

void ppaml_py_free(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

/* Gives the type, which the module keeps alive. */
static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec)
{
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    bool added = type && PyModule_AddType(module, type) == 0;
    Py_XDECREF(type);
    return added ? type : NULL;
}

PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef functions[] = {{"set_cost", ppaml_py_set_cost, METH_VARARGS, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ppamltracer._native",
                                     .m_size = -1, .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (!module)
        return NULL;
#ifdef Py_GIL_DISABLED
    /* Otherwise the import would turn the GIL on, and change the program that is measured. */
    PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
    ppaml_py_scope_type = add_type(module, &ppaml_py_scope_spec);
    ppaml_py_span_type = ppaml_py_scope_type ? add_type(module, &ppaml_py_span_spec) : NULL;
    if (!ppaml_py_span_type || PyModule_AddFunctions(module, ppaml_py_annotations) != 0 ||
        !add_type(module, &ppaml_py_phase_spec) || !add_type(module, &ppaml_py_tracer_spec) ||
        !add_type(module, &ppaml_py_counters_spec) || !add_type(module, &ppaml_py_profiler_spec) ||
        PyModule_AddStringConstant(module, "BINDIR", PPAML_BINDIR) != 0)
        Py_CLEAR(module);
    return module;
}
