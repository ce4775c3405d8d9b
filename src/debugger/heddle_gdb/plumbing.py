"""What gdb's Python interface lacks."""

from collections.abc import Callable

import gdb


class Command(gdb.Command):
    """One whose errors from gdb read as gdb's own, and not as Python's."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        try:
            self.perform(argument.strip())
        except RuntimeError as error:  # gdb.error is one.
            raise gdb.GdbError(str(error)) from None

    def perform(self, argument: str) -> None:
        raise NotImplementedError


class Trampoline(Command):
    """For Heddle's own use."""

    def __init__(self) -> None:
        super().__init__("heddle-call", gdb.COMMAND_MAINTENANCE)
        self.functions: dict[str, Callable[[], object]] = {}

    def perform(self, argument: str) -> None:
        self.functions[argument]()


trampoline = Trampoline()


def quietly(action: Callable[[], object]) -> str:
    """Returns what gdb would have said."""
    trampoline.functions["quietly"] = action
    return gdb.execute("heddle-call quietly", to_string=True)


def hook(command: str, function: Callable[[], None]) -> None:
    """Has the function run before each use of one of gdb's commands."""
    trampoline.functions[command] = function
    gdb.execute(f"define hook-{command}\nheddle-call {command}\nend")
