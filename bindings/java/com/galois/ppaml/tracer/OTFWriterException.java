package com.galois.ppaml.tracer;

/** The trace cannot be written. */
public class OTFWriterException extends OTFException {
    private static final long serialVersionUID = 1L;

    protected OTFWriterException(String message) {
        super(message);
    }
}
