"""Keeps gdb's steps with one GPU thread, and stops at faults and findings.

A thread that waits lets the others run. gdb's own steps know their frame when it comes back, so it
is enough that breakpoints let the others pass. Hooks on gdb's commands see to that.
"""

import contextlib
import os
import signal
from collections.abc import Callable, Iterable

import gdb

from . import breakpoints, focus, kernels
from .kernels import Kernel, Registers, Thread, Triple
from .plumbing import hook, quietly

STEPS = ("next", "step", "nexti", "stepi", "finish", "until", "advance", "return", "jump")
RELEASES = ("continue", "signal", "detach", "disconnect", "kill", "run", "start", "starti")


class Hold:
    """Until the next stop, the breakpoints in a kernel are for one of its threads, or for none."""

    current: "Hold | None" = None

    def __init__(self, kernel: Kernel, thread: Thread | None) -> None:
        Hold.release()
        Hold.current = self
        self.kernel, self.thread = kernel, thread
        self.conditions = {point: point.condition for point in breakpoints.in_kernels()}
        for point, condition in self.conditions.items():
            more = f" && ({condition})" if condition else ""
            breakpoints.force_condition(point, f"$_heddle_may_stop(){more}")

    @staticmethod
    def release() -> None:
        hold, Hold.current = Hold.current, None
        for point, condition in hold.conditions.items() if hold else ():
            if point.is_valid():
                breakpoints.force_condition(point, condition or "")


class MayStop(gdb.Function):
    """Whether a breakpoint may stop this GPU thread while another is being stepped."""

    def invoke(self, *_: gdb.Value) -> int:
        hold = Hold.current
        kernel = kernels.kernel_at(gdb.newest_frame().pc())
        if not hold or not kernel:
            return True
        if not hold.thread:
            return kernel is not hold.kernel
        return kernel.latest_thread() == hold.thread or hold.thread.state == "ended"


class Waypoint(gdb.Breakpoint):
    """A place that the extension runs to, with no word to the user."""

    active: "list[Waypoint]" = []
    is_reached = False

    def __init__(self, location: str, accepts: Callable[[], bool] = lambda: True) -> None:
        super().__init__(location, internal=True)
        self.silent = True
        self.accepts = accepts

    def stop(self) -> bool:
        Waypoint.is_reached = self.accepts()
        return Waypoint.is_reached


def run_to(waypoints: Iterable[Waypoint]) -> bool:
    """Returns false if the program has stopped for something else, or ended."""
    focus.restore()
    Waypoint.active = list(waypoints)
    try:
        gdb.execute("continue")
        return Waypoint.is_reached
    finally:
        for waypoint in Waypoint.active:
            waypoint.delete()
        Waypoint.active, Waypoint.is_reached = [], False


class Alarm(gdb.Breakpoint):
    """A function that the runtime calls on the stack of a thread that has done wrong."""

    message: str | None = None

    def __init__(self, function: str) -> None:
        quietly(lambda: gdb.Breakpoint.__init__(self, function, internal=True))
        self.silent = True

    @staticmethod
    def first_argument() -> str:
        address, text = int(gdb.newest_frame().read_register("rdi")), b""
        while not text.endswith(b"\0"):
            text += bytes(gdb.selected_inferior().read_memory(address + len(text), 1))
        return text[:-1].decode(errors="replace")


class Fault(Alarm):
    def stop(self) -> bool:
        if thread := kernels.thread_on_stack():
            focus.abandoned.add(thread.block.first)
        # gdb has stopped for the signal already.
        if any(frame.type() == gdb.SIGTRAMP_FRAME for frame in kernels.inner_frames()):
            return False
        Alarm.message = f"Stopped at a fault: {self.first_argument()}."
        return True


class Finding(Alarm):
    def stop(self) -> bool:
        Alarm.message = f"Stopped at a finding: {self.first_argument()}."
        return True


def print_place() -> None:
    if thread := kernels.thread_on_stack():
        focus.announce(thread)
    gdb.execute("frame")


def catch_up() -> bool:
    """Runs until the thread in view is really where it is shown."""
    if not (view := focus.view):
        return True
    pc, sp, _ = view.goes_on_with
    focus.restore()
    return run_to([Waypoint(f"*{pc:#x}", lambda: Registers.of(gdb.newest_frame()).rsp == sp)])


def run_until(kernel: Kernel, block: Triple, thread: Triple) -> bool:
    """Runs to the first line of a thread that has not started."""
    Hold(kernel, None)
    kernel.store("__heddle_wanted", *block, *thread)
    try:
        has_arrived = run_to([Waypoint("__heddle_arrived")])
    finally:
        with contextlib.suppress(gdb.error, RuntimeError):  # The program may have ended.
            kernel.store("__heddle_wanted", -1)
    if not has_arrived:
        return False
    wanted = kernel.latest_thread()
    return run_to([Waypoint(f"*{kernel.first_line:#x}", lambda: kernel.latest_thread() == wanted)])


def run_to_successor(ended: Thread) -> None:
    print(f"[{ended} has ended]")
    Hold(ended.kernel, None)
    others = ended.block.threads().values()
    places = {ended.kernel.first_line} | {one.registers.pc for one in others if one.is_suspended}
    is_reached = run_to(Waypoint(f"*{pc:#x}") for pc in places)
    Hold.release()
    if is_reached:
        print_place()
    elif gdb.selected_thread():
        present_stop()  # gdb runs no hook inside itself.


def before_step() -> None:
    if not (thread := kernels.thread_on_stack()):
        before_release()
        return
    level = gdb.selected_frame().level()
    Hold(thread.kernel, thread)
    if not catch_up():
        Hold.release()
        raise gdb.GdbError("The program stopped before this thread could go on.")
    gdb.execute(f"select-frame level {level}")


def before_release() -> None:
    focus.restore()
    if not Waypoint.active:
        Hold.release()


def signal_number() -> int:
    try:
        return int(gdb.parse_and_eval("$_siginfo.si_signo"))
    except gdb.error:
        return 0


def select_caller() -> None:
    """Goes to the host's innermost frame whose source is at hand."""
    for frame in kernels.inner_frames():
        if (source := frame.find_sal().symtab) and os.path.exists(source.fullname()):
            frame.select()
            return


def present_stop() -> None:
    message, Alarm.message = Alarm.message, None
    thread = kernels.thread_on_stack()
    if thread and (message or signal_number() != signal.SIGTRAP):
        focus.show(thread)
    if thread:
        focus.announce(thread)
    if message:
        if not thread:
            select_caller()
        print(message)
        print_place()


def on_stop() -> None:
    """gdb has yet to say where the program stands."""
    if Waypoint.is_reached or focus.view or calls_in_progress or not gdb.selected_thread():
        return
    stepped = Hold.current.thread if Hold.current else None
    Hold.release()
    is_in_entry = gdb.newest_frame().name() in kernels.ENTRIES
    if stepped and is_in_entry and stepped == kernels.thread_on_stack():
        run_to_successor(stepped)
    else:
        present_stop()


calls_in_progress = 0


def note_call(event: object) -> None:
    global calls_in_progress
    calls_in_progress += 1 if isinstance(event, gdb.InferiorCallPreEvent) else -1


def on_exit(_: object) -> None:
    focus.forget()
    Hold.release()


def install() -> None:
    MayStop("_heddle_may_stop")
    Fault("heddle_kernel_fault")
    Finding("heddle_check_finding")
    for command in STEPS:
        hook(command, before_step)
    for command in RELEASES:
        hook(command, before_release)
    hook("stop", on_stop)
    gdb.events.inferior_call.connect(note_call)
    gdb.events.exited.connect(on_exit)
    gdb.events.gdb_exiting.connect(lambda _: focus.restore())
