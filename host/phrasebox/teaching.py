"""From a user's recordings to a dictionary file."""

import io
from collections import Counter
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from threadpoolctl import threadpool_limits

from phrasebox import pairwise
from phrasebox.contents import DictionaryFile
from phrasebox.corpus.importing import read_corpus
from phrasebox.corpus.pair import Corpus, Pair, Unused, with_shared_targets
from phrasebox.corrections.applying import bars_of, lost_marks
from phrasebox.corrections.files import Corrections, Given, read_corrections
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically
from phrasebox.hardware import DEFAULT_BOARD, Board, load_board, ram_bytes
from phrasebox.learning.family import SOURCE
from phrasebox.learning.learner import Progress, learn_rules, listen
from phrasebox.learning.network import Network, shipped_network
from phrasebox.origins import origins_of, read_origins
from phrasebox.packing.echo import echoes_of
from phrasebox.packing.fitting import pack_scripts
from phrasebox.packing.script import Script
from phrasecore.dictionary import MAGIC, Dictionary

_METHODS = {"pooled": learn_rules, "pairwise": pairwise.learn_rules}


@dataclass(frozen=True)
class Pruned:
    """What `max_size` cost, in both directions together."""

    phrases: int
    patterns: int
    fillers: int
    sentences: int
    pairs: list[str]  # that are now refused


@dataclass(frozen=True)
class Corrected:
    files: list[Path]
    marks: int
    sentences: int  # that are refused because of them, in both directions together
    lost: list[str]  # marks that no longer apply, since their recordings are gone


@dataclass(frozen=True)
class Summary:
    pairs: int  # that were used
    phrases: int
    patterns: int
    classes: int
    fillers: int
    sentences: int
    flash_bytes: int
    ram_bytes: int
    board: Board | None
    unused: list[Unused]
    alike: list[tuple[str, str]]  # pairs whose phrases or fillers sound alike, the most alike first
    mismatched: list[str]  # pairs whose two sides do not seem to match, from which nothing was learnt
    reverse: dict[str, int] | None  # the five counts of rules for the other direction, if it was learnt
    pruned: Pruned | None
    corrected: Corrected | None
    coarsening: float = 0  # the share of the states that were merged away, to fit the board's RAM
    lifted: int = 0  # marks that the replaced dictionary had, and this one has not


@dataclass(frozen=True)
class _Direction:
    script: Script
    pairs: list[Pair]  # that hold speech
    silent: list[Unused]


def _check_destination(output: Path) -> None:
    """Before the long wait, and so that a slip of the hand cannot cost a table or a recording."""
    if output.is_dir() or not output.parent.is_dir():
        cause = "is a folder" if output.is_dir() else "is in a folder that does not exist"
        raise PhraseboxError(f'"{output}" {cause}. Name a file to write, such as book.pbd.')
    if output.suffix.lower() != ".pbd" and output.is_file():
        with output.open("rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise PhraseboxError(f'"{output}" exists and is not a dictionary. Choose another name.')


def _check_max_size(max_size: int | None, network: Network) -> None:
    """Catches a forgotten unit before the long wait. The packer knows the exact least size."""
    hidden = sum(layer.weights.size for layer in network.layers[:-1])
    if max_size is not None and max_size <= hidden:
        raise PhraseboxError(
            f"No dictionary fits in {max_size:,} bytes: its encoder alone takes over {hidden // 1024} KB. "
            "Give a larger --max-size, such as 600KB."
        )


def _reversed(pairs: list[Pair]) -> list[Pair]:
    """Of the takes that share a target, only the first: one sound with two translations would be refused."""
    firsts = {pair.target: pair for pair in reversed(pairs)}
    return [
        Pair(pair.target, pair.source, f"{pair.origin}, reversed", pair.label, backwards=True)
        for pair in pairs
        if firsts[pair.target] is pair
    ]


def _pruned(directions: list[_Direction]) -> Pruned | None:
    if not any(direction.script.pruned for direction in directions):
        return None
    lost: Counter[str] = Counter()
    refused = []
    for direction in directions:
        after, before = direction.script, replace(direction.script, pruned=set())
        lost += Counter(before.counts()) - Counter(after.counts())
        had, has = ({piece.recording for _, piece in script.recorded()} for script in (before, after))
        refused += [str(pair) for pair in direction.pairs if pair.target in had and pair.target not in has]
    return Pruned(lost["phrases"], lost["patterns"], lost["fillers"], lost["sentences"], refused)


def _corrected(corrections: Corrections, scripts: list[Script], pairs: list[Pair]) -> Corrected | None:
    if not corrections.files:
        return None
    refused = sum(replace(each, barred=set()).counts()["sentences"] - each.counts()["sentences"] for each in scripts)
    lost = [str(mark) for mark in lost_marks(corrections.marks, pairs)]
    return Corrected(corrections.files, len(corrections.marks), refused, lost)


def _marks_in(book: Path) -> set[str]:
    try:
        return set(read_origins(DictionaryFile(book))[0].corrections)
    except PhraseboxError:
        return set()


@dataclass
class Teacher:
    """The options of `learn`, checked before the long wait."""

    board: str | None = DEFAULT_BOARD
    method: str = "pooled"
    two_way: bool = False
    confirm: bool = False
    whole_phrases: bool = False
    max_size: int | None = None

    def __post_init__(self) -> None:
        if self.method not in _METHODS:
            raise PhraseboxError(f'There is no method "{self.method}". Choose one of {", ".join(_METHODS)}.')
        self._board = load_board(self.board) if self.board else None
        self._network = shipped_network(self._board.encoder) if self._board else shipped_network()
        _check_max_size(self.max_size, self._network)

    def teach(self, corpus: Corpus, name: str, corrections: Corrections, progress: Progress) -> tuple[bytes, Summary]:
        """The dictionary. `name` is what messages call the corpus."""
        if self.method == "pairwise":
            pairwise.check_size(corpus.pairs)
        with threadpool_limits(1):  # sums then come out the same on any number of cores
            first = self._direction(corpus, name, corrections, progress)
            directions = [first]
            if self.two_way:
                swapped = Corpus(_reversed([pair for pair in first.pairs if pair not in first.script.rules.mismatched]))
                directions.append(
                    self._direction(swapped, name, corrections, lambda step, *n: progress(f"{step}, in reverse", *n))
                )
            progress("Packing", 0, 1)
            scripts = [each.script for each in directions]
            book = pack_scripts(scripts, self._board, self.max_size)
        return book, Summary(
            pairs=len(first.pairs),
            **first.script.counts(),
            flash_bytes=len(book),
            ram_bytes=ram_bytes(Dictionary(io.BytesIO(book))),
            board=self._board,
            unused=corpus.unused + [unused for each in directions for unused in each.silent],
            alike=[(str(one), str(other)) for script in scripts for one, other in script.rules.alike],
            mismatched=[str(pair) for script in scripts for pair in script.rules.mismatched],
            reverse=scripts[1].counts() if self.two_way else None,
            pruned=_pruned(directions),
            coarsening=first.script.coarsening,
            corrected=_corrected(corrections, scripts, corpus.pairs),
        )

    def _direction(self, corpus: Corpus, name: str, corrections: Corrections, progress: Progress) -> _Direction:
        usable, heard, silent = listen(self._network, corpus.pairs, progress)
        if not usable:
            reasons = "".join(f"\n  {each.origin}: {each.reason}" for each in corpus.unused + silent)
            raise PhraseboxError(f'None of the pairs in "{name}" can be used:{reasons}')
        rules = _METHODS[self.method](self._network, usable, heard, progress)
        echoes = echoes_of(rules, usable, heard[SOURCE]) if self.confirm else []
        unheard = [pair for pair in with_shared_targets(corpus.pairs) if any(pair.origin == u.origin for u in silent)]
        origins = origins_of(rules, usable, heard, unheard, [mark.key for mark in corrections.marks])
        barred = bars_of(corrections.marks, rules, origins, usable)
        script = Script(rules, echoes, combines=not self.whole_phrases, barred=barred, origins=origins.section())
        return _Direction(script, usable, silent)


def learn(
    pairs: str | PathLike[str],
    output: str | PathLike[str],
    *,
    board: str | None = DEFAULT_BOARD,
    method: str = "pooled",
    two_way: bool = False,
    confirm: bool = False,
    whole_phrases: bool = False,
    max_size: int | None = None,
    corrections: Given = None,
    progress: Progress = lambda step, done, total: None,
) -> Summary:
    """Learn rules from a table or folder of pairs and write them as a dictionary. `board=None` lifts the size limit.

    `two_way` adds the other direction. With `confirm`, what was understood is said back before it is translated.
    `whole_phrases` allows only recorded sentences. `max_size` is in bytes, and rules are pruned to meet it.
    `corrections` names files saved from a report, in place of those beside the pairs.
    """
    teacher = Teacher(board, method, two_way, confirm, whole_phrases, max_size)
    _check_destination(Path(output))
    progress("Reading", 0, 1)
    corpus = read_corpus(Path(pairs))
    given = read_corrections(corrections, Path(pairs), corpus.pairs)
    book, summary = teacher.teach(corpus, str(pairs), given, progress)
    lifted = _marks_in(Path(output)) - {mark.key for mark in given.marks}
    write_atomically(Path(output), book)
    return replace(summary, lifted=len(lifted))
