package com.galois.ppaml.tracer;

import java.nio.charset.StandardCharsets;

/**
 * The C functions. Text crosses as UTF-8 bytes, because JNI's own strings spell characters beyond
 * U+FFFF in a way that no trace reader knows. An init stores its handle in a one-element array.
 */
final class Native {
    static {
        try {
            System.loadLibrary("ppamltracer_java");
        } catch (UnsatisfiedLinkError error) {
            throw withCure(error);
        }
    }

    private Native() {
    }

    private static Error withCure(UnsatisfiedLinkError error) {
        String cause = String.valueOf(error.getMessage());
        String cure;
        if (cause.contains("another classloader")) {
            cure = "A JVM gives a native library to one class loader only. Put ppamltracer.jar on "
                + "the class path of a loader that the applications share, and in none of them";
        } else if (cause.contains("static TLS")) {
            cure = "Libraries that were loaded earlier used up the room for thread-local "
                + "variables. Run with LD_PRELOAD=libppamltracer.so.0";
        } else if (cause.contains("java.library.path")) {
            cure = "Run with -Djava.library.path=FOLDER, the folder of libppamltracer_java.so";
        } else {
            return error;
        }
        Error explained = new UnsatisfiedLinkError(cause + ". " + cure + ".");
        explained.initCause(error);
        return explained;
    }

    static byte[] encode(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("a name, path or setting cannot hold a NUL");
        }
        return (text + '\0').getBytes(StandardCharsets.UTF_8);
    }

    static String decode(byte[] text) {
        return new String(text, StandardCharsets.UTF_8);
    }

    static String message() {
        return decode(lastError());
    }

    private static native byte[] lastError();

    static native int tracerInit(long[] tracer, byte[] base, byte[] settings);

    static native int tracerInitFromEnv(long[] tracer);

    static native int tracerDone(long tracer);

    static native byte[] tracerPath(long tracer);

    static native void tracerPause(long tracer);

    static native void tracerResume(long tracer);

    static native int tracerNameThread(long tracer, byte[] name);

    static native int phaseInit(long tracer, long[] phase, byte[] name);

    static native void phaseSetBindingCost(long phase, double nanoseconds);

    static native void phaseDone(long phase);

    static native void phaseStart(long phase);

    static native void phaseStartSized(long phase, long size);

    static native void phaseStop(long phase);

    static native long phaseNamed(byte[] name);

    static native boolean isTracing(long phase);

    static native void spanBegin(long[] token, long phase);

    static native void spanEnd(long[] token);

    static native int add(byte[] name, long amount);

    static native int value(byte[] name, double reading);

    static native int mark(byte[] text);

    static native int tag(byte[] key, byte[] value);
}
