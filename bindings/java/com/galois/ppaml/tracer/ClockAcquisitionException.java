package com.galois.ppaml.tracer;

/** Not thrown; it remains for programs written for version 0.2. */
public class ClockAcquisitionException extends TimingException {
    private static final long serialVersionUID = 1L;

    protected ClockAcquisitionException(String message) {
        super(message);
    }
}
