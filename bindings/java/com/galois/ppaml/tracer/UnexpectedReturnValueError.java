package com.galois.ppaml.tracer;

/** Not thrown; it remains for programs written for version 0.2. */
public class UnexpectedReturnValueError extends Error {
    private static final long serialVersionUID = 1L;

    protected UnexpectedReturnValueError(String message) {
        super(message);
    }
}
