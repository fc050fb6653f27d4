"""A board's kernels, compiled by mpy-cross and held to the host's integers."""

import builtins
import types
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import phrasecore.kernels
from phrasebox.device.tools import board_source, compile_source
from phrasebox.emulation.calls import Buffer, Call
from phrasebox.emulation.cores import Core
from phrasebox.emulation.mpy import native_functions
from phrasebox.emulation.processor import Fault, Processor
from phrasebox.hardware import project_folder
from phrasecore.kernels import Kernels

KERNELS_FOLDER = Path(phrasecore.kernels.__file__).parent
SAMPLES_FILE = project_folder("firmware") / "handheld" / "samples.py"
_GUARD = b"\xa5" * 64  # around each buffer, to catch a store outside it


class EmulatedKernels:
    def __init__(self, core: Core, twins: str | None = None, *, tuned: bool = True) -> None:
        """Without `tuned`, viper is left as mpy-cross compiles it."""
        self._core = core
        self._tuned = tuned
        self._processor = Processor(core)
        self._arranged: dict[tuple[Buffer, object], Buffer] = {}
        portable = vars(Kernels())
        homes = {name: kernel.__module__.rpartition(".")[2] for name, kernel in portable.items()}
        self._package = types.SimpleNamespace()  # what a twin's `from phrasecore.kernels import` finds
        for home in sorted(set(homes.values())):
            setattr(self._package, home, self.load(KERNELS_FOLDER / f"{home}.py"))
        self.kernels = {name: getattr(getattr(self._package, homes[name]), name) for name in portable}
        self.kernels |= vars(self.load(SAMPLES_FILE))
        if twins:
            self.kernels |= self.load(KERNELS_FOLDER / f"{twins}.py").TWINS

    def load(self, path: Path) -> types.SimpleNamespace:
        """Run a module here as a board would, except that its native functions run on the emulated core."""
        processor = self._processor
        source = board_source(path, self._core.architecture) if self._tuned else path.read_text("utf-8")
        functions = native_functions(compile_source(source, self._core.emulated_as, path.name))

        def decorator(call: Callable[..., int]) -> Callable[[object], Callable[..., int]]:
            return lambda _: partial(call, processor.load(functions.pop(0)))

        micropython = types.SimpleNamespace(
            const=lambda value: value,
            native=lambda function: function,
            viper=decorator(processor.call_viper),
            asm_thumb=decorator(processor.call),
        )
        modules = {"micropython": micropython, phrasecore.kernels.__name__: self._package}
        substitutes = {
            "__import__": lambda name, *rest: modules.get(name) or __import__(name, *rest),
            "bytearray": lambda size: processor.reserve(bytes(size)),  # native code sees only its address
        }
        namespace: dict[str, Any] = {"__builtins__": vars(builtins) | substitutes}
        exec(compile(source, path, "exec"), namespace)
        return types.SimpleNamespace(**namespace)

    def replay(self, call: Call) -> float:
        """Returns the cycles taken. Raises Fault unless every buffer and the result end as the host's did."""
        processor = self._processor
        if call.kernel in ("matmul", "match") and "transpose" in self.kernels:
            call = self._with_arranged_weights(call)
        free = processor.free
        arguments = [
            processor.reserve(_GUARD + each.before + _GUARD, each.misalignment) + len(_GUARD)
            if isinstance(each, Buffer)
            else each
            for each in call.arguments
        ]
        try:
            result = self.kernels[call.kernel](*arguments)
            for place, (each, address) in enumerate(zip(call.arguments, arguments, strict=True), 1):
                if isinstance(each, Buffer):
                    expected = _GUARD + each.after + _GUARD
                    if processor.read(address - len(_GUARD), len(expected)) != expected:
                        raise Fault(f"argument {place} differs from the host's")
            if call.result not in (None, result):
                raise Fault(f"it returned {result}, and the host {call.result}")
        except Fault as fault:
            raise Fault(f"{call.kernel} on {self._core.architecture}: {fault}") from None
        finally:
            processor.free = free
            cycles = processor.meter.take()
        return cycles

    def _with_arranged_weights(self, call: Call) -> Call:
        """A board does this once, as it loads them, so it is not counted."""
        weights, *_, shape = call.arguments
        assert isinstance(weights, Buffer)
        if (weights, shape) not in self._arranged:
            processor = self._processor
            rows, columns = processor.reserve(weights.before), processor.reserve(weights.before)
            self.kernels["transpose"](rows, columns, shape)
            processor.meter.take()
            arranged = bytes(processor.read(columns, len(weights.before)))
            self._arranged[weights, shape] = Buffer(arranged, arranged, weights.misalignment)
        return replace(call, arguments=(self._arranged[weights, shape], *call.arguments[1:]))
