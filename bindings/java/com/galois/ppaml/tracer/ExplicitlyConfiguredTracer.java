package com.galois.ppaml.tracer;

/** A tracer whose folder the program names. */
public final class ExplicitlyConfiguredTracer extends TracerCWrapper {
    /** Starts a trace in the folder {@code reportNameBase}. */
    public ExplicitlyConfiguredTracer(String reportNameBase) {
        this(reportNameBase, "");
    }

    /** The same, with {@code settings} as lines of "key = value". */
    public ExplicitlyConfiguredTracer(String reportNameBase, String settings) {
        super(tracer ->
            Native.tracerInit(tracer, Native.encode(reportNameBase), Native.encode(settings)));
    }
}
