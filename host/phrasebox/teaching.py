"""From a user's recordings to a dictionary file."""

import io
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from threadpoolctl import threadpool_limits

from phrasebox import pairwise
from phrasebox.corpus.importing import read_corpus
from phrasebox.corpus.pair import Pair, Unused
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically
from phrasebox.hardware import DEFAULT_BOARD, Board, load_board, ram_bytes
from phrasebox.learning.learner import Progress, learn_rules, listen
from phrasebox.learning.network import shipped_network
from phrasebox.packing.fitting import pack
from phrasebox.packing.speaking import rule_counts
from phrasecore.dictionary import MAGIC, Dictionary

_METHODS = {"pooled": learn_rules, "pairwise": pairwise.learn_rules}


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


def _named(pair: Pair) -> str:
    return f"{pair.origin} ({pair.label})" if pair.label else pair.origin


def _check_destination(output: Path) -> None:
    """Before the long wait, and so that a slip of the hand cannot cost a table or a recording."""
    if output.is_dir() or not output.parent.is_dir():
        cause = "is a folder" if output.is_dir() else "is in a folder that does not exist"
        raise PhraseboxError(f'"{output}" {cause}. Name a file to write, such as book.pbd.')
    if output.suffix.lower() != ".pbd" and output.is_file():
        with output.open("rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise PhraseboxError(f'"{output}" exists and is not a dictionary. Choose another name.')


def learn(
    pairs: str | PathLike[str],
    output: str | PathLike[str],
    *,
    board: str | None = DEFAULT_BOARD,
    method: str = "pooled",
    progress: Progress = lambda step, done, total: None,
) -> Summary:
    """Learn rules from a table or folder of pairs and write them as a dictionary. `board=None` lifts the size limit."""
    if method not in _METHODS:
        raise PhraseboxError(f'There is no method "{method}". Choose one of {", ".join(_METHODS)}.')
    target = load_board(board) if board else None
    _check_destination(Path(output))
    progress("Reading", 0, 1)
    corpus = read_corpus(Path(pairs))
    if method == "pairwise":
        pairwise.check_size(corpus.pairs)
    network = shipped_network(target.encoder) if target else shipped_network()
    with threadpool_limits(1):  # sums then come out the same on any number of cores
        usable, heard, silent = listen(network, corpus.pairs, progress)
        unused = corpus.unused + silent
        if not usable:
            reasons = "".join(f"\n  {each.origin}: {each.reason}" for each in unused)
            raise PhraseboxError(f'None of the pairs in "{pairs}" can be used:{reasons}')
        rules = _METHODS[method](network, usable, heard, progress)
        progress("Packing", 0, 1)
        book = pack(rules, target)
    write_atomically(Path(output), book)
    return Summary(
        pairs=len(usable),
        **rule_counts(rules),
        flash_bytes=len(book),
        ram_bytes=ram_bytes(Dictionary(io.BytesIO(book))),
        board=target,
        unused=unused,
        alike=[(_named(one), _named(other)) for one, other in rules.alike],
    )
