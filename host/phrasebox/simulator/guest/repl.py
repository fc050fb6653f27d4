"""What a board does around a program: it runs main.py, then offers the REPL or the raw REPL that mpremote uses."""

import io

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_RAW, _FRIENDLY, _CTRL_C, _CTRL_D, _RAW_PASTE = b"\x01", b"\x02", b"\x03", b"\x04", b"\x05A"
_ENTER, _DELETE = b"\r", b"\x7f"


class Repl:
    def __init__(self, circuit: "Any", system: "Any", scope: "dict[str, Any]") -> None:
        self._circuit = circuit
        self._system = system
        self._scope = scope

    def boot(self, open_file: "Callable[[str], Any]", raw: bool) -> None:
        """After a soft reset from the raw REPL, a board returns there without running main.py."""
        if not raw:
            try:
                with open_file("main.py") as file:
                    source = file.read()
            except OSError:
                source = ""
            self._say(self._run(source))
        while True:
            self._circuit.set_interrupt(-1)
            (self._raw if raw else self._friendly)()
            raw = not raw

    def _friendly(self) -> None:
        self._say("MicroPython in the Phrasebox simulator\n>>> ")
        line = b""
        while (key := self._key()) != _RAW or line:
            if key == _CTRL_D and not line:
                self._reset("soft")
            elif key in (_ENTER, _CTRL_C, _FRIENDLY):
                self._say("\n")
                self._say((self._run(line, True) if key == _ENTER else "") + ">>> ")
                line = b""
            elif key == _DELETE and line:
                line = line[:-1]
                self._say("\b \b")
            elif b" " <= key < _DELETE:
                line += key
                self._circuit.write_usb(key)

    def _raw(self) -> None:
        self._say("raw REPL; CTRL-B to exit\n>")
        code = bytearray()
        while (key := self._key()) != _FRIENDLY:
            if key not in (_RAW, _CTRL_C, _CTRL_D):
                code.extend(key + self._circuit.read_usb_text())
                continue
            if key == _RAW:
                self._say("R\0" if code == _RAW_PASTE else "raw REPL; CTRL-B to exit\n>")  # no raw paste here
            elif key == _CTRL_D:
                self._say("OK")
                if not code:
                    self._reset("raw")
                self._say("\x04" + self._run(bytes(code)) + "\x04>")
            code = bytearray()

    def _run(self, source: "str | bytes", show: bool = False) -> str:
        """Returns the traceback, if any."""
        self._circuit.set_interrupt(_CTRL_C[0])
        try:
            try:
                code = compile(source, "<stdin>", "eval" if show else "exec")
            except SyntaxError:
                code = compile(source, "<stdin>", "exec")
            if (value := eval(code, self._scope)) is not None:
                self._say(repr(value) + "\n")
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            text = io.StringIO()
            self._system.print_exception(error, text)
            return text.getvalue()
        finally:
            self._circuit.set_interrupt(-1)
        return ""

    def _reset(self, how: str) -> None:
        self._say("\nMPY: soft reboot\n")
        self._circuit.reset(how)

    def _key(self) -> bytes:
        while True:
            try:
                return self._circuit.read_usb(1, -1)
            except KeyboardInterrupt:  # it arrived as the last program ended
                continue

    def _say(self, text: str) -> None:
        self._circuit.write_usb(text.replace("\n", "\r\n").encode())
