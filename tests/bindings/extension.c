/* A Python extension that shares its caller's tracer: call_back(capsule, function). */
#define Py_LIMITED_API 0x030a0000
#include <Python.h>

#include <ppaml/tracer.h>

static PyObject *call_back(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule, *function;
    if (!PyArg_ParseTuple(args, "OO", &capsule, &function))
        return NULL;
    ppaml_tracer_t *tracer = PyCapsule_GetPointer(capsule, "ppaml_tracer_t");
    if (!tracer)
        return NULL;
    ppaml_phase_t phase;
    if (ppaml_phase_init(tracer, &phase, "in C") != 0)
        return PyErr_Format(PyExc_RuntimeError, "%s", ppaml_last_error());
    PPAML_SCOPE(&phase);
    return PyObject_CallNoArgs(function);
}

PyMODINIT_FUNC PyInit_extension(void)
{
    static PyMethodDef functions[] = {{"call_back", call_back, METH_VARARGS, NULL}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "extension",
                                 .m_methods = functions};
    return PyModule_Create(&module);
}
