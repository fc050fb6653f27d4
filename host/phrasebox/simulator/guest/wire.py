"""Calls from real MicroPython to the simulator's `Circuit`, over two pipes.

A call is a line of JSON with a name, the plain arguments and a count of bytes, and then those bytes.
"""

import json
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO

REPLY = "<BQi"  # its kind, the time in microseconds, and a number or a count of the bytes that follow
REPLY_BYTES = 13
NUMBER, BYTES, INTERRUPT, VALUE_ERROR, OS_ERROR = range(5)


class RemoteCircuit:
    def __init__(self, calls: "BinaryIO", replies: "BinaryIO") -> None:
        self._calls = calls
        self._replies = replies
        self._microseconds = 0

    def microseconds(self) -> int:
        """Time passes only during a call."""
        return self._microseconds

    def __getattr__(self, name: str) -> "Callable[..., Any]":
        return lambda *arguments: self._call(name, arguments)

    def _call(self, name: str, arguments: "tuple[Any, ...]") -> "Any":
        if arguments and isinstance(arguments[-1], bytes):
            call = json.dumps([name, arguments[:-1], len(arguments[-1])]).encode() + b"\n" + arguments[-1]
        else:
            call = json.dumps([name, arguments, -1]).encode() + b"\n"
        try:
            self._calls.write(call)
            kind, self._microseconds, number = struct.unpack(REPLY, self._replies.read(REPLY_BYTES))
        except (OSError, ValueError):
            raise SystemExit from None  # the simulator was killed
        if kind == NUMBER:
            return number
        if kind == INTERRUPT:
            raise KeyboardInterrupt
        if kind == OS_ERROR:
            raise OSError(number)
        data = self._replies.read(number)
        if kind == VALUE_ERROR:
            raise ValueError(data.decode())
        return data
