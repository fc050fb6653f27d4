"""Reads the machine code out of an .mpy file of version 6."""

import io
from collections.abc import Iterator

_HEADER_BYTES = 4
_BYTECODE, _NATIVE, _VIPER, _ASSEMBLER = range(4)
_TRAILING_NUMBERS = {_BYTECODE: 0, _NATIVE: 1, _VIPER: 1, _ASSEMBLER: 3}
_FIRST_SIZED_OBJECT = _STRING = 5
_BYTES = 6
_TUPLE = 10


class _Reader(io.BytesIO):
    def number(self) -> int:
        value = 0
        while True:
            [byte] = self.read(1)
            value = value << 7 | byte & 0x7F
            if byte < 0x80:
                return value

    def skip_name(self) -> None:
        length, built_in = divmod(self.number(), 2)
        if not built_in:
            self.read(length + 1)

    def skip_object(self) -> None:
        [kind] = self.read(1)
        if kind == _TUPLE:
            for _ in range(self.number()):
                self.skip_object()
        elif kind >= _FIRST_SIZED_OBJECT:
            self.read(self.number() + (kind in (_STRING, _BYTES)))

    def functions(self) -> Iterator[bytes]:
        head = self.number()
        kind, has_children, code = head & 3, head & 4, self.read(head >> 3)
        for _ in range(_TRAILING_NUMBERS[kind]):
            self.number()
        if kind in (_VIPER, _ASSEMBLER):
            yield code
        for _ in range(self.number() if has_children else 0):
            yield from self.functions()


def native_functions(mpy: bytes) -> list[bytes]:
    """The code of each viper and assembler function, in the order of the source."""
    reader = _Reader(mpy[_HEADER_BYTES:])
    names, objects = reader.number(), reader.number()
    for _ in range(names):
        reader.skip_name()
    for _ in range(objects):
        reader.skip_object()
    return list(reader.functions())
