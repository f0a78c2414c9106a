"""Libraries that use up the static thread-local storage of a process that loads them."""

import os
import shlex

import product

# The cure that the messages name. The loader finds the name as it would an installed library's.
PRELOAD = {"LD_PRELOAD": "libppamltracer.so.0", "LD_LIBRARY_PATH": str(product.BUILD / ".libs")}


def fillers(folder):
    """Load them in this order and pass over those that fail: under 8 bytes are then left."""
    (folder / "filler.c").write_text(
        '__thread __attribute__((tls_model("initial-exec"), aligned(8))) char room[SIZE];\n'
        "char *address(void) { return room; }\n")
    sizes = [2**power for power in range(14, 2, -1)]
    for size in sizes:
        product.run(*shlex.split(os.environ["CC"]), "-shared", "-fPIC", f"-DSIZE={size}",
                    "filler.c", "-o", f"filler-{size}.so", cwd=folder)
    return [folder / f"filler-{size}.so" for size in sizes]
