"""The `gpu` commands."""

import contextlib
import itertools
import re
from collections.abc import Iterator

import gdb

from . import focus, kernels, running
from .kernels import Registers, Thread, Triple, text
from .plumbing import Command

COORDINATES = r"\(?\s*(\d+)(?:\s*,\s*(\d+))?(?:\s*,\s*(\d+))?\s*\)?"


def coordinates(words: str, what: str, size: Triple) -> Triple:
    if not (match := re.fullmatch(COORDINATES, words.strip())):
        raise gdb.GdbError(f"Name a {what} as X, X,Y or X,Y,Z.")
    x, y, z = (int(number) for number in match.groups("0"))
    if any(at >= extent for at, extent in zip((x, y, z), size, strict=True)):
        raise gdb.GdbError(f"There is no {what} {text((x, y, z))}; there are {text(size)}.")
    return x, y, z


def place_of(registers: Registers) -> str:
    """The innermost line of a suspended thread."""
    pc, _, fp = registers
    while kernels.kernel_at(pc) and not gdb.find_pc_line(pc - 1).symtab:
        fp, pc = gdb.selected_inferior().read_memory(fp, 16).cast("B").cast("Q")
    line = gdb.find_pc_line(pc - 1)
    if not kernels.kernel_at(pc) or not line.symtab:
        return ""
    return f"{kernels.function_at(pc - 1)} at {line.symtab.filename}:{line.line}"


@contextlib.contextmanager
def keeping_focus() -> Iterator[Thread]:
    thread = focus.find()
    level = gdb.selected_frame().level()
    try:
        yield thread
    finally:
        focus.show(thread)
        gdb.execute(f"select-frame level {level}")


def describe(thread: Thread) -> tuple[str, str]:
    if thread.state != "running":
        return thread.state, place_of(thread.registers) if thread.is_suspended else ""
    focus.show(thread)
    registers = Registers.of(gdb.newest_frame())
    return thread.state, place_of(registers._replace(pc=registers.pc + 1))


class Gpu(Command):
    """Show the GPU thread in focus."""

    def perform(self, argument: str) -> None:
        if argument:
            raise gdb.GdbError(f'Undefined gpu command: "{argument}".  Try "help gpu".')
        focus.announced = focus.find()
        print(f"[In {focus.announced}]")
        gdb.execute("frame")


class SwitchThread(Command):
    """Look at another thread of the block. Nothing runs.
    Usage: gpu thread X[,Y[,Z]]"""

    def perform(self, argument: str) -> None:
        if not argument:
            gdb.execute("gpu")
            return
        block = focus.find().block
        wanted = coordinates(argument, "thread", block.size)
        thread = block.threads()[wanted]
        if thread.state == "ended":
            raise gdb.GdbError(f"Thread {text(wanted)} has ended.")
        if thread.state == "not started":
            raise gdb.GdbError(
                f"Thread {text(wanted)} has not started; `gpu until thread {argument}` runs to it."
            )
        focus.show(thread)
        running.print_place()


class Until(Command):
    """Run until a thread of this kernel starts, or goes on if it waits.
    Usage: gpu until [block X[,Y[,Z]]] [thread X[,Y[,Z]]]

    The block is this one, and the thread its first, unless they are named. The kernel's breakpoints
    let the threads before it pass."""

    def perform(self, argument: str) -> None:
        self.dont_repeat()
        parts = re.fullmatch(r"(?:block\b(.+?))?(?:\bthread\b(.+))?", argument)
        if not parts or not argument:
            raise gdb.GdbError("Usage: gpu until [block X[,Y[,Z]]] [thread X[,Y[,Z]]]")
        current = focus.find()
        block = current.block
        block_id = coordinates(parts[1], "block", block.grid) if parts[1] else block.id
        thread_id = coordinates(parts[2] or "0", "thread", block.size)
        thread = block.threads()[thread_id]
        state = thread.state if block_id == block.id else "not started"
        if state == "ended":
            raise gdb.GdbError(f"Thread {text(thread_id)} has ended.")
        try:
            if state == "not started":
                is_reached = running.run_until(current.kernel, block_id, thread_id)
            else:
                focus.show(thread)
                running.Hold(current.kernel, None)
                is_reached = running.catch_up()
        finally:
            running.Hold.release()
        if is_reached:
            running.print_place()


class ApplyToAll(Command):
    """Run a command in each thread of the block that has started and not ended.
    Usage: gpu all COMMAND"""

    def perform(self, argument: str) -> None:
        if not argument:
            raise gdb.GdbError("Usage: gpu all COMMAND")
        with keeping_focus() as current:
            for position, thread in current.block.threads().items():
                if thread.is_suspended or thread.state == "running":
                    focus.show(thread)
                    try:
                        output = gdb.execute(argument, to_string=True)
                    except gdb.error as error:
                        output = f"{error}\n"
                    print(f"Thread {text(position)}: {output}", end="" if output else "\n")


class ListThreads(Command):
    """List the threads of the block in focus, and where each one is.
    Usage: info gpu [threads]"""

    def perform(self, argument: str) -> None:
        if not "threads".startswith(argument):
            raise gdb.GdbError("Usage: info gpu [threads]")
        with keeping_focus() as current:
            block = current.block
            rows = {
                position: (thread == current, *describe(thread))
                for position, thread in block.threads().items()
            }
        print(f"{current.kernel.name}, block {text(block.id)} of {text(block.grid)}")
        print(f"  {'Threads':<24}{'Count':>5}  {'State':<19}Place")
        for (is_current, state, place), run in itertools.groupby(rows, rows.__getitem__):
            positions = list(run)
            span = text(positions[0]) + (f" to {text(positions[-1])}" if positions[1:] else "")
            mark = "*" if is_current else " "
            print(f"{mark} {span:<24}{len(positions):>5}  {state:<19}{place}".rstrip())


def install() -> None:
    Gpu("gpu", gdb.COMMAND_RUNNING, prefix=True)
    SwitchThread("gpu thread", gdb.COMMAND_RUNNING, gdb.COMPLETE_NONE)
    Until("gpu until", gdb.COMMAND_RUNNING, gdb.COMPLETE_NONE)
    ApplyToAll("gpu all", gdb.COMMAND_RUNNING, gdb.COMPLETE_COMMAND)
    ListThreads("info gpu", gdb.COMMAND_STATUS, gdb.COMPLETE_NONE)
    # As cuda-gdb spells them.
    gdb.execute("alias cuda = gpu")
    gdb.execute("alias info cuda = info gpu")
