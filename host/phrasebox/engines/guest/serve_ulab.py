"""The ulab engine's main program. `launch.mjs` calls `answer` for each request, which it leaves in a file."""

from session import Session

from phrasecore.dictionary import Dictionary
from phrasecore.kernels import Kernels
from phrasecore.translator import translators

_session = Session(translators(Dictionary(open("book.pbd", "rb")), Kernels("ulab")))  # noqa: SIM115


def answer() -> None:
    with open("request", "rb") as request, open("reply", "wb") as reply:
        _session.answer(request, reply)
