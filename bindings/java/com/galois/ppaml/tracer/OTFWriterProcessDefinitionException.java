package com.galois.ppaml.tracer;

/** Not thrown; it remains for programs written for version 0.2. */
public class OTFWriterProcessDefinitionException extends OTFWriterException {
    private static final long serialVersionUID = 1L;

    protected OTFWriterProcessDefinitionException(String message) {
        super(message);
    }
}
