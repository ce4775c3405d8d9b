"""What the tests of heddle check share."""

from typing import Any

from workspace import HEDDLE, Workspace

Json = dict[str, Any]


def marked_lines(source: str, mark: str = "// ignored") -> list[int]:
    return [number for number, line in enumerate(source.splitlines(), 1) if mark in line]


def lines_of(report: Json) -> list[int]:
    return sorted(finding["locations"][0]["line"] for finding in report["findings"])


class Checking(Workspace):
    def check(self, *arguments: str, status: int = 1) -> Json:
        """Returns the JSON report, and keeps the terminal's in `shown`."""
        (self.folder / "report.json").unlink(missing_ok=True)
        result = self.call(HEDDLE, "check", "--json", "report.json", *arguments, status=status)
        self.shown = result.stderr
        return self.read_json()
