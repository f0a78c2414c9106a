/* What the parts of ppamltracer._native share. */
#ifndef PPAML_PYTHON_NATIVE_H
#define PPAML_PYTHON_NATIVE_H

#include <pyconfig.h>

/* The stable ABI: one build serves every CPython from 3.10 on, except the free-threaded ones. */
#ifndef Py_GIL_DISABLED
#define Py_LIMITED_API 0x030a0000
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <ppaml/tracer.h>
#include <stdbool.h>

/* In the headers of CPython 3.12 these take no reference, even under the stable ABI, and an older
 * CPython that loads the build then frees None. Return Py_NewRef(Py_None) and the like instead. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

/* Keeps other threads from the object until the block ends, where no GIL does so. */
#ifdef Py_GIL_DISABLED
#define PPAML_PY_LOCK(object)                                                   \
    PyCriticalSection section_ __attribute__((cleanup(PyCriticalSection_End))); \
    PyCriticalSection_Begin(&section_, (PyObject *)(object))
#else
#define PPAML_PY_LOCK(object) ((void)0)
#endif

/* For a PyMethodDef whose function takes other arguments than PyCFunction's. */
#define PPAML_PY_METHOD(function) ((PyCFunction)(void (*)(void))(function))

extern PyType_Spec ppaml_py_tracer_spec, ppaml_py_phase_spec, ppaml_py_scope_spec,
    ppaml_py_span_spec, ppaml_py_counters_spec, ppaml_py_profiler_spec;
extern PyTypeObject *ppaml_py_scope_type, *ppaml_py_span_type;

/* The module's functions add, value, mark and tag. */
extern PyMethodDef ppaml_py_annotations[];

/* These raise an exception of ppamltracer._errors with ppaml_last_error's text, and give NULL. */
PyObject *ppaml_py_raise(const char *class_name);
PyObject *ppaml_py_raise_counter_error(int status);

/* A name as bytes with no NUL among them. */
PyObject *ppaml_py_encode(PyObject *name);

/* Reads an integer from 0 to 2**64 - 1. `what` names it in the exception. */
bool ppaml_py_to_uint64(PyObject *number, const char *what, uint64_t *value);

/* Ends a tp_dealloc. */
void ppaml_py_free(PyObject *self);

/* The ways in which a program calls a phase. Each has its own cost. */
enum ppaml_py_way {
    PPAML_PY_START,     /* phase.start() and phase.stop() */
    PPAML_PY_RUNNING,   /* with phase.running(): */
    PPAML_PY_NAMED,     /* with tracer.phase(name): */
    PPAML_PY_DECORATED, /* @tracer.traced */
    PPAML_PY_WAYS
};

/* A use is a way, with or without a size. Gives its number, which is never 0. */
static inline unsigned ppaml_py_use(enum ppaml_py_way way, bool is_sized)
{
    return 1 + 2 * way + is_sized;
}

/* The module's function set_cost(way, is_sized, nanoseconds). */
PyObject *ppaml_py_set_cost(PyObject *module, PyObject *args);

/* Tells the library what a call of the phase costs in that use. 0 does nothing. */
void ppaml_py_state_cost(ppaml_phase_t *phase, unsigned use);

/* The context manager of one phase. It is inert until it is defined. With no tracer, it follows the
 * default one. */
PyObject *ppaml_py_scope_new(void);
bool ppaml_py_scope_define(PyObject *self, ppaml_tracer_t *tracer, PyObject *name);

/* A Span of the scope's phase, which has begun. */
PyObject *ppaml_py_scope_span(PyObject *self);
PyObject *ppaml_py_span_begin(ppaml_phase_t *phase);
void ppaml_py_span_end(PyObject *self);

/* The latest code that ran, and its flags. Zero-initialise. */
struct ppaml_py_frame_memo {
    PyObject *code;
    long flags;
};

/* Gives a borrowed reference to the running frame if it is a coroutine's, or that of a context
 * manager which a coroutine is entering. Else NULL. */
PyObject *ppaml_py_coroutine_frame(struct ppaml_py_frame_memo *memo);

/* `open` is a dict: for each frame, the spans that its `with` blocks have begun. The first gives
 * false with an exception. The second gives 1, 0 if the running frame has none, or -1 with an
 * exception. */
bool ppaml_py_begin_in_frame(PyObject *open, PyObject *frame, ppaml_phase_t *phase);
int ppaml_py_end_in_frame(PyObject *open);

/* The scope for tracer.phase(name, ...), whose further arguments are at most a size. */
PyObject *ppaml_py_scope_for_named(PyObject *self, PyObject *const *args, Py_ssize_t positional,
                                   PyObject *keywords);

#endif
