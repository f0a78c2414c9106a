/* What the package adds to a call of a phase, by the way in which the program makes the call.
 * ppamltracer._cost measures it. */
#include "native.h"

#include <string.h>

static const char *const way_names[PPAML_PY_WAYS] = {[PPAML_PY_START] = "start",
                                                     [PPAML_PY_RUNNING] = "running",
                                                     [PPAML_PY_NAMED] = "named",
                                                     [PPAML_PY_DECORATED] = "decorated"};

static double costs_ns[1 + 2 * PPAML_PY_WAYS]; /* by use */

PyObject *ppaml_py_set_cost(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *name;
    int is_sized;
    double ns;
    if (!PyArg_ParseTuple(args, "spd", &name, &is_sized, &ns))
        return NULL;
    for (enum ppaml_py_way way = 0; way < PPAML_PY_WAYS; way++) {
        if (strcmp(name, way_names[way]) == 0) {
            costs_ns[ppaml_py_use(way, is_sized)] = ns;
            return Py_NewRef(Py_None);
        }
    }
    return PyErr_Format(PyExc_ValueError, "there is no way '%s' to call a phase", name);
}

void ppaml_py_state_cost(ppaml_phase_t *phase, unsigned use)
{
    /* A failure only leaves the estimate low, and a start must not raise. */
    if (costs_ns[use] > 0)
        (void)ppaml_phase_set_binding_cost(phase, costs_ns[use]);
}
