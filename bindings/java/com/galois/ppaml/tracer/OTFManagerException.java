package com.galois.ppaml.tracer;

/** The tracer cannot be set up. */
public class OTFManagerException extends OTFException {
    private static final long serialVersionUID = 1L;

    protected OTFManagerException(String message) {
        super(message);
    }
}
