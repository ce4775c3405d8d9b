"""The GPU thread that gdb shows.

gdb knows only the host's threads. To show a suspended GPU thread, or one that is inside the
runtime, its worker gets the registers of the kernel's frame for as long as the program stands.
"""

from dataclasses import dataclass

import gdb

from . import kernels
from .kernels import RUNNING_THREAD, Registers, Thread

# The runtime's frames below a kernel's. A call from gdb would overwrite them.
SERVICE_BYTES = 65536


@dataclass(frozen=True)
class View:
    thread: Thread
    goes_on_with: Registers
    # What to put back.
    worker: gdb.InferiorThread
    registers: Registers
    latest: int
    stack: bytes


view: View | None = None
announced: Thread | None = None
# The blocks whose threads will never go on, by their first threads.
abandoned: set[Thread] = set()
explained: set[kernels.Kernel] = set()


def set_registers(registers: Registers) -> None:
    for name, value in registers._asdict().items():
        gdb.newest_frame().select()
        gdb.execute(f"set var ${name} = {value:#x}")
    gdb.newest_frame().select()


def restore() -> None:
    """Gives the worker its own registers back. The program must not go on without that."""
    global view
    ended, view = view, None
    if not ended or not ended.worker.is_valid():
        return
    selected = gdb.selected_thread()
    ended.worker.switch()
    gdb.selected_inferior().write_memory(ended.goes_on_with.rsp - len(ended.stack), ended.stack)
    ended.thread.kernel.store(RUNNING_THREAD, ended.latest)
    set_registers(ended.registers)
    selected.switch()


def forget() -> None:
    global view, announced
    view = announced = None
    abandoned.clear()


def stack_below(top: int) -> bytes:
    try:
        return bytes(gdb.selected_inferior().read_memory(top - SERVICE_BYTES, SERVICE_BYTES))
    except gdb.MemoryError:  # It has overflowed.
        return b""


def show(thread: Thread) -> None:
    """Makes the thread's innermost written frame the newest. Its worker must be selected."""
    global view
    restore()
    own = Registers.of(gdb.newest_frame())
    if thread.is_suspended:
        set_registers(thread.registers)
    ours = (frame for frame in kernels.inner_frames() if kernels.kernel_at(frame.pc()))
    frame = kernels.written_frame() or next(ours, gdb.newest_frame())
    registers = Registers.of(frame)
    if registers == own:
        return
    kernel = thread.kernel
    stack = stack_below(registers.rsp)
    latest = int(kernel.variable(RUNNING_THREAD))
    view = View(thread, registers, gdb.selected_thread(), own, latest, stack)
    kernel.store(RUNNING_THREAD, thread.address)
    # A call may be the last instruction of its line.
    is_past_line = gdb.find_pc_line(registers.pc).line != gdb.find_pc_line(registers.pc - 1).line
    set_registers(registers._replace(pc=registers.pc - is_past_line))


def announce(thread: Thread) -> None:
    global announced
    if thread != announced:
        announced = thread
        print(f"[Switching to {thread}]")
    if thread.kernel not in explained and not thread.kernel.variable("__heddle_has_variables"):
        explained.add(thread.kernel)
        print(
            "note: this kernel was compiled without its arguments and local variables. To see "
            "them,\nrebuild its source with -G for CUDA, or -g for OpenCL. PTX and SPIR-V have "
            "none."
        )


def thread_of_worker() -> Thread | None:
    if thread := kernels.thread_on_stack():
        return thread
    # The worker may be between two of a block's threads.
    for kernel in kernels.loaded.values():
        latest = kernel.latest_thread() if kernel.objfile.is_valid() else None
        if latest and latest.block.first not in abandoned:
            for thread in (latest, *latest.block.threads().values()):
                if thread.is_suspended and kernels.kernel_at(thread.registers.pc) is kernel:
                    return thread
    return None


def find() -> Thread:
    """Shows the thread in focus. If the host's code is selected, that is any in a worker."""
    selected = gdb.selected_thread()
    if thread := kernels.thread_on_stack():
        if not view and not kernels.kernel_at(gdb.newest_frame().pc()):
            show(thread)
        return thread
    for worker in gdb.selected_inferior().threads():
        worker.switch()
        if thread := thread_of_worker():
            show(thread)
            return thread
    if selected:
        selected.switch()
    raise gdb.GdbError("No GPU thread is running; stop at a breakpoint in a kernel first.")
