"""Jobs across two network namespaces, where ranks have nothing but TCP between them."""

import unittest
from pathlib import Path

from jobs import HERE, WITHIN_TIME, Jobs
from workspace import HEDDLE, Result


class Machines(Jobs):
    def across(self, each: int, *command: str | Path) -> Result:
        """Runs `each` ranks on either machine. NCCL has to choose its interface."""
        self.environment.pop("NCCL_SOCKET_IFNAME", None)
        self.environment |= {
            "OMPI_MCA_btl": "self,vader,tcp",
            "OMPI_MCA_oob_tcp_if_include": "cable",
            "OMPI_MCA_orte_tmpdir_base": "/run",
            "OMPI_MCA_osc": "pt2pt",
        }
        hosts = f"192.0.2.1:{each},192.0.2.2:{each}"
        launcher = ("mpirun", "--bind-to", "none", "--host", hosts)
        return self.call(*WITHIN_TIME, HERE / "two-machines.sh", *launcher, *command)

    def test_there_are_two_machines(self) -> None:
        shown = self.across(1, "readlink", "/proc/self/ns/net").stdout
        self.assertEqual(len(set(shown.split())), 2)

    def test_the_halo_example_has_the_result_of_one_rank(self) -> None:
        problem = ("300", "100")
        expected = self.mpirun(1, self.halo(), "mpi", *problem).stdout.splitlines()[0]
        for each, tool in ((1, "run"), (2, "run"), (1, "check")):
            for way in ("mpi", "nccl"):
                shown = self.across(each, HEDDLE, tool, self.halo(), way, *problem).stdout
                self.assertEqual(shown.splitlines()[0], expected)
                self.assertIn(f"on {2 * each} ranks", shown)

    def test_nccl_and_the_checker(self) -> None:
        self.across(1, self.collectives(), "2")
        self.across(2, HEDDLE, "check", self.device_buffers())


if __name__ == "__main__":
    unittest.main()
