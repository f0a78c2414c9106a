import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/**
 * Host JAR TRACE [LIBRARY]...: loads the native libraries, and then, as an application server does,
 * gives each of two applications a class loader with the jar. Prints what became of each.
 */
final class Host {
    // Kept, since the JVM unloads the native libraries of a loader that is collected.
    private static final List<ClassLoader> LOADERS = new ArrayList<>();

    private Host() {
    }

    static boolean tryToLoad(String library) {
        try {
            System.load(library);
            return true;
        } catch (UnsatisfiedLinkError tooLarge) {
            return false;
        }
    }

    static String runApplication(URL jar, String trace) throws Exception {
        ClassLoader loader = new URLClassLoader(new URL[] {jar});
        LOADERS.add(loader);
        try {
            Object tracer = loader.loadClass("com.galois.ppaml.tracer.ExplicitlyConfiguredTracer")
                .getConstructor(String.class).newInstance(trace);
            ((AutoCloseable) tracer).close();
            return "traced";
        } catch (ReflectiveOperationException thrown) {
            return thrown.getCause().toString();
        }
    }

    public static void main(String[] args) throws Exception {
        List.of(args).subList(2, args.length).forEach(Host::tryToLoad);
        for (int i = 0; i < 2; i++) {
            System.out.println(runApplication(new File(args[0]).toURI().toURL(), args[1]));
        }
    }
}
