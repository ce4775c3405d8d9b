"""Runs the quick tests of those of CLBlast's routines that are named, or else of all."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

PREFIX = "clblast_test_"
COLOUR = re.compile(r"\x1b\[\d+m")

# These cannot pass on any device with half precision, in CLBlast 1.5.3.
FAULTY_ROUTINES = {
    "iHAMAX": "the reference takes the index for a float, and rounds it to a half",
    "HAXPYBATCHED": "the host uploads factors as halves, and the kernel reads them as floats",
    "HGEMMBATCHED": "the host uploads factors as halves, and the kernel reads them as floats",
}


def passes(program: Path) -> bool:
    run = subprocess.run([program, "-q"], capture_output=True, text=True, check=False)
    # The text before the first routine, and then each one's name and report.
    parts = re.split(r"Starting tests for the '(\w+)' routine", COLOUR.sub("", run.stdout))
    reports = dict(zip(parts[1::2], parts[2::2], strict=True))
    excused = reports.keys() & FAULTY_ROUTINES
    report = "".join(text for routine, text in reports.items() if routine not in excused)
    passed, failed = (
        sum(map(int, re.findall(rf"(\d+) test\(s\) {end}", report))) for end in ("passed", "failed")
    )
    # A kernel that does not compile may count as skipped, and shows as a backslash.
    unbuilt = sum(row.count("\\") for row in re.findall(r"^ +([-:.X/\\o]+)$", report, re.MULTILINE))
    print(f"{program.name}: {passed} passed, {failed} failed, {unbuilt} not built", flush=True)
    for routine in excused:
        print(f"  {routine} is left out: {FAULTY_ROUTINES[routine]}")
    if run.returncode in (0, bool(excused)) and passed != 0 and failed == unbuilt == 0:
        return True
    print(run.stdout, run.stderr)
    return False


def main() -> int:
    first = shutil.which(f"{PREFIX}xaxpy")
    if not first:
        sys.exit("error: CLBlast's tests are not installed; Debian calls them clblast-tests")
    folder = Path(first).parent
    programs = [folder / f"{PREFIX}{name}" for name in sys.argv[1:]] or folder.glob(f"{PREFIX}*")
    results = [passes(program) for program in sorted(programs)]
    print(f"{sum(results)} of {len(results)} programs pass")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
