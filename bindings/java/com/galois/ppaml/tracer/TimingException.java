package com.galois.ppaml.tracer;

/** Not thrown; it remains for programs written for version 0.2. */
public class TimingException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    protected TimingException(String message) {
        super(message);
    }
}
