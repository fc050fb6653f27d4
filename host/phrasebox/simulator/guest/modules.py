"""MicroPython's hardware modules, as thin fronts for the simulator's `Circuit`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_RAM = 0x20000000
_PERIOD = 1 << 30
_FIRST_TICK = _PERIOD - 3000  # so that every run soon meets a wrap


class Namespace:
    def __init__(self, fallback: "Any" = None, **members: "Any") -> None:
        self._fallback = fallback
        for name, member in members.items():
            setattr(self, name, member)

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._fallback, name)


def _rp2(circuit: "Any") -> Namespace:
    """Only as the microphone uses it: a state machine gives words, and DMA writes them round a ring."""

    class StateMachine:
        def __init__(self, number: int) -> None:
            circuit.new_i2s()

        def init(self, program: object, *, freq: int, in_base: "Any", sideset_base: "Any") -> None:
            self._wires = sideset_base.number, sideset_base.number + 1, in_base.number

        def active(self, running: int) -> None:
            if running:
                circuit.start_i2s(1, 0, *self._wires)
            else:
                circuit.stop_i2s(1)

    class DMA:
        channel, registers = 0, ()

        def pack_ctrl(self, **fields: int) -> int:
            return 0

        def config(self, *, read: object, write: memoryview, count: int, ctrl: int) -> None:
            self._ring, self._place, self._running = write, 0, 0

        def active(self, running: int) -> None:
            self._running = running

        @property
        def write(self) -> int:
            words = memoryview(circuit.drain_i2s(len(self._ring)) if self._running else b"")
            while words:
                count = min(len(words), len(self._ring) - self._place)
                self._ring[self._place : self._place + count] = words[:count]
                self._place, words = (self._place + count) % len(self._ring), words[count:]
            return _RAM + self._place

    # Only tests/emulated runs the PIO's program.
    return Namespace(StateMachine=StateMachine, DMA=DMA, PIO=Namespace(OUT_LOW=0), asm_pio=lambda **_: id)


def hardware_modules(circuit: "Any", system: "Any", micropython: "Any") -> "dict[str, Any]":
    """By name. `system` and `micropython` supply what is not hardware in `sys` and `micropython`."""
    armed: list[Any] = []

    class Pin:
        IN, OUT, PULL_UP, PULL_DOWN = 0, 1, 1, 0

        def __init__(self, number: int, mode: int = -1, pull: int = 0, value: "int | None" = None) -> None:
            self.number, self._pull = number, pull
            if value is not None:
                self.value(value)

        def value(self, level: "int | None" = None) -> "Any":
            if level is None:
                return circuit.read_pin(self.number, self._pull)
            return circuit.write_pin(self.number, int(level))

    class I2S:
        TX, RX, MONO = 0, 1, 0

        def __init__(self, number: int, **options: "Any") -> None:
            circuit.new_i2s()
            self.init(**options)

        def init(self, *, sck: Pin, ws: Pin, sd: Pin, mode: int, bits: int, format: int, rate: int, ibuf: int) -> None:
            if (bits, format, rate) != (32 if mode == I2S.RX else 16, I2S.MONO, 16000):
                raise ValueError("the simulator has 16 kHz mono only, with 32 bits in and 16 out")
            circuit.start_i2s(mode, ibuf, sck.number, ws.number, sd.number)
            self._mode = mode

        def deinit(self) -> None:
            circuit.stop_i2s(self._mode)

        def readinto(self, buffer: bytearray) -> int:
            buffer[:] = circuit.read_i2s(len(buffer))
            return len(buffer)

        def write(self, buffer: bytes) -> int:
            circuit.write_i2s(bytes(buffer))
            return len(buffer)

    class Timer:
        """Fires only during a read of stdin, the one wait that has no end of its own."""

        ONE_SHOT = 0

        def __init__(self, number: int) -> None:
            self.due = 0

        def init(self, *, mode: int, period: int, callback: "Callable[[Timer], None]") -> None:
            self.due, self.callback = milliseconds() + period, callback
            armed[:] = [self]

        def deinit(self) -> None:
            armed.clear()

    class Poll:
        def register(self, stream: object, events: int) -> None:
            if stream is not console:
                raise ValueError("the simulator can poll only stdin")

        def ipoll(self, wait_ms: int) -> "tuple[Any, ...]":
            return ((console, 1),) if circuit.poll_usb(wait_ms) else ()

    def milliseconds() -> int:
        return circuit.microseconds() // 1000

    def read_stdin(buffer: bytearray) -> int:
        while not (data := circuit.read_usb(len(buffer), max(0, armed[0].due - milliseconds()) if armed else -1)):
            timer = armed.pop()
            timer.callback(timer)
        buffer[:] = data
        return len(data)

    def write_stdout(data: bytes) -> int:
        circuit.write_usb(bytes(data))
        return len(data)

    def print_text(*values: object, sep: str = " ", end: str = "\n") -> None:
        circuit.print_text((sep.join(str(value) for value in values) + end).encode())

    console = Namespace(buffer=Namespace(readinto=read_stdin, write=write_stdout), print=print_text)
    return {
        "rp2": _rp2(circuit),
        "machine": Namespace(
            Pin=Pin,
            I2S=I2S,
            Timer=Timer,
            freq=circuit.set_hertz,
            reset=lambda: circuit.reset("hard"),
            soft_reset=lambda: circuit.reset("soft"),
        ),
        "micropython": Namespace(micropython, kbd_intr=circuit.set_interrupt),
        "select": Namespace(poll=Poll, POLLIN=1),
        "sys": Namespace(system, stdin=console, stdout=console),
        "time": Namespace(
            ticks_ms=lambda: (milliseconds() + _FIRST_TICK) % _PERIOD,
            ticks_us=lambda: (circuit.microseconds() + 1000 * (_FIRST_TICK - _PERIOD)) % _PERIOD,
            ticks_add=lambda ticks, delta: (ticks + delta) % _PERIOD,
            ticks_diff=lambda later, earlier: (later - earlier + _PERIOD // 2) % _PERIOD - _PERIOD // 2,
            sleep_ms=circuit.sleep,
            sleep_us=lambda microseconds: circuit.sleep(microseconds / 1000),
        ),
    }
