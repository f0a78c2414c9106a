import com.galois.ppaml.tracer.ExplicitlyConfiguredTracer;
import com.galois.ppaml.tracer.Phase;
import com.galois.ppaml.tracer.Tracer;

/** Traces two recursive functions into the folder that the first argument names. */
@SuppressWarnings("try") // A scope is never named in its block.
final class Recursion {
    private Recursion() {
    }

    static long factorial(Phase phase, int n) {
        try (var call = phase.running()) {
            return n == 0 ? 1 : n * factorial(phase, n - 1);
        }
    }

    static long fibonacci(Phase phase, int n) {
        try (var call = phase.running(n)) {
            return n < 2 ? n : fibonacci(phase, n - 1) + fibonacci(phase, n - 2);
        }
    }

    public static void main(String[] args) {
        String base = args.length > 0 ? args[0] : "recursion-trace";
        try (Tracer tracer = new ExplicitlyConfiguredTracer(base)) {
            System.out.println(factorial(tracer.createPhase("factorial"), 20));
            System.out.println(fibonacci(tracer.createPhase("fibonacci"), 15));
        }
    }
}
