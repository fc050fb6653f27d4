"""The two interpreters that can run the firmware against a `Circuit`. Each returns only by raising."""

import builtins
import json
import os
import struct
import subprocess
import sys
import tempfile
import traceback
import types
from pathlib import Path
from typing import Any, BinaryIO

from phrasebox.device import tools
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import project_folder
from phrasebox.simulator.circuit import Circuit
from phrasebox.simulator.files import Files
from phrasebox.simulator.guest import wire
from phrasebox.simulator.guest.modules import Namespace, hardware_modules
from phrasebox.simulator.guest.repl import Repl

_OWN_HEAP = 80 * 1024  # for the guest modules, and for objects that are twice a board's size
_X64_MPY = 0xB06  # as the Unix port reports, so that `install` chooses the portable kernels


def run_in_cpython(circuit: Circuit, raw: bool) -> None:
    """The firmware's modules get an `import` of their own, so that nothing else in this process sees the models."""
    board = circuit.board
    files = Files(circuit.flash, circuit.clock.check)
    version = tuple(map(int, tools.MICROPYTHON_VERSION.split(".")))
    machine = f"Phrasebox simulator with {board.chip}"
    system = Namespace(
        path=[],
        modules={},
        implementation=Namespace(version=version, _machine=machine, _mpy=_X64_MPY),
        print_exception=_print_exception,
    )
    # CPython has no heap of the board's to lock or collect.
    micropython = Namespace(sys.modules["micropython"], heap_lock=lambda: 0, heap_unlock=lambda: 0)
    modules = hardware_modules(circuit, system, micropython)
    modules |= {
        "os": files,
        "gc": Namespace(collect=lambda: None, threshold=lambda _: None, mem_free=lambda: board.heap),
    }

    def import_module(name: str, scope: Any = None, _: Any = None, names: Any = (), level: int = 0) -> Any:
        if name not in modules and name.partition(".")[0] in ("board", "handheld"):
            modules[name] = _firmware_module(name, board.file if name == "board" else _source_of(name), own_builtins)
        if name == "handheld":
            vars(modules[name]).update({member: import_module(f"{name}.{member}") for member in names or ()})
        return modules.get(name) or __import__(name, scope, None, names, level)

    replaced = {"__import__": import_module, "open": files.open, "print": modules["sys"].stdout.print}
    own_builtins = vars(builtins) | replaced
    Repl(circuit, system, {"__name__": "__main__", "__builtins__": own_builtins}).boot(files.open, raw)


def _source_of(name: str) -> Path:
    path = project_folder("firmware").joinpath(*name.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _firmware_module(name: str, source: Path, own_builtins: dict[str, Any]) -> types.ModuleType:
    module = types.ModuleType(name)
    vars(module)["__builtins__"] = own_builtins
    exec(compile(source.read_bytes(), source, "exec"), vars(module))
    return module


def _print_exception(error: BaseException, file: Any) -> None:
    places = (f'  File "{Path(f.filename).name}", line {f.lineno}\n' for f in traceback.extract_tb(error.__traceback__))
    kind = OSError if isinstance(error, OSError) else type(error)  # MicroPython has no kinds of it, and mpremote knows
    file.write(f"Traceback (most recent call last):\n{''.join(places)}{kind.__name__}: {error}\n")


def run_in_micropython(circuit: Circuit, raw: bool) -> None:
    """Real viper and MicroPython's own littlefs, with the heap capped."""
    board = circuit.board
    command = [
        str(tools.micropython()),
        "-X",
        f"heapsize={board.heap + _OWN_HEAP}",
        str(Path(wire.__file__).with_name("boot.py")),
    ]
    (calls_fd, its_calls), (its_replies, replies_fd) = os.pipe(), os.pipe()
    command += map(str, (its_calls, its_replies, board.chip, circuit.flash.blocks, "raw" if raw else "main"))
    with open(calls_fd, "rb") as calls, open(replies_fd, "wb", 0) as replies, tempfile.TemporaryFile() as log:
        try:
            streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            child = subprocess.Popen(command, pass_fds=(its_calls, its_replies), start_new_session=True, **streams)
        finally:
            os.close(its_calls)
            os.close(its_replies)
        try:
            while line := calls.readline():
                _answer(circuit, line, calls, replies)
        finally:
            child.kill()
            child.wait()
        log.seek(0)
        last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise PhraseboxError(f"MicroPython stopped ({last_words or child.returncode}). Try --engine host, and report this.")


def _answer(circuit: Circuit, line: bytes, calls: BinaryIO, replies: BinaryIO) -> None:
    name, arguments, size = json.loads(line)
    if size >= 0:
        arguments.append(calls.read(size))
    try:
        result = getattr(circuit, name)(*arguments)
        kind = wire.BYTES if isinstance(result, bytes) else wire.NUMBER
    except KeyboardInterrupt:
        kind, result = wire.INTERRUPT, 0
    except ValueError as error:
        kind, result = wire.VALUE_ERROR, str(error).encode()
    except OSError as error:
        kind, result = wire.OS_ERROR, error.errno or 0
    number, data = (len(result), result) if isinstance(result, bytes) else (result or 0, b"")
    replies.write(struct.pack(wire.REPLY, kind, circuit.microseconds(), number) + data)
