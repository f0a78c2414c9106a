package com.galois.ppaml.tracer;

/** Not thrown; it remains for programs written for version 0.2. */
public class OTFWriterExitException extends OTFWriterException {
    private static final long serialVersionUID = 1L;

    protected OTFWriterExitException(String message) {
        super(message);
    }
}
