package com.galois.ppaml.tracer;

/**
 * What the program knows, for the default tracer. With none, these do nothing. Each gives false if
 * it is refused for being past a limit.
 */
public final class DefaultTracer {
    private DefaultTracer() {
    }

    /** Counts work done on this thread, such as bytes. */
    public static boolean add(String name, long amount) {
        if (amount < 0) {
            throw new IllegalArgumentException("an amount cannot be negative: " + amount);
        }
        return Native.add(Native.encode(name), amount) == 0;
    }

    /** Records a reading at this moment, such as a residual. */
    public static boolean value(String name, double reading) {
        return Native.value(Native.encode(name), reading) == 0;
    }

    /** Records a moment. */
    public static boolean mark(String text) {
        return Native.mark(Native.encode(text)) == 0;
    }

    /** Records a fact about the run. */
    public static boolean tag(String key, String value) {
        return Native.tag(Native.encode(key), Native.encode(value)) == 0;
    }
}
