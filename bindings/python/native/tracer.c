/* The base class of Tracer: the C tracer, and its phases by name. */
#include "native.h"

#include <errno.h>

typedef struct {
    PyObject ob_base;
    ppaml_tracer_t handle;
    bool is_open;
    bool is_default;  /* it is never opened, and its phases follow the default tracer */
    const char *path; /* the library's; NULL until the first open */
    PyObject *scopes; /* by name; they outlast a close, since decorators hold them */
} tracer;

static PyObject *tracer_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    tracer *self = (tracer *)PyType_GenericNew(type, args, keywords);
    if (self && !(self->scopes = PyDict_New()))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void tracer_dealloc(tracer *self)
{
    Py_XDECREF(self->scopes);
    ppaml_py_free(&self->ob_base);
}

static bool define_known_phases(tracer *self, ppaml_tracer_t *handle)
{
    PyObject *name, *scope;
    for (Py_ssize_t at = 0; PyDict_Next(self->scopes, &at, &name, &scope);)
        if (!ppaml_py_scope_define(scope, handle, name))
            return false;
    return true;
}

/* The exception that version 0.2 has for the same cause. */
static const char *init_error(int status)
{
    if (status == -EINVAL || status == -ENOMEM)
        return "OTFManagerInitializationError";
    return "OTFWriterInitializationError";
}

static PyObject *tracer_open(tracer *self, PyObject *args)
{
    const char *base, *settings;
    if (!PyArg_ParseTuple(args, "yy", &base, &settings))
        return NULL;
    PPAML_PY_LOCK(self);
    if (self->is_open)
        return Py_NewRef(Py_False);
    int status = ppaml_tracer_init_with(&self->handle, base, settings);
    if (status)
        return ppaml_py_raise(init_error(status));
    if (!define_known_phases(self, &self->handle)) {
        ppaml_tracer_done(&self->handle);
        return NULL;
    }
    self->is_open = true;
    self->path = ppaml_tracer_path(&self->handle);
    return Py_NewRef(Py_True);
}

static PyObject *tracer_close(tracer *self, PyObject *Py_UNUSED(none))
{
    PPAML_PY_LOCK(self);
    /* Other threads run while the archive is written, and see a closed tracer. */
    ppaml_tracer_t closing = self->handle;
    self->handle = (ppaml_tracer_t){0};
    self->is_open = false;
    PyThreadState *thread = PyEval_SaveThread();
    int status = ppaml_tracer_done(&closing);
    PyEval_RestoreThread(thread);
    return status ? ppaml_py_raise("OTFWriterCloseError") : Py_NewRef(Py_None);
}

static PyObject *tracer_take_phases_of(tracer *self, tracer *closed)
{
    PPAML_PY_LOCK(closed);
    return define_known_phases(closed, &self->handle) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *tracer_follow_default(tracer *self, PyObject *Py_UNUSED(none))
{
    self->is_default = true;
    return Py_NewRef(Py_None);
}

static PyObject *add_scope(tracer *self, PyObject *name)
{
    PPAML_PY_LOCK(self);
    /* Another thread may have added it before the lock was taken. */
    PyObject *scope = PyDict_GetItemWithError(self->scopes, name);
    if (scope || PyErr_Occurred())
        return scope;
    scope = ppaml_py_scope_new();
    if (!scope)
        return NULL;
    bool added = ppaml_py_scope_define(scope, self->is_default ? NULL : &self->handle, name) &&
                 PyDict_SetItem(self->scopes, name, scope) == 0;
    Py_DECREF(scope);
    return added ? scope : NULL;
}

/* Gives a borrowed reference, which stays good because no scope is ever taken out. */
static inline PyObject *find_scope(tracer *self, PyObject *name)
{
    PyObject *scope = PyDict_GetItemWithError(self->scopes, name);
    return scope || PyErr_Occurred() ? scope : add_scope(self, name);
}

static PyObject *tracer_scope(tracer *self, PyObject *name)
{
    return Py_XNewRef(find_scope(self, name));
}

static PyObject *tracer_phase(tracer *self, PyObject *const *args, Py_ssize_t positional,
                              PyObject *keywords)
{
    if (positional < 1)
        return PyErr_Format(PyExc_TypeError, "phase() takes a name first, with no keyword");
    PyObject *scope = find_scope(self, args[0]);
    return scope ? ppaml_py_scope_for_named(scope, args + 1, positional - 1, keywords) : NULL;
}

static PyObject *tracer_span(tracer *self, PyObject *name)
{
    PyObject *scope = find_scope(self, name);
    return scope ? ppaml_py_scope_span(scope) : NULL;
}

static PyObject *tracer_pause(tracer *self, PyObject *Py_UNUSED(none))
{
    ppaml_tracer_pause(&self->handle);
    return Py_NewRef(Py_None);
}

static PyObject *tracer_resume(tracer *self, PyObject *Py_UNUSED(none))
{
    ppaml_tracer_resume(&self->handle);
    return Py_NewRef(Py_None);
}

static PyObject *tracer_name_thread(tracer *self, PyObject *name)
{
    PyObject *bytes = ppaml_py_encode(name);
    if (!bytes)
        return NULL;
    int status = ppaml_tracer_name_thread(&self->handle, PyBytes_AsString(bytes));
    Py_DECREF(bytes);
    return status ? ppaml_py_raise("OTFWriterError") : Py_NewRef(Py_None);
}

static PyObject *get_is_open(tracer *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->is_open);
}

static PyObject *get_path(tracer *self, void *Py_UNUSED(closure))
{
    return self->path && *self->path ? PyUnicode_DecodeFSDefault(self->path) : Py_NewRef(Py_None);
}

static PyObject *get_address(tracer *self, void *Py_UNUSED(closure))
{
    return PyLong_FromVoidPtr(&self->handle);
}

static void release_owner(PyObject *capsule)
{
    Py_DecRef(PyCapsule_GetContext(capsule));
}

static PyObject *get_capsule(tracer *self, void *Py_UNUSED(closure))
{
    PyObject *capsule = PyCapsule_New(&self->handle, "ppaml_tracer_t", release_owner);
    if (capsule)
        PyCapsule_SetContext(capsule, Py_NewRef(&self->ob_base));
    return capsule;
}

static PyMethodDef methods[] = {
    {"_open", PPAML_PY_METHOD(tracer_open), METH_VARARGS, NULL},
    {"_close", PPAML_PY_METHOD(tracer_close), METH_NOARGS, NULL},
    {"_scope", PPAML_PY_METHOD(tracer_scope), METH_O, NULL},
    {"phase", PPAML_PY_METHOD(tracer_phase), METH_FASTCALL | METH_KEYWORDS,
     "phase($self, name, /, size=None)\n--\n\n"
     "A context manager for one call of the named phase, with its problem size if one is given."},
    {"span", PPAML_PY_METHOD(tracer_span), METH_O,
     "span($self, name, /)\n--\n\nBegins a Span of the named phase."},
    {"_take_phases_of", PPAML_PY_METHOD(tracer_take_phases_of), METH_O, NULL},
    {"_follow_default", PPAML_PY_METHOD(tracer_follow_default), METH_NOARGS, NULL},
    {"pause", PPAML_PY_METHOD(tracer_pause), METH_NOARGS,
     "pause($self, /)\n--\n\nLeaves every thread's new calls out, until resume()."},
    {"resume", PPAML_PY_METHOD(tracer_resume), METH_NOARGS,
     "resume($self, /)\n--\n\nEnds a pause."},
    {"name_thread", PPAML_PY_METHOD(tracer_name_thread), METH_O,
     "name_thread($self, name, /)\n--\n\nNames the calling thread in the trace."},
    {0},
};

static PyGetSetDef properties[] = {
    {"is_open", (getter)get_is_open, NULL, "Whether the tracer is open.", NULL},
    {"path", (getter)get_path, NULL, "The folder of the latest trace, or None.", NULL},
    {"address", (getter)get_address, NULL, "The ppaml_tracer_t's address, for ctypes.", NULL},
    {"capsule", (getter)get_capsule, NULL, "A capsule \"ppaml_tracer_t\", for extensions.", NULL},
    {0},
};

PyType_Spec ppaml_py_tracer_spec = {
    .name = "ppamltracer._native.Tracer",
    .basicsize = sizeof(tracer),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_new, tracer_new},
                             {Py_tp_dealloc, tracer_dealloc},
                             {Py_tp_methods, methods},
                             {Py_tp_getset, properties},
                             {0}},
};
