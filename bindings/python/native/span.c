/* Span, and the spans that `with` blocks make in coroutines. */
#include "native.h"

typedef struct {
    PyObject ob_base;
    ppaml_span_t token;
} span;

PyTypeObject *ppaml_py_span_type;

PyObject *ppaml_py_span_begin(ppaml_phase_t *phase)
{
    span *self = PyObject_New(span, ppaml_py_span_type);
    if (self)
        ppaml_span_begin(&self->token, phase);
    return (PyObject *)self;
}

void ppaml_py_span_end(PyObject *self)
{
    PPAML_PY_LOCK(self);
    ppaml_span_end(&((span *)self)->token);
}

static PyObject *span_enter(PyObject *self, PyObject *Py_UNUSED(none))
{
    return Py_NewRef(self);
}

static PyObject *span_end(PyObject *self, PyObject *const *Py_UNUSED(ignored),
                          Py_ssize_t Py_UNUSED(count))
{
    ppaml_py_span_end(self);
    return Py_NewRef(Py_None);
}

static PyMethodDef methods[] = {
    {"__enter__", PPAML_PY_METHOD(span_enter), METH_NOARGS, NULL},
    {"__exit__", PPAML_PY_METHOD(span_end), METH_FASTCALL, NULL},
    {"end", PPAML_PY_METHOD(span_end), METH_FASTCALL,
     "end($self, /, *ignored)\n--\n\nEnds the span, if it has not ended. It can be a future's "
     "callback."},
    {0},
};

PyType_Spec ppaml_py_span_spec = {
    .name = "ppamltracer.Span",
    .basicsize = sizeof(span),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots =
        (PyType_Slot[]){
            {Py_tp_doc, "A call that has begun. Any thread or task ends it, by end() or `with`."},
            {Py_tp_methods, methods},
            {Py_tp_dealloc, ppaml_py_free},
            {0}},
};

/* The flags of code, as in the module inspect. */
enum {
    GENERATES = 0x20,
    AWAITS =
        0x80 | 0x100 | 0x200 /* a coroutine, one made of a generator, an asynchronous generator */
};

/* Takes the object's reference, and gives one. NULL, with no exception, if either is missing. */
static PyObject *into(PyObject *object, const char *attribute)
{
    PyObject *found = object ? PyObject_GetAttrString(object, attribute) : NULL;
    Py_XDECREF(object);
    PyErr_Clear();
    return found;
}

/* Takes the reference. */
static long flags_of(PyObject *code)
{
    PyObject *flags = into(code, "co_flags");
    long value = flags ? PyLong_AsLong(flags) : 0;
    Py_XDECREF(flags);
    return value;
}

/* Whether the frame, whose code has these flags, is a coroutine's; or that of a
 * contextlib.contextmanager which such a frame is entering. */
static bool serves_coroutine(PyObject *frame, long flags)
{
    if (flags & AWAITS || !(flags & GENERATES))
        return flags & AWAITS;
    PyObject *caller = into(Py_NewRef(frame), "f_back");
    PyObject *name = into(into(Py_XNewRef(caller), "f_code"), "co_name");
    bool enters = name && PyUnicode_CompareWithASCIIString(name, "__enter__") == 0;
    PyObject *user = enters ? into(Py_NewRef(caller), "f_back") : NULL;
    bool found = user && serves_coroutine(user, flags_of(into(Py_NewRef(user), "f_code")));
    Py_XDECREF(user);
    Py_XDECREF(name);
    Py_XDECREF(caller);
    return found;
}

PyObject *ppaml_py_coroutine_frame(struct ppaml_py_frame_memo *memo)
{
    PyObject *frame = (PyObject *)PyEval_GetFrame();
    if (!frame)
        return NULL;
    PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)frame), *earlier = memo->code;
    if (code != earlier)
        *memo = (struct ppaml_py_frame_memo){code, flags_of(Py_NewRef(code))};
    long flags = memo->flags;
    Py_XDECREF(earlier);
    return serves_coroutine(frame, flags) ? frame : NULL;
}

bool ppaml_py_begin_in_frame(PyObject *open, PyObject *frame, ppaml_phase_t *phase)
{
    PyObject *outer = PyDict_GetItem(open, frame), *begun = ppaml_py_span_begin(phase);
    PyObject *link = begun ? PyTuple_Pack(2, begun, outer ?: Py_None) : NULL;
    bool stored = link && PyDict_SetItem(open, frame, link) == 0;
    Py_XDECREF(link);
    Py_XDECREF(begun);
    return stored;
}

int ppaml_py_end_in_frame(PyObject *open)
{
    PyObject *frame = (PyObject *)PyEval_GetFrame(),
             *link = frame ? PyDict_GetItem(open, frame) : NULL;
    if (!link)
        return 0;
    ppaml_py_span_end(PyTuple_GetItem(link, 0));
    PyObject *outer = PyTuple_GetItem(link, 1);
    return (outer == Py_None ? PyDict_DelItem(open, frame) : PyDict_SetItem(open, frame, outer))
               ?: 1;
}
