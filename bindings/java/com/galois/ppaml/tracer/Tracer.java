package com.galois.ppaml.tracer;

/** One trace. Any thread may use it. Use after close throws {@link IllegalStateException}. */
public interface Tracer extends AutoCloseable {
    /**
     * Registers a phase. Phases of one name are one phase in the trace.
     *
     * @throws OTFWriterPhaseDefinitionException if the name is too long or cannot be stored
     */
    Phase createPhase(String name);

    /**
     * Ends recording and writes the archive.
     *
     * @throws OTFWriterCloseException if the disk stopped the recording or the writing
     */
    @Override
    void close();
}
