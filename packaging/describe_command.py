"""Writes the manual page and the shells' completions from what `heddle --help` says.

usage: describe_command.py HEDDLE SHARE-FOLDER
"""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
# A row of a table, with the lines that continue it.
ROW = re.compile(r"^  \S.*(?:\n {6,}\S.*)*", re.MULTILINE)
OPTION = re.compile(
    r"  (?P<names>-[\w-]+(?:, ?-[\w-]+)*)(?: (?P<value>\S+))?"
    r"(?: \.\.\.| REQUIRED| Excludes: \S+)*(?P<help>\s.*)?",
    re.DOTALL,
)


@dataclass
class Option:
    names: list[str]
    value: str
    help: str
    choices: list[str]

    @property
    def needs_value(self) -> bool:
        return self.value != "" and not self.value.startswith("[")


@dataclass
class Command:
    words: list[str]
    summary: str
    help: str
    options: list[Option]
    subcommands: list["Command"]

    @property
    def name(self) -> str:
        return " ".join(self.words)

    @property
    def starts_a_program(self) -> bool:
        return bool(re.search(r"^Usage: .* TARGET \[ARGS", self.help, re.MULTILINE))

    def with_descendants(self) -> Iterator["Command"]:
        yield self
        for command in self.subcommands:
            yield from command.with_descendants()


def choices_of(value: str, description: str) -> list[str]:
    """From a value such as `true|false`, or a description such as `When: now, soon or never`."""
    if "|" in value:
        return value.split("|")
    listed = re.sub(r" \(.*?\)", "", description).rpartition(": ")[2]
    if re.fullmatch(r"[a-z0-9]+(, [a-z0-9]+)* or [a-z0-9]+", listed):
        return re.split(", | or ", listed)
    return []


def parse_option(row: str) -> Option:
    match = OPTION.fullmatch(row)
    if not match:
        sys.exit(f"describe_command.py: cannot read this option of the help:\n{row}")
    value, description = match["value"] or "", " ".join((match["help"] or "").split())
    choices = choices_of(value, description) if value else []
    return Option(re.split(", ?", match["names"]), value, description, choices)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def read_command(heddle: Path, words: list[str], summary: str) -> Command:
    # The build may be installed anywhere.
    text = output_of(heddle, *words[1:], "--help").replace(
        str(heddle.resolve().parents[1]), "PREFIX"
    )
    options = [parse_option(row) for row in ROW.findall(text) if row.startswith("  -")]
    for option in options:
        if option.value == "MODEL":
            models = (heddle.parents[1] / "lib/heddle/models").glob("*.toml")
            option.choices = sorted(model.stem for model in models)
    if len(words) == 1:
        usage = text.partition("Usage:\n")[2].partition("\n\n")[0]
        listed = re.findall(r"^  heddle ([a-z]\w*) .* {2}(\S.*)", usage, re.MULTILINE)
        options = [Option([name], "", "", []) for name in re.findall(r" (--\w+)", usage)]
    else:
        table = text.partition("\nSubcommands:\n")[2].partition("\n\n")[0]
        listed = re.findall(r"^  (\w+) +(.*)", table, re.MULTILINE)
    subcommands = [read_command(heddle, [*words, name], about) for name, about in listed]
    return Command(words, summary, text, options, subcommands)


def roff(text: str) -> str:
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", '"': r"\(dq"}
    return r"\&" + "".join(escapes.get(character, character) for character in text)


def roff_paragraphs(text: str) -> Iterator[str]:
    for paragraph in re.split(r"\n\n+|\n(?=Usage: )", text.strip()):
        heading, _, body = paragraph.partition("\n")
        rows = ROW.findall(body)
        if not rows:
            yield from [".PP", *map(roff, paragraph.splitlines())]
            continue
        yield from [".PP", f".I {roff(heading)}"]
        if heading.startswith("Example"):
            yield from [".EX", *map(roff, body.splitlines()), ".EE"]
            continue
        for row in rows:
            if row.startswith("  -"):
                option = parse_option(row)
                term, meaning = f"{', '.join(option.names)} {option.value}", option.help
            else:
                *terms, meaning = re.split(r" {2,}", row.strip())
                term, meaning = (" ".join(terms), meaning) if terms else (meaning, "")
            yield from [".TP", f".B {roff(term.strip())}", roff(meaning)]


def manual(root: Command, version: str) -> str:
    lines = [".nr HY 0", f'.TH HEDDLE 1 "" "{version}"', ".nh", ".ad l"]
    lines += [".SH NAME", rf"heddle \- {root.summary}"]
    lines += [".SH SYNOPSIS", ".B heddle", r".IR COMMAND \ [ OPTIONS ]\ [ ARGUMENTS ...]"]
    for command in root.with_descendants():
        lines.append(".SH DESCRIPTION" if command is root else f".SH {command.name.upper()}")
        lines += roff_paragraphs(command.help)
    return "\n".join(lines) + "\n" + (HERE / "manual-end.roff").read_text()


def bash_completion(root: Command) -> str:
    cases = []
    for command in root.with_descendants():
        values = " ".join(
            f"[{name}]={shlex.quote(' '.join(option.choices))}"
            for option in command.options
            if option.needs_value
            for name in option.names
        )
        cases += [
            f"  {shlex.quote(command.name)})",
            f"    subcommands='{' '.join(each.words[-1] for each in command.subcommands)}'",
            f"    options='{' '.join(name for each in command.options for name in each.names)}'",
            f"    values=({values})",
            f"    starts_a_program={int(command.starts_a_program)} ;;",
        ]
    return (HERE / "completion.bash.in").read_text().replace("@CASES@", "\n".join(cases))


def zsh_specifications(command: Command) -> Iterator[str]:
    def escaped(text: str) -> str:
        return re.sub(r"[][:\\]", r"\\\g<0>", text)

    for option in command.options:
        action = f"({' '.join(option.choices)})" if option.choices else "_files"
        value = f":{escaped(option.value)}:{action}" if option.needs_value else ""
        for name in option.names:
            equals = "=" if option.needs_value and name.startswith("--") else ""
            yield f"*{name}{equals}[{escaped(option.help)}]{value}"
    if command.subcommands:
        items = (f'{each.words[-1]}\\:"{each.summary}"' for each in command.subcommands)
        yield f"(-)1:command:(({' '.join(items)}))"
        yield "(-)*:: :->subcommand"
    elif command.starts_a_program:
        yield "(-)1:target:{_files; _command_names -e}"
        yield "(-)*::argument:_files"
    else:
        yield "*:file:_files"


def zsh_completion(root: Command) -> str:
    cases = []
    for command in root.with_descendants():
        cases.append(f"  {shlex.quote(command.name)}) specifications=(")
        cases += [f"    {shlex.quote(each)}" for each in zsh_specifications(command)]
        cases.append("  ) ;;")
    return (HERE / "completion.zsh.in").read_text().replace("@CASES@", "\n".join(cases))


def main() -> None:
    heddle, share = map(Path, sys.argv[1:])
    root = read_command(heddle, ["heddle"], "a GPU in software")
    for name, text in {
        "man/man1/heddle.1": manual(root, output_of(heddle, "--version").strip()),
        "bash-completion/completions/heddle": bash_completion(root),
        "zsh/site-functions/_heddle": zsh_completion(root),
    }.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_text(text)


if __name__ == "__main__":
    main()
