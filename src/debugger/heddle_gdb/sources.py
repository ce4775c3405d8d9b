"""Gives files to the sources that a program compiled from strings: see ExportSources.cpp."""

import functools
import os
import shutil
import tempfile
from pathlib import Path

import gdb

from . import kernels

SOURCES = "__heddle_sources"


@functools.cache
def folder() -> Path:
    made = tempfile.mkdtemp(prefix="heddle-sources-")
    gdb.events.gdb_exiting.connect(lambda _: shutil.rmtree(made, ignore_errors=True))
    quoted = made.replace("\\", "\\\\").replace('"', '\\"')
    gdb.execute(f'set substitute-path /heddle-sources "{quoted}"')
    return Path(made)


def write_sources(objfile: gdb.Objfile) -> None:
    if not kernels.is_kernel(objfile):
        return
    kernel = kernels.Kernel(objfile)
    size = kernel.variable(SOURCES).type.sizeof
    memory = gdb.selected_inferior().read_memory(kernel.address_of(SOURCES), size)
    words = bytes(memory).split(b"\0")
    for name, contents in zip(words[::2], words[1::2], strict=False):
        if not name:
            continue
        file = (folder() / os.fsdecode(name)).resolve()
        if file.is_relative_to(folder().resolve()):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(contents)
            os.utime(file, (0, 0))  # Or gdb warns that it is newer than the code.


def install() -> None:
    gdb.events.new_objfile.connect(lambda event: write_sources(event.new_objfile))
    for objfile in gdb.objfiles():
        write_sources(objfile)
