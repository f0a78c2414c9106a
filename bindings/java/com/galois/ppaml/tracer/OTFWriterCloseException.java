package com.galois.ppaml.tracer;

/** The disk stopped the recording, or the archive could not be written. */
public class OTFWriterCloseException extends OTFWriterException {
    private static final long serialVersionUID = 1L;

    protected OTFWriterCloseException(String message) {
        super(message);
    }
}
