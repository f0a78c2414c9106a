"""Runs MPI jobs in namespaces of their own, where no packet or process can get out."""

import dataclasses
import functools
import os
import re
import shutil
import subprocess
import tempfile

import product

HOSTS = product.SOURCE / "tests/mpi/hosts.sh"
# With a PID namespace, killing this one process kills the whole job.
NAMESPACES = ["unshare", "--map-root-user", "--net", "--uts", "--ipc", "--mount", "--pid",
              "--mount-proc", "--fork", "--kill-child"]


@dataclasses.dataclass
class Mpi:
    launcher: str
    is_other: bool

    @functools.cached_property
    def is_open_mpi(self):
        return "HYDRA" not in product.run(self.launcher, "--version").stdout

    def program(self, name):
        if name == "stencil" and not self.is_other:
            return product.BUILD / "examples/mpi/stencil"
        return product.BUILD / "tests/mpi" / ("other-" * self.is_other + name)

    def compiler(self, name):
        """A wrapper such as mpicc, beside the launcher."""
        return re.sub("mpiexec(?=[^/]*$)", name, self.launcher)

    @property
    def library(self):
        if self.is_other:
            return product.BUILD / "tests/mpi/.libs/libother.so"
        return product.BUILD / f".libs/libppamltracer-mpi{os.environ['PPAML_MPI_SUFFIX']}.so"

    @property
    def record_option(self):
        return "--mpi=" + ("other" if self.is_other else os.environ["PPAML_MPI_SUFFIX"][1:])

    def launch(self, ranks, hosts=1):
        """The launcher and its options. Two hosts have half the ranks each."""
        places = f"alpha:{ranks // 2},beta:{ranks // 2}"
        if self.is_open_mpi:
            options = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
                       "--mca", "pml", "ob1", "--mca", "btl", "self,vader,tcp",
                       "--mca", "btl_vader_single_copy_mechanism", "none",
                       "--mca", "mpi_yield_when_idle", "1",
                       "--mca", "odls_base_sigkill_timeout", "0"]
            remote = ["--host", places, "--mca", "plm_rsh_agent", HOSTS]
            local = ["--mca", "plm", "isolated"]
        else:
            # Between hosts too: over UCX's TCP, MPICH 4.0 can hang in MPI_Finalize.
            options = ["-genv", "UCX_TLS", "self,posix"]
            remote = ["-hosts", places, "-launcher", "rsh", "-launcher-exec", HOSTS]
            local = ["-launcher", "fork"]
        return [self.launcher, *options, *(remote if hosts > 1 else local), "-n", ranks]


OWN = Mpi(os.environ["PPAML_MPIEXEC"], False)
OTHER = Mpi(os.environ["PPAML_OTHER_MPIEXEC"], True)


def obstacle(mpi):
    """Why no job can be run with it, or None."""
    if not shutil.which(mpi.launcher):
        return "needs Open MPI and MPICH (Debian: libopenmpi-dev libmpich-dev)"
    if product.run(*NAMESPACES, HOSTS, "one", "true", status=None).returncode:
        return "needs user namespaces, unshare and ip (Debian: util-linux iproute2)"
    return None


def _environment(folder, settings):
    kept = {name: value for name, value in product.environment(**settings).items()
            if not name.startswith("SLURM_")}
    return kept | {"TMPDIR": tempfile.mkdtemp(dir=folder, prefix=".session"),
                   "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


def run(folder, *command, hosts=1, status=0, **settings):
    """Runs a command in `folder`. A job that hangs fails the test."""
    return product.run(*NAMESPACES, HOSTS, "two" if hosts > 1 else "one", *command, cwd=folder,
                       env=_environment(folder, settings), stdin=subprocess.DEVNULL, status=status,
                       timeout=180)


def start(folder, *command):
    return subprocess.Popen([*NAMESPACES, HOSTS, "one", *map(str, command)], cwd=folder,
                            env=_environment(folder, {}), stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE)


def scenario(mpi, folder, ranks, *steps, hosts=1, **options):
    """Runs scenario.c. Gives stderr, and by rank the (result, message) of each init and done."""
    stderr = run(folder, *mpi.launch(ranks, hosts), mpi.program("scenario"), *steps, hosts=hosts,
                 **options).stderr
    lines = [(folder / f"results.{rank}").read_text().splitlines() for rank in range(ranks)]
    return stderr, [[(int(line.split()[0]), line.partition(" ")[2]) for line in of_rank]
                    for of_rank in lines]
