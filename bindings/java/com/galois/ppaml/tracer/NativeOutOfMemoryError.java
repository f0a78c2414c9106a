package com.galois.ppaml.tracer;

/** Not thrown; it remains for programs written for version 0.2. */
public class NativeOutOfMemoryError extends Error {
    private static final long serialVersionUID = 1L;

    protected NativeOutOfMemoryError(String message) {
        super(message);
    }
}
