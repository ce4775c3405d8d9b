"""What the tests of MPI and NCCL share."""

import os
from pathlib import Path

from checking import Checking
from workspace import BUILD, CHECKOUT, HEDDLE, Result

HERE = Path(__file__).resolve().parent
HALO = CHECKOUT / "examples/mpi/halo.cu"
# A hang is a failure with a status of its own.
WITHIN_TIME = ("timeout", "120")


class Jobs(Checking):
    def setUp(self) -> None:
        super().setUp()
        self.environment |= {
            "ASAN_OPTIONS": "detect_leaks=0",  # Open MPI has them.
            "HEDDLE_CACHE_DIR": os.environ.get("HEDDLE_CACHE_DIR", str(BUILD / "tests/cache")),
            "NCCL_SOCKET_IFNAME": "lo",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_btl": "self,vader",
            "OMPI_MCA_mpi_yield_when_idle": "1",
            "OMPI_MCA_odls_base_sigkill_timeout": "1",
            "OMPI_MCA_oob_tcp_if_include": "lo",
            "OMPI_MCA_orte_tmpdir_base": str(self.folder),
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
        }

    def mpirun(self, ranks: int, *command: str | Path, status: int = 0) -> Result:
        return self.call(*WITHIN_TIME, "mpirun", "-q", "-n", str(ranks), *command, status=status)

    def heddle(self, ranks: int, *arguments: str | Path, status: int = 0) -> Result:
        return self.mpirun(ranks, HEDDLE, *arguments, status=status)

    def build(self, name: str, *flags: str) -> Path:
        """A program of this folder's, which is built only if it is older than its parts."""
        program = BUILD / "tests" / f"mpi-{name}"
        source = HALO if name == "halo" else HERE / f"{name}.cu"
        parts = [source, HEDDLE, *HERE.glob("*.h"), CHECKOUT / "sdk/cuda/nccl.h"]
        if not program.exists() or program.stat().st_mtime < max(p.stat().st_mtime for p in parts):
            self.cc("-std=c++17", source, *flags, "-o", fresh := f"{program}-{os.getpid()}")
            Path(fresh).replace(program)
        return program

    def halo(self) -> Path:
        return self.build("halo", "-lnccl", "-ccbin", "mpicxx")

    def device_buffers(self) -> Path:
        return self.build("device_buffers", *self.output("mpicxx", "-show").split()[1:])

    def collectives(self) -> Path:
        return self.build("collectives", "-lnccl", "-lmpi")
