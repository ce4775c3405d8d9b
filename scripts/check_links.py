"""Checks that the links in Markdown files lead to files and headings that exist.

usage: check_links.py FILE.md...
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

LINK = re.compile(r"\]\(([^)\s]+)\)")
CODE = re.compile(r"`[^`]*`")


def prose(page: Path) -> Iterator[tuple[int, str]]:
    """The lines outside blocks of code, with their numbers."""
    in_block = False
    for number, line in enumerate(page.read_text().splitlines(), 1):
        if line.lstrip().startswith("```"):
            in_block = not in_block
        elif not in_block:
            yield number, line


@cache
def anchors(page: Path) -> set[str]:
    """As GitHub makes them of headings, with a number for each repeat."""
    names = Counter(
        re.sub(r"[^\w -]", "", LINK.sub("", heading[1]).lower()).replace(" ", "-")
        for _, line in prose(page)
        if (heading := re.fullmatch(r"#+ (.*)", line))
    )
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def faults(page: Path) -> Iterator[str]:
    for number, line in prose(page):
        for link in map(urlsplit, LINK.findall(CODE.sub("", line))):
            if link.scheme:
                continue
            target = page.parent / unquote(link.path) if link.path else page
            if not target.exists():
                yield f"{page}:{number}: there is no {link.path}"
            elif link.fragment and target.suffix == ".md" and link.fragment not in anchors(target):
                yield f"{page}:{number}: {target.name} has no heading for #{link.fragment}"


if __name__ == "__main__":
    sys.exit("\n".join(fault for page in sys.argv[1:] for fault in faults(Path(page))) or None)
