package com.galois.ppaml.tracer;

/**
 * What crossing into C and back adds to a call of a phase, which reports count as overhead. Once
 * the JIT has compiled a caller, the rest of this package adds next to nothing.
 */
final class BindingCost {
    // Enough for the JIT to compile a round, and to be done with it well before the last.
    private static final int ROUNDS = 5000;
    private static final int CALLS = 100;

    /** For one start and one stop. Measured when the class is first used. */
    static final double NANOSECONDS = measure();

    private BindingCost() {
    }

    /** The least of many rounds: the first ones are interpreted, and an interruption only adds. */
    private static double measure() {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < ROUNDS; i++) {
            least = Math.min(least, round());
        }
        return (double) least / CALLS;
    }

    /** The library returns at once from a phase whose handle is 0. */
    private static long round() {
        long began = System.nanoTime();
        for (int i = 0; i < CALLS; i++) {
            Native.phaseStart(0);
            Native.phaseStop(0);
        }
        return System.nanoTime() - began;
    }
}
