package com.galois.ppaml.tracer;

/** The tracer is not configured. */
public class ConfigurationException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    protected ConfigurationException(String message) {
        super(message);
    }
}
