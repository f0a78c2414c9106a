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

static bool is_coroutine(PyObject *code)
{
    /* As in the module inspect: a coroutine, one made of a generator, and an asynchronous
     * generator. */
    const long awaits = 0x80 | 0x100 | 0x200;
    PyObject *flags = PyObject_GetAttrString(code, "co_flags");
    bool found = flags && PyLong_AsLong(flags) & awaits;
    Py_XDECREF(flags);
    PyErr_Clear();
    return found;
}

PyObject *ppaml_py_coroutine_frame(struct ppaml_py_frame_memo *memo)
{
    PyFrameObject *frame = PyEval_GetFrame();
    if (!frame)
        return NULL;
    PyObject *code = (PyObject *)PyFrame_GetCode(frame), *earlier = memo->code;
    if (code != earlier)
        *memo = (struct ppaml_py_frame_memo){code, is_coroutine(code)};
    bool found = memo->is_coroutine;
    Py_XDECREF(earlier);
    return found ? (PyObject *)frame : NULL;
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
