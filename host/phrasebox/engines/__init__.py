"""Where `phrasecore` runs: in this process, in real MicroPython, or on real ulab."""

from typing import TYPE_CHECKING, Literal, get_args

from phrasebox.errors import PhraseboxError

if TYPE_CHECKING:
    from phrasebox.contents import DictionaryFile
    from phrasebox.engines.engine import Engine
    from phrasebox.hardware import Board

EngineName = Literal["host", "firmware", "ulab"]
ENGINES: tuple[str, ...] = get_args(EngineName)


def start_engine(name: EngineName, file: DictionaryFile, board: Board | None) -> Engine:
    if name == "host":
        from phrasebox.engines.host import HostEngine

        return HostEngine(file)
    if name == "firmware":
        from phrasebox.engines.firmware import FirmwareEngine

        return FirmwareEngine(file, board)
    if name == "ulab":
        from phrasebox.engines.ulab import UlabEngine

        return UlabEngine(file)
    raise PhraseboxError(f'There is no engine "{name}". Choose one of {", ".join(ENGINES)}.')
