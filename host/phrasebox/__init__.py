"""Offline speech-to-speech translation, learnt from pairs of recordings with no text."""

import importlib
from typing import TYPE_CHECKING

from phrasebox import standin
from phrasebox.errors import PhraseboxError

standin.install()

# Imported on first use, so that a command which needs no numpy does not wait for it.
_HOMES = {
    "Contents": "contents",
    "evaluate": "evaluation.trials",
    "Evaluation": "evaluation.trials",
    "inspect": "contents",
    "Phrasebook": "phrasebook",
    "Span": "contents",
    "Translation": "phrasebook",
    "learn": "teaching",
    "Report": "report.writing",
    "write_report": "report.writing",
}
__all__ = [
    "Contents",
    "Evaluation",
    "Phrasebook",
    "PhraseboxError",
    "Report",
    "Span",
    "Translation",
    "evaluate",
    "inspect",
    "learn",
    "write_report",
]

if TYPE_CHECKING:
    from phrasebox.contents import Contents, Span, inspect
    from phrasebox.evaluation.trials import Evaluation, evaluate
    from phrasebox.phrasebook import Phrasebook, Translation
    from phrasebox.report.writing import Report, write_report
    from phrasebox.teaching import learn
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
