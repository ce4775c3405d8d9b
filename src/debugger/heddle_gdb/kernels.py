"""The kernels that the program has loaded, and their threads.

Each kernel is a shared object, whose variables describe the records of src/module/DebugAbi.h.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import gdb

Triple = tuple[int, int, int]

RUNNING_THREAD = "__heddle_thread"
# What calls a kernel. gdb takes the dot in a symbol for Ada's.
ENTRIES = ("heddle[kernel]", "heddle[thread]", "heddle.kernel", "heddle.thread")
# How far the runtime and the C library may be above a kernel's frame.
DEEPEST_SERVICE = 64


def triple(array: gdb.Value) -> Triple:
    return int(array[0]), int(array[1]), int(array[2])


def text(coordinates: Triple) -> str:
    return "({},{},{})".format(*coordinates)


class Registers(NamedTuple):
    """All that gdb needs to show the frames of a kernel, which keeps its variables in memory."""

    pc: int
    rsp: int
    rbp: int

    @staticmethod
    def of(frame: gdb.Frame) -> "Registers":
        return Registers(*(int(frame.read_register(name)) for name in Registers._fields))


class Kernel:
    def __init__(self, objfile: gdb.Objfile) -> None:
        self.objfile = objfile

    def variable(self, name: str) -> gdb.Value:
        symbol = self.objfile.lookup_static_symbol(name)
        assert symbol is not None
        return symbol.value(gdb.newest_frame()) if symbol.needs_frame else symbol.value()

    def address_of(self, name: str) -> int:
        return int(self.variable(name).address or 0)

    def store(self, name: str, *words: int) -> None:
        data = b"".join(word.to_bytes(8, "little", signed=True) for word in words)
        gdb.selected_inferior().write_memory(self.address_of(name), data)

    @property
    def start(self) -> int:
        return int(self.variable("__heddle_kernel"))

    @property
    def first_line(self) -> int:
        """The address at which its arguments are in place."""
        prologue = gdb.find_pc_line(self.start)
        return prologue.last + 1 if prologue.symtab else self.start

    @property
    def name(self) -> str:
        return function_at(self.start) or gdb.format_address(self.start).partition("<")[2][:-1]

    def latest_thread(self) -> "Thread | None":
        """The one that the selected thread of the host runs, or ran last."""
        try:
            record = self.variable(RUNNING_THREAD)
            return Thread(self, int(record), int(record["serial"])) if record else None
        except gdb.error:  # That thread has never come to this kernel.
            return None


@dataclass(frozen=True)
class Thread:
    """A GPU thread. Its record's place passes to another thread when its block has ended."""

    kernel: Kernel
    address: int
    serial: int

    @property
    def record(self) -> gdb.Value:
        pointer = self.kernel.variable(RUNNING_THREAD).type
        return gdb.Value(self.address.to_bytes(8, "little"), pointer).dereference()

    @property
    def state(self) -> str:
        """`not started`, or one of DebugThread::State in words."""
        record = self.record
        if int(record["serial"]) != self.serial:
            return "not started" if int(record["serial"]) < self.serial else "ended"
        return str(record["state"]).removeprefix("__heddle_").replace("_", " ")

    @property
    def is_suspended(self) -> bool:
        return self.state not in ("not started", "running", "ended")

    @property
    def registers(self) -> Registers:
        """Those with which it will go on, if it is suspended."""
        record = self.record
        return Registers(int(record["pc"]), int(record["sp"]), int(record["fp"]))

    @property
    def block(self) -> "Block":
        """Of a thread that has started."""
        record = self.record
        context = record["block"]
        groups = triple(context["groups"])
        first = self.address - int(record["index"]) * record.type.sizeof
        return Block(
            id=triple(record["group"]),
            size=triple(context["size"]),
            grid=groups if any(groups) else triple(context["grid"]),
            first=Thread(self.kernel, first, self.serial),
        )

    @property
    def id(self) -> Triple:
        return self.block.id_of(int(self.record["index"]))

    def __str__(self) -> str:
        return f"{self.kernel.name}, block {text(self.block.id)}, thread {text(self.id)}"


@dataclass(frozen=True)
class Block:
    id: Triple
    size: Triple
    grid: Triple
    first: Thread

    def id_of(self, index: int) -> Triple:
        width, height, _ = self.size
        return index % width, index // width % height, index // width // height

    def threads(self) -> dict[Triple, Thread]:
        first, step = self.first, self.first.record.type.sizeof
        return {
            self.id_of(index): Thread(first.kernel, first.address + index * step, first.serial)
            for index in range(self.size[0] * self.size[1] * self.size[2])
        }


loaded: dict[str, Kernel] = {}


def kernel_at(pc: int) -> Kernel | None:
    kernel = loaded.get(gdb.solib_name(pc) or "")
    return kernel if kernel and kernel.objfile.is_valid() else None


def symbol_at(pc: int) -> gdb.Symbol | None:
    """The innermost function."""
    block = gdb.block_for_pc(pc)
    while block and not block.function:
        block = block.superblock
    return block.function if block else None


def function_at(pc: int) -> str | None:
    """Its name, without its parameters."""
    if not (function := symbol_at(pc)):
        return None
    name, depth = function.name.removesuffix(" const"), 0
    for index in reversed(range(len(name) if name.endswith(")") else 0)):
        depth += {")": 1, "(": -1}.get(name[index], 0)
        if depth == 0:
            return name[:index]
    return name


def inner_frames() -> Iterator[gdb.Frame]:
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame and frame.level() < DEEPEST_SERVICE:
        yield frame
        try:
            frame = frame.older()
        except gdb.error:  # A fiber's stack ends in nothing that can be read.
            return


def written_frame() -> gdb.Frame | None:
    """The innermost frame that has a line of a kernel's source."""
    frames = (frame for frame in inner_frames() if kernel_at(frame.pc()))
    return next((frame for frame in frames if frame.find_sal().symtab), None)


def thread_on_stack() -> Thread | None:
    """The one whose frames the selected thread of the host shows."""
    if not loaded or not gdb.selected_thread():
        return None
    kernel = next(filter(None, (kernel_at(frame.pc()) for frame in inner_frames())), None)
    return kernel.latest_thread() if kernel else None


def is_kernel(objfile: gdb.Objfile) -> bool:
    return objfile.lookup_static_symbol(RUNNING_THREAD) is not None


def note_objfile(event: gdb.NewObjFileEvent) -> None:
    if is_kernel(event.new_objfile):
        loaded[event.new_objfile.username or ""] = Kernel(event.new_objfile)


def install() -> None:
    gdb.events.new_objfile.connect(note_objfile)
    gdb.events.exited.connect(lambda _: loaded.clear())
    for objfile in filter(is_kernel, gdb.objfiles()):
        loaded[objfile.username or ""] = Kernel(objfile)
