/* Scope, the context manager that starts and stops a phase, and the base class of Phase. */
#include "native.h"

/* A scope keeps nothing about a call, so one object serves every thread and depth of recursion. */
typedef struct scope {
    PyObject ob_base;
    ppaml_phase_t phase;
    struct scope *unsized; /* for a sized scope: the one that holds the phase */
    uint64_t size;
} scope;

typedef struct {
    PyObject ob_base;
    PyObject *scope;
} phase;

PyTypeObject *ppaml_py_scope_type;

PyObject *ppaml_py_scope_new(void)
{
    return PyType_GenericAlloc(ppaml_py_scope_type, 0);
}

bool ppaml_py_scope_define(PyObject *self, ppaml_tracer_t *tracer, PyObject *name)
{
    PyObject *bytes = ppaml_py_encode(name);
    if (!bytes)
        return false;
    int status = ppaml_phase_init(tracer, &((scope *)self)->phase, PyBytes_AsString(bytes));
    Py_DECREF(bytes);
    if (status)
        ppaml_py_raise("OTFWriterPhaseDefinitionError");
    return status == 0;
}

/* Keywords in source code are interned, so the first test nearly always settles it. */
static bool is_size(PyObject *keyword)
{
    static PyObject *known;
    if (keyword == known)
        return true;
    if (PyUnicode_CompareWithASCIIString(keyword, "size") != 0)
        return false;
    if (!known)
        known = Py_NewRef(keyword);
    return true;
}

PyObject *ppaml_py_scope_for_call(PyObject *self, const char *function, PyObject *const *args,
                                  Py_ssize_t positional, PyObject *keywords)
{
    Py_ssize_t named = keywords ? Py_SIZE(keywords) : 0;
    if (positional + named > 1 || (named && !is_size(PyTuple_GetItem(keywords, 0))))
        return PyErr_Format(PyExc_TypeError, "%s()'s only optional argument is size", function);
    if (positional + named == 0 || args[0] == Py_None)
        return Py_NewRef(self);
    uint64_t size;
    if (!ppaml_py_to_uint64(args[0], "size", &size))
        return NULL;
    scope *sized = PyObject_New(scope, ppaml_py_scope_type);
    if (sized) {
        sized->unsized = (scope *)Py_NewRef(self);
        sized->size = size;
    }
    return (PyObject *)sized;
}

static PyObject *scope_enter(scope *self, PyObject *Py_UNUSED(none))
{
    if (self->unsized)
        ppaml_phase_start_sized(&self->unsized->phase, self->size);
    else
        ppaml_phase_start(&self->phase);
    Py_RETURN_NONE;
}

static PyObject *scope_exit(scope *self, PyObject *const *Py_UNUSED(exception),
                            Py_ssize_t Py_UNUSED(count))
{
    ppaml_phase_stop(self->unsized ? &self->unsized->phase : &self->phase);
    Py_RETURN_NONE;
}

static PyObject *scope_call(scope *Py_UNUSED(self), PyObject *Py_UNUSED(args),
                            PyObject *Py_UNUSED(keywords))
{
    return PyErr_Format(PyExc_TypeError,
                        "this is for a `with` block; as a decorator, use @tracer.traced(name)");
}

static void scope_dealloc(scope *self)
{
    Py_XDECREF(self->unsized);
    PyObject_Free(self);
    Py_DECREF(ppaml_py_scope_type);
}

static PyMethodDef scope_methods[] = {
    {"__enter__", PPAML_PY_METHOD(scope_enter), METH_NOARGS, NULL},
    {"__exit__", PPAML_PY_METHOD(scope_exit), METH_FASTCALL, NULL},
    {0},
};

PyType_Spec ppaml_py_scope_spec = {
    .name = "ppamltracer._native.Scope",
    .basicsize = sizeof(scope),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_doc, "Each `with` block on it is one call of a phase."},
                             {Py_tp_methods, scope_methods},
                             {Py_tp_call, scope_call},
                             {Py_tp_dealloc, scope_dealloc},
                             {0}},
};

static int phase_init(phase *self, PyObject *args, PyObject *Py_UNUSED(keywords))
{
    PyObject *given, *old = self->scope;
    if (!PyArg_ParseTuple(args, "O!", ppaml_py_scope_type, &given))
        return -1;
    scope *unsized = ((scope *)given)->unsized;
    self->scope = Py_NewRef(unsized ? (PyObject *)unsized : given);
    Py_XDECREF(old);
    return 0;
}

static PyObject *phase_running(phase *self, PyObject *const *args, Py_ssize_t positional,
                               PyObject *keywords)
{
    if (!self->scope)
        return PyErr_Format(PyExc_TypeError, "Phase.__init__ was not called");
    return ppaml_py_scope_for_call(self->scope, "running", args, positional, keywords);
}

static void phase_dealloc(phase *self)
{
    Py_XDECREF(self->scope);
    ppaml_py_free(&self->ob_base);
}

static PyMethodDef phase_methods[] = {
    {"running", PPAML_PY_METHOD(phase_running), METH_FASTCALL | METH_KEYWORDS,
     "running($self, /, size=None)\n--\n\n"
     "A context manager for one call of the phase, with its problem size if one is given."},
    {0},
};

PyType_Spec ppaml_py_phase_spec = {
    .name = "ppamltracer._native.Phase",
    .basicsize = sizeof(phase),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_init, phase_init},
                             {Py_tp_methods, phase_methods},
                             {Py_tp_dealloc, phase_dealloc},
                             {0}},
};
