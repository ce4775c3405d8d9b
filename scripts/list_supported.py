"""Writes docs/supported.md from the built libraries and the code's tables."""

import argparse
import difflib
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PAGE = CHECKOUT / "docs/supported.md"
PTX = CHECKOUT / "src/frontend/ptx"

# A title, the name to link by, and the folder of src/api.
LIBRARIES = [
    ("Runtime API", "libcudart.so", "cudart"),
    ("Driver API", "libcuda.so", "cuda"),
    ("NVRTC", "libnvrtc.so", "nvrtc"),
    ("nvJitLink", "libnvJitLink.so", "nvjitlink"),
    ("cuBLAS and cuBLASLt", "libcublas.so", "cublas"),
    ("cuRAND", "libcurand.so", "curand"),
    ("cuFFT", "libcufft.so", "cufft"),
    ("NCCL", "libnccl.so", "nccl"),
]

INTRODUCTION = """\
# What is supported

`scripts/list_supported.py` writes this page from the libraries' symbols and the code's tables, and
a test keeps it current. [cuda.md](cuda.md) describes the language and [maths.md](maths.md) its
maths functions.

A function stands here without the suffixes of its other forms: `_v2` and the like, `_64`, `_ptds`
and `_ptsz`. One that is not listed is absent, so a program that needs it does not build. One that
is *refused* returns its API's "not supported" code and prints its name.
"""


def paragraph(lead: str, names: Iterable[str]) -> str:
    text = textwrap.fill(" ".join(names), 100, break_on_hyphens=False)
    return f"{lead}\n\n```\n{text}\n```\n"


def plain_name(symbol: str) -> str:
    return re.sub(r"(_v\d|_64|_ptds|_ptsz)+$", "", symbol)


def exported_functions(library: Path) -> set[str]:
    listing = ["llvm-nm-22", "--dynamic", "--defined-only", "--just-symbol-name", str(library)]
    symbols = subprocess.run(listing, check=True, capture_output=True, text=True).stdout.split()
    return {plain_name(symbol) for symbol in symbols if symbol.startswith(("cu", "nv", "nccl"))}


def refused_functions(folder: str) -> set[str]:
    sources = (CHECKOUT / "src/api" / folder).glob("UnsupportedApi.cpp")
    text = "".join(source.read_text() for source in sources)
    return {plain_name(name) for name in re.findall(r"^LACKING\((\w+)\)", text, re.MULTILINE)}


def describe_libraries(home: Path) -> Iterator[str]:
    for title, file, folder in LIBRARIES:
        refused = refused_functions(folder)
        working = exported_functions(home / "lib64" / file) - refused
        yield f"## {title}\n"
        yield paragraph(f"`{file}` has {len(working)} functions:", sorted(working))
        if refused:
            yield paragraph("It refuses:", sorted(refused))


def describe_headers() -> Iterator[str]:
    sdk = CHECKOUT / "sdk/cuda"
    headers = (file.relative_to(sdk) for file in sdk.rglob("*.h*"))
    yield "## Headers\n"
    yield paragraph(
        "Beside those of [Thrust, CUB and libcu++](libraries.md):",
        sorted(str(header) for header in headers if header.parts[0] != "heddle"),
    )


def table_rows(macro: str) -> Iterator[list[str]]:
    """The string arguments of each use of a macro in PTX's instruction tables."""
    for table in sorted(PTX.glob("*Instructions.def"), key=lambda file: (len(file.name), file)):
        for row in re.findall(rf"^{macro}\((.*?)\)$", table.read_text(), re.MULTILINE | re.DOTALL):
            yield re.findall(r'"([^"]*)"', re.sub(r'"\s+"', "", row))


def spell(groups: str) -> str:
    """Writes a row's qualifiers or types as the PTX reference does."""
    spelt = ""
    for group in groups.split():
        choices = group.rstrip("?")
        text = f".({choices})" if "|" in choices else f".{choices}"
        spelt += f"{{{text}}}" if group.endswith("?") else text
    return spelt


def special_registers(table: str) -> list[str]:
    source = (PTX / "SpecialRegisters.cpp").read_text()
    rows = source[source.index(f"auto {table} =") :].partition("});\n")[0]
    return re.findall(r'"(%\w+)"', rows)


def describe_ptx() -> Iterator[str]:
    forms = (f"{row[0]}{spell(row[1])}{spell(row[2])}" for row in table_rows("FORM"))
    sets = (f"{name:9}{choices}" for name, choices in table_rows("SET"))
    yield "## PTX\n"
    yield (
        "Braces mark what is optional, and a capital letter begins the name of a set. `call`\n"
        "works too, and [ptx.md](ptx.md) has the directives.\n"
    )
    yield "\n".join(["```", *dict.fromkeys(forms), "```\n"])
    yield "\n".join(["The sets:\n", "```", *sorted(sets), "```\n"])
    yield paragraph(
        "Special registers:",
        special_registers("indexRegisters") + special_registers("scalarRegisters"),
    )
    yield paragraph(
        "These instructions, qualifiers and families of registers are refused by name:",
        [row[0] for row in table_rows("MISSING")] + special_registers("missingRegisters"),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date")
    options = parser.parse_args()

    libraries = describe_libraries(options.build / "lib/heddle/cuda")
    page = "\n".join([INTRODUCTION, *describe_headers(), *libraries, *describe_ptx()])
    if not options.check:
        PAGE.write_text(page)
    elif changes := list(difflib.unified_diff(PAGE.read_text().split(), page.split(), n=0)):
        print(*changes, f"run: python3 scripts/list_supported.py {options.build}", sep="\n")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
