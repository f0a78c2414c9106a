package com.galois.ppaml.tracer;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;

/** A call that has begun, and may end on any thread. It has a duration, and no counters. */
public final class Span implements AutoCloseable {
    private static final int WORDS = 4;

    private final long[] token = new long[WORDS];
    private final AtomicBoolean ended = new AtomicBoolean();

    Span(long phase) {
        Native.spanBegin(token, phase);
    }

    /** Ends the span when the future completes, in whatever way, and gives the future back. */
    public <F extends CompletionStage<?>> F closeAfter(F future) {
        future.whenComplete((result, failure) -> close());
        return future;
    }

    /** Ends the span, if it has not ended. */
    @Override
    public void close() {
        if (!ended.getAndSet(true)) {
            Native.spanEnd(token);
        }
    }
}
