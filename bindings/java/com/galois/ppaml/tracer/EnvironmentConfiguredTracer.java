package com.galois.ppaml.tracer;

/** A tracer whose folder PPAMLTRACER_TRACE_BASE names. */
public final class EnvironmentConfiguredTracer extends TracerCWrapper {
    /**
     * Starts a trace.
     *
     * @throws UndefinedTracerBasePathException if the environment names no folder
     */
    public EnvironmentConfiguredTracer() {
        super(Native::tracerInitFromEnv);
    }
}
