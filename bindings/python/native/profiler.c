/* A function for sys.setprofile that makes a phase of each Python function. Each thread has its
 * own.
 */
#include "native.h"

enum {
    CODE_SLOTS = 1 << 16
};

/* It holds each code, so that no other gets its address. It is emptied when half full, since a
 * program may make codes without end. */
static struct {
    PyObject *code;
    ppaml_phase_t *phase; /* NULL if it is not traced */
} known[CODE_SLOTS];
static size_t known_count;

static PyObject *table_guard; /* for its lock alone */

struct profiler {
    PyObject ob_base;
    PyObject *describe; /* (frame) -> (name, file, line), or None */
    double cost_ns;
    int is_on_main_thread;
    size_t depth, capacity;
    ppaml_phase_t **open;
};

static size_t slot_of(PyObject *code)
{
    size_t at = (uintptr_t)code * UINT64_C(0x9e3779b97f4a7c15) >> 48;
    while (known[at].code && known[at].code != code)
        at = (at + 1) % CODE_SLOTS;
    return at;
}

static void remember(PyObject *code, ppaml_phase_t *phase)
{
    PPAML_PY_LOCK(table_guard);
    for (size_t i = 0; known_count == CODE_SLOTS / 2 && i < CODE_SLOTS; i++)
        Py_CLEAR(known[i].code);
    known_count %= CODE_SLOTS / 2;
    size_t at = slot_of(code);
    if (!known[at].code) {
        known[at].code = Py_NewRef(code);
        known[at].phase = phase;
        known_count++;
    }
}

static bool recall(PyObject *code, ppaml_phase_t **phase)
{
    PPAML_PY_LOCK(table_guard);
    size_t at = slot_of(code);
    *phase = known[at].phase;
    return known[at].code != NULL;
}

/* False with an exception. */
static bool find_phase(const struct profiler *self, PyObject *frame, ppaml_phase_t **phase)
{
    PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)frame);
    Py_DECREF(code); /* the frame holds it */
    if (recall(code, phase))
        return true;
    PyObject *place = PyObject_CallFunctionObjArgs(self->describe, frame, NULL);
    const char *name, *file;
    unsigned line;
    bool is_found =
        place && (place == Py_None || PyArg_ParseTuple(place, "yyI", &name, &file, &line));
    *phase = is_found && place != Py_None ? ppaml_phase_named_at(name, file, line) : NULL;
    Py_XDECREF(place);
    if (*phase)
        (void)ppaml_phase_set_binding_cost(*phase, self->cost_ns);
    if (is_found)
        remember(code, *phase);
    return is_found;
}

static int raise_again(void *error)
{
    PyErr_SetObject((PyObject *)Py_TYPE((PyObject *)error), error);
    Py_DECREF((PyObject *)error);
    return -1;
}

/* An exception would end the profiling. So one that a signal's handler raised while the function
 * was described is raised in the program a moment later. The function goes untraced if there is no
 * room on the stack to describe it. False with an exception. */
static bool try_again(const struct profiler *self, PyObject *frame, ppaml_phase_t **phase)
{
    *phase = NULL;
    if (PyErr_ExceptionMatches(PyExc_RecursionError)) {
        PyErr_Clear();
        return true;
    }
    if (!self->is_on_main_thread)
        return false;
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    if (!find_phase(self, frame, phase))
        PyErr_Clear();
    return Py_AddPendingCall(raise_again, error) == 0 || raise_again(error) == 0;
}

static bool enter(struct profiler *self, PyObject *frame)
{
    if (self->depth == self->capacity) {
        ppaml_phase_t **open = PyMem_Realloc(self->open, (2 * self->capacity + 64) * sizeof *open);
        if (!open) {
            PyErr_NoMemory();
            return false;
        }
        self->open = open;
        self->capacity = 2 * self->capacity + 64;
    }
    if (!find_phase(self, frame, &self->open[self->depth]) &&
        !try_again(self, frame, &self->open[self->depth]))
        return false;
    ppaml_phase_start(self->open[self->depth++]);
    return true;
}

/* Functions that had begun before it was set return too. */
static PyObject *on_event(PyObject *object, PyObject *const *args, Py_ssize_t count)
{
    struct profiler *self = (struct profiler *)object;
    if (count != 3)
        return PyErr_Format(PyExc_TypeError, "this function is for sys.setprofile");
    /* Their second letters tell call, return, c_call, c_return and c_exception apart. */
    Py_UCS4 event = PyUnicode_ReadChar(args[1], 1);
    if (event == (Py_UCS4)-1)
        return NULL;
    if (event == 'e' && self->depth)
        ppaml_phase_stop(self->open[--self->depth]);
    return event == 'a' && !enter(self, args[0]) ? NULL : Py_NewRef(Py_None);
}

static PyObject *new_profiler(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords))
{
    PyObject *describe;
    double cost_ns;
    int is_on_main_thread;
    if (!PyArg_ParseTuple(args, "Odp", &describe, &cost_ns, &is_on_main_thread) ||
        !(table_guard = table_guard ?: PyList_New(0)))
        return NULL;
    struct profiler *self = (struct profiler *)PyType_GenericAlloc(type, 0);
    if (self) {
        self->describe = Py_NewRef(describe);
        self->cost_ns = cost_ns;
        self->is_on_main_thread = is_on_main_thread;
    }
    return (PyObject *)self;
}

/* If the program sets a profile function of its own, no return is seen from then on. */
static void dealloc(PyObject *object)
{
    struct profiler *self = (struct profiler *)object;
    while (self->depth)
        ppaml_phase_stop(self->open[--self->depth]);
    Py_DECREF(self->describe);
    PyMem_Free(self->open);
    ppaml_py_free(object);
}

static PyObject *default_path(PyObject *Py_UNUSED(type), PyObject *Py_UNUSED(unused))
{
    return PyUnicode_DecodeFSDefault(ppaml_tracer_path(ppaml_default_tracer()));
}

static PyMethodDef methods[] = {{"on_event", PPAML_PY_METHOD(on_event), METH_FASTCALL, NULL},
                                {"open_default", default_path, METH_NOARGS | METH_STATIC, NULL},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, new_profiler}, {Py_tp_dealloc, dealloc}, {Py_tp_methods, methods}, {0}};

PyType_Spec ppaml_py_profiler_spec = {"ppamltracer._native.Profiler", sizeof(struct profiler), 0,
                                      Py_TPFLAGS_DEFAULT, slots};
