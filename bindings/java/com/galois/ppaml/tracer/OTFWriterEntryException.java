package com.galois.ppaml.tracer;

/** Not thrown; it remains for programs written for version 0.2. */
public class OTFWriterEntryException extends OTFWriterException {
    private static final long serialVersionUID = 1L;

    protected OTFWriterEntryException(String message) {
        super(message);
    }
}
