"""From pairs and a dictionary to the file of the page."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from phrasebox.contents import DictionaryFile, PathLike
from phrasebox.corpus.importing import read_corpus
from phrasebox.corpus.pair import Unused, with_shared_targets
from phrasebox.corrections.files import Given, read_corrections
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically
from phrasebox.learning.learner import Progress
from phrasebox.origins import read_origins
from phrasebox.report.device import Device
from phrasebox.report.matching import Match, match
from phrasebox.report.model import Page
from phrasebox.report.page import Gatherer
from phrasebox.report.rendering import SIGNATURE, render
from phrasebox.report.sampling import MOST_COMBINATIONS
from phrasebox.report.sounds import Sounds
from phrasebox.sentences import Archive
from phrasecore.kernels import Kernels
from phrasecore.translator import translators

_HEAD_BYTES = 1024


@dataclass(frozen=True)
class Report:
    page: Path
    audio: Path | None  # the folder of sounds beside a large page
    warnings: list[str]  # that the pairs or the corrections are not the ones that the dictionary was learnt with


def _check_destination(output: Path) -> None:
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise PhraseboxError(f'"{output}" is not the name of a page. Name a file such as report.html.')
    if not output.parent.is_dir():
        raise PhraseboxError(f'"{output}" is in a folder that does not exist. Name a file such as report.html.')
    try:
        with output.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return  # there is none, or else writing will say what is wrong
    if head and SIGNATURE.encode() not in head:
        raise PhraseboxError(f'"{output}" exists and is not a report. Choose another name.')


def _warnings(found: Match, learnt: set[str], given: set[str], name: str) -> list[str]:
    warnings = []
    if found.missing or found.new:
        warnings.append(
            f"These are not the pairs that {name} was learnt from: {found.shared:,} are the same, {found.missing:,} "
            f"missing or changed, and {len(found.new):,} new. The page shows the dictionary as it is. Run phrasebox "
            "learn again to bring it up to date."
        )
    if given - learnt:
        warnings.append(f"Corrections that are not yet in {name}: {len(given - learnt):,}. Run phrasebox learn again.")
    if learnt - given:
        warnings.append(
            f"Corrections that are in {name} but in no corrections file: {len(learnt - given):,}. The next learn will "
            "drop them. To keep them, put their file beside the pairs."
        )
    return warnings


def write_report(
    pairs: PathLike,
    book: PathLike,
    output: PathLike,
    *,
    corrections: Given = None,
    combinations: int = 60,
    progress: Progress = lambda step, done, total: None,
) -> Report:
    """Write one offline page on which to listen to the rules of a dictionary, and to mark those that are wrong."""
    place, page = Path(pairs), Path(output)
    if combinations not in range(MOST_COMBINATIONS + 1):
        raise PhraseboxError(f"A page cannot have {combinations} combinations. Choose 0 to {MOST_COMBINATIONS:,}.")
    _check_destination(page)
    file = DictionaryFile(book)
    origins = read_origins(file)
    progress("Reading", 0, 1)
    corpus = read_corpus(place)
    found = match(origins[0], with_shared_targets(corpus.pairs))
    if not found.shared:
        raise PhraseboxError(
            f'"{book}" was not learnt from any of the pairs in "{pairs}". Give the pairs that it was learnt from, '
            "or learn it again from these."
        )
    marks = read_corrections(corrections, place, corpus.pairs).marks

    opened, sounds = file.open(), Sounds()
    devices = map(Device, opened.directions(), translators(opened, Kernels()), origins, strict=True)
    gatherer = Gatherer(list(zip(origins, devices, strict=True)), Archive(corpus.pairs), sounds)
    name = place.resolve().name
    shown = Page(
        book=file.path.name,
        identity=hashlib.sha256(file.data + "".join(mark.key for mark in marks).encode()).hexdigest(),
        place=f"in the folder {name}" if place.is_dir() else f"beside {name}",
        warnings=_warnings(found, set(origins[0].corrections), {mark.key for mark in marks}, file.path.name),
        directions=list(gatherer.directions(combinations, progress)),
        sentences=[rules["sentences"] for rules in (file.contents().rules, file.reverse_rules) if rules],
        earlier=[gatherer.earlier(mark) for mark in marks],
        unused=corpus.unused + [Unused(str(pair), "It is new since this dictionary was learnt.") for pair in found.new],
    )
    folder = page.with_name(f"{page.stem}_audio")
    write_atomically(page, render(shown, sounds.written(folder) if sounds.large else sounds.embedded()))
    sounds.remove_stale(folder)
    return Report(page, folder if sounds.large else None, shown.warnings)
