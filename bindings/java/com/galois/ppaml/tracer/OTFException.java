package com.galois.ppaml.tracer;

/** The trace cannot be made. The message gives the cause and the cure. */
public class OTFException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    protected OTFException(String message) {
        super(message);
    }
}
