package com.galois.ppaml.tracer;

/** A setting is bad, or memory is short. */
public class OTFManagerInitializationException extends OTFManagerException {
    private static final long serialVersionUID = 1L;

    protected OTFManagerInitializationException(String message) {
        super(message);
    }
}
