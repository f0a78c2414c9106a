/* What the parts of ppamltracer._native share. The GIL guards all their state. */
#ifndef PPAML_PYTHON_NATIVE_H
#define PPAML_PYTHON_NATIVE_H

/* The stable ABI: one build serves every CPython from 3.10 on. */
#define Py_LIMITED_API 0x030a0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <ppaml/tracer.h>
#include <stdbool.h>

/* For a PyMethodDef whose function takes other arguments than PyCFunction's. */
#define PPAML_PY_METHOD(function) ((PyCFunction)(void (*)(void))(function))

extern PyType_Spec ppaml_py_tracer_spec, ppaml_py_phase_spec, ppaml_py_scope_spec,
    ppaml_py_counters_spec;
extern PyTypeObject *ppaml_py_scope_type;

/* These raise an exception of ppamltracer._errors with ppaml_last_error's text, and give NULL. */
PyObject *ppaml_py_raise(const char *class_name);
PyObject *ppaml_py_raise_counter_error(int status);

/* A name as bytes with no NUL among them. */
PyObject *ppaml_py_encode(PyObject *name);

/* Reads an integer from 0 to 2**64 - 1. `what` names it in the exception. */
bool ppaml_py_to_uint64(PyObject *number, const char *what, uint64_t *value);

/* Ends a tp_dealloc. */
void ppaml_py_free(PyObject *self);

/* The context manager of one phase. It is inert until it is defined. */
PyObject *ppaml_py_scope_new(void);
bool ppaml_py_scope_define(PyObject *self, ppaml_tracer_t *tracer, PyObject *name);

/* The scope for a call of `function`, whose arguments from `args` on are at most a size. */
PyObject *ppaml_py_scope_for_call(PyObject *self, const char *function, PyObject *const *args,
                                  Py_ssize_t positional, PyObject *keywords);

#endif
