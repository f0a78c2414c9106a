package com.galois.ppaml.tracer;

/** The trace's folder cannot be written. */
public class OTFWriterInitializationException extends OTFWriterException {
    private static final long serialVersionUID = 1L;

    protected OTFWriterInitializationException(String message) {
        super(message);
    }
}
