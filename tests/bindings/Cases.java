import com.galois.ppaml.tracer.DefaultTracer;
import com.galois.ppaml.tracer.EnvironmentConfiguredTracer;
import com.galois.ppaml.tracer.ExplicitlyConfiguredTracer;
import com.galois.ppaml.tracer.Phase;
import com.galois.ppaml.tracer.Tracer;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Runs the case that the first argument names, on the trace that the second does. */
@SuppressWarnings("try")
final class Cases {
    private Cases() {
    }

    /** As a program for version 0.2 does it. */
    static void old(String base) {
        Tracer tracer = new EnvironmentConfiguredTracer();
        Phase phase = tracer.createPhase("old");
        phase.start();
        phase.start();
        phase.stop();
        phase.stop();
        phase.close();
        tracer.close();
    }

    static void named(String base) {
        var work = new CompletableFuture<Integer>();
        Phase.named("waiting").span().closeAfter(work);
        Phase.named("outer").close();
        try (var call = Phase.named("outer").running()) {
            DefaultTracer.add("bytes", 3);
        }
        CompletableFuture.runAsync(() -> work.complete(1)).join();
        DefaultTracer.value("v", 1);
        DefaultTracer.mark("m");
        DefaultTracer.tag("k", "v");
    }

    static void early(String base) {
        Phase early = Phase.named("early");
        var work = new CompletableFuture<Integer>();
        try (var tracer = new ExplicitlyConfiguredTracer(base)) {
            early.running().close();
            tracer.createPhase("own").running().close();
            var abandoned = new CompletableFuture<Integer>();
            Phase.named("waiting").span().closeAfter(abandoned).cancel(true);
            abandoned.complete(1);
            var ended = Phase.named("waiting").span().closeAfter(work);
            // The stage that is added last runs first, and so holds the span's end back.
            work.thenRun(() -> LockSupport.parkNanos(100_000_000));
            CompletableFuture.runAsync(() -> work.complete(1));
            ended.join();
        }
    }

    static void scopes(String base) {
        try (var tracer = new ExplicitlyConfiguredTracer(base, "exclude = hidden");
             var phase = tracer.createPhase("gr\u00f6\u00dfe \ud83d\ude42")) {
            tracer.nameThread("first");
            try (var outer = phase.running(1L << 40); var inner = phase.running()) {
                throw new ArithmeticException();
            } catch (ArithmeticException expected) {
                tracer.createPhase("hidden").running().close();
            }
            tracer.pause();
            phase.running().close();
            tracer.resume();
            tracer.createPhase("last").running().close();
            System.out.println(tracer.path());
        }
    }

    static void attempt(Runnable action) {
        try {
            action.run();
            System.out.println("nothing thrown");
        } catch (RuntimeException thrown) {
            String name = thrown instanceof IllegalStateException ? "IllegalStateException"
                : thrown.getClass().getSimpleName();
            System.out.println(name + ": " + thrown.getMessage());
        }
    }

    static void errors(String base) {
        attempt(EnvironmentConfiguredTracer::new);
        attempt(() -> new ExplicitlyConfiguredTracer(base, "max_dept = 3"));
        attempt(() -> new ExplicitlyConfiguredTracer(base + "/file/trace"));
        try (Tracer tracer = new ExplicitlyConfiguredTracer(base + "/trace")) {
            attempt(() -> tracer.createPhase("x".repeat(20000)));
            attempt(() -> tracer.createPhase("a\0b"));
            attempt(() -> tracer.createPhase(null));
            attempt(() -> tracer.createPhase("a").start(-1));
        }
        Tracer robbed = new ExplicitlyConfiguredTracer(base + "/robbed");
        new File(base, "robbed").renameTo(new File(base, "taken"));
        attempt(robbed::close);
    }

    static void closed(String base) {
        var tracer = new ExplicitlyConfiguredTracer(base);
        Phase early = tracer.createPhase("early");
        Phase late = tracer.createPhase("late");
        Phase.Scope scope = early.running();
        scope.close();
        attempt(scope::close);
        early.close();
        List.<Runnable>of(early::start, early::stop, early::close).forEach(Cases::attempt);
        tracer.close();
        List.<Runnable>of(late::start, late::stop, () -> late.running(1), tracer::pause,
            () -> tracer.createPhase("later"), tracer::close, late::close).forEach(Cases::attempt);
    }

    /** Closes the tracer under threads that are using it. */
    static void race(String base) throws InterruptedException {
        Tracer tracer = new ExplicitlyConfiguredTracer(base);
        Phase phase = tracer.createPhase("busy");
        var running = new CountDownLatch(4);
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < 4; i++) {
            threads.add(new Thread(() -> attempt(() -> {
                while (true) {
                    phase.running().close();
                    running.countDown();
                    Thread.yield();
                }
            })));
        }
        threads.forEach(Thread::start);
        if (!running.await(120, TimeUnit.SECONDS)) {
            throw new AssertionError("no thread ran");
        }
        tracer.close();
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void leftOpen(String base) {
        new ExplicitlyConfiguredTracer(base).createPhase("phase").running().close();
    }

    static void repeated(String base) {
        try (Tracer tracer = new ExplicitlyConfiguredTracer(base)) {
            for (int i = 0; i < 100; i++) {
                tracer.createPhase("phase " + i % 2).running().close();
            }
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Cases.class.getDeclaredMethod(args[0], String.class).invoke(null, args[1]);
    }
}
