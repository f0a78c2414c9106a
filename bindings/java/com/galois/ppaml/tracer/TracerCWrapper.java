package com.galois.ppaml.tracer;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToIntFunction;

/** What the two kinds of tracer share. */
abstract class TracerCWrapper extends CWrapper implements Tracer {
    // What an init gives: version 0.2's codes, or a negative errno.
    private static final int BAD_SETUP = 1;
    private static final int NO_BASE = 5;
    private static final int ENOMEM = 12;
    private static final int EINVAL = 22;

    private final String path;
    // Phases of one name have one handle. Stating its cost writes to the spool, so do that once.
    private final Set<Long> handlesWithCost = ConcurrentHashMap.newKeySet();

    TracerCWrapper(ToIntFunction<long[]> init) {
        super(open(init), "the tracer");
        path = Native.decode(Native.tracerPath(openHandle()));
        Phase.stateCostOfNamed();
    }

    private static long open(ToIntFunction<long[]> init) {
        long[] tracer = new long[1];
        switch (init.applyAsInt(tracer)) {
            case 0:
                return tracer[0];
            case NO_BASE:
                throw new UndefinedTracerBasePathException(Native.message());
            case BAD_SETUP:
            case -EINVAL:
            case -ENOMEM:
                throw new OTFManagerInitializationException(Native.message());
            default:
                throw new OTFWriterInitializationException(Native.message());
        }
    }

    @Override
    public Phase createPhase(String name) {
        long[] phase = new long[1];
        if (Native.phaseInit(openHandle(), phase, Native.encode(name)) != 0) {
            throw new OTFWriterPhaseDefinitionException(Native.message());
        }
        if (phase[0] != 0 && handlesWithCost.add(phase[0])) {
            Native.phaseSetBindingCost(phase[0], BindingCost.NANOSECONDS);
        }
        return new Phase(this, phase[0], name);
    }

    /** The trace's folder, absolute, also after close; empty if tracing is switched off. */
    public String path() {
        return path;
    }

    /** Leaves every thread's new calls out, until {@link #resume}. */
    public void pause() {
        Native.tracerPause(openHandle());
    }

    /** Ends a pause. */
    public void resume() {
        Native.tracerResume(openHandle());
    }

    /** Names the calling thread in the trace. */
    public void nameThread(String name) {
        if (Native.tracerNameThread(openHandle(), Native.encode(name)) != 0) {
            throw new OTFWriterException(Native.message());
        }
    }

    @Override
    public void close() {
        if (Native.tracerDone(takeHandle()) != 0) {
            throw new OTFWriterCloseException(Native.message());
        }
    }
}
