"""Runs clang-tidy on the build's sources, except those unchanged since they last passed.

A source has passed if this machine has a record of that, or if nothing that it reads has changed
since the commit in tidy-baseline.txt, at which the whole tree passed.

Usage: tidy.py BUILD-FOLDER [FOLDER-OR-FILE...]
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-22"
SUFFIXES = (".c", ".cpp")
# One record of what has passed serves every checkout, so its keys hold no checkout's path.
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "heddle-lint"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def resolved(file: Path) -> Path:
    return file.resolve()


@functools.cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes().replace(bytes(ROOT), b"")).hexdigest()


def changed_since_baseline() -> set[Path] | None:
    """None if the checkout lacks that commit."""
    commit = (ROOT / "scripts/tidy-baseline.txt").read_text().strip()
    try:
        names = output_of("git", "-C", ROOT, "diff", "-z", "--name-only", "--no-renames", commit)
    except subprocess.CalledProcessError:
        return None
    names += output_of("git", "-C", ROOT, "ls-files", "-z", "--others", "--exclude-standard")
    return {ROOT / name for name in names.split("\0") if name}


def files_read(build: Path) -> dict[Path, list[Path]]:
    """Maps each source that was built to the files that the compiler read for it."""
    sources = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        files = [build / line.strip() for line in record.strip().splitlines()[1:]]
        # With a precompiled header, the source is not the first.
        for file in files:
            if file.suffix in SUFFIXES:
                sources[file.resolve()] = files
    return sources


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    wanted = [Path(argument).resolve() for argument in sys.argv[2:]] or [ROOT]
    PASSED.mkdir(parents=True, exist_ok=True)
    reads = files_read(build)
    changed = changed_since_baseline()
    version = output_of(TIDY, "--version")
    commands = {
        source: entry["command"].replace(str(ROOT), "")
        for entry in json.loads((build / "compile_commands.json").read_text())
        if (source := Path(entry["file"])).suffix in SUFFIXES
        and not source.is_relative_to(build)
        and any(source.is_relative_to(folder) for folder in wanted)
    }

    def check(source: Path) -> bool:
        if source not in reads:
            print(f"{source}: error: build it before linting it")
            return False
        configurations = [file for folder in source.parents for file in folder.glob(".clang-tidy")]
        if changed is not None and changed.isdisjoint(
            map(resolved, configurations + reads[source])
        ):
            return True
        key = [version, commands[source], *map(digest, configurations + reads[source])]
        stamp = PASSED / hashlib.sha256("\n".join(key).encode()).hexdigest()
        if stamp.exists():
            return True
        result = subprocess.run(
            [TIDY, "--quiet", "-p", build, source], check=False, capture_output=True, text=True
        )
        if result.returncode != 0:
            print(result.stdout or result.stderr, end="", flush=True)
            return False
        stamp.touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, commands))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
