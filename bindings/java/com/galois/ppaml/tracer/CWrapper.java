package com.galois.ppaml.tracer;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * A tracer or a phase: the one word that its C struct holds. The library never frees what that
 * word points at, so there is no native memory to own, and a call that races with close is safe.
 */
abstract class CWrapper {
    /** Thrown on use after close. */
    public static final class ClosedException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        ClosedException(String what) {
            super(what + " is closed");
        }
    }

    private static final AtomicIntegerFieldUpdater<CWrapper> CLOSED =
        AtomicIntegerFieldUpdater.newUpdater(CWrapper.class, "closed");

    private final long handle;
    private final String description;
    private volatile int closed;

    CWrapper(long handle, String description) {
        this.handle = handle;
        this.description = description;
    }

    final long openHandle() {
        if (closed != 0) {
            throw new ClosedException(description);
        }
        return handle;
    }

    /** Marks this closed. Of several threads that try, one gets the handle. */
    final long takeHandle() {
        if (CLOSED.getAndSet(this, 1) != 0) {
            throw new ClosedException(description);
        }
        return handle;
    }
}
