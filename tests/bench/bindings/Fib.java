import com.galois.ppaml.tracer.EnvironmentConfiguredTracer;
import com.galois.ppaml.tracer.Phase;
import com.galois.ppaml.tracer.Tracer;

/** fib.c, with try-with-resources. The first rounds also warm the JIT up. */
@SuppressWarnings("try")
final class Fib {
    private Fib() {
    }

    static long fib(Phase phase, int n) {
        try (var call = phase.running()) {
            return n < 2 ? 1 : 1 + fib(phase, n - 1) + fib(phase, n - 2);
        }
    }

    public static void main(String[] args) {
        try (Tracer tracer = new EnvironmentConfiguredTracer()) {
            Phase phase = tracer.createPhase("fib");
            for (int round = 0; round < 60; round++) {
                long began = System.nanoTime();
                long calls = fib(phase, 22);
                double each = (System.nanoTime() - began) / (2.0 * calls);
                System.out.println("fib:" + round + "=" + each);
            }
        }
    }
}
