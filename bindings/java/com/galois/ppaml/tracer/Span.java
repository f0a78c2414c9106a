package com.galois.ppaml.tracer;

import java.util.concurrent.CompletableFuture;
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

    /**
     * Ends the span when the future completes, in whatever way. Gives one that completes likewise,
     * but only after that; so wait for that one before the tracer is closed.
     */
    public <T> CompletableFuture<T> closeAfter(CompletableFuture<T> future) {
        // A copy, since a stage that is cancelled or times out skips its own action.
        return future.whenComplete((result, failure) -> close()).copy();
    }

    /** The same for any stage. */
    public <T> CompletionStage<T> closeAfter(CompletionStage<T> stage) {
        return stage.whenComplete((result, failure) -> close()).thenApply(result -> result);
    }

    /** Ends the span, if it has not ended. */
    @Override
    public void close() {
        if (!ended.getAndSet(true)) {
            Native.spanEnd(token);
        }
    }
}
