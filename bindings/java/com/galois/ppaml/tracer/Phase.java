package com.galois.ppaml.tracer;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A named part of the program. Any thread may run it, recursively too; a call stops on the
 * operating-system thread on which it started. Once the phase or its tracer is closed, starts and
 * stops throw {@link IllegalStateException}.
 */
public final class Phase extends CWrapper implements AutoCloseable {
    /** One running call, for try-with-resources. */
    public final class Scope implements AutoCloseable {
        private boolean stopped;

        private Scope() {
        }

        /** Stops the call. */
        @Override
        public void close() {
            if (stopped) {
                throw new ClosedException("the scope");
            }
            stopped = true;
            stop();
        }
    }

    private static final Set<Long> NAMED = ConcurrentHashMap.newKeySet();

    private final CWrapper tracer; // null if it follows the default tracer

    Phase(CWrapper tracer, long handle, String name) {
        super(handle, "the phase '" + name + "'");
        this.tracer = tracer;
    }

    /** The phase of this name in whichever tracer is the default. With none, it does nothing. */
    public static Phase named(String name) {
        long handle = Native.phaseNamed(Native.encode(name));
        if (NAMED.add(handle)) {
            stateCost(handle);
        }
        return new Phase(null, handle, name);
    }

    /** When a tracer has opened, which may be the default. */
    static void stateCostOfNamed() {
        NAMED.forEach(Phase::stateCost);
    }

    private static void stateCost(long named) {
        if (Native.isTracing(named)) {
            Native.phaseSetBindingCost(named, BindingCost.NANOSECONDS);
        }
    }

    private long runnableHandle() {
        if (tracer != null) {
            tracer.openHandle();
        }
        return openHandle();
    }

    /** Starts one call. */
    public void start() {
        Native.phaseStart(runnableHandle());
    }

    /** Starts one call, and records its problem size. */
    public void start(long size) {
        if (size < 0) {
            throw new IllegalArgumentException("a size cannot be negative: " + size);
        }
        Native.phaseStartSized(runnableHandle(), size);
    }

    /** Stops this phase's latest open call on this thread. */
    public void stop() {
        Native.phaseStop(runnableHandle());
    }

    /** Starts one call, which the scope's close stops. */
    public Scope running() {
        start();
        return new Scope();
    }

    /** The same, with the call's problem size. */
    public Scope running(long size) {
        start(size);
        return new Scope();
    }

    /** Begins a call that any thread may end, as for a future or in a virtual thread. */
    public Span span() {
        return new Span(runnableHandle());
    }

    /** Ends the use of this object, before or after its tracer's close. Its calls are kept. */
    @Override
    public void close() {
        Native.phaseDone(takeHandle());
    }
}
