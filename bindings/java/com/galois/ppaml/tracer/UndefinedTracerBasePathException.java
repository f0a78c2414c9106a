package com.galois.ppaml.tracer;

/** The environment does not say where the trace goes. */
public class UndefinedTracerBasePathException extends ConfigurationException {
    private static final long serialVersionUID = 1L;

    protected UndefinedTracerBasePathException(String message) {
        super(message);
    }
}
