package com.galois.ppaml.tracer;

/** A phase's name is too long, or cannot be stored. */
public class OTFWriterPhaseDefinitionException extends OTFWriterException {
    private static final long serialVersionUID = 1L;

    protected OTFWriterPhaseDefinitionException(String message) {
        super(message);
    }
}
