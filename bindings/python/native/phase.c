/* Scope, the context manager that starts and stops a phase, and the base class of Phase. */
#include "native.h"

#include <stdatomic.h>

/* A scope keeps nothing about a call that is no span, so one object serves every thread and depth
 * of recursion. */
typedef struct scope {
    PyObject ob_base;
    ppaml_phase_t *_Atomic phase; /* `own`, or a named one; NULL until that is first used */
    ppaml_phase_t own;
    PyObject *name;        /* as bytes, if it follows the default tracer */
    atomic_uint first_use; /* as ppaml_py_use numbers it, or 0 */
    void *_Atomic costed;  /* the phase's state when the library was last told its cost */
    struct ppaml_py_frame_memo memo;
    PyObject *open_spans;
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
    scope *self = (scope *)PyType_GenericAlloc(ppaml_py_scope_type, 0);
    if (self && !(self->open_spans = PyDict_New()))
        Py_CLEAR(self);
    return (PyObject *)self;
}

bool ppaml_py_scope_define(PyObject *self, ppaml_tracer_t *tracer, PyObject *name)
{
    PyObject *bytes = ppaml_py_encode(name);
    if (!bytes)
        return false;
    scope *defined = (scope *)self;
    if (!tracer) {
        defined->name = bytes;
        return true;
    }
    defined->phase = &defined->own;
    int status = ppaml_phase_init(tracer, &defined->own, PyBytes_AsString(bytes));
    Py_DECREF(bytes);
    if (status)
        ppaml_py_raise("OTFWriterPhaseDefinitionError");
    return status == 0;
}

/* Looking a name up may open the default tracer, which an import should not do. */
static inline ppaml_phase_t *phase_of(scope *self)
{
    ppaml_phase_t *found = atomic_load_explicit(&self->phase, memory_order_acquire);
    if (__builtin_expect(!found, 0))
        self->phase = found = ppaml_phase_named(PyBytes_AsString(self->name));
    return found;
}

PyObject *ppaml_py_scope_span(PyObject *self)
{
    return ppaml_py_span_begin(phase_of((scope *)self));
}

/* Keywords in source code are interned, so the first test nearly always settles it. */
static bool is_size(PyObject *keyword)
{
    static PyObject *_Atomic known;
    if (keyword == atomic_load_explicit(&known, memory_order_relaxed))
        return true;
    if (PyUnicode_CompareWithASCIIString(keyword, "size") != 0)
        return false;
    if (!known)
        known = Py_NewRef(keyword);
    return true;
}

/* Reads arguments that are at most a size. Gives 1 for a size, 0 for none, and -1 for an error. */
static inline int take_size(const char *function, PyObject *const *args, Py_ssize_t positional,
                            PyObject *keywords, uint64_t *size)
{
    Py_ssize_t named = keywords ? Py_SIZE(keywords) : 0;
    if (positional + named > 1 || (named && !is_size(PyTuple_GetItem(keywords, 0)))) {
        PyErr_Format(PyExc_TypeError, "%s()'s only optional argument is size", function);
        return -1;
    }
    if (positional + named == 0 || args[0] == Py_None)
        return 0;
    return ppaml_py_to_uint64(args[0], "size", size) ? 1 : -1;
}

/* The library keeps one cost for a phase, so its first use stands for all. */
static inline void note_use(scope *self, enum ppaml_py_way way, bool is_sized)
{
    unsigned earlier = atomic_load_explicit(&self->first_use, memory_order_relaxed);
    if (__builtin_expect(!earlier, 0))
        atomic_compare_exchange_strong(&self->first_use, &earlier, ppaml_py_use(way, is_sized));
}

/* Each tracer that the phase comes to is told its cost. */
static inline void start(scope *self, bool is_sized, uint64_t size)
{
    ppaml_phase_t *started = phase_of(self);
    void *state = __atomic_load_n(&started->private_state, __ATOMIC_RELAXED);
    if (__builtin_expect(state != atomic_load_explicit(&self->costed, memory_order_relaxed), 0)) {
        self->costed = state;
        ppaml_py_state_cost(started, self->first_use);
    }
    if (is_sized)
        ppaml_phase_start_sized(started, size);
    else
        ppaml_phase_start(started);
}

static inline PyObject *scope_for_block(scope *self, enum ppaml_py_way way, const char *function,
                                        PyObject *const *args, Py_ssize_t positional,
                                        PyObject *keywords)
{
    uint64_t size;
    int is_sized = take_size(function, args, positional, keywords, &size);
    if (is_sized < 0)
        return NULL;
    note_use(self, way, is_sized);
    if (!is_sized)
        return Py_NewRef(&self->ob_base);
    scope *sized = PyObject_New(scope, ppaml_py_scope_type);
    if (sized) {
        sized->unsized = (scope *)Py_NewRef(&self->ob_base);
        sized->size = size;
    }
    return (PyObject *)sized;
}

PyObject *ppaml_py_scope_for_named(PyObject *self, PyObject *const *args, Py_ssize_t positional,
                                   PyObject *keywords)
{
    return scope_for_block((scope *)self, PPAML_PY_NAMED, "phase", args, positional, keywords);
}

static inline PyObject *coroutine_frame(scope *own)
{
    PPAML_PY_LOCK(own);
    return ppaml_py_coroutine_frame(&own->memo);
}

/* In a coroutine's own frame a block may be left open while other tasks run, so it is a span. */
static PyObject *scope_enter(scope *self, PyObject *Py_UNUSED(none))
{
    scope *own = self->unsized ?: self;
    PyObject *frame = coroutine_frame(own);
    if (!frame)
        start(own, own != self, self->size);
    else if (!ppaml_py_begin_in_frame(own->open_spans, frame, phase_of(own)))
        return NULL;
    return Py_NewRef(Py_None);
}

static PyObject *scope_exit(scope *self, PyObject *const *Py_UNUSED(exception),
                            Py_ssize_t Py_UNUSED(count))
{
    scope *own = self->unsized ?: self;
    int ended = PyDict_Size(own->open_spans) ? ppaml_py_end_in_frame(own->open_spans) : 0;
    if (!ended)
        ppaml_phase_stop(phase_of(own));
    return ended < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *scope_call(scope *Py_UNUSED(self), PyObject *Py_UNUSED(args),
                            PyObject *Py_UNUSED(keywords))
{
    return PyErr_Format(PyExc_TypeError,
                        "this is for a `with` block; as a decorator, use traced(name)");
}

static void scope_dealloc(scope *self)
{
    if (self->unsized) {
        Py_DECREF(self->unsized);
    } else {
        Py_XDECREF(self->name);
        Py_XDECREF(self->memo.code);
        Py_XDECREF(self->open_spans);
    }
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

/* Gives a borrowed reference, or raises. */
static scope *scope_of(const phase *self)
{
    if (!self->scope)
        PyErr_SetString(PyExc_TypeError, "Phase.__init__ was not called");
    return (scope *)self->scope;
}

static PyObject *phase_running(phase *self, PyObject *const *args, Py_ssize_t positional,
                               PyObject *keywords)
{
    scope *own = scope_of(self);
    return own ? scope_for_block(own, PPAML_PY_RUNNING, "running", args, positional, keywords)
               : NULL;
}

static PyObject *phase_start(phase *self, PyObject *const *args, Py_ssize_t positional,
                             PyObject *keywords)
{
    scope *own = scope_of(self);
    uint64_t size = 0;
    int is_sized = own ? take_size("start", args, positional, keywords, &size) : -1;
    if (is_sized < 0)
        return NULL;
    note_use(own, PPAML_PY_START, is_sized);
    start(own, is_sized, size);
    return Py_NewRef(Py_None);
}

static PyObject *phase_stop(phase *self, PyObject *Py_UNUSED(none))
{
    scope *own = scope_of(self);
    if (!own)
        return NULL;
    ppaml_phase_stop(phase_of(own));
    return Py_NewRef(Py_None);
}

static PyObject *phase_span(phase *self, PyObject *Py_UNUSED(none))
{
    scope *own = scope_of(self);
    return own ? ppaml_py_scope_span(&own->ob_base) : NULL;
}

static PyObject *phase_note_decorator(phase *self, PyObject *is_sized)
{
    scope *own = scope_of(self);
    if (!own)
        return NULL;
    note_use(own, PPAML_PY_DECORATED, is_sized == Py_True);
    return Py_NewRef(Py_None);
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
    {"start", PPAML_PY_METHOD(phase_start), METH_FASTCALL | METH_KEYWORDS,
     "start($self, /, size=None)\n--\n\nStarts one call, where a `with` block does not fit."},
    {"stop", PPAML_PY_METHOD(phase_stop), METH_NOARGS,
     "stop($self, /)\n--\n\nStops this phase's latest open call on this thread."},
    {"span", PPAML_PY_METHOD(phase_span), METH_NOARGS,
     "span($self, /)\n--\n\nBegins a Span of the phase."},
    {"_note_decorator", PPAML_PY_METHOD(phase_note_decorator), METH_O, NULL},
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
